"""Noticing early that a run is going wrong, and stopping it if the user set a limit."""

import re
from collections import Counter

from musfeat.batch.records import PROVISIONAL, Batch
from musfeat.errors import MusfeatError, UsageError
from musfeat.extraction.work import FAILURE, Failure
from musfeat.features.missing import from_stored
from musfeat.progress import counted, examples, log

_ENOUGH_PIECES = 10


def allowed_failures(limit: int | str | None, pieces: int) -> float:
    """How many pieces may fail, given `--max-failures` as a count or a percentage."""
    if limit is None:
        return float("inf")
    if not (match := re.fullmatch(r"(\d+)|(\d*\.?\d+) ?%", str(limit).strip())):
        raise UsageError(f"--max-failures {limit} is no count or percentage; write 100 or 5%")
    return int(match[1]) if match[1] else float(match[2]) * pieces // 100


class FailureLimit:
    """`failed` holds the keys of pieces that could not be read, or on which a feature failed."""

    def __init__(self, allowed: float, failed: set[str], total: int) -> None:
        self._allowed, self._failed, self._total = allowed, failed, total
        self._seen = 0
        self._unread: Counter[str] = Counter()
        self._faults: Counter[str] = Counter()
        self._latest: dict[str, str] = {}
        self._told: set[str] = set()

    def see(self, batches: list[Batch]) -> None:
        """Take results in. Raises `MusfeatError` once more pieces have failed than allowed."""
        for batch in batches:
            if FAILURE in batch.columns:
                self._see_failures(batch)
            else:
                self._see_features(batch)
        # At the end of the run the summary says it, so no warning is needed.
        if _ENOUGH_PIECES <= self._seen < self._total:
            self._warn()
        if len(self._failed) > self._allowed:
            causes = [reason for reason, _ in self._unread.most_common(1)]
            causes += [
                f"{name} failed: {self._latest[name]}" for name, _ in self._faults.most_common(1)
            ]
            raise MusfeatError(
                f"stopped after {counted(len(self._failed), 'failed piece')}, more than "
                f"--max-failures allows ({'; '.join(causes) or 'see musfeat status'}); what was "
                "computed is kept"
            )

    def _see_failures(self, batch: Batch) -> None:
        for key, text in zip(batch.keys, batch.columns[FAILURE]["json"].values, strict=True):
            if not (failure := Failure.from_json(text)).not_music:
                self._seen += 1
                self._failed.add(key)
                self._unread[failure.reason] += 1

    def _see_features(self, batch: Batch) -> None:
        self._seen += len(batch.keys)
        for lists in (lists for c, lists in batch.columns.items() if c.endswith(PROVISIONAL)):
            self._failed.update(batch.keys)
            for text in lists["missing"].values:
                faults = {m.feature: m.reason for m in from_stored(text) if m.cause == "failed"}
                self._faults.update(faults.keys())
                self._latest |= faults

    def _warn(self) -> None:
        unread = self._unread.total()
        if unread > self._seen / 2 and FAILURE not in self._told:
            self._told.add(FAILURE)
            reason = self._unread.most_common(1)[0][0]
            log.warning("most pieces fail: %d of the first %d (%s)", unread, self._seen, reason)
        read = self._seen - unread
        always = [n for n, count in self._faults.items() if count >= read and n not in self._told]
        if always and read >= _ENOUGH_PIECES:
            self._told.update(always)
            log.warning(
                "%s failed on all of the first %d pieces (%s)",
                *(examples(always), read, self._latest[always[0]]),
            )
