"""The melody's rhythm as ratios of gaps. A gap is the time from one onset to the next."""

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.statistics import mean, shares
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
    """Each gap divided by the one before, as the index of the nearest of the listed ratios."""
    gap = melody(score).gap
    if len(gap) < 2:
        raise Undefined("fewer than three notes in the melody")
    return _BOUNDS.searchsorted(gap[1:] / gap[:-1])


@feature(columns=_RATIOS, notation=True)
def successive_length_ratios(score: Score) -> np.ndarray:
    """Histogram of the ratio of each time between melody onsets to the one before."""
    return shares(gap_ratios(score), len(_RATIOS))


@feature(columns=_RATIOS, notation=True)
def relative_lengths(score: Score) -> np.ndarray:
    """Histogram of the ratio of each time between melody onsets to the median of them."""
    gap = melody(score).gap
    return shares(_BOUNDS.searchsorted(gap / np.sort(gap)[(len(gap) - 1) // 2]), len(_RATIOS))


@feature(notation=True)
def pairwise_variability(score: Score) -> float:
    """The melody's nPVI: how much neighbouring notes differ in length, in percent of their mean."""
    gap = melody(score).gap
    return 200 * mean(abs(gap[1:] - gap[:-1]) / (gap[1:] + gap[:-1]))
