"""The contour of the melody."""

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature, fraction
from musfeat.features.statistics import deviation, mean, shares
from musfeat.piece import view
from musfeat.score import Score
from musfeat.theory.lines import MOVES, melody, moves

_POINTS = 8
_SHAPES = (
    *("descending", "descending_level", "concave"),
    *("level_descending", "level", "level_ascending"),
    *("convex", "ascending_level", "ascending"),
)


@view
def _heights(score: Score) -> np.ndarray:
    """Semitones above the melody's mean pitch."""
    above_first = melody(score).pitch - melody(score).pitch[0]
    return above_first - mean(above_first)


@feature(columns=range(1, _POINTS + 1), notation=True)
def contour_profile(score: Score) -> np.ndarray:
    """Mean pitch in each of eight equal sections of the melody, in semitones above its mean."""
    heights = _heights(score)
    if len(heights) < _POINTS:
        raise Undefined("fewer than eight notes in the melody")
    bounds = np.arange(_POINTS + 1) * len(heights) // _POINTS
    return np.add.reduceat(heights, bounds[:-1]) / (bounds[1:] - bounds[:-1])


@feature(values=_SHAPES)
def contour_class(score: Score) -> str:
    """Huron's contour type, which compares the first note, the inner notes' mean and the last."""
    pitch = melody(score).pitch
    middle, last = round(mean(pitch[1:-1] - pitch[0])), int(pitch[-1] - pitch[0])
    return _SHAPES[3 * ((middle > 0) - (middle < 0)) + (last > middle) - (last < middle) + 4]


@feature(columns=("lowest", "highest", "first", "last"))
def melody_landmarks(score: Score) -> tuple[float, ...]:
    """The melody's lowest, highest, first and last notes, in semitones above its mean pitch."""
    heights = _heights(score)
    return heights[heights.argmin()], heights[heights.argmax()], heights[0], heights[-1]


@feature(columns=("below", "above"))
def ambitus_round_final(score: Score) -> tuple[int, int]:
    """Semitones that the melody reaches below and above its last note; plagal tunes go below."""
    pitch = melody(score).pitch
    return pitch[-1] - pitch[pitch.argmin()], pitch[pitch.argmax()] - pitch[-1]


@feature(columns=("lowest", "highest"), notation=True)
def extreme_note_position(score: Score) -> tuple[float, float]:
    """When the melody first reaches its lowest and highest notes, from 0 (start) to 1 (end)."""
    pitch, onset = melody(score).pitch, melody(score).onset
    start, length = onset[0], onset[-1] - onset[0]
    return (onset[pitch.argmin()] - start) / length, (onset[pitch.argmax()] - start) / length


@feature
def melody_spread(score: Score) -> float:
    """Standard deviation of the melody's pitches, in semitones."""
    return deviation(_heights(score))


@feature
def turning_point_fraction(score: Score) -> float:
    """Fraction of the melody's intervals that change direction, ignoring repeated notes."""
    interval = melody(score).interval
    rising = interval[interval.nonzero()] > 0
    return fraction(rising[1:] != rising[:-1])


@feature(columns=[f"{first}_then_{second}" for first in MOVES for second in MOVES])
def move_pairs(score: Score) -> np.ndarray:
    """Fraction of each pair of successive moves in the melody; a step is up to two semitones."""
    move = moves(melody(score).interval)
    return shares(move[:-1] * len(MOVES) + move[1:], len(MOVES) ** 2)


@feature
def leap_recovery(score: Score) -> float:
    """Fraction of the melody's leaps of a fourth or more after which it turns back."""
    interval = melody(score).interval
    return fraction((interval[:-1] * interval[1:])[abs(interval[:-1]) >= 5] < 0)


@feature(columns=(1, 2, 3))
def opening_intervals(score: Score) -> np.ndarray:
    """The melody's first three intervals, in semitones."""
    interval = melody(score).interval
    if len(interval) < 3:
        raise Undefined("fewer than four notes in the melody")
    return interval[:3]
