"""Comparing groups with each other, where the pieces of a group share their class or number.

Each group is one point: the mean of its pieces. Chance is measured by dealing the targets to the
groups at random, since counts and rare categories are far from normally distributed.
"""

import numpy as np
from scipy.special import gammaln
from scipy.stats import t as student

from musfeat.learning.contrast.effects import Effects, effects_from_slopes
from musfeat.learning.contrast.measures import Grouping, Measures, centred, unit_columns

_POOLED = 500
"""So many measures of about one shape share their random deals, which resolves small p-values."""
_FEWEST_DRAWS = 100_000
_DEALS = 600
_MOST_DEALS = 20_000
_FEWEST_DEALS = 100
_TAIL_POWER = 4
_MOST_PRODUCTS = 3e10
_CELLS_AT_ONCE = 1 << 20
_LEAST_UNEXPLAINED = 0.01
"""A fit that is closer counts as no stronger, so that rounding cannot break ties."""


def compare(measures: Measures, targets: np.ndarray, grouping: Grouping, seed: int) -> Effects:
    """`targets` has a row for each piece, and a column for the number or for each class."""
    targets = grouping.means(targets)
    points = np.empty((len(grouping), len(measures)), np.float32)
    parts = []
    for chosen in measures.chunks():
        means = grouping.means(measures.comparable(chosen))
        points[:, chosen] = unit_columns(means)
        parts.append(_effects(means, points[:, chosen], targets, measures.data.numeric))
    effects = Effects(*map(np.concatenate, zip(*parts, strict=True)))
    tested = np.isfinite(effects.size).nonzero()[0]
    effects.p[tested] = _p_values(points, tested, unit_columns(targets).astype(np.float32), seed)
    return effects


def _strengths(points: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """How closely each target goes with each measure, in standard errors.

    The error is the larger of two: one that takes the classes to vary alike, and one that does
    not. So a small class that varies more than the rest does not seem to differ in its mean.
    """
    slopes, squares = targets.T @ points, targets**2
    unequal = squares.T @ points**2 - 2 * slopes * ((squares * targets).T @ points)
    unequal += slopes**2 * (squares**2).sum(axis=0)[:, None]
    equal = np.maximum(1 - slopes**2, _LEAST_UNEXPLAINED) / max(len(points) - 2, 1)
    return abs(slopes) / np.sqrt(np.maximum(unequal, equal))


def _effects(means: np.ndarray, points: np.ndarray, targets: np.ndarray, numeric: bool) -> Effects:
    chosen = _strengths(points, unit_columns(targets)).argmax(axis=0)
    known = np.isfinite(means)
    own = np.where(known, targets[:, chosen], np.nan)
    count, x = known.sum(axis=0), centred(own)
    with np.errstate(invalid="ignore", divide="ignore"):
        spread = (x**2).sum(axis=0)
        slope = (x * points).sum(axis=0) / spread
        errors = points - slope * x
        residual = (errors**2).sum(axis=0) / (count - 2)
        leverage = np.minimum(1 / count + x**2 / spread, 0.99)
        robust = ((x * errors) ** 2 / (1 - leverage)).sum(axis=0) / spread**2
        error = np.sqrt(np.maximum(robust, residual / spread))
        # The smaller side of a comparison limits what is known about the spread.
        inside = np.nansum(own, axis=0)
        fewest = count - 1 if numeric else np.minimum(inside, count - inside)
        freedom = np.minimum(count - 2, 2 * fewest - 2)
        slope[(fewest < 2) | (count < 4) | ~points.any(axis=0)] = np.nan
        margin = student.ppf(0.975, np.maximum(freedom, 1))
        scale = np.sqrt(spread / (count - 2)) if numeric else None
        return effects_from_slopes(chosen, slope, error, np.sqrt(residual), scale, count, margin)


def _p_values(points: np.ndarray, tested: np.ndarray, targets: np.ndarray, seed: int) -> np.ndarray:
    """For each tested measure, how often a random deal gives any class as strong a link."""
    random, p = np.random.default_rng(seed), np.empty(len(tested))
    least = 1 / _different_deals(targets)
    affordable = _MOST_PRODUCTS / (targets.size * max(len(tested), 1))
    by_shape = np.einsum("ij,ij,ij,ij->j", *[points] * 4)[tested].argsort(kind="stable")
    for pool in np.array_split(by_shape, max(1, round(len(tested) / _POOLED))):
        if not len(pool):
            continue
        own = points[:, tested[pool]]
        deals = np.clip(_FEWEST_DRAWS / len(pool), _DEALS, _MOST_DEALS)
        chance = _by_chance(own, targets, int(min(deals, max(affordable, _FEWEST_DEALS))), random)
        found = _strengths(own, targets).max(axis=0)
        as_strong = len(chance) - chance.searchsorted(found * (1 - 1e-4))
        # Past the strongest deal the tail is continued, as one that falls off slowly.
        beyond = np.minimum(chance[-1] / np.maximum(found, 1e-9), 1) ** _TAIL_POWER
        p[pool] = np.maximum((as_strong + 1) / (len(chance) + 1) * beyond, least)
    return p


def _different_deals(targets: np.ndarray) -> float:
    """In how many ways the targets can be dealt. Few groups allow no p-value below 1 in that."""
    alike = np.unique(targets, axis=0, return_counts=True)[1]
    return float(np.exp(min(gammaln(len(targets) + 1) - gammaln(alike + 1).sum(), 100)))


def _by_chance(
    points: np.ndarray, targets: np.ndarray, deals: int, random: np.random.Generator
) -> np.ndarray:
    """The strengths of all the measures in all the deals, sorted."""
    groups, classes = targets.shape
    at_once = max(1, _CELLS_AT_ONCE // (classes * max(points.shape)))
    found = []
    for done in range(0, deals, at_once):
        count = min(at_once, deals - done)
        orders = random.permuted(np.tile(np.arange(groups), (count, 1)), axis=1)
        dealt = targets[orders.T].reshape(groups, -1)
        found.append(_strengths(points, dealt).reshape(count, classes, -1).max(axis=1))
    return np.sort(np.concatenate(found), axis=None)
