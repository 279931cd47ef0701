"""The outcome of an extraction: failures by reason and missing values by feature."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from musfeat.extraction.checkpointed import About, CheckpointedPieces
from musfeat.extraction.plan import Plan
from musfeat.extraction.work import Failure
from musfeat.features.missing import Cause, Missing, from_stored
from musfeat.progress import counted, examples
from musfeat.tabular import Tabular

SEE_STATUS = "; musfeat status lists them all"
_MUCH_LEFT_OUT = 0.1
_PROJECTS = (".sib", ".mus", ".musx", ".dorico", ".ly", ".gp", ".gp5", ".gpx")


@dataclass
class Summary(Tabular):
    """Pieces are `done`, among `failures` or `to_do`. A place is a file, tune and line."""

    done: int = 0
    to_do: int = 0
    computed: int = 0
    """How many pieces this run computed, rather than found in the checkpoint."""
    rows: int = 0
    """How many rows the finished pieces have."""
    failures: dict[str, list[str]] = field(default_factory=dict)
    """For each reason, the places where it occurred."""
    missing: dict[str, dict[str, int]] = field(default_factory=dict)
    """By feature and reason, how many rows lack a value."""
    causes: dict[str, Cause] = field(default_factory=dict)
    """For each reason in `missing`, whether it is "undefined", "partial" or "failed"."""
    notices: dict[str, list[str]] = field(default_factory=dict)
    """For each thing that a reader skipped, the places."""
    skipped: list[str] = field(default_factory=list)
    """Files that are not music."""
    unlabelled: list[str] = field(default_factory=list)
    ungrouped: list[str] = field(default_factory=list)
    """Pieces that got no group from the rule. A split may separate them from their work."""

    left_out: int = 0
    """How many notes the readers left out because they are cues or double other notes."""
    much_left_out: dict[str, float] = field(default_factory=dict)
    """For each piece that lost over a tenth of its notes in that way, the share."""
    numeric: bool = field(default=False, repr=False)
    """Whether the table has a numeric target in place of labels."""
    positions: list[int] = field(default_factory=list, repr=False)
    """Of the pieces that are done or failed, among those that were listed."""

    @property
    def failed(self) -> int:
        return sum(map(len, self.failures.values()))

    def records(self) -> list[dict[str, Any]]:
        """A row for each piece that failed."""
        return [
            {"piece": at, "reason": why} for why, places in self.failures.items() for at in places
        ]

    def caption(self) -> list[str]:
        counts = f"{self.done:,} done, {self.failed:,} failed, {self.to_do:,} to do"
        return [counts, *replace(self, failures={}).details(5)]

    def details(self, limit: int | None = None) -> Iterator[str]:
        """Lines for people, with at most `limit` under each heading."""
        if self.failures:
            yield f"{counted(self.failed, 'piece')} failed, with missing values in the table:"
            yield from _at_most(limit, _by_reason(self.failures, limit))
        if self.notices:
            count = sum(map(len, self.notices.values()))
            yield f"the readers passed over something in {counted(count, 'place')}:"
            yield from _at_most(limit, _by_reason(self.notices, limit))
        yield from self._left_out_lines(limit)
        yield from self._missing_details(limit)
        projects = [name for name in self.skipped if name.lower().endswith(_PROJECTS)]
        if projects:
            files = counted(len(projects), "file")
            yield f"skipped {files} of a notation program: {examples(projects)}; export MusicXML"
        if skipped := [name for name in self.skipped if not name.lower().endswith(_PROJECTS)]:
            yield f"skipped {counted(len(skipped), 'file')} without music: {examples(skipped)}"
        if unlabelled := self.unlabelled:
            what = "target" if self.numeric else "label"
            yield f"no {what} for {counted(len(unlabelled), 'piece')}: {examples(unlabelled)}"
        if alone := self.ungrouped:
            yield f"no group for {counted(len(alone), 'piece')}, taken singly: {examples(alone)}"

    def _left_out_lines(self, limit: int | None) -> Iterator[str]:
        if not self.left_out:
            return
        total = f"left out {counted(self.left_out, 'note')} as cues or doubles of other notes"
        if not self.much_left_out:
            yield total
            return
        yield f"{total}; {counted(len(self.much_left_out), 'piece')} lost over a tenth:"
        worst = sorted(self.much_left_out.items(), key=lambda entry: -entry[1])
        yield from _at_most(limit, [f"{place}: {share:.0%} of its notes" for place, share in worst])

    def faults(self, limit: int) -> list[str]:
        """The lines about pieces and features that failed, for a table that `status` cannot see."""
        missing = self._missing_where(lambda reason, _: self.causes.get(reason) == "failed")
        own = Summary(rows=self.rows, failures=self.failures, missing=missing, causes=self.causes)
        return [line.removesuffix(SEE_STATUS) for line in own.details(limit)]

    def _missing_where(self, wanted: Callable[[str, int], bool]) -> dict[str, dict[str, int]]:
        return {
            name: kept
            for name, reasons in self.missing.items()
            if (kept := {reason: rows for reason, rows in reasons.items() if wanted(reason, rows)})
        }

    def _missing_details(self, limit: int | None) -> Iterator[str]:
        """A short list leaves out what is to be expected, as that a solo has no second part."""

        def never_applies(reason: str, rows: int) -> bool:
            return bool(limit) and rows == self.rows and self.causes.get(reason) == "undefined"

        def is_a_gap(reason: str, rows: int) -> bool:
            return not (
                never_applies(reason, rows) or (limit and self.causes.get(reason) == "partial")
            )

        if missing := self._missing_where(is_a_gap):
            yield f"{counted(len(missing), 'feature')} with missing values:"
            yield from _at_most(limit, self._missing_lines(missing, limit))
        if absent := self._missing_where(never_applies):
            reasons = Counter(reason for own in absent.values() for reason in own)
            commonest = examples([reason for reason, _ in reasons.most_common()], 2)
            yield f"no piece has a value for {counted(len(absent), 'feature')}: {commonest}"

    def _missing_lines(self, missing: dict[str, dict[str, int]], limit: int | None) -> list[str]:
        together: dict[tuple[str, int], list[str]] = {}
        for name, reasons in missing.items():
            for reason, rows in reasons.items():
                together.setdefault((reason, rows), []).append(name)
        # A feature that failed matters more than one that is undefined.
        order = sorted(
            together, key=lambda k: (self.causes.get(k[0]) != "failed", -k[1] * len(together[k]), k)
        )
        return [
            f"{rows:,} of {counted(self.rows, 'row')} lack "
            f"{examples(together[reason, rows], 3 if limit else len(missing))}: {reason}"
            for reason, rows in order
        ]


def _by_reason(places: dict[str, list[str]], limit: int | None) -> list[str]:
    if limit is None:
        return [f"{place}: {reason}" for reason, some in places.items() for place in some]
    return [
        f"{some[0]}{f' and {len(some) - 1:,} more' if some[1:] else ''}: {reason}"
        for reason, some in places.items()
    ]


def _at_most(limit: int | None, lines: list[str]) -> Iterator[str]:
    yield from (f"  {line}" for line in lines[:limit])
    if limit is not None and len(lines) > limit:
        yield f"  and {len(lines) - limit:,} more{SEE_STATUS}"


def summarise(
    plan: Plan,
    checkpointed: CheckpointedPieces,
    about: Sequence[About | None],
    failures: dict[int, Failure],
    chosen: Sequence[int],
) -> Summary:
    """For the pieces at the positions `chosen`."""
    summary, lacking, done = Summary(), checkpointed.lacking(), []
    summary.skipped = [name for source in plan.sources for name in source.others]
    for n in chosen:
        item, piece = checkpointed.items[n], about[n]
        if n in failures and failures[n].not_music:
            summary.skipped.append(item.id)
        elif n in failures:
            summary.positions.append(n)
            summary.failures.setdefault(failures[n].reason, []).append(item.where(failures[n].line))
        elif n in lacking or piece is None:
            summary.to_do += 1
        else:
            done.append(n)
            summary.positions.append(n)
            summary.left_out += piece.left_out
            if piece.left_out_share > _MUCH_LEFT_OUT:
                summary.much_left_out[item.where()] = piece.left_out_share
            summary.rows += len(piece.rows)
            for text, line in piece.notices:
                summary.notices.setdefault(text, []).append(item.where(line))
    summary.done = len(done)
    summary.failures = _commonest_first(summary.failures)
    summary.notices = _commonest_first(summary.notices)
    rows_lacking = _missing(plan, checkpointed, np.array(done, np.int64))
    for missing, rows in rows_lacking.items():
        summary.missing.setdefault(missing.feature, {})[missing.description] = rows
        summary.causes[missing.description] = missing.cause
    return summary


def _commonest_first(places: dict[str, list[str]]) -> dict[str, list[str]]:
    return dict(sorted(places.items(), key=lambda entry: -len(entry[1])))


def _missing(plan: Plan, checkpointed: CheckpointedPieces, done: np.ndarray) -> dict[Missing, int]:
    """How many rows lack each feature for each reason, in the order of the features."""
    texts: Counter[str] = Counter()
    columns = [family.stored_as for family in plan.families]
    for found in checkpointed.checkpoint.gather(columns, done):
        tally = pc.value_counts(found.flat("missing"))
        texts.update(dict(zip(tally.field(0).to_pylist(), tally.field(1).to_pylist(), strict=True)))
    place = {feature.name: n for n, feature in enumerate(plan.features)}
    rows_lacking: Counter[Missing] = Counter()
    for text, rows in texts.items():
        rows_lacking.update({each: rows for each in from_stored(text) if each.feature in place})
    ordered = sorted(rows_lacking, key=lambda each: (place[each.feature], each.description))
    return {each: rows_lacking[each] for each in ordered}
