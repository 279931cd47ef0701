"""Vertical slices: what sounds at each onset."""

from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.piece import view
from musfeat.score import Score

TOGETHER = 0.05
"""In quarter notes. Shorter gaps and overlaps are a performer's, and make no slice."""

_MOST_SLICES = 64
"""A note held under more onsets than this is let go, which keeps the work linear."""


class Slices(NamedTuple):
    """The first four arrays have an entry a slice, the others one for each note of each slice."""

    onset: np.ndarray
    duration: np.ndarray
    first: np.ndarray
    """The entry of its lowest note."""
    size: np.ndarray
    note: np.ndarray
    """Indices into `Score.notes`, by slice and then by pitch."""
    slice: np.ndarray
    struck: np.ndarray
    """Whether the note starts here, and is not held over."""

    @property
    def bass(self) -> np.ndarray:
        return self.note[self.first]

    @property
    def top(self) -> np.ndarray:
        return self.note[self.first + self.size - 1]


class _Spans(NamedTuple):
    """The times of the slices, and for each note its first slice and how many it sounds in."""

    times: np.ndarray
    start: np.ndarray
    count: np.ndarray


@view
def _spans(score: Score) -> _Spans:
    onset = score.notes.onset
    if not len(onset):
        raise Undefined("no pitched notes")
    # Notes whose onsets fall in one cell of a fine grid, or straddle two, are struck together.
    times = onset[score.top_line]
    cells = times // TOGETHER
    apart = (times[1:] - times[:-1] > TOGETHER) | (cells[1:] // 4 != cells[:-1] // 4)
    times = times[np.concatenate(([True], apart))]
    start = times.searchsorted(onset, "right") - 1
    count = times.searchsorted(score.notes.end - TOGETHER) - start
    return _Spans(times, start, np.minimum(np.maximum(count, 1), _MOST_SLICES))


@view
def is_single_line(score: Score) -> bool:
    """Whether no two notes sound together."""
    notes = score.notes
    if len(score.top_line) < len(notes):
        return False
    return not np.count_nonzero(notes.end[:-1] - notes.onset[1:] > TOGETHER)


@view
def slices(score: Score) -> Slices:
    """The slices of a piece in which some notes sound together."""
    if is_single_line(score):
        raise Undefined("no notes sound together")
    notes = score.notes
    times, start, count = _spans(score)
    note = np.arange(len(notes)).repeat(count)
    age = np.arange(len(note)) - (count.cumsum() - count)[note]
    within = start[note] + age
    order = ((within << 20) + notes.pitch[note]).argsort(kind="stable")
    note, within = note[order], within[order]
    size = np.bincount(within)
    first = size.cumsum() - size
    end = np.maximum.reduceat(notes.end[note], first)
    np.minimum(end[:-1], times[1:], out=end[:-1])
    return Slices(times, end - times, first, size, note, within, age[order] == 0)
