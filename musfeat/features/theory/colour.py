"""The harmonic colour of short and long passages, without finding keys or chords."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.piece import view
from musfeat.score import Score
from musfeat.theory.struck import struck

_LENGTHS = (4, 8, 16, 48, 144)
_COLOURS = ("chromatic", "dyadic", "triadic", "octatonic", "diatonic", "whole-tone")
_WAVES = np.exp(-2j * np.pi * np.outer(range(12), range(1, len(_COLOURS) + 1)) / 12)
_TOO_SHORT = "too few notes"


@view
def _passages(score: Score) -> list[np.ndarray]:
    """For each length, the pitch-class shares of passages that start a quarter of it apart."""
    pitch = struck(score).pitch
    counts = np.zeros((len(pitch) + 1, 12), np.int32)
    counts[np.arange(1, len(counts)), pitch % 12] = 1
    counts = counts.cumsum(0)
    return [(counts[n :: n // 4] - counts[: -n : n // 4]) / n for n in _LENGTHS]


def _mean(rows: np.ndarray) -> np.ndarray:
    return rows.sum(0) / (len(rows) or np.nan)


@feature(columns=[f"{name}_{n}" for n in _LENGTHS for name in _COLOURS], if_missing=_TOO_SHORT)
def pitch_class_colour(score: Score) -> np.ndarray:
    """How chromatic, diatonic and so on the passages of 4 to 144 notes are, from 0 to 1.

    These are the mean sizes of the six Fourier coefficients of their pitch-class shares.
    """
    return np.concatenate([_mean(abs(passages @ _WAVES)) for passages in _passages(score)])


@feature(columns=_LENGTHS, if_missing=_TOO_SHORT)
def pitch_classes_in_passages(score: Score) -> list[np.ndarray]:
    """Mean number of different pitch classes in passages of 4 to 144 notes."""
    return [_mean(np.count_nonzero(passages, axis=1)) for passages in _passages(score)]


@feature(columns=_LENGTHS, if_missing=_TOO_SHORT)
def pitch_class_turnover(score: Score) -> list[np.ndarray]:
    """Mean share of the pitch classes that changes from one passage to the next of its length."""
    return [_mean(abs(passages[4:] - passages[:-4]).sum(1) / 2) for passages in _passages(score)]
