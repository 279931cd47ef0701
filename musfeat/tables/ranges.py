"""Numbers sorted into a few ranges, so that they can be treated like classes."""

from collections.abc import Sequence

import numpy as np

from musfeat.tables.numbers import NotANumber, numbers_of


def named_ranges(numbers: np.ndarray, count: int) -> tuple[tuple[str, ...], np.ndarray]:
    """At most `count` ranges with about as many numbers each, and the range of each number.

    Ranges are in rising order, and are named as in "1797 to 1843".
    """
    edges = np.quantile(numbers, np.arange(1, count) / count, method="lower")
    # If most numbers equal the largest, cutting above an edge would leave a single range.
    if len(lower := numbers[numbers < numbers.max()]):
        edges = np.minimum(edges, lower.max())
    ranges = np.unique(np.searchsorted(edges, numbers), return_inverse=True)[1]
    members = [numbers[ranges == n] for n in range(ranges.max() + 1)]
    ends = [(own.min(), own.max()) for own in members]
    for digits in (4, 7, 17):
        names = tuple(" to ".join(dict.fromkeys(_text(x, digits) for x in pair)) for pair in ends)
        if len(set(names)) == len(names):
            break
    return names, ranges


def as_numbers(cells: Sequence[str]) -> np.ndarray | None:
    """A column of text as numbers, NaN where it is unknown. None if it holds anything else."""
    try:
        number = numbers_of(cells)
    except NotANumber:
        return None
    numbers = np.array([number[cell] for cell in cells])
    return numbers if np.isfinite(numbers).any() else None


def _text(number: float, digits: int) -> str:
    return f"{number:.0f}" if 10**digits <= abs(number) < 1e15 else f"{number:.{digits}g}"
