"""A map of the pieces in two dimensions, on which similar pieces lie close together."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from musfeat.learning.dataset import Dataset
from musfeat.learning.learners import encoding

_MOST_PIECES = 1500
_FEWEST_FOR_TSNE = 30
_ROUNDING = 1e-5


def layout(data: Dataset, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The positions in `data` of the pieces shown, and their points in the unit square.

    It is t-SNE on the first principal components of the scaled columns, and sees no labels.
    """
    sample = data.sample(_MOST_PIECES, seed)
    values = sample.values()
    points = np.zeros((len(sample), 2))
    varying = any(encoding.Kinds.of(sample.columns, values))
    cells = encoding.scaled(sample.columns, values)(values) if varying else points
    # Scaling can make all rows equal, and t-SNE would crash the process on them.
    if np.ptp(cells, axis=0).max() > _ROUNDING:
        components = PCA(min(30, *cells.shape), random_state=seed).fit_transform(cells)
        points[:, : components.shape[1]] = components[:, :2]
        if len(sample) >= _FEWEST_FOR_TSNE:
            start = points / points[:, 0].std() * 1e-4
            tsne = TSNE(perplexity=min(30, len(sample) / 4), init=start, max_iter=500)
            points = tsne.set_params(random_state=seed).fit_transform(components)
    spread = np.ptp(points, axis=0)
    points = np.where(spread > 0, (points - points.min(axis=0)) / np.maximum(spread, 1e-30), 0.5)
    return np.flatnonzero(np.isin(data.rows, sample.rows)), points
