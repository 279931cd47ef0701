"""Computing families of features for a batch of pieces, and making checkpoint records of them."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from musfeat.batch.records import PROVISIONAL, Record, Values, end_to_end
from musfeat.errors import Undefined
from musfeat.features.declaration import Feature
from musfeat.features.family import Family
from musfeat.features.missing import Cause, Missing, to_stored
from musfeat.piece import Piece, together

# How many of a feature's columns have a value in a row.
_SOME, _ALL = 1, 2


class _Step(NamedTuple):
    """One feature with fixed columns."""

    compute: Callable[[Piece], Any]
    place: int | slice
    """Its columns in the row that all fixed features share."""
    width: int
    """0 for a single number."""
    family: int
    feature: Feature


class _RowGaps(NamedTuple):
    """What one row lacks."""

    stored: list[str]
    """For each family, the text of its `missing` list."""
    failed_families: frozenset[int]


class Measurer:
    """Computes each feature for all the pieces of a batch before the next feature.

    On short pieces that order saves a third of the time, since the code stays in the processor's
    cache. The fixed columns of all families share one array, since each array costs time too.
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
        self._first_columns, self._width = np.array(firsts, np.int64), end
        # The pieces of a corpus mostly lack the same features for the same reasons.
        self._gaps = lru_cache(256)(self._find_gaps)

    def __call__(self, rows: Sequence[Piece]) -> Record:
        """The record of one piece."""
        return self.records([rows])[0]

    def records(self, pieces: Sequence[Sequence[Piece]]) -> list[Record]:
        """A record for each piece, given as its rows: the piece itself, or its excerpts."""
        records: list[Record] = [{} for _ in pieces]
        all_rows = [row for rows in pieces for row in rows]
        with np.errstate(all="ignore"), together(all_rows):
            for family in self._counted:
                for record, rows in zip(records, pieces, strict=True):
                    lists, failed = _counts(family.features[0], rows)
                    record[family.stored_as + PROVISIONAL * failed] = lists
            values, gaps = self._measure(all_rows)
        spans = pairwise(accumulate(map(len, pieces), initial=0))
        for record, (start, end) in zip(records, spans, strict=True):
            own = gaps[start:end]
            failed_families = frozenset().union(*(row.failed_families for row in own))
            for number, (family, columns) in enumerate(self._fixed):
                record[family.stored_as + PROVISIONAL * (number in failed_families)] = {
                    "values": values[start:end, columns].ravel(),
                    "missing": [row.stored[number] for row in own],
                }
        return records

    def _measure(self, pieces: list[Piece]) -> tuple[np.ndarray, list[_RowGaps]]:
        """The values of the fixed columns, a row for each piece, and what each row lacks."""
        values = np.full((len(pieces), self._width), np.nan, np.float32)
        raised: list[list[tuple[int, Cause, str]]] = [[] for _ in pieces]
        rows = list(zip(values, pieces, raised, strict=True))
        for number, (compute, place, width, *_) in enumerate(self._steps):
            for row, piece, own in rows:
                try:
                    value = compute(piece)
                    # NumPy would spread a single number over all the columns.
                    if width and value is not None and len(value) != width:
                        raise ValueError(f"gave {len(value)} values for {width} columns")
                    row[place] = value
                except Undefined as error:
                    own.append((number, "undefined", str(error)))
                except Exception as error:
                    row[place] = np.nan
                    own.append((number, *Missing.of("", error)[1:]))
        known = np.isfinite(values)
        values[~known] = np.nan
        whole = np.logical_and.reduceat(known, self._first_columns, axis=1)
        some = np.logical_or.reduceat(known, self._first_columns, axis=1)
        filled = map(bytes, some.view(np.uint8) + whole)
        return values, list(map(self._gaps, filled, map(tuple, raised)))

    def _find_gaps(self, filled: bytes, raised: tuple[tuple[int, Cause, str], ...]) -> _RowGaps:
        """`filled` has a byte for each feature: 0, `_SOME` or `_ALL`."""
        by_family: list[list[Missing]] = [[] for _ in self._fixed]
        given = {number: (cause, reason) for number, cause, reason in raised if reason}
        for number, (state, step) in enumerate(zip(filled, self._steps, strict=True)):
            if state != _ALL:
                cause: Cause = "partial" if state == _SOME else "undefined"
                cause, reason = given.get(number, (cause, step.feature.if_missing))
                by_family[step.family].append(Missing(step.feature.name, cause, reason))
        failed = (self._steps[number].family for number, cause, _ in raised if cause == "failed")
        return _RowGaps(list(map(to_stored, by_family)), frozenset(failed))


def _step(feature: Feature, span: slice, family: int) -> _Step:
    compute = _as_number(feature) if feature.discrete else feature.compute
    if feature.columns == (feature.name,):
        return _Step(compute, span.start, 0, family, feature)
    return _Step(compute, span, len(feature.columns), family, feature)


def _as_number(feature: Feature) -> Any:
    """The function of a discrete feature, with each category turned into its stored number."""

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


def _counts(feature: Feature, rows: Sequence[Piece]) -> tuple[dict[str, Values], bool]:
    """The lists of a count feature for the rows of one piece, and whether it failed on any."""
    if len(rows) == 1:
        return _counts_of_row(feature, rows[0])
    each, failed = zip(*(_counts_of_row(feature, row) for row in rows), strict=True)
    return {name: end_to_end([lists[name] for lists in each]) for name in each[0]}, any(failed)


def _counts_of_row(feature: Feature, piece: Piece) -> tuple[dict[str, Values], bool]:
    missing = []
    try:
        found = feature.compute(piece)
        terms, counts = found if feature.vocabulary else _terms_and_counts(found)
        terms = np.asarray(terms, np.int64) if feature.vocabulary else terms
        counts = np.asarray(counts, np.float32)
    except Exception as error:
        terms = np.empty(0, np.int64) if feature.vocabulary else []
        counts = np.empty(0, np.float32)
        missing.append(Missing.of(feature.name, error))
    sizes = np.array([len(counts)], np.int32)
    lists = {"values": counts, "terms": terms, "sizes": sizes, "missing": [to_stored(missing)]}
    return lists, any(each.cause == "failed" for each in missing)


def _terms_and_counts(found: Mapping[object, float] | None) -> tuple[list[str], list[float]]:
    if found is None:
        raise Undefined("undefined")
    # A term is the end of a column's name, and Orange strips the spaces around names.
    merged: dict[str, float] = {}
    for term, count in found.items():
        name = " ".join(str(term).split())
        merged[name] = merged.get(name, 0) + count
    return list(merged), list(merged.values())
