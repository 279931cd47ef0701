"""Intervals between all notes that are struck together or soon after each other, in any voices."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.piece import view
from musfeat.score import Score
from musfeat.theory.struck import struck

_WIDEST_TOGETHER = 36
_WIDEST = 24
_LONGEST_LAG = 4
_SEMITONES = range(-_WIDEST, _WIDEST + 1)
_OCTAVE = range(-12, 13)


@view
def _pairs(score: Score) -> np.ndarray:
    """Pairs of notes per note: by onsets from one to the other, and by semitones from -36 up."""
    keys = struck(score)
    # One row for each onset, with room around the keyboard, so that no interval leaves its row.
    width = 256
    roll = np.zeros((len(keys.first) + _LONGEST_LAG + 1) * width, np.uint8)
    place = keys.chord * width + keys.pitch
    roll[place + _WIDEST_TOGETHER] = 1
    around = np.lib.stride_tricks.sliding_window_view(roll, 2 * _WIDEST_TOGETHER + 1)
    counts = [around[place + lag * width].sum(0, np.int32) for lag in range(_LONGEST_LAG + 1)]
    return np.array(counts) / len(place)


@feature(columns=range(1, _WIDEST_TOGETHER + 1))
def intervals_struck_together(score: Score) -> np.ndarray:
    """Mean number of notes that are struck with a note, at each number of semitones above it."""
    return _pairs(score)[0, _WIDEST_TOGETHER + 1 :]


@feature(columns=_SEMITONES)
def intervals_to_next_onset(score: Score) -> np.ndarray:
    """Mean number of notes at the next onset that lie each number of semitones from a note."""
    return _pairs(score)[1, _WIDEST_TOGETHER - _WIDEST : _WIDEST_TOGETHER + _WIDEST + 1]


@feature(columns=[f"{lag}_{size}" for lag in range(2, _LONGEST_LAG + 1) for size in _OCTAVE])
def intervals_to_later_onsets(score: Score) -> np.ndarray:
    """Mean number of notes 2, 3 and 4 onsets later that lie each number of semitones from a note.

    Broken chords and other figures show here as pitches that come back.
    """
    return _pairs(score)[2:, _WIDEST_TOGETHER - 12 : _WIDEST_TOGETHER + 13].ravel()
