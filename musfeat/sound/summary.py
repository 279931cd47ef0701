"""Summary statistics of per-frame values, accumulated block by block."""

from collections.abc import Iterable

import numpy as np

from musfeat.sound.stft import Frames

SEGMENTS = 5
STATISTICS = ("mean", "std", "change", *(f"segment{i + 1}" for i in range(SEGMENTS)))

# Loudness grows about as this power of intensity (Stevens's law).
LOUDNESS_EXPONENT = 0.3


def labels(values: Iterable[object]) -> list[str]:
    """The column labels of a flattened `Summary.table`: mean_0, mean_1, ..., std_0, ..."""
    names = list(values)
    return [f"{statistic}_{name}" for statistic in STATISTICS for name in names]


class Segments:
    """Divides a recording into consecutive segments of equal weight, and averages each.

    With loudness as the weight, the segments of a word or a note do not depend on how much
    silence surrounds it.
    """

    def __init__(self, weights: np.ndarray, count: int) -> None:
        self._ends = np.append(0, weights.cumsum()) * (count / weights.sum())
        self._starts = np.arange(count)[:, None]
        self.means = np.zeros((count, 1))

    def add(self, block: slice, values: np.ndarray) -> None:
        within = np.clip(self._ends[block.start : block.stop + 1] - self._starts, 0, 1)
        self.means = self.means + (within[:, 1:] - within[:, :-1]) @ values

    def departures(self) -> np.ndarray:
        """Each segment's means minus the overall means. This cancels the voice and microphone."""
        return self.means - self.means.mean(axis=0)


class Summary:
    """The `STATISTICS` of some values over the frames that sound, in constant memory."""

    def __init__(self, frames: Frames) -> None:
        self._sounding = frames.sounding
        self._segments = Segments(frames.power**LOUDNESS_EXPONENT * frames.sounding, SEGMENTS)
        self._sums = np.zeros((3, 1))
        self._last: np.ndarray | None = None

    def add(self, block: slice, values: np.ndarray) -> None:
        """Add the values of the next block of frames, one frame in each row."""
        heard = values[self._sounding[block]].astype(float)
        if not len(heard):
            return
        self._segments.add(block, values)
        changes = np.diff(heard, axis=0, prepend=heard[:1] if self._last is None else self._last)
        sums = [heard.sum(axis=0), (heard * heard).sum(axis=0), np.abs(changes).sum(axis=0)]
        self._sums, self._last = self._sums + sums, heard[-1:]

    def table(self) -> np.ndarray:
        """The result, with a row for each of `STATISTICS` and a column for each value."""
        count = np.count_nonzero(self._sounding)
        mean, mean_square, change = self._sums / [[count], [count], [count - 1]]
        deviation = np.sqrt(np.maximum(mean_square - mean**2, 0))
        return np.vstack([mean, deviation, change, self._segments.departures()])


def summarised(frames: Frames, blocks: Iterable[tuple[slice, np.ndarray]]) -> np.ndarray:
    """Add all the blocks to a `Summary` and return its table."""
    summary = Summary(frames)
    for block, values in blocks:
        summary.add(block, values)
    return summary.table()
