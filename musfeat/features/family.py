"""Features that are checkpointed together, and how their values for a piece become a record."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from musfeat.batch.records import PROVISIONAL, Record, Values
from musfeat.errors import Undefined
from musfeat.features.declaration import Feature
from musfeat.piece import Piece

FAILED = "failed: "
"""Starts the reason of a feature that raised something other than `Undefined`."""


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


class Measurer:
    """Computes families. The fixed columns of all share one row, since each array costs time."""

    def __init__(self, families: Sequence[Family]) -> None:
        self._counted = [family for family in families if family.counts]
        self._fixed: list[tuple[Family, slice]] = []
        self._steps: list[tuple[Any, int | slice, int]] = []
        self._features: list[tuple[str, int]] = []
        owners: list[int] = []
        for family in (family for family in families if not family.counts):
            start = len(owners)
            for feature in family.features:
                width, number = len(feature.columns), len(self._features)
                scalar = feature.columns == (feature.name,)
                place = len(owners) if scalar else slice(len(owners), len(owners) + width)
                compute = (
                    _as_number(feature) if feature.values or feature.discrete else feature.compute
                )
                self._steps.append((compute if scalar else _sized(compute, width), place, number))
                self._features.append((feature.name, len(self._fixed)))
                owners += [number] * width
            self._fixed.append((family, slice(start, len(owners))))
        self._owners = np.array(owners, np.int64)

    def __call__(self, rows: Sequence[Piece]) -> Record:
        """The record of a piece, given the piece itself or the excerpts that are its rows."""
        values = np.full((len(rows), len(self._owners)), np.nan, np.float32)
        with np.errstate(all="ignore"):
            counted = [_counted(family, rows) for family in self._counted]
            missing = [self._fill(row, piece) for row, piece in zip(values, rows, strict=True)]
        fixed: list[dict[str, Values]] = [
            {"values": values[:, span].ravel(), "missing": [each[n] for each in missing]}
            for n, (_, span) in enumerate(self._fixed)
        ]
        families = [*self._counted, *(family for family, _ in self._fixed)]
        return {
            family.stored_as + PROVISIONAL * (f"\t{FAILED}" in "".join(lists["missing"])): lists
            for family, lists in zip(families, counted + fixed, strict=True)
        }

    def _fill(self, row: np.ndarray, piece: Piece) -> list[str]:
        """Compute one row, and give each family's `missing` text."""
        reasons = {}
        for compute, place, number in self._steps:
            try:
                row[place] = compute(piece)
            except Undefined as error:
                reasons[number] = str(error)
            except Exception as error:
                row[place] = np.nan
                reasons[number] = _reason(error)
        lacking = ~np.isfinite(row)
        row[lacking] = np.nan
        missing = [""] * len(self._fixed)
        for number in np.bincount(self._owners[lacking]).nonzero()[0].tolist():
            name, family = self._features[number]
            missing[family] += f"{name}\t{reasons.get(number, 'undefined')}\n"
        return missing


def missing_reasons(text: str) -> list[tuple[str, str]]:
    """The features and reasons in a row's `missing` text."""
    return [(name, why) for name, tab, why in (x.partition("\t") for x in text.split("\n")) if tab]


def _reason(error: Exception) -> str:
    if isinstance(error, MemoryError):
        raise error
    text = " ".join(str(error).split())[:200]
    return text if isinstance(error, Undefined) else f"{FAILED}{type(error).__name__}: {text}"


def _sized(compute: Any, width: int) -> Any:
    """NumPy would spread a single number over all the columns."""

    def checked(piece: Piece) -> Any:
        value = compute(piece)
        if value is not None and len(value) != width:
            raise ValueError(f"gave {len(value)} values for {width} columns")
        return value

    return checked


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


def _counted(family: Family, rows: Sequence[Piece]) -> dict[str, Values]:
    feature = family.features[0]
    terms: list[Any] = []
    counts: list[np.ndarray] = []
    missing = []
    for piece in rows:
        try:
            found = feature.compute(piece)
            own_terms, own_counts = found if feature.vocabulary else _terms_and_counts(found)
            counts.append(np.asarray(own_counts, np.float32))
            terms.append(own_terms)
            missing.append("")
        except Exception as error:
            counts.append(np.empty(0, np.float32))
            terms.append(np.empty(0, np.int64) if feature.vocabulary else [])
            missing.append(f"{feature.name}\t{_reason(error)}\n")
    return {
        "values": np.concatenate(counts),
        "terms": np.concatenate(terms, dtype=np.int64, casting="unsafe")
        if feature.vocabulary
        else [term for each in terms for term in each],
        "sizes": np.array([len(each) for each in counts], np.int32),
        "missing": missing,
    }


def _terms_and_counts(found: Mapping[object, float] | None) -> tuple[list[str], list[float]]:
    if found is None:
        raise Undefined("undefined")
    # A term ends a column's name, which Orange strips.
    merged: dict[str, float] = {}
    for term, count in found.items():
        name = " ".join(str(term).split())
        merged[name] = merged.get(name, 0) + count
    return list(merged), list(merged.values())
