"""Clusters that have a gap between them, and how well they hold when the pieces change.

k-means cuts any cloud into as many parts as it is asked for. So its parts are joined until there
is a thinly filled gap between every two, and that is repeated on many samples of the groups.
"""

import warnings
from itertools import combinations
from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans

from musfeat.runs import distinct

_SAMPLES = 15
_SAMPLED_SHARE = 0.7
_MOST_PARTS = 24
_MOST_POINTS = 6000
_BEYOND_CHANCE = 3.0
"""In standard errors, how much emptier than its two sides a gap must be."""
_SHALLOWEST_GAP = 0.75
"""In a large corpus the slightest dent is beyond chance, so a gap must also be this thin."""


class Clustering(NamedTuple):
    labels: np.ndarray
    """From 0, the largest cluster first. All are 0 if there are no clusters."""
    stability: np.ndarray
    """For each cluster, its mean overlap (Jaccard) with the closest one from other samples."""


def clusters(points: np.ndarray, groups: np.ndarray, seed: int) -> Clustering:
    """Of the results from many samples, the one that the others agree with most."""
    random = np.random.default_rng(seed)
    runs = [_from_a_sample(points, groups, random) for _ in range(_SAMPLES)]
    divided = [run for run in runs if run.any()]
    if len(divided) <= len(runs) / 2:
        return Clustering(np.zeros(len(points), int), np.ones(1))
    overlaps = [
        np.mean([_overlap(run, other) for other in runs if other is not run], axis=0)
        for run in divided
    ]
    best = int(np.argmax([own[run].mean() for run, own in zip(divided, overlaps, strict=True)]))
    by_size = np.argsort(-np.bincount(divided[best]), kind="stable")
    return Clustering(by_size.argsort()[divided[best]], overlaps[best][by_size])


def _overlap(labels: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For each cluster, its largest Jaccard index with any of the other clusters."""
    shared = np.zeros((labels.max() + 1, other.max() + 1))
    np.add.at(shared, (labels, other), 1)
    return (shared / (shared.sum(axis=1)[:, None] + shared.sum(axis=0) - shared)).max(axis=1)


def _from_a_sample(
    points: np.ndarray, groups: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """The cluster of every point, from k-means on a sample of the groups."""
    count = groups.max() + 1
    order = random.permutation(len(points))
    fitted = order[(random.permutation(count) < count * _SAMPLED_SHARE)[groups[order]]]
    parts = int(min(_MOST_PARTS, (count / 2) ** 0.5 + 1, len(fitted)))
    if parts < 2:
        return np.zeros(len(points), int)
    # Equal pieces can leave fewer different points than parts, which does no harm.
    with warnings.catch_warnings(action="ignore"):
        means = KMeans(parts, n_init=2, random_state=random.integers(1 << 31))
        part = means.fit(points[fitted[:_MOST_POINTS]]).predict(points)
    tested = order[: 2 * _MOST_POINTS]
    cluster = _joined(means.cluster_centers_, points[tested], part[tested], groups[tested])
    return np.unique(cluster[part], return_inverse=True)[1]


def _joined(
    centres: np.ndarray, points: np.ndarray, part: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """The cluster of each part. The nearest two with no gap are joined, until there are none."""
    cluster = np.arange(len(centres))
    apart = np.linalg.norm(centres[:, None] - centres, axis=2)
    nearest_first = sorted(combinations(cluster.tolist(), 2), key=lambda pair: apart[pair])
    with_gap: set[tuple[int, int]] = set()
    while True:
        for a, b in nearest_first:
            one, other = sorted((cluster[a], cluster[b]))
            if one != other and (one, other) not in with_gap:
                rows = np.isin(cluster, (one, other))[part]
                if not _has_gap(points[rows], cluster[part[rows]] == other, groups[rows]):
                    break
                with_gap.add((one, other))
        else:
            return cluster
        cluster[cluster == other] = one
        with_gap = {pair for pair in with_gap if one not in pair}


def _has_gap(points: np.ndarray, second: np.ndarray, groups: np.ndarray) -> bool:
    """Whether fewer groups lie somewhere between two clusters than on either side of that place.

    That cannot be so in a cloud with a single peak, whatever its shape.
    """
    if min(len(distinct(groups[side])) for side in (second, ~second)) < 3:
        return False
    along = _along_the_axis(points, second, groups)

    def groups_near(place: float, width: float) -> int:
        return len(distinct(groups[abs(along - place) < width / 2]))

    # The wide window has most power in a small corpus. Clusters of unlike spread meet off centre.
    for width, middle in ((0.5, 0.5), (0.3, 0.5), (0.3, 0.3), (0.3, 0.7)):
        low, gap, high = (groups_near(place, width) for place in (0, middle, 1))
        # The square root of a count has a standard error of one half.
        expected = low ** (1 - middle) * high**middle
        depth = (np.sqrt(expected) - np.sqrt(gap)) / np.sqrt(0.375)
        if gap < _SHALLOWEST_GAP * min(low, high) and depth > _BEYOND_CHANCE:
            return True
    return False


def _along_the_axis(points: np.ndarray, second: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Where each point lies between the first cluster's centre (0) and the second's (1).

    The centres are those of the other groups. A point would pull its own centre towards itself,
    and in many dimensions that alone opens a gap.
    """
    own = np.unique(groups, return_inverse=True)[1]
    centres = []
    for side in (~second, second):
        sums = np.zeros((own.max() + 1, points.shape[1]))
        np.add.at(sums, own[side], points[side])
        sizes = np.bincount(own[side], minlength=len(sums))[:, None]
        centres.append(((sums.sum(axis=0) - sums) / (sizes.sum() - sizes))[own])
    axis = centres[1] - centres[0]
    return np.vecdot(points - centres[0], axis) / np.maximum(np.vecdot(axis, axis), 1e-30)
