"""Intervals between all notes that are struck together or soon after each other, in any voices."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.statistics import shares
from musfeat.piece import view
from musfeat.runs import stable_order
from musfeat.score import Score
from musfeat.theory.struck import struck

_WIDEST_TOGETHER = 36
_WIDEST = 24
_LONGEST_LAG = 4
_SEMITONES = range(-_WIDEST, _WIDEST + 1)
_OCTAVE = range(-12, 13)
_RETURNS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 32)


@view(version=2)
def _pairs(score: Score) -> np.ndarray:
    """Pairs of notes per note, by onsets between them and by semitones from -36 up."""
    keys = struck(score)
    # One row for each onset, with room around the keyboard, so that no interval leaves its row.
    width = 256
    roll = np.zeros((len(keys.first) + _LONGEST_LAG + 1) * width, np.uint8)
    place = keys.chord * width + keys.pitch
    roll[place + _WIDEST_TOGETHER] = 1
    lags, span = _LONGEST_LAG + 1, 2 * _WIDEST_TOGETHER + 1
    around = np.ndarray((place[-1] + 1, lags, span), np.uint8, roll, strides=(1, width, 1))
    counts = np.zeros((lags, span))
    # Sums are quickest in bytes, which hold up to 255.
    for start in range(0, len(place), 255):
        counts += around[place[start : start + 255]].sum(0, np.uint8)
    return counts / len(place)


@feature(columns=range(1, _WIDEST_TOGETHER + 1), family="stacking")
def intervals_struck_together(score: Score) -> np.ndarray:
    """Fraction of notes that are struck with a note 1 to 36 semitones higher."""
    return _pairs(score)[0, _WIDEST_TOGETHER + 1 :]


@feature(columns=_SEMITONES)
def intervals_to_next_onset(score: Score) -> np.ndarray:
    """Fraction of notes that are followed, at the next onset, by a note at each interval."""
    return _pairs(score)[1, _WIDEST_TOGETHER - _WIDEST : _WIDEST_TOGETHER + _WIDEST + 1]


@feature(
    columns=[f"{lag}_{size}" for lag in range(2, _LONGEST_LAG + 1) for size in _OCTAVE],
    family="figuration",
)
def intervals_to_later_onsets(score: Score) -> np.ndarray:
    """Fraction of notes that are followed 2, 3 and 4 onsets later by a note at each interval.

    Broken chords and other figures show here as pitches that come back.
    """
    return _pairs(score)[2:, _WIDEST_TOGETHER - 12 : _WIDEST_TOGETHER + 13].ravel()


@feature(columns=[*_RETURNS, "more"], family="figuration")
def pitch_return(score: Score) -> np.ndarray:
    """Fraction of notes whose pitch next comes back after so many onsets."""
    keys = struck(score)
    order = stable_order(keys.pitch)
    onsets = np.diff(keys.chord[order])[np.diff(keys.pitch[order]) == 0]
    return shares(np.searchsorted(_RETURNS, onsets), len(_RETURNS) + 1)
