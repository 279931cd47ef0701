"""Computing families of features for a batch of pieces, as the columns of a checkpoint."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from musfeat.batch.records import PROVISIONAL, Batch, Lists, Record, end_to_end, pack, records_of
from musfeat.errors import Undefined
from musfeat.features.declaration import Feature
from musfeat.features.family import Family
from musfeat.features.missing import Missing, to_stored
from musfeat.piece import Piece, together
from musfeat.scores import Outcome, Scores, outcome_of


class _Gaps:
    """What the rows of one family lack: for each of its features and each row, a `Missing`."""

    def __init__(self, features: int, rows: int) -> None:
        self.codes = np.zeros((features, rows), np.int32)
        """Numbers into `_known`, from 1; 0 where nothing is missing."""
        self._known: dict[Missing, int] = {}

    def add(self, feature: int, rows: Any, missing: Missing) -> None:
        self.codes[feature, rows] = self._known.setdefault(missing, len(self._known) + 1)

    def stored(self) -> list[str]:
        """For each row. The pieces of a corpus mostly lack the same things for the same reasons."""
        if not self._known:
            return [""] * self.codes.shape[1]
        known, by_row = [None, *self._known], np.ascontiguousarray(self.codes.T)
        patterns = by_row.view(f"V{by_row.itemsize * by_row.shape[1]}").ravel().tolist()
        texts = {
            pattern: _stored(tuple(known[n] for n in np.frombuffer(pattern, np.int32) if n))
            for pattern in set(patterns)
        }
        return [texts[pattern] for pattern in patterns]

    def failed(self) -> np.ndarray | None:
        """For each row, whether a feature failed on it; None if none did."""
        codes = [code for missing, code in self._known.items() if missing.cause == "failed"]
        return np.isin(self.codes, codes).max(axis=0) if codes else None


_stored = lru_cache(1024)(to_stored)


class Measurer:
    """Computes each feature for all the pieces of a batch before the next feature."""

    def __init__(self, families: Sequence[Family]) -> None:
        self._families = families

    def __call__(self, rows: Sequence[Piece]) -> Record:
        """The record of one piece."""
        return self.records([rows])[0]

    def records(self, pieces: Sequence[Sequence[Piece]]) -> list[Record]:
        """A record for each piece, in order."""
        keys = [str(n) for n in range(len(pieces))]
        found = dict(pair for batch in self.batches(keys, pieces) for pair in records_of(batch))
        return [found[key] for key in keys]

    def batches(self, keys: list[str], pieces: Sequence[Sequence[Piece]]) -> list[Batch]:
        """The records of the pieces, each given as its rows: the piece itself, or its excerpts."""
        rows: Any = [row for own in pieces for row in own]
        sizes = [len(own) for own in pieces]
        starts = np.cumsum([0, *sizes[:-1]])
        in_batches = any(f.for_scores for family in self._families for f in family.features)
        scores = Scores(rows) if in_batches else rows
        columns, failed = {}, {}
        with np.errstate(all="ignore"), together(rows):
            for family in self._families:
                gaps = _Gaps(len(family.features), len(rows))
                if family.counts:
                    terms, counts, lengths = _counts(family.features[0], scores, gaps)
                    totals = np.add.reduceat(lengths, starts).tolist()
                    lists = {"values": Lists(totals, counts), "terms": Lists(totals, terms)}
                    lists["sizes"] = Lists(sizes, lengths.astype(np.int32))
                else:
                    values, width = _values(family, scores, gaps).ravel(), len(family.columns)
                    lists = {"values": Lists([size * width for size in sizes], values)}
                columns[family.stored_as] = lists | {"missing": Lists(sizes, gaps.stored())}
                if (rows_failed := gaps.failed()) is not None:
                    failed[family.stored_as] = np.logical_or.reduceat(rows_failed, starts)
        return _with_failures_marked(Batch(keys, columns), failed)


def _with_failures_marked(batch: Batch, failed: dict[str, np.ndarray]) -> list[Batch]:
    """A piece's column gets a provisional name if one of its features failed on the piece."""
    if not failed:
        return [batch]
    return pack(
        (key, {c + PROVISIONAL * bool(c in failed and failed[c][n]): v for c, v in record.items()})
        for n, (key, record) in enumerate(records_of(batch))
    )


def _values(family: Family, pieces: Any, gaps: _Gaps) -> np.ndarray:
    """The family's columns, with a row for each piece."""
    values = np.full((len(pieces), len(family.columns)), np.nan, np.float32)
    for number, (feature, place) in enumerate(zip(family.features, family.places, strict=True)):
        if not (
            feature.for_scores and _fill_together(feature, pieces, values[:, place], gaps, number)
        ):
            _fill_singly(feature, pieces, values[:, place], gaps, number)
    unknown = ~np.isfinite(values)
    if np.count_nonzero(unknown):
        values[unknown] = np.nan
        firsts = [place if isinstance(place, int) else place.start for place in family.places]
        unexplained = np.logical_or.reduceat(unknown, firsts, axis=1).T & (gaps.codes == 0)
        for number in unexplained.any(axis=1).nonzero()[0].tolist():
            feature, own = family.features[number], unknown[:, family.places[number]]
            empty = own.reshape(len(pieces), -1).all(axis=1)
            for rows, cause in ((empty, "undefined"), (~empty, "partial")):
                missing = Missing(feature.name, cause, feature.if_missing)  # type: ignore[arg-type]
                gaps.add(number, unexplained[number] & rows, missing)
    return values


def _together(feature: Feature, scores: Scores) -> Outcome | None:
    """None after a fault. One piece may be its cause, so the caller then takes each alone."""
    assert feature.for_scores
    try:
        return outcome_of(feature.for_scores, scores)
    except MemoryError:
        raise
    except Exception:
        return None


def _fill_together(
    feature: Feature, scores: Scores, values: np.ndarray, gaps: _Gaps, number: int
) -> bool:
    outcome = _together(feature, scores)
    if outcome is None or (outcome.value is not None and np.shape(outcome.value) != values.shape):
        return False
    if outcome.value is not None and feature.values:
        names, named = np.array(feature.values), np.asarray(outcome.value)[..., None]
        if named.dtype.kind != "U" or not (named == names).any(axis=-1).all():
            return False
        values[:] = (named == names).argmax(axis=-1)
    elif outcome.value is not None:
        values[:] = outcome.value
    if outcome.unmet:
        values[~_note_unmet(outcome, feature, len(scores), gaps, number)] = np.nan
    return True


def _note_unmet(
    outcome: Outcome, feature: Feature, rows: int, gaps: _Gaps, number: int
) -> np.ndarray:
    """Put the reasons into `gaps`, and say for each row whether it is defined."""
    defined = np.ones(rows, bool)
    for met, reason in reversed(outcome.unmet):
        defined &= met
        gaps.add(number, ~met, Missing(feature.name, "undefined", reason))
    return defined


def _fill_singly(
    feature: Feature, pieces: Sequence[Piece], values: np.ndarray, gaps: _Gaps, number: int
) -> None:
    compute = _as_number(feature) if feature.discrete else feature.compute
    width = values.shape[1] if values.ndim > 1 else 0
    undefined: dict[str, list[int]] = {}
    for row, piece in enumerate(pieces):
        try:
            value = compute(piece)
            # NumPy would spread a single number over all the columns.
            if width and value is not None and len(value) != width:
                raise ValueError(f"gave {len(value)} values for {width} columns")
            values[row] = value
        except Undefined as error:
            undefined.setdefault(str(error) or feature.if_missing, []).append(row)
        except Exception as error:
            values[row] = np.nan
            gaps.add(number, row, Missing.of(feature.name, error))
    for reason, rows in undefined.items():
        gaps.add(number, rows, Missing(feature.name, "undefined", reason))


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


def _counts(feature: Feature, pieces: Any, gaps: _Gaps) -> tuple[Any, np.ndarray, np.ndarray]:
    """The terms and counts of all rows, and how many terms each row has."""
    no_terms: Any = np.empty(0, np.int64) if feature.vocabulary else []
    if feature.for_scores and (outcome := _together(feature, pieces)):
        defined = _note_unmet(outcome, feature, len(pieces), gaps, 0)
        if outcome.value is None:
            return no_terms, np.empty(0, np.float32), np.zeros(len(pieces), int)
        codes, counts = outcome.value
        kept = codes.pieces.each(defined) if outcome.unmet else slice(None)
        return codes.values[kept], counts[kept].astype(np.float32), codes.count * defined
    all_terms, all_counts = [], []
    for row, piece in enumerate(pieces):
        try:
            found = feature.compute(piece)
            terms, counts = found if feature.vocabulary else _terms_and_counts(found)
            terms = np.asarray(terms, np.int64) if feature.vocabulary else terms
            if len(terms) != len(counts := np.asarray(counts, np.float32)):
                raise ValueError(f"gave {len(counts)} counts for {len(terms)} terms")
        except Exception as error:
            terms, counts = no_terms, np.empty(0, np.float32)
            gaps.add(0, row, Missing.of(feature.name, error))
        all_terms.append(terms)
        all_counts.append(counts)
    return end_to_end(all_terms), np.concatenate(all_counts), np.array(list(map(len, all_counts)))


def _terms_and_counts(found: Mapping[object, float] | None) -> tuple[list[str], list[float]]:
    if found is None:
        raise Undefined("undefined")
    # A term is the end of a column's name, and Orange strips the spaces around names.
    merged: dict[str, float] = {}
    for term, count in found.items():
        name = " ".join(str(term).split())
        merged[name] = merged.get(name, 0) + count
    return list(merged), list(merged.values())
