"""Local alignment of melodies note by note, in any transposition, scored in bits against chance."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

_EDIT = 5
"""In bits: what a changed, added or dropped note costs, and a changed length."""

# A cell of the table is one integer: the score, then the first note in either melody.
_BIT = 1 << 36
_ROW = 1 << 16
_NEVER = -(1 << 20) * _BIT


class Tune(NamedTuple):
    pitch: np.ndarray
    wait: np.ndarray
    """A code for the time to the next note."""


class Aligned(NamedTuple):
    """Parallel arrays: the first and last notes of passages of a figure, and of their matches."""

    bits: np.ndarray
    own_first: np.ndarray
    own_last: np.ndarray
    first: np.ndarray
    last: np.ndarray


class Aligner:
    """Only an edit after which the melody goes on at the pitch it would have had is allowed.

    That is rare by chance, whereas two wrong intervals in a row are not.
    """

    def __init__(self, tune: Tune, ends: np.ndarray) -> None:
        """`ends` marks the last note of each line."""
        self.tune = tune
        intervals = np.where(ends, np.nan, np.diff(tune.pitch, append=0))
        self.interval_bits = float(_surprise(intervals[~ends]).mean())
        self.wait_bits = np.zeros(tune.wait.max() + 1)
        self.wait_bits[tune.wait] = _surprise(tune.wait)
        # Each gives the gain of arriving at every note.
        self._step = _gains(np.roll(intervals, 1), _NEVER)
        self._skip = _gains(np.roll(intervals, 1) + np.roll(intervals, 2), _NEVER)
        self._wait = _gains(np.roll(tune.wait, 1), -_EDIT * _BIT)

    def matches(self, figure: Tune) -> Aligned:
        """The best alignment with any part of the figure that ends at each note."""
        table = np.array(list(self._rows(figure)))
        rows, notes = table.argmax(axis=0), np.arange(table.shape[1])
        return _unpacked(table[rows, notes], rows + 1, notes)

    def repeats(self) -> Aligned:
        """The best alignment with a later passage that ends at each note but the first."""
        best = [
            (row[last := int(row.argmax())], own_last, last)
            for own_last, row in enumerate(self._rows(self.tune, later_only=True), 1)
        ]
        return _unpacked(*np.array(best).T)

    def _rows(self, figure: Tune, later_only: bool = False) -> Iterator[np.ndarray]:
        notes, edit = np.arange(len(self.tune.pitch)), _EDIT * _BIT
        pitch, wait = figure.pitch.tolist(), figure.wait.tolist()
        earlier = previous = notes
        for n in range(1, len(pitch)):
            step, rhythm = pitch[n] - pitch[n - 1], self._wait(wait[n - 1])
            same = previous[:-1] + (self._step(step) + rhythm)[1:]
            edited = previous[:-2] + self._skip(step)[2:]
            if n > 1:
                skip = pitch[n] - pitch[n - 2]
                changed = earlier[:-2] + (self._skip(skip) + rhythm)[2:]
                changed += self._wait(wait[n - 2])[1:-1]
                dropped = earlier[1:-1] + self._step(skip)[2:]
                edited = np.maximum(np.maximum(edited, changed), dropped)
            row = notes + n * _ROW
            np.maximum(row[1:], same, out=row[1:])
            np.maximum(row[2:], edited - edit, out=row[2:])
            if later_only:
                row[: n + 3] = _NEVER
            earlier, previous = previous, row
            yield row


def _surprise(values: np.ndarray) -> np.ndarray:
    _, kinds, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.log2(len(values) / counts)[kinds]


def _gains(values: np.ndarray, otherwise: int) -> Callable[[int], np.ndarray]:
    gains = (_surprise(values) * 16).astype(np.int64) * (_BIT // 16)
    return cache(lambda value: np.where(values == value, gains, otherwise))


def _unpacked(cells: np.ndarray, own_last: np.ndarray, last: np.ndarray) -> Aligned:
    return Aligned(cells / _BIT, cells // _ROW % _ROW, own_last, cells % _ROW, last)
