"""The columns and rows of a table, from a complete checkpoint."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from musfeat.corpus.labelling import members
from musfeat.corpus.twins import merge_groups, sketch_cell
from musfeat.errors import MusfeatError
from musfeat.extraction.assembly import Assembler
from musfeat.extraction.checkpointed import About, CheckpointedPieces
from musfeat.extraction.columns import feature_columns, provenance
from musfeat.extraction.metas import Meta, credit_metas, trait_metas
from musfeat.extraction.plan import Plan
from musfeat.extraction.summary import Summary, summarise
from musfeat.extraction.work import Failure
from musfeat.features.rows import Rows
from musfeat.progress import counted, log
from musfeat.tables.rows import sentinel_number
from musfeat.tables.table import Column, Table, joined

_UNREAD = About("", "", {}, [], [""], "")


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
        self._fields = [piece.fields for piece in self.about]
        self.target = plan.naming.target(self.items, self._fields)
        self.given_groups = plan.naming.groups.values(self.items, self._fields)
        self.folds = plan.naming.folds.values(self.items, self._fields)
        self.given_metas = plan.naming.metas(self.items, self._fields)
        self.statuses = [
            _status(self.failures.get(n), item.line_shift)
            for n, item in zip(self.pieces, self.items, strict=True)
        ]
        self.summary.numeric = plan.naming.numeric
        if plan.naming.targets.rules:
            self.summary.unlabelled = self._without(~np.isnan(self.target.values))
        if plan.naming.groups.rules:
            self.summary.ungrouped = self._without(self.given_groups)

    def _without(self, values: Iterable[object]) -> list[str]:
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
    def _features(self) -> list[Column]:
        return feature_columns(self.plan, self.checkpointed, np.array(self.pieces)[self._read])

    @cached_property
    def columns(self) -> list[Column]:
        return [*(meta.column for meta in self._metas), *self._features, self.target.column]

    def table(self) -> Table:
        return joined(list(self.blocks()))

    def blocks(self) -> Iterator[Table]:
        """The rows, a few megabytes at a time."""
        columns, pieces, read = self.columns, np.array(self.pieces), self._read
        output, cores = self.plan.request.output, self.plan.threads
        sizes = np.array([len(piece.rows) for piece in self.about])
        texts = self._texts(sizes)
        targets = np.repeat(self.target.values, sizes)
        numeric = columns[len(texts) :]
        assembler = Assembler(numeric, self.plan.families)
        as_text = output is not None and not output.lower().endswith(".parquet")
        watched = as_text and any("sentinel" in column.attributes for column in numeric)
        sentinels = np.array(
            [sentinel_number(c) if watched and c.type == "continuous" else np.nan for c in numeric],
            np.float32,
        )
        start = 0
        for block in assembler.blocks(self.checkpointed.checkpoint, pieces, sizes, read, cores):
            rows = slice(start, start := start + len(block))
            block[:, -1] = targets[rows]
            if watched and (alike := (block == sentinels).any(axis=0)).any():
                watched = False
                log.warning(
                    "the sentinel is also a true value of %s; musfeat tells them apart, but Orange "
                    "and spreadsheets do not, so choose another --sentinel for those",
                    numeric[int(alike.argmax())].name,
                )
            yield Table(columns, block, {name: cells[rows] for name, cells in texts.items()})
            self.plan.progress("rows", start, len(targets))

    def twins(self) -> list[list[str]]:
        """The ids of each set of pieces that are copies or near copies, the largest set first."""
        sets: dict[str, list[str]] = {}
        for item, name in zip(self.items, self._groups([""] * len(self.items)), strict=True):
            sets.setdefault(name, []).append(item.id)
        return sorted((ids for ids in sets.values() if ids[1:]), key=len, reverse=True)

    @cached_property
    def _sketches(self) -> list[np.ndarray]:
        stored = self.checkpointed
        return stored.arrays(stored.about_column, "sketch", np.array(self.pieces))

    def _groups(self, given: list[str]) -> list[str]:
        if len(self.items) == 1:
            return [given[0] or self.items[0].id]
        fingerprints = [piece.fingerprint for piece in self.about]
        return merge_groups([item.id for item in self.items], given, fingerprints, self._sketches)

    @cached_property
    def _metas(self) -> list[Meta]:
        naming, ids = self.plan.naming, [item.id for item in self.items]
        metas = [
            Meta.of("id", ids, **provenance(self.plan)),
            Meta.of("title", [own.get("title", "") for own in self._fields]),
            Meta.of("group", self._groups(self.given_groups), rule=str(naming.groups)),
            Meta.of("status", self.statuses),
            Meta.of("format", [piece.format for piece in self.about]),
            Meta.of("encoder", [piece.encoder for piece in self.about]),
            Meta.of("fingerprint", [piece.fingerprint for piece in self.about]),
        ]
        if naming.folds.rules:
            metas.append(Meta.of("fold", self.folds))
        if self.plan.work.rows != Rows():
            metas.append(Meta.of("piece", ids))
        # A column of the user's own, from --meta or a plugin, wins over these.
        taken = {c.name for c in self._features} | {meta.column.name for meta in self.given_metas}
        optional = credit_metas(self._fields) + trait_metas([piece.traits for piece in self.about])
        sketches = zip(self._sketches, self._read, strict=True)
        optional.append(Meta.of("sketch", [sketch_cell(s) if read else "" for s, read in sketches]))
        return metas + self.given_metas + [m for m in optional if m.column.name not in taken]

    def _texts(self, sizes: np.ndarray) -> dict[str, list[str]]:
        """The cells of the meta columns, for each row."""
        owners = np.repeat(np.arange(len(sizes)), sizes).tolist()
        texts = {column.name: [cells[n] for n in owners] for column, cells in self._metas}
        suffixes = (suffix for piece in self.about for suffix in piece.rows)
        texts["id"] = [id + suffix for id, suffix in zip(texts["id"], suffixes, strict=True)]
        return texts


def _status(failure: Failure | None, line_shift: int) -> str:
    if failure is None:
        return "ok"
    return f"line {failure.line + line_shift}: {failure.reason}" if failure.line else failure.reason
