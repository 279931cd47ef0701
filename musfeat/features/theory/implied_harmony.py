"""The triads that broken chords and bare melodies imply: one a beat, or a bar of a single line."""

from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.statistics import shares
from musfeat.piece import view
from musfeat.runs import changes
from musfeat.score import Score
from musfeat.theory.chords import QUALITIES
from musfeat.theory.key import above_tonic, note_weight
from musfeat.theory.metre import beat_index, grid
from musfeat.theory.names import interval_name, roman_numeral, simplest_fifths
from musfeat.theory.slices import is_single_line, slices

_NAMES = [
    roman_numeral(simplest_fifths(root), QUALITIES.index(quality))
    for quality in ("major", "minor")
    for root in range(12)
]
_MEMBERS = np.array(
    [np.isin((np.arange(12) - root) % 12, (0, third, 7)) for third in (4, 3) for root in range(12)],
    float,
).T
# Of triads that hold as much, the one whose root is nearest the tonic on the circle of fifths wins.
_PREFERENCE = np.array(
    [-1e-9 * (abs(simplest_fifths(triad % 12) - 0.1) + triad // 12 / 10) for triad in range(24)]
)


class _Triads(NamedTuple):
    triad: np.ndarray
    """Indices into _NAMES."""
    fit: float


@view
def _triads(score: Score) -> _Triads:
    grid(score)  # Bars mean nothing without a metre.
    if is_single_line(score):
        classes, span, weight = above_tonic(score), score.bar_index, note_weight(score)
    else:
        cut = slices(score)
        classes, weight = above_tonic(score)[cut.note], cut.duration[cut.slice]
        span = beat_index(score)[score.notes.onset.searchsorted(cut.onset)][cut.slice]
    total = np.add.reduce(weight)
    if not total:
        raise Undefined("the notes have no length")
    row = changes(span).cumsum() - 1
    held = np.bincount(row * 12 + classes, weight, 12 * row[-1] + 12).reshape(-1, 12) @ _MEMBERS
    triad = (held + _PREFERENCE).argmax(axis=1)
    return _Triads(triad, np.add.reduce(held[np.arange(len(triad)), triad]) / total)


@feature(columns=_NAMES, notation=True)
def implied_triads(score: Score) -> np.ndarray:
    """Fraction of beats (bars, in a single line) that each triad of the main key fits best."""
    return shares(_triads(score).triad, 24)


@feature(notation=True)
def implied_triad_fit(score: Score) -> float:
    """Fraction of the notes' duration that belongs to the best triad of their beat or bar."""
    return _triads(score).fit


@feature(columns=[interval_name(simplest_fifths(rise)) for rise in range(12)], notation=True)
def implied_root_progressions(score: Score) -> np.ndarray:
    """Fraction of steps from one implied triad to the next by the rise of the root; P1 is none."""
    triad = _triads(score).triad
    return shares((triad[1:] - triad[:-1]) % 12, 12)
