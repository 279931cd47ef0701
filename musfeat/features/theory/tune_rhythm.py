"""The metre of an unaccompanied melody, as far as it shows without bars or exact note values.

In accompanied music the melody's rhythm depends too much on which notes are taken for the melody.
"""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.scores import ByPiece, Scores, batch_view, require
from musfeat.theory.joined_lines import melodies
from musfeat.theory.slices import is_single_line

_LAGS = (1, 2, 3, 4, 6, 8, 9, 12, 16, 18, 24, 32)
_PULSES = np.array([1, 2, 3, 4, 6, 8])
_PULSE_BOUNDS = np.array([1.6, 2.5, 3.5, 5, 7])
"""Wide enough that a player's unevenness does not change a note's number of pulses."""


@batch_view
def _pulses(scores: Scores) -> ByPiece:
    """For each note but the last, its length in pulses."""
    require(scores.numbers(is_single_line), "not an unaccompanied melody")
    gap = melodies(scores).gap
    # Not the median, which in a dotted tune is the short note or the long one by chance.
    pulse = gap.pieces.each(gap.sorted().at(gap.count * 3 // 5))
    return gap.pieces(_PULSES[_PULSE_BOUNDS.searchsorted(gap.values / pulse)])


def _recurrence(pulses: ByPiece, symbols: np.ndarray) -> np.ndarray:
    """For each lag, the share of notes whose symbol is not 0 and starts again that much later."""
    # Each piece is followed by so many empty pulses that none looks into the next.
    place = pulses.values.cumsum() - pulses.values + pulses.pieces.index * _LAGS[-1]
    timeline = np.zeros(place.max(initial=0) + _LAGS[-1] + 1, symbols.dtype)
    timeline[place] = symbols
    marked = symbols > 0
    counts = [pulses.pieces(marked & (timeline[place + lag] == symbols)).sum() for lag in _LAGS]
    return np.column_stack(counts) / pulses.count[:, None]


@feature(columns=_LAGS)
def pitch_after_pulses(scores: Scores) -> np.ndarray:
    """Fraction of a tune's notes whose pitch is struck again 1 to 32 pulses later.

    The pulse is the length that 60% of the notes do not exceed. A shorter note is one pulse too.
    """
    pulses, line = _pulses(scores), melodies(scores)
    return _recurrence(pulses, line.pitch.neighbours()[1] + 1)


@feature(columns=_LAGS)
def long_note_after_pulses(scores: Scores) -> np.ndarray:
    """Fraction of a tune's notes that are long and have another long note 1 to 32 pulses later.

    A long note lasts for two pulses or more.
    """
    pulses = _pulses(scores)
    return _recurrence(pulses, pulses.values > 1)
