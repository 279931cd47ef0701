"""Pieces as points: in a few dimensions for measuring, and in two for a picture."""

from typing import NamedTuple

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.extmath import randomized_svd

from musfeat.learning.dataset import Dataset, sampled_rows
from musfeat.learning.learners import space

_DIMENSIONS = 30
_ROWS_TO_FIT = 4000
_SOFT_LIMIT = 3
"""Wider than a learner's, which would pile evenly spread values up at both ends."""
_SHOWN_IN_A_REPORT = 1500
_MOST_EMBEDDED = 12_000
_FEWEST_FOR_TSNE = 30
_FEWEST_FOR_FFT = 4000
_ROUNDING = 1e-5


class Components(NamedTuple):
    points: np.ndarray
    """For each piece, its first principal components."""
    left_over: np.ndarray
    """For each piece, the length of what those components do not hold."""


def components(data: Dataset, seed: int) -> Components:
    """Of the columns as `auto` weighs them. No label is used."""
    values = data[sampled_rows(len(data), _ROWS_TO_FIT, seed)].values()
    if not (blocks := space.blocks(data.columns, values, _SOFT_LIMIT)):
        return Components(np.zeros((len(data), 1)), np.zeros(len(data)))
    encoded, fitted = space.mixed(blocks)
    mean = fitted.mean(axis=0)
    axes = randomized_svd(fitted - mean, min(_DIMENSIONS, *fitted.shape), random_state=seed)[2]
    points, left_over = [], []
    for block in data.blocks():
        cells = encoded(block.values()) - mean
        points.append(cells @ axes.T)
        left_over.append(np.linalg.norm(cells - points[-1] @ axes, axis=1))
    return Components(np.concatenate(points).astype(float), np.concatenate(left_over))


def plane(points: np.ndarray, seed: int) -> np.ndarray:
    """Points in the unit square, by t-SNE. Past some thousands, the rest join their neighbours."""
    flat = np.pad(points, ((0, 0), (0, 1)))[:, :2]
    # t-SNE would crash the process on points that are all equal.
    if len(points) >= _FEWEST_FOR_TSNE and np.ptp(points, axis=0).max() > _ROUNDING:
        rows = sampled_rows(len(points), _MOST_EMBEDDED, seed)
        embedded = _tsne(points[rows], flat[rows], seed)
        if len(rows) < len(points):
            nearest = NearestNeighbors(n_neighbors=3).fit(points[rows])
            flat = np.median(embedded[nearest.kneighbors(points, return_distance=False)], axis=1)
        flat[rows] = embedded
    spread = np.ptp(flat, axis=0)
    return np.where(spread > 0, (flat - flat.min(axis=0)) / np.maximum(spread, 1e-30), 0.5)


def layout(data: Dataset, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """For a small picture: the positions in `data` of some pieces, and their points."""
    sample = data.sample(_SHOWN_IN_A_REPORT, seed)
    points = plane(components(sample, seed).points, seed)
    return np.flatnonzero(np.isin(data.rows, sample.rows)), points


def _tsne(points: np.ndarray, start: np.ndarray, seed: int) -> np.ndarray:
    from openTSNE import TSNE

    # Equal points would never part, and Barnes and Hut's tree would divide them without end.
    noise = np.random.default_rng(seed).normal(0, 1e-6, start.shape)
    tsne = TSNE(
        perplexity=min(30, len(points) / 4),
        initialization=start / start[:, 0].std() * 0.9e-4 + noise,
        early_exaggeration_iter=100,
        n_iter=300,
        neighbors="exact",
        negative_gradient_method="fft" if len(points) >= _FEWEST_FOR_FFT else "bh",
        random_state=seed,
    )
    return np.asarray(tsne.fit(points))
