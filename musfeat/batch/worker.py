"""A worker process: how it is started, and what runs inside it."""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import accumulate
from multiprocessing import resource_tracker
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import Any, NamedTuple, Protocol

from musfeat.batch.records import Batch, Record, pack

CHUNK_SECONDS = 0.5
"""A worker returns its results after this long, so that a crash or a timeout loses little."""

_GROUP_JOBS, _GROUP_BYTES, _GROUP_SECONDS = 32, 256 << 10, CHUNK_SECONDS / 2

_ONE_THREAD = (
    *(f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")),
    "VECLIB_MAXIMUM_THREADS",
)
_PR_SET_PDEATHSIG = 1
_starting = threading.Lock()


class Job(NamedTuple):
    key: str
    size: int
    """In bytes. It limits how many jobs are sent to a worker together."""
    arguments: tuple[Any, ...]


class Work(Protocol):
    """What to do with each job. It is pickled, and sent to each worker once."""

    def prepare(self) -> None:
        """Import and load, outside any job's time limit."""

    def __call__(self, jobs: list[Any]) -> list[Record]:
        """A record for the arguments of each job. Small jobs are quicker done side by side."""


class Finished(NamedTuple):
    """The results of a chunk's first jobs; `jobs` is how many were done."""

    jobs: int
    seconds: float
    batches: list[Batch]


class _Process(SpawnProcess):
    def start(self) -> None:
        with _starting, _as_inherited():
            super().start()

    def terminate(self) -> None:
        """A worker holds nothing worth saving, and may hang where no handler runs."""
        self.kill()


@contextmanager
def _as_inherited() -> Iterator[None]:
    """Set what a new worker inherits: one BLAS thread, Ctrl-C blocked, and no script to rerun."""
    with ExitStack() as restore:
        restore.callback(sys.modules.__setitem__, "__main__", sys.modules["__main__"])
        sys.modules["__main__"] = ModuleType("__main__")
        restore.callback(
            os.environ.update, {k: os.environ[k] for k in _ONE_THREAD if k in os.environ}
        )
        for name in _ONE_THREAD:
            restore.callback(os.environ.pop, name, None)
            os.environ[name] = "1"
        if sys.platform != "win32":
            # Slurm warns of the time limit by sending SIGUSR2 to every process of a task.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGUSR2])
            restore.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


class Context(SpawnContext):
    Process = _Process

    def __init__(self) -> None:
        if sys.platform != "win32":
            # Otherwise the first lock starts this process, with no signal blocked.
            with _starting, _as_inherited():
                resource_tracker.ensure_running()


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
    # What is loaded by now stays, so the collector need not go through it again and again.
    gc.freeze()
    gc.set_threshold(20_000)


def run_chunk(jobs: list[Job]) -> Finished:
    start = time.monotonic()
    records: list[tuple[str, Record]] = []
    seconds, count = 0.0, 1
    while len(records) < len(jobs) and seconds <= CHUNK_SECONDS:
        group = _group(jobs[len(records) : len(records) + count])
        done = _work([job.arguments for job in group])
        records += zip((job.key for job in group), done, strict=True)
        seconds = time.monotonic() - start
        count = min(int(len(records) * _GROUP_SECONDS / max(seconds, 1e-6)) + 1, _GROUP_JOBS)
    return Finished(len(records), seconds, pack(records))


def _group(jobs: list[Job]) -> list[Job]:
    """The first job, and those after it that fit in with it. One of unknown size goes alone."""
    sizes = accumulate(job.size or _GROUP_BYTES for job in jobs)
    return jobs[: max(1, sum(size <= _GROUP_BYTES for size in sizes))]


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
