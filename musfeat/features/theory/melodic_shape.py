"""The contour of the melody."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.statistics import mean
from musfeat.score import Score
from musfeat.scores import ByPiece, Groups, Scores, batch_view, require
from musfeat.theory.joined_lines import melodies
from musfeat.theory.lines import MOVES, melody, moves

_POINTS = 8
_SHAPES = (
    *("descending", "descending_level", "concave"),
    *("level_descending", "level", "level_ascending"),
    *("convex", "ascending_level", "ascending"),
)


@batch_view
def _heights(scores: Scores) -> ByPiece:
    """Semitones above the melody's mean pitch."""
    pitch = melodies(scores).pitch
    above_first = pitch.pieces(pitch.values - pitch.pieces.each(pitch.first()))
    return pitch.pieces(above_first.values - pitch.pieces.each(above_first.mean()))


@feature(columns=range(1, _POINTS + 1), notation=True)
def contour_profile(scores: Scores) -> np.ndarray:
    """Mean pitch in each of eight equal sections of the melody, in semitones above its mean."""
    heights = _heights(scores)
    require(heights.count >= _POINTS, "fewer than eight notes in the melody")
    sizes = np.diff(np.arange(_POINTS + 1) * heights.count[:, None] // _POINTS)
    return Groups.sized(sizes.ravel())(heights.values).mean().reshape(-1, _POINTS)


@feature(values=_SHAPES)
def contour_class(score: Score) -> str:
    """Huron's contour type, which compares the first note, the inner notes' mean and the last."""
    pitch = melody(score).pitch
    middle, last = round(mean(pitch[1:-1] - pitch[0])), int(pitch[-1] - pitch[0])
    return _SHAPES[3 * ((middle > 0) - (middle < 0)) + (last > middle) - (last < middle) + 4]


@feature(columns=("lowest", "highest", "first", "last"))
def melody_landmarks(scores: Scores) -> np.ndarray:
    """The melody's lowest, highest, first and last notes, in semitones above its mean pitch."""
    heights = _heights(scores)
    return np.column_stack((heights.min(), heights.max(), heights.first(), heights.last()))


@feature(columns=("below", "above"))
def ambitus_round_final(scores: Scores) -> np.ndarray:
    """Semitones that the melody reaches below and above its last note; plagal tunes go below."""
    pitch = melodies(scores).pitch
    return np.column_stack((pitch.last() - pitch.min(), pitch.max() - pitch.last()))


@feature(columns=("lowest", "highest"), notation=True)
def extreme_note_position(scores: Scores) -> np.ndarray:
    """When the melody first reaches its lowest and highest notes, from 0 (start) to 1 (end)."""
    pitch, onset = melodies(scores).pitch, melodies(scores).onset
    extremes = onset.values[[pitch.pieces(-pitch.values).argmax(), pitch.argmax()]]
    return ((extremes - onset.first()) / (onset.last() - onset.first())).T


@feature
def melody_spread(scores: Scores) -> np.ndarray:
    """Standard deviation of the melody's pitches, in semitones."""
    return _heights(scores).deviation()


@feature
def turning_point_fraction(scores: Scores) -> np.ndarray:
    """Fraction of the melody's intervals that change direction, ignoring repeated notes."""
    interval = melodies(scores).interval
    pieces, before, after = interval.where(interval.values != 0).neighbours()
    return pieces(before * after < 0).fraction()


@feature(columns=[f"{first}_then_{second}" for first in MOVES for second in MOVES])
def move_pairs(scores: Scores) -> np.ndarray:
    """Fraction of each pair of successive moves in the melody; a step is up to two semitones."""
    pieces, before, after = melodies(scores).interval.neighbours()
    return pieces(moves(before) * len(MOVES) + moves(after)).shares(len(MOVES) ** 2)


@feature
def leap_recovery(scores: Scores) -> np.ndarray:
    """Fraction of the melody's leaps of a fourth or more after which it turns back."""
    pieces, before, after = melodies(scores).interval.neighbours()
    return pieces(before * after < 0).where(abs(before) >= 5).fraction()


@feature(columns=(1, 2, 3))
def opening_intervals(scores: Scores) -> np.ndarray:
    """The melody's first three intervals, in semitones."""
    interval = melodies(scores).interval
    require(interval.count >= 3, "fewer than four notes in the melody")
    return np.column_stack([interval.at(place) for place in range(3)])
