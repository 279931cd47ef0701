"""Rhythm as proportions between the melody's gaps from onset to onset, whatever the note values."""

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.theory.tally import mean, shares
from musfeat.piece import view
from musfeat.score import Score
from musfeat.theory.lines import melody

_RATIOS = {
    "1to6": 1 / 6,
    "1to4": 1 / 4,
    "1to3": 1 / 3,
    "1to2": 1 / 2,
    "2to3": 2 / 3,
    "1to1": 1,
    "3to2": 3 / 2,
    "2to1": 2,
    "3to1": 3,
    "4to1": 4,
    "6to1": 6,
}
_NOMINAL = np.array(list(_RATIOS.values()))
_BOUNDS = np.sqrt(_NOMINAL[1:] * _NOMINAL[:-1])


@view
def gap_ratios(score: Score) -> np.ndarray:
    """For each gap of the melody but the first, the nearest listed ratio to the one before."""
    gap = melody(score).gap
    if len(gap) < 2:
        raise Undefined("fewer than three notes in the melody")
    return _BOUNDS.searchsorted(gap[1:] / gap[:-1])


@feature(columns=_RATIOS)
def successive_length_ratios(score: Score) -> np.ndarray:
    """Fraction of the melody's gaps that are nearest to each ratio to the gap before."""
    return shares(gap_ratios(score), len(_RATIOS))


@feature(columns=_RATIOS)
def relative_lengths(score: Score) -> np.ndarray:
    """Fraction of the melody's gaps that are nearest to each ratio to the median gap."""
    gap = melody(score).gap
    return shares(_BOUNDS.searchsorted(gap / np.sort(gap)[(len(gap) - 1) // 2]), len(_RATIOS))


@feature
def pairwise_variability(score: Score) -> float:
    """The nPVI: mean difference of successive gaps in the melody, as a percentage of their mean."""
    gap = melody(score).gap
    return 200 * mean(abs(gap[1:] - gap[:-1]) / (gap[1:] + gap[:-1]))
