"""Features that are checkpointed together, and how their values for a piece become a record."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from musfeat.batch.records import PROVISIONAL, Record, Values, end_to_end
from musfeat.errors import Undefined
from musfeat.features.declaration import Feature
from musfeat.piece import Piece, together

FAILED = "failed: "
"""Starts the reason of a feature that raised something other than `Undefined`."""
_FAILURE_MARK = f"\t{FAILED}"

PARTLY = "in some columns, "
"""Starts the reason of a vector that has some of its values, as a solo has of those by part."""


@dataclass(frozen=True, eq=False)
class Family:
    """Some features with fixed columns, or one count feature.

    For each row of a piece, its record has in `values` the columns side by side, and in
    `missing` a line of name, tab and reason for each feature that lacks a value. That of a
    count feature has its `terms` beside their counts in `values`, and their number in `sizes`.
    """

    name: str
    features: tuple[Feature, ...]

    @property
    def counts(self) -> bool:
        return self.features[0].counts

    @cached_property
    def columns(self) -> list[str]:
        return [column for feature in self.features for column in feature.columns]

    @cached_property
    def stored_as(self) -> str:
        """Its checkpoint column, which changes with whatever changes the values."""
        declared = [(f.name, f.columns, f.values, f.version) for f in self.features]
        digest = hashlib.sha256(repr(declared).encode()).hexdigest()[:10]
        return f"{self.name.replace('.', '_')}@{digest}"


class _Step(NamedTuple):
    compute: Callable[[Piece], Any]
    place: int | slice
    """Its columns in the row that all fixed features share."""
    width: int
    """0 for a single number."""
    family: int
    feature: Feature


class Measurer:
    """Computes families, each feature for several pieces before the next feature.

    On short pieces that order saves a third of the time, since the code stays in the processor's
    cache. The fixed columns of all families share one row, since each array costs time too.
    """

    def __init__(self, families: Sequence[Family]) -> None:
        self._counted = [family for family in families if family.counts]
        self._fixed: list[tuple[Family, slice]] = []
        self._steps: list[_Step] = []
        firsts, end = [], 0
        for family in (family for family in families if not family.counts):
            start = end
            for feature in family.features:
                firsts.append(end)
                end += len(feature.columns)
                self._steps.append(_step(feature, slice(firsts[-1], end), len(self._fixed)))
            self._fixed.append((family, slice(start, end)))
        self._firsts, self._width = np.array(firsts, np.int64), end
        # The pieces of a corpus mostly lack the same features for the same reasons.
        self._missing = lru_cache(256)(self._missing_texts)

    def __call__(self, rows: Sequence[Piece]) -> Record:
        """The record of one piece."""
        return self.records([rows])[0]

    def records(self, pieces: Sequence[Sequence[Piece]]) -> list[Record]:
        """A record for each piece, given as its rows: the piece itself, or its excerpts."""
        records: list[Record] = [{} for _ in pieces]
        all_rows = [row for rows in pieces for row in rows]
        with np.errstate(all="ignore"), together(all_rows):
            for family in self._counted:
                counted = [_counted(family.features[0], rows) for rows in pieces]
                _store(records, family, counted)
            values, missing = self._measure(all_rows)
        spans = list(pairwise(accumulate(map(len, pieces), initial=0)))
        for (family, span), texts in zip(self._fixed, zip(*missing, strict=True), strict=False):
            own, width = values[:, span].ravel(), span.stop - span.start
            missed = list(texts)
            all_lists = [
                {"values": own[start * width : end * width], "missing": missed[start:end]}
                for start, end in spans
            ]
            _store(records, family, all_lists)
        return records

    def _measure(self, pieces: list[Piece]) -> tuple[np.ndarray, list[list[str]]]:
        """A row for each piece, and its `missing` text for each family."""
        values = np.full((len(pieces), self._width), np.nan, np.float32)
        reasons: list[list[tuple[int, str]]] = [[] for _ in pieces]
        rows = list(zip(values, pieces, reasons, strict=True))
        for number, (compute, place, width, *_) in enumerate(self._steps):
            for row, piece, own in rows:
                try:
                    value = compute(piece)
                    # NumPy would spread a single number over all the columns.
                    if width and value is not None and len(value) != width:
                        raise ValueError(f"gave {len(value)} values for {width} columns")
                    row[place] = value
                except Undefined as error:
                    own.append((number, str(error)))
                except Exception as error:
                    row[place] = np.nan
                    own.append((number, _reason(error)))
        known = np.isfinite(values)
        values[~known] = np.nan
        whole = np.logical_and.reduceat(known, self._firsts, axis=1)
        some = np.logical_or.reduceat(known, self._firsts, axis=1)
        states = map(bytes, some.view(np.uint8) + whole)
        return values, list(map(self._missing, states, map(tuple, reasons)))

    def _missing_texts(self, states: bytes, reasons: tuple[tuple[int, str], ...]) -> list[str]:
        """For each family. A feature's state is 0 with no value, 1 with some and 2 with all."""
        texts, given = [""] * len(self._fixed), dict(reasons)
        for number, (state, step) in enumerate(zip(states, self._steps, strict=True)):
            if state < 2:
                reason = given.get(number) or PARTLY * state + step.feature.if_missing
                texts[step.family] += f"{step.feature.name}\t{reason}\n"
        return texts


def _step(feature: Feature, span: slice, family: int) -> _Step:
    compute = _as_number(feature) if feature.discrete else feature.compute
    if feature.columns == (feature.name,):
        return _Step(compute, span.start, 0, family, feature)
    return _Step(compute, span, len(feature.columns), family, feature)


def _store(records: list[Record], family: Family, all_lists: list[dict[str, Any]]) -> None:
    column = family.stored_as
    for record, lists in zip(records, all_lists, strict=True):
        failed = _FAILURE_MARK in "".join(lists["missing"])
        record[column + PROVISIONAL if failed else column] = lists


def missing_reasons(text: str) -> list[tuple[str, str]]:
    """The features and reasons in a row's `missing` text."""
    return [(name, why) for name, tab, why in (x.partition("\t") for x in text.split("\n")) if tab]


def _reason(error: Exception) -> str:
    if isinstance(error, MemoryError):
        raise error
    text = " ".join(str(error).split())[:200]
    return text if isinstance(error, Undefined) else f"{FAILED}{type(error).__name__}: {text}"


def _as_number(feature: Feature) -> Any:
    def category(value: Any) -> Any:
        if value is None or value != value:
            return None
        if feature.values and value not in feature.values:
            raise ValueError(f"{value!r} is not among its values")
        if not feature.values and value != int(value):
            raise ValueError(f"{value!r} is not a whole number")
        return feature.values.index(value) if feature.values else value

    def compute(piece: Piece) -> Any:
        value = feature.compute(piece)
        return category(value) if feature.columns == (feature.name,) else list(map(category, value))

    return compute


def _counted(feature: Feature, rows: Sequence[Piece]) -> dict[str, Values]:
    if len(rows) == 1:
        return _counts_of_row(feature, rows[0])
    each = [_counts_of_row(feature, row) for row in rows]
    return {name: end_to_end([lists[name] for lists in each]) for name in each[0]}


def _counts_of_row(feature: Feature, piece: Piece) -> dict[str, Values]:
    missing = ""
    try:
        found = feature.compute(piece)
        terms, counts = found if feature.vocabulary else _terms_and_counts(found)
        terms = np.asarray(terms, np.int64) if feature.vocabulary else terms
        counts = np.asarray(counts, np.float32)
        sizes = np.array([len(counts)], np.int32)
    except Exception as error:
        terms = np.empty(0, np.int64) if feature.vocabulary else []
        counts, sizes = np.empty(0, np.float32), np.zeros(1, np.int32)
        missing = f"{feature.name}\t{_reason(error)}\n"
    return {"values": counts, "terms": terms, "sizes": sizes, "missing": [missing]}


def _terms_and_counts(found: Mapping[object, float] | None) -> tuple[list[str], list[float]]:
    if found is None:
        raise Undefined("undefined")
    # A term ends a column's name, which Orange strips.
    merged: dict[str, float] = {}
    for term, count in found.items():
        name = " ".join(str(term).split())
        merged[name] = merged.get(name, 0) + count
    return list(merged), list(merged.values())
