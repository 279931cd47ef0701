"""Statistics that features share. NumPy's own functions take several times as long on a tune."""

from collections.abc import Iterable, Sequence
from math import sqrt

import numpy as np

from musfeat.errors import Undefined
from musfeat.runs import run_hashes
from musfeat.scores import ByPiece, require
from musfeat.theory.names import degree_name, simplest_fifths

DEGREES = tuple(degree_name(simplest_fifths(semitones)) for semitones in range(12))
"""Labels for the twelve pitch classes above a tonic."""


class Bins:
    """Sorts whole numbers into listed values, with one more bin for all others."""

    def __init__(self, values: Sequence[int]) -> None:
        self._below = min(values) - 1
        self._size = len(values) + 1
        self._bins = np.full(max(values) - self._below + 2, len(values))
        self._bins[np.array(values) - self._below] = range(len(values))

    def shares_by_piece(self, values: ByPiece, weights: np.ndarray | None = None) -> np.ndarray:
        bins = self._bins.take(values.values - self._below, mode="clip")
        return values.pieces(bins).shares(self._size, weights)


def with_other(labels: Iterable[str]) -> list[str]:
    """The labels of the columns that `Bins.shares_by_piece` returns."""
    return [*labels, "other"]


def shares(codes: np.ndarray, size: int, weights: np.ndarray | None = None) -> np.ndarray:
    """The share of each code from 0 to `size` - 1."""
    total = len(codes) if weights is None else np.add.reduce(weights)
    if not total:
        raise Undefined("nothing to count")
    return np.bincount(codes, weights, size) / total


def mean(values: np.ndarray, weights: np.ndarray | None = None) -> float:
    total = len(values) if weights is None else float(np.add.reduce(weights))
    if not total:
        raise Undefined("nothing to average")
    return float(np.add.reduce(values) if weights is None else values @ weights) / total


def median(values: np.ndarray) -> float:
    """The middle value; of two middle values, the higher."""
    return np.sort(values)[len(values) // 2]


def deviation(values: np.ndarray) -> float:
    """The standard deviation."""
    centred = values - mean(values)
    return sqrt(centred.dot(centred) / len(values))


def group_deviations(groups: np.ndarray, values: np.ndarray, size: int = 0) -> np.ndarray:
    """The sample standard deviation in each group, which is 0 in an empty one."""
    counts = np.maximum(np.bincount(groups, minlength=size), 1)
    centred = values - (np.bincount(groups, values, size) / counts)[groups]
    return np.sqrt(np.bincount(groups, centred * centred, size) / np.maximum(counts - 1, 1))


def ratio(numerator: float, denominator: float, otherwise: str) -> float:
    """Their quotient. With a denominator of 0 it is undefined, and `otherwise` is the reason."""
    if not denominator:
        raise Undefined(otherwise)
    return numerator / denominator


def ratios(numerator: np.ndarray, denominator: np.ndarray, otherwise: str) -> np.ndarray:
    """`ratio` for each piece of a batch."""
    require(denominator, otherwise)
    return numerator / denominator


def normalised(rows: np.ndarray, otherwise: str) -> np.ndarray:
    """Each piece's row scaled to a sum of 1. Where the sum is 0, `otherwise` is the reason."""
    require(totals := rows.sum(axis=1), otherwise)
    return rows / totals[:, None]


def weighted_means(values: ByPiece, weights: np.ndarray) -> np.ndarray:
    """`mean` with weights for each piece of a batch."""
    totals = values.pieces(values.values * weights).sum()
    return ratios(totals, values.pieces(weights).sum(), "nothing to average")


def hashed_runs(symbols: ByPiece, length: int) -> ByPiece:
    """A 40-bit hash of each run of `length` symbols within a piece."""
    starts = symbols.pieces.runs(length)
    return starts.pieces(short_hashes(run_hashes(symbols.values, length)[starts.values]))


def short_hashes(hashes: np.ndarray) -> np.ndarray:
    """The upper 40 bits, which is as many as `ByPiece.occurrences` takes."""
    return (hashes >> np.uint64(24)).astype(np.int64)


def entropies(codes: ByPiece) -> np.ndarray:
    """For each piece, the entropy in bits of small whole numbers that are not negative."""
    counts = codes.required("nothing to count").occurrences()
    bits = np.log2(counts.pieces.each(codes.count) / counts.values)
    return counts.pieces(counts.values * bits).sum() / codes.count
