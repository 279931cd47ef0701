"""Kernels made from patches of the piano roll: cluster centres, or random patches."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from musfeat.kernels.coding import Canvas
from musfeat.kernels.roll import Roll
from musfeat.kernels.sample import random_passages
from musfeat.kernels.shapes import LONE_NOTE, MOST_CELLS, Box, Kernel, Kernels, distinct
from musfeat.progress import Progress

_PATCHES = 40_000
_LEAST_WEIGHT = 0.25
"""A centre keeps the cells with at least this share of its greatest weight."""


def learn_by_kmeans(
    passages: Sequence[Roll], box: Box, count: int, random: np.random.Generator, progress: Progress
) -> Kernels:
    """The single note, then the centres of clusters of patches, largest cluster first."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    patches = _patches(passages, box, random, progress)
    clusters = min(count - 1, patches.shape[0])
    model = KMeans(clusters, init="random", n_init=1, max_iter=15)
    # Simple music has fewer distinct patches than clusters, which only makes the bank smaller.
    # Threads would add their sums in varying order, so the same seed could give another file.
    with (
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        threadpool_limits(1),
    ):
        model.set_params(random_state=int(random.integers(2**31))).fit(patches)
    sizes = np.bincount(model.labels_)
    largest = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    return _bank(model.cluster_centers_[largest], box, count)


def draw_at_random(
    passages: Sequence[Roll], box: Box, count: int, random: np.random.Generator, progress: Progress
) -> Kernels:
    """The single note, then random patches: the baseline that learned kernels have to beat."""
    patches = _patches(passages, box, random, progress)
    return _bank(patches[random.permutation(patches.shape[0])[: 2 * count]].toarray(), box, count)


def _window(box: Box) -> np.ndarray:
    """The offsets in steps and semitones of a patch's cells from the note that it starts on."""
    return np.mgrid[: box.steps, -(box.semitones // 2) : (box.semitones + 1) // 2].reshape(2, -1)


def _patches(
    passages: Sequence[Roll], box: Box, random: np.random.Generator, progress: Progress
) -> Any:
    """A sparse matrix with one row for each patch, scaled to unit length."""
    from scipy import sparse
    from sklearn.preprocessing import normalize

    step, pitch = _window(box)
    batch, rows = random_passages(passages, 4 * _PATCHES, random), []
    share = _PATCHES / sum(map(len, batch))
    for done, passage in enumerate(batch, 1):
        cells = np.flatnonzero(random.random(len(passage)) < share)
        rows.append(sparse.csr_matrix(Canvas([passage], box).around(cells, step, pitch)))
        progress("passages", done, len(batch))
    return normalize(sparse.vstack(rows, "csr"))


def _bank(patches: np.ndarray, box: Box, count: int) -> Kernels:
    step, pitch = _window(box)
    candidates = (_strongest(step, pitch, patch, box) for patch in patches)
    return Kernels.of(distinct(candidates, count, [LONE_NOTE]))


def _strongest(step: np.ndarray, pitch: np.ndarray, weight: np.ndarray, box: Box) -> Kernel:
    # Among cells of equal weight the nearest are kept, so that a dense patch keeps its middle.
    distance = step / box.steps + abs(pitch) / box.semitones
    kept = np.lexsort((distance, -weight.round(3)))[:MOST_CELLS]
    kept = kept[weight[kept] >= _LEAST_WEIGHT * weight.max()]
    return Kernel.of(step[kept], pitch[kept], weight[kept])
