"""What runs inside a worker process."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from contextlib import suppress
from itertools import accumulate
from multiprocessing.connection import Connection
from typing import Any, NamedTuple, Protocol

from musfeat.batch.limits import keep_freed_memory
from musfeat.batch.records import Batch

CHUNK_SECONDS = 1.0
"""A worker returns its results after this long, so that a crash or a timeout loses little."""

IDLE_SECONDS = 120
"""A worker that is kept for a later call ends after this long without one."""

_GROUP_JOBS, _GROUP_BYTES, _GROUP_SECONDS = 256, 1 << 20, CHUNK_SECONDS / 2
_FIRST_GROUP_JOBS = 8
MOST_SLOWDOWN = 4
"""Built-in work is paced by CPU time, until it takes this many times as long by the clock."""
_PR_SET_PDEATHSIG = 1


class Job(NamedTuple):
    key: str
    size: int
    """In bytes. It limits how many jobs are sent to a worker together."""
    arguments: tuple[Any, ...]


class Work(Protocol):
    """What to do with each job. It is pickled, and sent to each worker once."""

    @property
    def is_built_in(self) -> bool:
        """Whether it runs only musfeat's own code, with no library that has threads or state.

        Such work may be done in a forked process, or in one that did other work before.
        """

    def prepare(self) -> None:
        """Import and load, outside any job's time limit."""

    def __call__(self, jobs: list[Job]) -> list[Batch]:
        """A record for each job, under its key. Small jobs are quicker done side by side."""


class Prepare(NamedTuple):
    """The message that gives a worker its work."""

    work: Work
    memory: int | None


class Finished(NamedTuple):
    """The results of a chunk's first jobs; `jobs` is how many were done."""

    jobs: int
    seconds: float
    batches: list[Batch]


def serve(connection: Connection) -> None:
    """Answer each message: `Prepare`, a list of jobs, or None to wait for later work."""
    _die_with_parent()
    keep_freed_memory()
    runner = None
    with suppress(EOFError, ConnectionError):
        while runner or connection.poll(IDLE_SECONDS):
            data = connection.recv_bytes()
            answer: Finished | BaseException | None = None
            try:
                if (message := pickle.loads(data)) is None:
                    runner = None
                    continue
                if isinstance(message, Prepare):
                    runner = _Runner(*message)
                elif runner:
                    answer = runner.run(message)
                data = pickle.dumps(answer, pickle.HIGHEST_PROTOCOL)
            except BaseException as error:
                data = _pickled(error)
            connection.send_bytes(data)


def _pickled(error: BaseException) -> bytes:
    """The error, with the worker's traceback as a note."""
    import traceback

    trace = "".join(traceback.format_exception(error))
    with suppress(Exception):
        error.add_note(f"In the worker:\n{trace}")
        pickle.loads(data := pickle.dumps(error))
        return data
    return pickle.dumps(RuntimeError(trace))


class _Runner:
    def __init__(self, work: Work, memory: int | None) -> None:
        work.prepare()
        if memory and sys.platform == "linux":
            import resource

            hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
            limit = memory if hard < 0 else min(memory, hard)
            resource.setrlimit(resource.RLIMIT_DATA, (limit, hard))
        # Other work may be slow for each job, so its pace is tried on a single one.
        self._work, self._group_jobs = work, _FIRST_GROUP_JOBS if work.is_built_in else 1
        # What is loaded by now stays, so the collector need not go through it again and again.
        gc.freeze()
        gc.set_threshold(200_000)

    def run(self, jobs: list[Job]) -> Finished:
        """Do jobs in groups, sized by the pace so far, until the chunk's time is up."""
        start, used, done, seconds = time.monotonic(), time.process_time(), 0, 0.0
        batches: list[Batch] = []
        while done < len(jobs) and seconds <= CHUNK_SECONDS:
            # Each group has a fixed cost, so a few jobs that would be left over join this one.
            is_last = len(jobs) - done <= self._group_jobs * 5 // 4
            group = _group(jobs[done:] if is_last else jobs[done : done + self._group_jobs])
            batches += self._work(group)
            # Pieces and their views refer to each other. Freed now, their memory serves the next.
            gc.collect(0)
            done, seconds = done + len(group), time.monotonic() - start
            if self._work.is_built_in:
                # Smaller groups would only add to the work of a machine that is already busy.
                seconds = max(min(time.process_time() - used, seconds), seconds / MOST_SLOWDOWN)
            in_time = int(done * _GROUP_SECONDS / max(seconds, 1e-6)) + 1
            self._group_jobs = min(in_time, _GROUP_JOBS)
        return Finished(done, seconds, batches)


def _group(jobs: list[Job]) -> list[Job]:
    """The first job, and those after it that fit in with it. One of unknown size goes alone."""
    sizes = accumulate(job.size or _GROUP_BYTES for job in jobs)
    return jobs[: max(1, sum(size <= _GROUP_BYTES for size in sizes))]


def _die_with_parent() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        import ctypes

        # The thread below cannot run while C code hangs with the interpreter's lock.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_exit_after_parent, daemon=True).start()


def _exit_after_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
