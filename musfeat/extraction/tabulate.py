"""The columns and rows of a table, from a complete checkpoint."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from musfeat.corpus.labelling import members
from musfeat.corpus.twins import merge_groups
from musfeat.errors import MusfeatError
from musfeat.extraction.assembly import Assembler
from musfeat.extraction.checkpointed import About, CheckpointedPieces
from musfeat.extraction.columns import meta_names, table_columns
from musfeat.extraction.plan import Plan
from musfeat.extraction.summary import Summary, summarise
from musfeat.extraction.work import Failure
from musfeat.progress import counted, log
from musfeat.tables.rows import sentinel_number
from musfeat.tables.table import METAS, Column, Table, joined


class Tabulation:
    """The pieces that get rows, in order, with what is known of each."""

    def __init__(self, plan: Plan, checkpointed: CheckpointedPieces) -> None:
        self.plan, self.checkpointed = plan, checkpointed
        about, self.failures = checkpointed.about(), checkpointed.failures()
        chosen = members(checkpointed.items, [piece and piece.fields for piece in about])
        self.summary: Summary = summarise(plan, checkpointed, about, self.failures, chosen)
        self._check_some_were_read()
        self.pieces = [
            n for n in chosen if n not in self.failures or not self.failures[n].not_music
        ]
        self.items = [checkpointed.items[n] for n in self.pieces]
        # What an earlier run knew of a piece that now fails must not make the table differ.
        self.about = [_UNREAD if n in self.failures else about[n] or _UNREAD for n in self.pieces]
        fields = [piece.fields for piece in self.about]
        self.labels = plan.labelling.values(
            self.items, fields, plan.like.classes if plan.like else ()
        )
        self.given_groups = plan.grouping.values(self.items, fields)
        self.folds = plan.folding.values(self.items, fields)
        self.statuses = [
            _status(self.failures.get(n), item.line_shift)
            for n, item in zip(self.pieces, self.items, strict=True)
        ]
        if plan.labelling.rules:
            self.summary.unlabelled = self._without(self.labels)
        if plan.grouping.rules:
            self.summary.ungrouped = self._without(self.given_groups)

    def _without(self, values: list[str]) -> list[str]:
        rows = zip(self.items, values, self.statuses, strict=True)
        return [item.id for item, value, status in rows if not value and status == "ok"]

    def _check_some_were_read(self) -> None:
        if self.summary.done:
            return
        if not self.summary.failures:
            names = ", ".join(source.name for source in self.plan.sources)
            raise MusfeatError(
                f"{names} holds no music to tabulate; check the path and any filters"
            )
        reason, places = next(iter(self.summary.failures.items()))
        raise MusfeatError(
            f"nothing could be read ({counted(self.summary.failed, 'piece')} failed); "
            f"{places[0]}: {reason}"
        )

    @cached_property
    def _read(self) -> np.ndarray:
        """For each piece, whether it could be read."""
        return np.array([status == "ok" for status in self.statuses])

    @cached_property
    def columns(self) -> list[Column]:
        readable = np.array(self.pieces)[self._read]
        checkpoint, cores = self.checkpointed.checkpoint, self.plan.limits.jobs
        return table_columns(self.plan, checkpoint, readable, self.labels, cores)

    def table(self) -> Table:
        return joined(list(self.blocks()))

    def blocks(self) -> Iterator[Table]:
        """The rows, a few megabytes at a time."""
        columns, pieces, read = self.columns, np.array(self.pieces), self._read
        output, cores = self.plan.request.output, self.plan.limits.jobs
        sizes = np.array([len(piece.rows) for piece in self.about])
        texts = self._metas(pieces)
        code = {label: n for n, label in enumerate(columns[-1].values)}
        classes = np.repeat([code.get(label, np.nan) for label in self.labels], sizes)
        numeric = columns[len(texts) :]
        assembler = Assembler(numeric, self.plan.families)
        sentinels = np.array(
            [sentinel_number(c) if c.type == "continuous" else np.nan for c in numeric], np.float32
        )
        as_text = output is not None and not output.lower().endswith(".parquet")
        watched = as_text and not np.isnan(sentinels).all()
        start = 0
        for block in assembler.blocks(self.checkpointed.checkpoint, pieces, sizes, read, cores):
            rows = slice(start, start := start + len(block))
            block[:, -1] = classes[rows]
            if watched and (alike := (block == sentinels).any(axis=0)).any():
                watched = False
                log.warning(
                    "the sentinel is also a true value of %s; musfeat tells them apart, but Orange "
                    "and spreadsheets do not, so choose another --sentinel for those",
                    numeric[int(alike.argmax())].name,
                )
            yield Table(columns, block, {name: cells[rows] for name, cells in texts.items()})
            self.plan.progress("rows", start, len(classes))

    def _metas(self, pieces: np.ndarray) -> dict[str, list[str]]:
        ids = [item.id for item in self.items]
        fingerprints = [piece.fingerprint for piece in self.about]
        sketches = self.checkpointed.arrays(self.checkpointed.about_column, "sketch", pieces)
        groups = merge_groups(ids, self.given_groups, fingerprints, sketches)
        rows = (
            (id + row, p.fields.get("title", ""), group, status, p.format, p.encoder, p.fingerprint)
            for id, p, group, status in zip(ids, self.about, groups, self.statuses, strict=True)
            for row in p.rows
        )
        metas = dict(zip(METAS, map(list, zip(*rows, strict=True)), strict=True))
        metas["fold"] = [f for f, p in zip(self.folds, self.about, strict=True) for _ in p.rows]
        return {name: metas[name] for name in meta_names(self.plan)}


_UNREAD = About("", "", {}, [], [""], "")


def _status(failure: Failure | None, line_shift: int) -> str:
    if failure is None:
        return "ok"
    return f"line {failure.line + line_shift}: {failure.reason}" if failure.line else failure.reason
