"""A worker process: how it is started, and what runs inside it."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import time
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import Any, NamedTuple, Protocol

from musfeat.batch.records import Batch, Record, pack

CHUNK_SECONDS = 0.5
"""A worker hands back what it has after this long, so that little is lost and limits hold."""

_THREAD_COUNTS = ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in _THREAD_COUNTS} | {
    "VECLIB_MAXIMUM_THREADS": "1"
}
_PR_SET_PDEATHSIG = 1
_starting = threading.Lock()


class Job(NamedTuple):
    key: str
    size: int
    """Bytes, which bound how many jobs travel together."""
    arguments: tuple[Any, ...]


class Work(Protocol):
    """What to do with each job. It is pickled, and sent to each worker once."""

    def prepare(self) -> None:
        """Import and load, outside any job's time limit."""

    def __call__(self, *arguments: Any) -> Record: ...


class Finished(NamedTuple):
    """The first `jobs` of a chunk."""

    jobs: int
    seconds: float
    batches: list[Batch]


class _Process(SpawnProcess):
    def start(self) -> None:
        """Start with one BLAS thread, and without running the caller's script once more."""
        with _starting:
            main, before = sys.modules["__main__"], {k: os.environ.get(k) for k in _ONE_THREAD}
            sys.modules["__main__"] = ModuleType("__main__")
            os.environ.update(_ONE_THREAD)
            try:
                super().start()
            finally:
                sys.modules["__main__"] = main
                for name, value in before.items():
                    if value is None:
                        del os.environ[name]
                    else:
                        os.environ[name] = value

    def terminate(self) -> None:
        """A worker holds nothing worth saving, and may hang where no handler runs."""
        self.kill()


class Context(SpawnContext):
    Process = _Process


_work: Work


def prepare(work: Work, memory: int | None) -> None:
    """A worker's first task."""
    global _work
    _die_with_parent()
    work.prepare()
    if memory and sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (memory if hard < 0 else min(memory, hard), hard))
    _work = work


def run_chunk(jobs: list[Job]) -> Finished:
    start = time.monotonic()
    records = []
    for job in jobs:
        records.append((job.key, _work(*job.arguments)))
        if time.monotonic() - start > CHUNK_SECONDS:
            break
    return Finished(len(records), time.monotonic() - start, pack(records))


def _die_with_parent() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform == "linux":
        # The thread below cannot run while C code hangs with the interpreter's lock.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_exit_after_parent, daemon=True).start()


def _exit_after_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
