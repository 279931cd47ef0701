"""Histograms and note densities, summarised by the definitions that jSymbolic uses."""

from functools import cached_property

import numpy as np

from musfeat.runs import changes, run_lengths
from musfeat.scores import ByPiece, require


class Histogram:
    """For each piece, a row of how often some values occur: by default, the bins' numbers."""

    def __init__(self, counts: np.ndarray, values: np.ndarray | None = None) -> None:
        self.counts = counts
        self.values = np.arange(counts.shape[1]) if values is None else values
        self.total = counts.sum(axis=1)
        self._rows = np.arange(len(counts))

    @cached_property
    def shares(self) -> np.ndarray:
        return self.counts / self.total[:, None]

    @cached_property
    def used(self) -> np.ndarray:
        """How many bins are not empty."""
        return (self.counts > 0).sum(axis=1)

    @property
    def lowest(self) -> np.ndarray:
        """The first bin that is not empty."""
        return (self.counts > 0).argmax(axis=1)

    @property
    def highest(self) -> np.ndarray:
        return len(self.values) - 1 - (self.counts[:, ::-1] > 0).argmax(axis=1)

    @cached_property
    def top(self) -> np.ndarray:
        """The fullest bin."""
        return self.counts.argmax(axis=1)

    @property
    def second(self) -> np.ndarray:
        """The next fullest bin."""
        self._require_variety()
        others = self.counts.copy()
        others[self._rows, self.top] = -1
        return others.argmax(axis=1)

    @property
    def top_share(self) -> np.ndarray:
        return self.counts[self._rows, self.top] / self.total

    @property
    def second_share(self) -> np.ndarray:
        return self.counts[self._rows, self.second] / self.total

    @property
    def second_to_top(self) -> np.ndarray:
        return self.counts[self._rows, self.second] / self.counts[self._rows, self.top]

    @property
    def top_distance(self) -> np.ndarray:
        return abs(self.top - self.second)

    @cached_property
    def mean(self) -> np.ndarray:
        return (self.counts * self.values).sum(axis=1) / self.total

    @cached_property
    def spread(self) -> np.ndarray:
        """The standard deviation."""
        squares = (self.counts * self._squared_deviations).sum(axis=1)
        return np.where(self.used > 1, np.sqrt(squares / (self.total - 1)), 0)

    @property
    def skewness(self) -> np.ndarray:
        """Pearson's second coefficient: 3 (mean - median) / standard deviation."""
        self._require_variety()
        middle = (2 * self.counts.cumsum(axis=1) > self.total[:, None]).argmax(axis=1)
        return 3 * (self.mean - self.values[middle]) / self.spread

    @property
    def kurtosis(self) -> np.ndarray:
        """The sample's excess kurtosis with its constant term added instead of subtracted."""
        self._require_variety()
        n = self.total.astype(float)
        require(n >= 4, "fewer than four notes")
        fourths = (self.counts * np.square(self._squared_deviations)).sum(axis=1)
        moment = n * (n + 1) / (n - 1) * fourths / np.square(np.square(self.spread))
        return (moment + 3 * (n - 1) ** 2) / ((n - 2) * (n - 3))

    def share(self, *bins: int) -> np.ndarray:
        return sum(self.counts[:, each] for each in bins) / self.total

    def share_between(self, first: int, last: int) -> np.ndarray:
        return self.counts[:, first : last + 1].sum(axis=1) / self.total

    def common(self, least_share: float) -> np.ndarray:
        """How many bins each hold at least `least_share` of the total."""
        return (self.shares >= least_share).sum(axis=1)

    @cached_property
    def _squared_deviations(self) -> np.ndarray:
        return np.square(self.values - self.mean[:, None])

    def _require_variety(self) -> None:
        require(self.used > 1, "all values are the same")


class Timed:
    """Values that each hold for some ticks, summarised as if each tick were one observation."""

    def __init__(self, values: ByPiece, ticks: np.ndarray) -> None:
        self.values, self.ticks = values.where(ticks > 0), ticks[ticks > 0]
        self.total = self.values.pieces(self.ticks).sum()
        self.mean = self.values.pieces(self.ticks * self.values.values).sum() / self.total

    @property
    def spread(self) -> np.ndarray:
        """The standard deviation."""
        pieces = self.values.pieces
        squares = pieces(self.ticks * np.square(self.values.values - pieces.each(self.mean))).sum()
        return np.where(pieces.count > 1, np.sqrt(squares / (self.total - 1)), 0)


def density_spread(times: ByPiece, length: np.ndarray, window: float) -> np.ndarray:
    """The standard deviation of the rate of some sorted times, over a piece's whole windows."""
    windows = (length / window + 1e-9).astype(int)
    require(windows > 1, "shorter than two windows")
    index = (times.values / window + 1e-9).astype(int)
    whole = times.pieces(index).where(index < times.pieces.each(windows))
    # Only windows that hold notes are counted one by one, since a piece may be mostly silence.
    starts = (changes(whole.values) | changes(whole.pieces.index)).nonzero()[0]
    counts = run_lengths(starts, len(whole.values))
    squares = whole.pieces.where(starts)(counts * counts).sum() - whole.count**2 / windows
    return np.sqrt(np.maximum(squares, 0) / (windows - 1)) / window
