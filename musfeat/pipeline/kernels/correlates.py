"""For each kernel, the hand-made feature that correlates best with its use across pieces."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from musfeat.features.family import Family
from musfeat.features.measurer import Measurer
from musfeat.features.selection import Selection
from musfeat.kernels.bank import Correlate
from musfeat.kernels.coding import encode
from musfeat.kernels.roll import Grid
from musfeat.kernels.shapes import Kernels
from musfeat.progress import Progress
from musfeat.score import Score

FEWEST_PIECES = 10

_MOST_MISSING = 0.1


def correlates(
    kernels: Kernels, grid: Grid, scores: Sequence[Score], progress: Progress
) -> list[Correlate]:
    """Each kernel's best correlate. It is empty if the kernel is unused or the scores too few."""
    if len(scores) < FEWEST_PIECES:
        return [Correlate()] * len(kernels)
    numeric = [f for f in Selection().features("score") if not (f.counts or f.discrete)]
    family = Family("hand-made", tuple(numeric))
    measure, hand_made, uses = Measurer([family]), [], []
    for done, score in enumerate(scores, 1):
        # Measure a copy, so that its cached views are freed afterwards.
        (record,) = measure([replace(score)]).values()
        hand_made.append(record["values"])
        roll = grid.roll(score.notes)
        uses.append(np.bincount(encode(roll, kernels).kernel, minlength=len(kernels)) / len(roll))
        progress("comparisons", done, len(scores))
    values = np.array(hand_made)
    known = np.flatnonzero(np.isnan(values).mean(axis=0) <= _MOST_MISSING)
    rho = _unit_ranks(np.array(uses)).T @ _unit_ranks(values[:, known])
    return [
        Correlate(family.columns[known[best]], round(row[best], 2)) if row[best] else Correlate()
        for row, best in zip(rho, abs(rho).round(6).argmax(axis=1), strict=True)
    ]


def _unit_ranks(values: np.ndarray) -> np.ndarray:
    """Each column's ranks, centred and scaled to unit length. Missing values rank in the middle."""
    from scipy.stats import rankdata

    ranks = rankdata(values, axis=0, nan_policy="omit")
    ranks = np.nan_to_num(ranks - np.nanmean(ranks, axis=0))
    return ranks / np.maximum(np.linalg.norm(ranks, axis=0), 1e-9)
