"""A worker process as the main process sees it: started, sent messages, and stopped or kept."""

import atexit
import gc
import math
import multiprocessing
import multiprocessing.util  # imported first, so that its exit handler runs after `stop_kept`
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from musfeat.batch import limits, worker

_LIBRARIES_WITH_THREADS = ("numba", "onnxruntime", "sklearn", "torch")

_starting = threading.Lock()
_kept: list["WorkerProcess"] = []


class Died(NamedTuple):
    exitcode: int
    """Negative for a signal."""


class WorkerProcess:
    def __init__(self, fork: bool = False) -> None:
        context: Any = multiprocessing.get_context("fork" if fork else "spawn")
        self.connection, theirs = context.Pipe()
        self.deadline = math.inf
        self._forked, self._surroundings = fork, _surroundings()
        self._process = context.Process(target=worker.serve, args=(theirs,))
        if fork:
            gc.freeze()  # a collection would write to every object, and so copy every page
        with _starting, _as_inherited(fork), theirs:
            self._process.start()
        self.sentinel = self._process.sentinel

    @classmethod
    def for_built_in_work(cls) -> "WorkerProcess":
        """The quickest way to a worker: one kept from an earlier call, or a fork."""
        with suppress(IndexError):
            while True:
                kept = _kept.pop()
                if kept._surroundings == _surroundings() and kept._process.is_alive():
                    return kept
                kept.stop()
        return cls(fork=_can_fork())

    def send(self, message: object, timeout: float = math.inf) -> None:
        """If the process has died, that shows in `answer`."""
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        with suppress(ConnectionError):
            self.connection.send_bytes(data)
        self.deadline = time.monotonic() + timeout

    def has_answer(self) -> bool:
        with suppress(OSError):
            return self.connection.poll() or not self._process.is_alive()
        return True

    def answer(self) -> Any:
        """What the worker sent back, or `Died`. Call it only if it `has_answer`."""
        with suppress(EOFError, OSError):
            if self.connection.poll():
                return pickle.loads(self.connection.recv_bytes())
        self._process.join(1)
        self.stop()
        return Died(self._process.exitcode)

    def keep(self) -> None:
        """Leave it waiting for a later call, unless a new one would be as quick to make."""
        if self._forked or len(_kept) >= limits.usable_cores():
            return self.stop()
        self.send(None)
        return _kept.append(self)

    def stop(self) -> None:
        """A worker holds nothing worth saving, and may hang where no signal handler runs."""
        self._process.kill()
        self._process.join()
        self.connection.close()


@atexit.register
def stop_kept() -> None:
    while _kept:
        _kept.pop().stop()


# A process that multiprocessing started skips `atexit`, and waits for its children at its end.
multiprocessing.util.Finalize(None, stop_kept, exitpriority=0)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_kept.clear)


def _surroundings() -> object:
    """What a worker took from this process when it started."""
    return Path.cwd(), list(sys.path), dict(os.environ), threading.get_ident()


def _can_fork() -> bool:
    """A fork needs no imports, but is safe only in a process without other threads at work."""
    return (
        sys.platform == "linux"
        and limits.is_single_threaded
        and threading.active_count() == 1
        and sys.modules.keys().isdisjoint(_LIBRARIES_WITH_THREADS)
    )


@contextmanager
def _as_inherited(fork: bool) -> Iterator[None]:
    """Set what a new worker inherits: one BLAS thread, Ctrl-C blocked, and no script to rerun."""
    with ExitStack() as restore:
        restore.callback(sys.modules.__setitem__, "__main__", sys.modules["__main__"])
        sys.modules["__main__"] = ModuleType("__main__")
        # In a worker of joblib the start method is "loky", which a new process would not know.
        method = multiprocessing.get_start_method(allow_none=True)
        if method not in (None, *multiprocessing.get_all_start_methods()):
            restore.callback(multiprocessing.set_start_method, method, force=True)
            multiprocessing.set_start_method("spawn", force=True)
        # A pool's worker may not have children lest they outlive it, which ours never do.
        if (own := multiprocessing.current_process()).daemon:
            restore.callback(setattr, own, "daemon", True)
            own.daemon = False
        given = {name: os.environ[name] for name in limits.THREAD_SETTINGS if name in os.environ}
        restore.callback(os.environ.update, given)
        for name in limits.THREAD_SETTINGS:
            restore.callback(os.environ.pop, name, None)
            os.environ[name] = "1"
        if sys.platform != "win32":
            # Slurm warns of the time limit by sending SIGUSR2 to every process of a task.
            blocked = [signal.SIGINT, signal.SIGUSR2]
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, blocked)
            restore.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
            if not fork:
                from multiprocessing import resource_tracker

                # Starting this helper process unblocks Ctrl-C, so it must not wait for the worker.
                resource_tracker.ensure_running()
                signal.pthread_sigmask(signal.SIG_BLOCK, blocked)
        yield
