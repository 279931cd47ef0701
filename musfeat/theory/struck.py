"""The keys that are struck at each onset, in order.

This is what a score, its MIDI export and its performances have in common: it takes no account of
voices, durations, bars or spelling.
"""

from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.piece import view
from musfeat.runs import changes, distinct, run_lengths
from musfeat.score import Score
from musfeat.theory.slices import is_single_line

PACES = ("shorter", "same", "longer")
_PACE_BOUNDS = np.array([0.62, 1.6])
"""Wide enough that a player's unevenness is the same length, and a dotted rhythm is not."""


class Struck(NamedTuple):
    """A unison counts once. `pitch` and `chord` have an entry a note, the others one an onset."""

    pitch: np.ndarray
    """By onset, and then from low to high."""
    chord: np.ndarray
    """The note's onset, counted from 0."""
    first: np.ndarray
    """The index into `pitch` of the onset's lowest note."""
    size: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray


@view
def struck(score: Score) -> Struck:
    """Undefined for an unaccompanied melody, which the melodic features describe."""
    if is_single_line(score):
        raise Undefined("no notes sound together")
    keys = distinct(score.chord_index << 8 | score.notes.pitch)
    chord, pitch = keys >> 8, keys & 255
    first = changes(chord).nonzero()[0]
    size = run_lengths(first, len(pitch))
    return Struck(pitch, chord, first, size, pitch[first], pitch[first + size - 1])


def paces(gaps: np.ndarray) -> np.ndarray:
    """For each gap between onsets but the first, how it compares with the one before, in PACES."""
    return _PACE_BOUNDS.searchsorted(gaps[1:] / gaps[:-1])
