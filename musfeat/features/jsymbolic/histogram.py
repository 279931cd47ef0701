"""Histograms and note densities, summarised by the definitions that jSymbolic uses."""

from collections.abc import Sequence
from itertools import compress
from math import sqrt

import numpy as np

from musfeat.errors import Undefined
from musfeat.runs import changes, run_lengths


class Histogram:
    """How often each of some values occurs. By default the values are the bins' numbers.

    It is plain Python, which is quicker than NumPy for so few bins.
    """

    def __init__(self, counts: Sequence[float], values: Sequence[float] | None = None) -> None:
        self.counts = counts
        self.values = values = range(len(counts)) if values is None else values
        self.used = used = list(compress(range(len(counts)), counts))
        self.ranked = sorted(used, key=counts.__getitem__, reverse=True)
        self.total = total = sum(counts)
        self.mean = mean = sum([counts[index] * values[index] for index in used]) / total
        squares = fourths = 0.0
        for index in used:
            deviation = values[index] - mean
            square = deviation * deviation
            squares += counts[index] * square
            fourths += counts[index] * square * square
        self._fourths = fourths
        self.spread = sqrt(squares / (total - 1)) if len(used) > 1 else 0.0

    @property
    def top(self) -> int:
        """The fullest bin."""
        return self.ranked[0]

    @property
    def second(self) -> int:
        """The next fullest bin."""
        self._require_variety()
        return self.ranked[1]

    @property
    def top_share(self) -> float:
        return self.counts[self.top] / self.total

    @property
    def second_to_top(self) -> float:
        return self.counts[self.second] / self.counts[self.top]

    @property
    def top_distance(self) -> int:
        return abs(self.top - self.second)

    @property
    def skewness(self) -> float:
        """Pearson's second coefficient: 3 (mean - median) / standard deviation."""
        self._require_variety()
        seen = 0.0
        for middle in self.used:
            seen += self.counts[middle]
            if 2 * seen > self.total:
                break
        return 3 * (self.mean - self.values[middle]) / self.spread

    @property
    def kurtosis(self) -> float:
        """The sample's excess kurtosis with its constant term added instead of subtracted."""
        self._require_variety()
        n = self.total
        if n < 4:
            raise Undefined("fewer than four notes")
        moment = n * (n + 1) / (n - 1) * self._fourths / self.spread**4
        return (moment + 3 * (n - 1) ** 2) / ((n - 2) * (n - 3))

    def share(self, *bins: int) -> float:
        return sum(map(self.counts.__getitem__, bins)) / self.total

    def share_between(self, first: int, last: int) -> float:
        return sum(self.counts[first : last + 1]) / self.total

    def common(self, least_share: float) -> list[int]:
        """The bins that each hold at least `least_share` of the total."""
        return [index for index in self.used if self.counts[index] / self.total >= least_share]

    def shares(self, bins: int) -> np.ndarray:
        """Each bin's share, padded with zeros to a length of `bins`."""
        shares = np.zeros(bins)
        shares[: len(self.counts)] = self.counts
        return shares / self.total

    def _require_variety(self) -> None:
        if len(self.used) < 2:
            raise Undefined("all values are the same")


def tally(bins: np.ndarray, size: int = 0, weights: np.ndarray | None = None) -> Histogram:
    """The histogram of some small whole numbers, with at least `size` bins."""
    return Histogram(np.bincount(bins, weights, size).tolist())


def density_spread(times: np.ndarray, length: float, window: float) -> float:
    """The standard deviation of the rate of some sorted times, over a piece's whole windows."""
    windows = int(length / window + 1e-9)
    if windows < 2:
        raise Undefined("shorter than two windows")
    index = (times / window + 1e-9).astype(int)
    index = index[: index.searchsorted(windows)]
    # Only windows that hold notes are counted one by one, since a piece may be mostly silence.
    counts = run_lengths(changes(index).nonzero()[0], len(index))
    squares = counts.dot(counts) - len(index) ** 2 / windows
    return sqrt(max(squares, 0) / (windows - 1)) / window
