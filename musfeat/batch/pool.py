"""Running jobs in workers, so that one that hangs, crashes or fills memory costs only itself."""

import signal
import time
from collections import deque
from collections.abc import Iterator
from multiprocessing.connection import wait
from typing import NamedTuple

from musfeat.batch.limits import Limits
from musfeat.batch.process import Died, WorkerProcess
from musfeat.batch.records import Batch
from musfeat.batch.worker import CHUNK_SECONDS, MOST_SLOWDOWN, Finished, Job, Prepare, Work
from musfeat.errors import MusfeatError

_STEP_SECONDS = 0.5
_CHUNK_BYTES = 8 << 20
_FIRST_CHUNK_JOBS = 8
_CHUNK_GROWTH = 8
_MAX_FALSE_STARTS = 5

Fault = Died | TimeoutError | MemoryError


class Lost(NamedTuple):
    """A job that its worker did not survive."""

    job: Job
    reason: str


class Step(NamedTuple):
    batches: list[Batch]
    lost: list[Lost]


class Workers:
    """Hands `total` jobs to workers in chunks. Iterating gives a step at least twice a second."""

    def __init__(self, work: Work, jobs: Iterator[Job], total: int, limits: Limits) -> None:
        self._work, self._jobs, self._left, self._limits = work, jobs, total, limits
        # A memory limit would count what the process held before, and cannot be lifted again.
        self._reuses_processes = work.is_built_in and not limits.memory
        self._allowance = CHUNK_SECONDS * (MOST_SLOWDOWN if work.is_built_in else 1)
        """The time that a chunk may take before its last job starts."""
        self._busy: dict[WorkerProcess, list[Job]] = {}
        """With its chunk, which is empty while it starts."""
        self._idle: list[WorkerProcess] = []
        self._queue: deque[Job] = deque()
        self._suspects: deque[Job] = deque()
        self._warned: set[str] = set()
        self._chunk_jobs = _FIRST_CHUNK_JOBS
        self._false_starts = 0

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *exception: object) -> None:
        for process in self._busy:
            process.stop()
        for process in self._idle:
            process.keep() if self._reuses_processes else process.stop()

    def __iter__(self) -> Iterator[Step]:
        for _ in range(min(self._limits.jobs, self._left)):
            self._start()
        while self._busy:
            soonest = min(process.deadline for process in self._busy) - time.monotonic()
            signs = [sign for each in self._busy for sign in (each.connection, each.sentinel)]
            wait(signs, max(min(_STEP_SECONDS, soonest), 0))
            step = Step([], [])
            for process in list(self._busy):
                if process.has_answer():
                    self._take(process, process.answer(), step)
                elif time.monotonic() >= process.deadline:
                    self._recover(process, TimeoutError(), step)
            self._feed()
            yield step

    def _start(self) -> None:
        process = WorkerProcess.for_built_in_work() if self._reuses_processes else WorkerProcess()
        self._busy[process] = []
        process.send(Prepare(self._work, self._limits.memory))

    def _take(self, process: WorkerProcess, answer: object, step: Step) -> None:
        if isinstance(answer, SystemExit):
            answer = Died(answer.code if isinstance(answer.code, int) else 1)
        if isinstance(answer, Died | MemoryError):
            return self._recover(process, answer, step)
        if isinstance(answer, BaseException):
            raise answer
        chunk = self._busy.pop(process)
        self._idle.append(process)
        if isinstance(answer, Finished):
            step.batches.extend(answer.batches)
            self._false_starts = 0
            self._left -= answer.jobs
            self._queue.extendleft(reversed(chunk[answer.jobs :]))
            in_time = answer.jobs * CHUNK_SECONDS / max(answer.seconds, 1e-3)
            self._chunk_jobs = min(int(in_time) + 1, _CHUNK_GROWTH * self._chunk_jobs)
        return None

    def _feed(self) -> None:
        """Idle workers stay, since a busy one may hand back part of its chunk."""
        while self._idle:
            chunk = [self._suspects.popleft()] if self._suspects else self._next_chunk()
            if not chunk:
                return
            self._busy[process := self._idle.pop()] = chunk
            process.send(chunk, self._limits.timeout + (self._allowance if len(chunk) > 1 else 0))

    def _next_chunk(self) -> list[Job]:
        # Chunks shrink towards the end, so that all workers finish together.
        count = max(1, min(self._chunk_jobs, self._left // self._limits.jobs))
        chunk: list[Job] = []
        size = 0
        while len(chunk) < count and size < _CHUNK_BYTES:
            job = self._queue.popleft() if self._queue else next(self._jobs, None)
            if job is None:
                break
            chunk.append(job)
            size += job.size
        return chunk

    def _recover(self, process: WorkerProcess, fault: Fault, step: Step) -> None:
        """Replace the worker. Its jobs run again one by one, to find the one to blame."""
        process.stop()
        chunk = self._busy.pop(process)
        if not chunk:
            self._false_starts += 1
            if self._false_starts > _MAX_FALSE_STARTS * self._limits.jobs:
                raise MusfeatError("workers die before their first piece; check memory and plugins")
        elif len(chunk) == 1 and (isinstance(fault, TimeoutError) or chunk[0].key in self._warned):
            self._left -= 1
            step.lost.append(Lost(chunk[0], self._reason(fault)))
        else:
            # One death proves nothing: the worker may have been killed from outside.
            self._warned.update(job.key for job in chunk)
            self._suspects.extend(chunk)
        self._start()

    def _reason(self, fault: Fault) -> str:
        if isinstance(fault, TimeoutError):
            return f"timeout: took more than {self._limits.timeout:g} s"
        if isinstance(fault, MemoryError):
            return "out of memory"
        if fault.exitcode >= 0:
            return f"crashed its worker (exit code {fault.exitcode})"
        cause = signal.Signals(-fault.exitcode).name
        hint = ", perhaps out of memory" if cause == "SIGKILL" or self._limits.memory else ""
        return f"crashed its worker ({cause}{hint})"
