"""Comparing the pieces within each group, where groups have several classes or numbers.

Every speaker says every digit, say. Each group gives one estimate, and a t-test asks whether the
groups agree.
"""

import numpy as np
from scipy.stats import t as student

from musfeat.learning.contrast.effects import Effects, effects_from_slopes
from musfeat.learning.contrast.measures import Grouping, Measures, unit_columns


def compare(measures: Measures, targets: np.ndarray, grouping: Grouping) -> Effects:
    """`targets` has a row for each piece, and a column for the number or for each class."""
    parts = []
    for chosen in measures.chunks():
        cells = measures.comparable(chosen)
        cells = np.where(np.isfinite(cells), unit_columns(cells), np.nan)
        each = [_effects(cells, own, grouping, measures.data.numeric) for own in targets.T]
        stacked = Effects(*map(np.array, zip(*each, strict=True)))
        best = np.nan_to_num(stacked.p, nan=2).argmin(axis=0)
        found = Effects(*(column[best, np.arange(len(chosen))] for column in stacked))
        parts.append(found._replace(target=best, p=np.minimum(found.p * len(each), 1)))
    return Effects(*map(np.concatenate, zip(*parts, strict=True)))


def _effects(cells: np.ndarray, target: np.ndarray, grouping: Grouping, numeric: bool) -> Effects:
    known = np.isfinite(cells)
    x, y = (
        values - grouping.means(values)[grouping.of_row]
        for values in (np.where(known, target[:, None], np.nan), cells)
    )
    xx, xy, yy = (np.nan_to_num(grouping.means(a * b)) for a, b in ((x, x), (x, y), (y, y)))
    # A group in which the target does not vary has nothing to say.
    varied = xx > 1e-12 * xx.max(initial=0)
    count, sizes = varied.sum(axis=0), np.maximum(grouping.sums(known), 2)
    with np.errstate(invalid="ignore", divide="ignore"):
        spread, total = xx.sum(axis=0), (yy * varied).sum(axis=0)
        slope = np.where((count > 1) & (total > 1e-12), xy.sum(axis=0) / spread, np.nan)
        between_groups = ((xy - slope * xx) ** 2).sum(axis=0) * count / (count - 1)
        # Groups can agree exactly by chance, as when a rare figure misses a class in all of them.
        by_chance = (xx * yy / (sizes - 1)).sum(axis=0)
        error = np.sqrt(np.maximum(between_groups, by_chance)) / spread
        freedom = np.maximum(count - 1, 1)
        degrees = ((1 - 1 / sizes) * varied).sum(axis=0)
        residual = np.sqrt(np.maximum(total - slope**2 * spread, 0) / degrees)
        scale = np.sqrt(spread / degrees) if numeric else None
        pieces, margin = (sizes * varied).sum(axis=0), student.ppf(0.975, freedom)
        first = np.zeros(len(slope), int)
        effects = effects_from_slopes(first, slope, error, residual, scale, pieces, margin)
        return effects._replace(p=2 * student.sf(abs(slope) / error, freedom))
