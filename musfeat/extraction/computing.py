"""Computing in workers what a checkpoint lacks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from musfeat.batch import writer
from musfeat.batch.checkpoint import CheckpointChanged
from musfeat.batch.limits import Limits
from musfeat.batch.memory import MemoryCheckpoint
from musfeat.batch.records import pack
from musfeat.batch.worker import Job
from musfeat.corpus.items import Loader
from musfeat.errors import ReadError
from musfeat.extraction.checkpointed import CheckpointedPieces
from musfeat.extraction.failure_limit import FailureLimit, allowed_failures
from musfeat.extraction.plan import Plan
from musfeat.extraction.work import Failure, PieceWork
from musfeat.progress import Progress

_ATTEMPTS = 8

T = TypeVar("T")


@dataclass
class Computation:
    checkpointed: CheckpointedPieces
    work: PieceWork
    limits: Limits
    progress: Progress
    retry_failed: bool = False
    max_failures: int | str | None = None
    computed: set[int] = field(default_factory=set)
    """The positions of the pieces that this run dealt with, rather than found in the checkpoint."""

    @classmethod
    def of(cls, plan: Plan) -> "Computation":
        request = plan.request
        return cls(
            plan.checkpointed(),
            plan.work,
            plan.limits,
            plan.progress,
            request.retry_failed,
            request.max_failures,
        )

    def complete_and(self, use: Callable[[], T], tidy: bool = True) -> T:
        """Complete the checkpoint and call `use`. Retry if another run merged a part meanwhile."""
        checkpoint = self.checkpointed.checkpoint
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                self.complete()
                if tidy and not isinstance(checkpoint, MemoryCheckpoint):
                    writer.tidy(checkpoint.folder)
                checkpoint.refresh()
                if not self.checkpointed.lacking():
                    return use()
            except CheckpointChanged:
                if not attempts_left:
                    raise
                checkpoint.refresh()
        raise CheckpointChanged(f"parts of {checkpoint.folder} keep disappearing; run again")

    def complete(self) -> None:
        """Compute and store every piece that is neither done nor known to fail."""
        checkpointed = self.checkpointed
        lacking = checkpointed.lacking(self.retry_failed, self.limits)
        self.retry_failed = False
        failed = {n for n, failure in checkpointed.failures().items() if not failure.not_music}
        failed |= set(checkpointed.flawed().nonzero()[0].tolist())
        failure_limit = FailureLimit(
            allowed_failures(self.max_failures, len(checkpointed.items)),
            {checkpointed.keys[n] + str(n) for n in failed - lacking.keys()},
            total := len({checkpointed.keys[n] for n in lacking}),
        )
        failure_limit.see([])
        if lacking:
            self._run(self._jobs(lacking), total, failure_limit)
        self.computed.update(lacking, checkpointed.unopened)

    def _run(self, jobs: Iterator[Job], total: int, failure_limit: FailureLimit) -> None:
        from musfeat.batch.pool import Workers

        pieces = len(self.checkpointed.items)
        done, store = pieces - total, self.checkpointed.checkpoint
        with (
            store
            if isinstance(store, MemoryCheckpoint)
            else writer.PartWriter(store.folder) as parts,
            Workers(self.work, jobs, total, self.limits) as workers,
        ):
            for step in workers:
                batches = step.batches + pack(
                    (
                        job.key,
                        Failure.of_lost_worker(reason, job.arguments[1], self.limits).record(),
                    )
                    for job, reason in step.lost
                )
                parts.add(batches)
                done += sum(len(batch.keys) for batch in batches)
                self.progress("pieces", done, pieces)
                failure_limit.see(batches)

    def _jobs(self, lacking: dict[int, tuple[str, ...]]) -> Iterator[Job]:
        load, sent = Loader(), set()
        for n, columns in lacking.items():
            if (key := self.checkpointed.keys[n]) not in sent:
                try:
                    document = load(self.checkpointed.items[n]).document
                except ReadError as error:
                    self.checkpointed.unopened[n] = Failure.of(error)
                    continue
                sent.add(key)
                yield Job(key, len(document.data), (document, columns))
