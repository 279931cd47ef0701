"""Vertical slices: what sounds at each onset."""

from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.piece import view
from musfeat.score import Score

_MOSTLY_MELODY = 0.95
_MOST_SLICES = 64
"""A held note is counted in at most this many slices, so that the work stays linear."""


class Slices(NamedTuple):
    """The first six arrays have one entry for each slice, the rest one for each note in a slice."""

    onset: np.ndarray
    duration: np.ndarray
    first: np.ndarray
    """Where the slice's notes start in `note`."""
    size: np.ndarray
    bass: np.ndarray
    """Its lowest note, as an index into `Score.notes`."""
    top: np.ndarray
    note: np.ndarray
    """Indices into `Score.notes`, by slice and then by pitch."""
    slice: np.ndarray
    struck: np.ndarray
    """True if the note starts in this slice, False if it is held over from an earlier one."""


@view(version=2)
def is_single_line(score: Score) -> bool:
    """Whether the piece is an unaccompanied melody, apart from a few double stops or overlaps."""
    if not len(score.notes):
        raise Undefined("no pitched notes")
    return len(score.melody) >= _MOSTLY_MELODY * len(score.notes)


@view(version=2)
def slices(score: Score) -> Slices:
    """What sounds at each onset. Undefined for a single line, even if it is played legato."""
    if is_single_line(score):
        raise Undefined("no notes sound together")
    notes = score.held_notes
    times, start = notes.onset[score.chord_starts], score.chord_index
    count = times.searchsorted(notes.end - score.looseness) - start
    count = np.minimum(np.maximum(count, 1), _MOST_SLICES)
    note = np.arange(len(notes)).repeat(count)
    age = np.arange(len(note)) - (count.cumsum() - count)[note]
    within = start[note] + age
    order = ((within << 20) + notes.pitch[note]).argsort(kind="stable")
    note, within = note[order], within[order]
    size = np.bincount(within)
    first = size.cumsum() - size
    end = np.maximum.reduceat(notes.end[note], first)
    np.minimum(end[:-1], times[1:], out=end[:-1])
    bass, top = note[first], note[first + size - 1]
    return Slices(times, end - times, first, size, bass, top, note, within, age[order] == 0)
