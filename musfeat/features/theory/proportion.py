"""The melody's rhythm as ratios of gaps. A gap is the time from one onset to the next."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.scores import ByPiece, Scores, batch_view
from musfeat.theory.joined_lines import melodies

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


@batch_view
def gap_ratios(scores: Scores) -> ByPiece:
    """Each gap divided by the one before, as the index of the nearest of the listed ratios."""
    pieces, before, after = melodies(scores).gap.neighbours()
    return pieces(_BOUNDS.searchsorted(after / before)).required(
        "fewer than three notes in the melody"
    )


@feature(columns=_RATIOS, notation=True)
def successive_length_ratios(scores: Scores) -> np.ndarray:
    """Histogram of the ratio of each time between melody onsets to the one before."""
    return gap_ratios(scores).shares(len(_RATIOS))


@feature(columns=_RATIOS, notation=True)
def relative_lengths(scores: Scores) -> np.ndarray:
    """Histogram of the ratio of each time between melody onsets to the median of them."""
    gap = melodies(scores).gap
    median = gap.pieces.each(gap.sorted().at((gap.count - 1) // 2))
    return gap.pieces(_BOUNDS.searchsorted(gap.values / median)).shares(len(_RATIOS))


@feature(notation=True)
def pairwise_variability(scores: Scores) -> np.ndarray:
    """The melody's nPVI: how much neighbouring notes differ in length, in percent of their mean."""
    pieces, before, after = melodies(scores).gap.neighbours()
    return 200 * pieces(abs(after - before) / (after + before)).average()
