"""Runs, their hashes, ranges and unions in arrays, without a loop over the notes."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

PAIRS_AT_ONCE = 1 << 14

# Odd constants with well-mixed bits, one for each place in a run. Tables store hashes that were
# made with them, so they must not change.
_MIXERS = np.array(
    [
        *(0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0xD6E8FEB86659FD93),
        *(0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53),
    ],
    np.uint64,
)
_FINAL_MIXER, _FINAL_SHIFT = _MIXERS[5], np.uint64(29)


def changes(values: np.ndarray) -> np.ndarray:
    """Whether each value is the first of a run of equal ones."""
    first = np.empty(len(values), bool)
    if len(values):
        first[0] = True
        np.not_equal(values[1:], values[:-1], first[1:])
    return first


def run_ends(values: np.ndarray) -> np.ndarray:
    """Whether each value is the last of a run of equal ones."""
    return changes(values[::-1])[::-1]


def distinct(values: np.ndarray) -> np.ndarray:
    """`np.unique`, which takes several times as long on a tune and imports `numpy.ma`."""
    values = values.copy()
    values.sort()
    return values[changes(values)]


def first_of_each(order: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Of some indices into `groups`, the first of each group, in the order given."""
    return order[np.sort(np.unique(groups[order], return_index=True)[1])]


def stable_order(values: np.ndarray) -> np.ndarray:
    """A stable `argsort` of numbers from 0. In 16 bits, NumPy does it without comparing any."""
    largest = values[values.argmax()] if len(values) else 0
    return values.astype(np.min_scalar_type(largest)).argsort(kind="stable")


def run_lengths(starts: np.ndarray, end: int) -> np.ndarray:
    """The lengths of runs that start at some indices, the last reaching to `end`."""
    return np.concatenate((starts[1:], (end,)))[: len(starts)] - starts


def run_hashes(symbols: np.ndarray, length: int) -> np.ndarray:
    """A 64-bit hash of each run of `length` whole numbers (at most 8), in order of its start.

    For a shorter hash, take the upper bits.
    """
    if length > len(_MIXERS):
        raise ValueError(f"runs of {length} symbols are too long to hash")
    if len(symbols) < length:
        return np.empty(0, np.uint64)
    sums = np.convolve(symbols.astype(np.uint64), _MIXERS[:length], "valid")
    return (sums ^ (sums >> _FINAL_SHIFT)) * _FINAL_MIXER


def expand(start: np.ndarray, count: np.ndarray) -> np.ndarray:
    """Ranges of whole numbers, one after another."""
    ends = count.cumsum()
    return (start + count - ends).repeat(count) + np.arange(ends[-1] if len(ends) else 0)


def pairs(stop: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """All indices i and j with i < j < stop[i], in blocks that fit the processor's cache."""
    following = np.arange(1, len(stop) + 1)
    count = stop - following
    if count.any():
        ends = count.cumsum()
        rows = ends.searchsorted(np.arange(0, ends[-1], PAIRS_AT_ONCE), "right").tolist()
        for first, last in pairwise([*dict.fromkeys(rows), len(stop)]):
            start, counts = following[first:last], count[first:last]
            yield (start - 1).repeat(counts), expand(start, counts)


def union(
    group: np.ndarray, start: np.ndarray, stop: np.ndarray, length: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Join each group's spans where they touch. They come sorted by group, then start."""
    shift = group * (length + 1)
    reach = np.maximum.accumulate(stop + shift)
    apart = np.empty(len(group) + 1, bool)
    apart[0] = apart[-1] = True
    np.greater((start + shift)[1:], reach[:-1], out=apart[1:-1])
    edges = apart.nonzero()[0]
    first = edges[:-1]
    return group[first], start[first], reach[edges[1:] - 1] - shift[first]
