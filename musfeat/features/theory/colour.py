"""The harmonic colour of short and long passages, without finding keys or chords."""

from typing import NamedTuple

import numpy as np

from musfeat.features.declaration import feature
from musfeat.scores import Groups, Scores, batch_view
from musfeat.theory.joined_chords import struck_pitches

_LENGTHS = (4, 8, 16, 48, 144)
_COLOURS = ("chromatic", "dyadic", "triadic", "octatonic", "diatonic", "whole-tone")
_ANGLES = 2 * np.pi * np.outer(range(1, len(_COLOURS) + 1), range(12)) / 12
# With 44 binary places, sums of 144 notes are exact, and so the same in every batch.
_WAVES = np.rint(np.vstack((np.cos(_ANGLES), np.sin(_ANGLES))) * 2.0**44) / 2.0**44
_TOO_SHORT = "too few notes"


class _Passages(NamedTuple):
    """Passages of one length that start a quarter of it apart."""

    length: int
    pieces: Groups
    counts: np.ndarray
    """A row for each pitch class and a column for each passage."""


@batch_view
def _passages(scores: Scores) -> list[_Passages]:
    pitch, found = struck_pitches(scores), []
    # These totals wrap round at 256, which leaves their differences right.
    totals = np.zeros((12, len(pitch.values) + 1), np.uint8)
    np.cumsum(pitch.values % 12 == np.arange(12)[:, None], 1, np.uint8, totals[:, 1:])
    for length in _LENGTHS:
        step = length // 4
        pieces = Groups.sized(np.maximum((pitch.count - length) // step + 1, 0))
        start = pieces.each(pitch.pieces.start) + step * pieces.places()
        counts = totals.take(start + length, 1) - totals.take(start, 1)
        found.append(_Passages(length, pieces, counts))
    return found


@feature(columns=[f"{name}_{n}" for n in _LENGTHS for name in _COLOURS], if_missing=_TOO_SHORT)
def pitch_class_colour(scores: Scores) -> np.ndarray:
    """How chromatic, diatonic and so on the passages of 4 to 144 notes are, from 0 to 1.

    These are the mean sizes of the six Fourier coefficients of their pitch-class shares.
    """
    colours = []
    for length, pieces, counts in _passages(scores):
        squares = _WAVES @ counts.astype(float)
        squares *= squares
        sizes = np.sqrt(squares[: len(_COLOURS)] + squares[len(_COLOURS) :])
        colours += [pieces(size).mean() / length for size in sizes]
    return np.column_stack(colours)


@feature(columns=_LENGTHS, if_missing=_TOO_SHORT)
def pitch_classes_in_passages(scores: Scores) -> np.ndarray:
    """Mean number of different pitch classes in passages of 4 to 144 notes."""
    return np.column_stack(
        [pieces((counts > 0).sum(0, np.uint8)).mean() for _, pieces, counts in _passages(scores)]
    )


@feature(columns=_LENGTHS, if_missing=_TOO_SHORT)
def pitch_class_turnover(scores: Scores) -> np.ndarray:
    """Mean share of the pitch classes that changes from one passage to the next of its length."""
    turnovers = []
    for length, pieces, counts in _passages(scores):
        kept, first = np.minimum(counts[:, 4:], counts[:, :-4]).sum(0, np.uint8), pieces.runs(5)
        turnovers.append(1 - first.pieces(kept[first.values]).mean() / length)
    return np.column_stack(turnovers)
