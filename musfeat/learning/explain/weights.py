"""The columns that weigh most for each class, in a linear model."""

from dataclasses import dataclass

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.learners import encoding
from musfeat.learning.learners.encoding import Encoding

_WEIGHTS_A_CLASS = 25


@dataclass(frozen=True)
class Weight:
    column: str
    value: str | None
    """For a discrete column, the value that counts."""
    weight: float
    """Positive if more of it speaks for the class. Its size is the share of the class's lead."""
    inside: float
    """The mean in the class; for a value or a counted term, the share of pieces that have it."""
    outside: float


def weightiest(data: Dataset) -> dict[str, list[Weight]]:
    """The columns that give a class most of its lead over the others in a ridge regression."""
    from sklearn.linear_model import Ridge

    values = data.values()
    encoded = encoding.scaled(data.columns, values)
    cells = encoded(values)
    members = data.labels[:, None] == np.arange(len(data.classes))
    slopes = Ridge(alpha=cells.var(axis=0).sum()).fit(cells, members.astype(np.float32)).coef_
    weights = {}
    for name, inside, slope in zip(data.classes, members.T, slopes, strict=True):
        gap = cells[inside].mean(axis=0) - cells[~inside].mean(axis=0)
        share = np.maximum(slope * gap, 0)
        best = [n for n in np.argsort(-share, kind="stable")[:_WEIGHTS_A_CLASS] if share[n] > 0]
        weights[name] = [
            _weight(data, values, encoded, n, np.sign(gap[n]) * share[n] / share.sum(), inside)
            for n in best
        ]
    return weights


def _weight(
    data: Dataset,
    values: np.ndarray,
    encoded: Encoding,
    place: int,
    weight: float,
    inside: np.ndarray,
) -> Weight:
    column, category = data.columns[encoded.sources[place]], encoded.categories[place]
    cells = values[:, encoded.sources[place]].astype(float)
    if category >= 0 or "counts" in column.attributes:
        cells = (cells == category if category >= 0 else cells > 0).astype(float)
    known = ~np.isnan(cells)
    overall = cells[known].mean()
    here, elsewhere = (
        float(cells[rows].mean() if rows.any() else overall)
        for rows in (inside & known, ~inside & known)
    )
    value = column.values[category] if category >= 0 else None
    return Weight(column.name, value, float(weight), here, elsewhere)
