"""Running jobs in workers, so that one that hangs, crashes or fills memory costs only itself."""

import signal
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from typing import NamedTuple

from pebble import CONSTS, ProcessExpired, ProcessPool

from musfeat.batch import worker
from musfeat.batch.limits import Limits
from musfeat.batch.records import Batch
from musfeat.batch.worker import CHUNK_SECONDS, Finished, Job, Work
from musfeat.errors import MusfeatError

_CHUNK_BYTES = 8 << 20
_FIRST_CHUNK_JOBS = 8
_MAX_FALSE_STARTS = 5

# Stopping a pool waits for one of these sleeps, and its default is a tenth of a small run.
CONSTS.sleep_unit = 0.02


class Lost(NamedTuple):
    """A job that its worker did not survive."""

    job: Job
    reason: str


class Step(NamedTuple):
    batches: list[Batch]
    lost: list[Lost]


class _Slot:
    """One worker in a pool of its own: in a shared one, a killed worker can keep the lock."""

    def __init__(self, work: Work, limits: Limits) -> None:
        self.pool = ProcessPool(1, context=worker.Context())
        self.chunk: list[Job] = []
        self.future = self.schedule(worker.prepare, (work, limits.memory), None)

    def schedule(self, task: object, arguments: tuple, timeout: float | None) -> Future:
        try:
            return self.pool.schedule(task, arguments, timeout=timeout)  # type: ignore[arg-type]
        except RuntimeError:
            return Future()  # the pool has just broken, which `outcome` will tell

    def outcome(self) -> Finished | BaseException | None:
        """What came of the task, once it is done or its pool is broken."""
        if not self.future.done():
            return BrokenProcessPool()
        return self.future.exception() or self.future.result()

    def stop(self) -> None:
        self.pool.stop()
        self.pool.join()


class Workers:
    """Hands `total` jobs to workers in chunks. Iterating gives a step at least twice a second."""

    def __init__(self, work: Work, jobs: Iterator[Job], total: int, limits: Limits) -> None:
        self._work, self._jobs, self._left, self._limits = work, jobs, total, limits
        self._slots: list[_Slot] = []
        self._idle: list[_Slot] = []
        self._queue: deque[Job] = deque()
        self._suspects: deque[Job] = deque()
        self._warned: set[str] = set()
        self._chunk_jobs = _FIRST_CHUNK_JOBS
        self._false_starts = 0

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *exception: object) -> None:
        for slot in self._slots + self._idle:
            slot.pool.stop()
        for slot in self._slots + self._idle:
            slot.pool.join()

    def __iter__(self) -> Iterator[Step]:
        for _ in range(min(self._limits.jobs, self._left)):
            self._slots.append(_Slot(self._work, self._limits))
        while self._slots:
            wait([slot.future for slot in self._slots], CHUNK_SECONDS, FIRST_COMPLETED)
            step = Step([], [])
            for slot in [s for s in self._slots if s.future.done() or not s.pool.active]:
                outcome = slot.outcome()
                if isinstance(outcome, BaseException):
                    self._recover(slot, outcome, step)
                    continue
                if outcome:
                    self._collect(slot, outcome, step)
                self._idle.append(slot)
                self._slots.remove(slot)
            self._feed()
            yield step

    def _collect(self, slot: _Slot, finished: Finished, step: Step) -> None:
        step.batches.extend(finished.batches)
        self._false_starts = 0
        self._left -= finished.jobs
        self._queue.extendleft(reversed(slot.chunk[finished.jobs :]))
        in_time = finished.jobs * CHUNK_SECONDS / max(finished.seconds, 1e-3)
        self._chunk_jobs = min(int(in_time) + 1, 4 * self._chunk_jobs)

    def _feed(self) -> None:
        """Idle workers stay, since a busy one may hand back part of its chunk."""
        while self._idle:
            chunk = [self._suspects.popleft()] if self._suspects else self._next_chunk()
            if not chunk:
                return
            self._slots.append(slot := self._idle.pop())
            timeout = self._limits.timeout + (CHUNK_SECONDS if len(chunk) > 1 else 0)
            slot.chunk, slot.future = chunk, slot.schedule(worker.run_chunk, (chunk,), timeout)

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

    def _recover(self, slot: _Slot, error: BaseException, step: Step) -> None:
        """Replace the worker. Its jobs run again one by one, to find the one to blame."""
        if not isinstance(error, TimeoutError | MemoryError | ProcessExpired | BrokenProcessPool):
            raise error
        slot.stop()
        self._slots.remove(slot)
        if not slot.chunk or isinstance(error, BrokenProcessPool):
            self._suspects.extend(slot.chunk)
            self._false_starts += 1
            if self._false_starts > _MAX_FALSE_STARTS * self._limits.jobs:
                raise MusfeatError("workers die before their first piece; check memory and plugins")
        elif len(slot.chunk) == 1 and (
            isinstance(error, TimeoutError) or slot.chunk[0].key in self._warned
        ):
            self._left -= 1
            step.lost.append(Lost(slot.chunk[0], self._reason(error)))
        else:
            # One death proves nothing: the worker may have been killed from outside.
            self._warned.update(job.key for job in slot.chunk)
            self._suspects.extend(slot.chunk)
        self._slots.append(_Slot(self._work, self._limits))

    def _reason(self, error: BaseException) -> str:
        if isinstance(error, TimeoutError):
            return f"timeout: took more than {self._limits.timeout:g} s"
        if not isinstance(error, ProcessExpired):
            return "out of memory"
        if error.exitcode >= 0:
            return f"crashed its worker (exit code {error.exitcode})"
        cause = signal.Signals(-error.exitcode).name
        hint = ", perhaps out of memory" if cause == "SIGKILL" or self._limits.memory else ""
        return f"crashed its worker ({cause}{hint})"
