"""What a worker does with one piece: read it, describe it, and compute what is asked for."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from musfeat.batch.limits import Limits
from musfeat.batch.records import Batch, Record, pack, with_columns
from musfeat.batch.worker import Job
from musfeat.errors import MusfeatError, NotMusic, ReadError, Undefined
from musfeat.extraction.reading import Reading
from musfeat.features import identity
from musfeat.features.family import Family
from musfeat.features.measurer import Measurer
from musfeat.features.rows import Rows
from musfeat.features.selection import Selection, families_of
from musfeat.features.traits import traits
from musfeat.piece import Kind, Piece
from musfeat.readers import formats

FAILURE = "failure"


class Failure(NamedTuple):
    """Why a piece has no values."""

    reason: str
    line: int = 0
    not_music: bool = False
    attempted: tuple[str, ...] = ()
    """The columns that were asked for."""
    lost_worker: bool = False
    """Whether it killed its worker. Then any of those columns may be the cause."""
    time: float = 0.0
    timeout: float | None = None
    """The time limit, if that is what stopped it."""
    memory: int | None = None
    """The memory limit that its worker had when it died."""

    @classmethod
    def of_lost_worker(cls, reason: str, attempted: tuple[str, ...], limits: Limits) -> "Failure":
        failure = cls(reason, attempted=attempted, lost_worker=True)
        if reason.startswith("timeout"):
            return failure._replace(timeout=limits.timeout)
        return failure._replace(memory=limits.memory)

    def may_pass_under(self, limits: Limits) -> bool:
        """Whether it hit a limit that is now higher."""
        if self.timeout is not None:
            return limits.timeout > self.timeout
        return self.memory is not None and (limits.memory is None or limits.memory > self.memory)

    @classmethod
    def of(cls, error: ReadError) -> "Failure":
        return cls(" ".join(str(error).split()), error.line, isinstance(error, NotMusic))

    def record(self) -> Record:
        return {FAILURE: {"json": [json.dumps(self._replace(time=time.time())._asdict())]}}

    @classmethod
    def from_json(cls, text: str) -> "Failure":
        return cls(**json.loads(text))


@dataclass
class PieceWork:
    """Gives the column `about_column` or `FAILURE`, and leaves the other columns to `compute`."""

    reading: Reading = field(default_factory=Reading)
    rows: Rows = field(default_factory=Rows)
    kind: Kind = "score"

    @cached_property
    def about_column(self) -> str:
        """The checkpoint column of a piece's header fields, fingerprint and sketch."""
        # Parquet takes a dot in a name for a step into a nested column.
        return f"about@{identity.version(self.kind)}".replace(".", "_")

    def settings(self, suffix: str) -> str:
        """What, besides a document, decides its excerpts. It is part of every checkpoint key."""
        reader = formats.version(suffix, self.reading.options)
        settings = [reader, self.reading.settings, *self.rows.settings]
        return json.dumps(settings, sort_keys=True)

    @property
    def is_built_in(self) -> bool:
        return self.reading.options.reader == "musfeat"

    def prepare(self) -> None:
        """Nothing to load."""

    def compute(
        self, keys: list[str], pieces: list[list[Piece]], columns: tuple[str, ...]
    ) -> list[Batch]:
        """A record for each piece, which is given as its rows."""
        raise NotImplementedError

    def __call__(self, jobs: list[Job]) -> list[Batch]:
        """Each job's arguments are a document and the columns to compute for it."""
        alike = groupby(jobs, key=lambda job: job.arguments[1])
        return [batch for columns, some in alike for batch in self._batches(list(some), columns)]

    def _batches(self, jobs: list[Job], columns: tuple[str, ...]) -> list[Batch]:
        """Read all the documents, then compute for all, which is faster than one by one."""
        about: dict[str, Record] = {}
        pieces: dict[str, list[Piece]] = {}
        failures: dict[str, Record] = {}
        for key, _, (document, _) in jobs:
            try:
                rows = self.rows.of(piece := self.reading(document))
                if self.about_column in columns:
                    about[key] = {self.about_column: _about(piece, list(rows))}
                pieces[key] = list(rows.values())
            except ReadError as error:
                failures[key] = Failure.of(error)._replace(attempted=columns).record()
        try:
            batches = self.compute(list(pieces), list(pieces.values()), columns) if pieces else []
        except ReadError as error:
            if len(jobs) == 1:
                return pack([(jobs[0].key, Failure.of(error)._replace(attempted=columns).record())])
            return [batch for job in jobs for batch in self._batches([job], columns)]
        return [with_columns(each, about) if about else each for each in batches] + pack(
            failures.items()
        )


def _about(piece: Piece, rows: list[str]) -> dict:
    about = {
        "format": piece.format,
        "encoder": piece.encoder,
        "fields": piece.fields,
        "notices": piece.notices,
        "rows": rows,
        "fingerprint": identity.fingerprint(piece),
        "traits": traits(piece),
        "left_out": getattr(piece, "left_out", 0),
        "left_out_share": getattr(piece, "left_out_share", 0.0),
    }
    return {"json": [json.dumps(about)], "sketch": identity.sketch(piece).astype(np.uint32)}


@dataclass(kw_only=True)
class FeatureWork(PieceWork):
    selection: Selection
    only: frozenset[str]
    """The checkpoint columns of the families that jobs may ask for."""

    @property
    def is_built_in(self) -> bool:
        return super().is_built_in and self.selection.is_built_in

    def prepare(self) -> None:
        families = families_of(self.selection.features(self.kind))
        self._families: dict[str, Family] = {family.stored_as: family for family in families}
        self._measurers: dict[tuple[str, ...], Measurer] = {}
        if not self.only <= self._families.keys():
            raise MusfeatError("a feature's code or data file changed during the run; run again")
        for feature in (f for column in self.only for f in self._families[column].features):
            if feature.prepare:
                feature.prepare()

    def compute(
        self, keys: list[str], pieces: list[list[Piece]], columns: tuple[str, ...]
    ) -> list[Batch]:
        if columns not in self._measurers:
            families = [self._families[column] for column in columns if column != self.about_column]
            self._measurers[columns] = Measurer(families)
        return self._measurers[columns].batches(keys, pieces)


@dataclass(kw_only=True)
class ArrayWork(PieceWork):
    function: Callable
    column: str

    def compute(
        self, keys: list[str], pieces: list[list[Piece]], columns: tuple[str, ...]
    ) -> list[Batch]:
        records: list[Record] = [{self.column: {"values": self._values(r[0])}} for r in pieces]
        return pack(zip(keys, records, strict=True))

    def _values(self, piece: Piece) -> np.ndarray:
        try:
            return np.asarray(self.function(piece), np.float32)
        except Undefined:
            return np.empty(0, np.float32)
