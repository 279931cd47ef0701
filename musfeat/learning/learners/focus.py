"""A second regression for `auto`, in a space that stretches the columns which tell the most.

The first regression treats all columns alike, so a few telling ones are lost among thousands.
"""

from typing import NamedTuple

import numpy as np

from musfeat.learning.learners import ridge, space
from musfeat.learning.learners.conversion import kernel_regression
from musfeat.learning.models import steps
from musfeat.learning.models.steps import Step

_COLUMNS = 800
_EXPONENT = 0.55
"""A column is stretched by this power of its relevance."""
_GAMMA = 0.4
_RIDGE = 0.12


class Focused(NamedTuple):
    step: Step
    """From the points of the whole space to scores."""
    held_out: np.ndarray
    """Each row's scores, with the columns chosen and the regression fitted without its fold."""


def focused(
    points: np.ndarray, targets: np.ndarray, folds: np.ndarray, first: ridge.Exact
) -> Focused:
    """`first` is the regression on all columns alike."""
    points_t = np.ascontiguousarray(points.T)
    variances = space.variances(points)
    held_out = np.zeros(targets.shape)
    tests = [folds == fold for fold in np.unique(folds)]
    fits = [*first.without_each(folds), first.solution]
    *by_fold, overall = _relevance(points, targets, [*tests, np.zeros(len(folds), bool)], fits)
    for test, relevance in zip(tests, by_fold, strict=True):
        places, factors = _stretch(relevance, variances)
        stretched = (points_t[places] * factors[:, None]).T
        training = stretched[~test]
        solution = _solved(training, targets[~test])
        held_out[test] = kernel_regression(training, _GAMMA, solution)(stretched[test])
    places, factors = _stretch(overall, variances)
    stretch = steps.chain(steps.take(places), steps.times(factors))
    training = stretch(points)
    regression = kernel_regression(training, _GAMMA, _solved(training, targets))
    return Focused(steps.chain(stretch, regression), held_out)


def _solved(points: np.ndarray, targets: np.ndarray) -> ridge.Solution:
    return ridge.solve(steps.gaussian(_GAMMA)(space.distances_within(points)), targets, _RIDGE)


def _relevance(
    points: np.ndarray, targets: np.ndarray, tests: list[np.ndarray], fits: list[ridge.Solution]
) -> np.ndarray:
    """For each set of rows that is left out, how much each column says about the targets.

    It is the share of the column's variance that the targets explain, times the squared slope
    of the first regression along it. The slope is small if other columns say the same.
    """
    combinations = []
    for test, fit in zip(tests, fits, strict=True):
        kept = ~test[:, None]
        centred = (targets - targets[~test].mean(axis=0)) * kept
        lengths = np.sqrt(np.maximum((targets**2 * kept).sum(axis=0), 1))
        combinations += [centred / lengths, (fit.weights - fit.weights[~test].mean(axis=0)) * kept]
    sums = np.hstack(combinations).astype(np.float32).T @ points
    squares = np.square(sums, dtype=float).reshape(len(tests), 2, targets.shape[1], -1).sum(axis=2)
    variances = space.variances(points).astype(float)
    return squares[:, 0] * squares[:, 1] / np.where(variances > 1e-10, variances, np.inf) ** 2


def _stretch(relevance: np.ndarray, variances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns to keep and a factor for each, which together give a total variance of 1."""
    factors = (relevance / (relevance.max() or 1)) ** _EXPONENT
    shares = factors**2 * variances
    places = np.sort(np.argsort(-shares, kind="stable")[:_COLUMNS])
    return places, (factors[places] / (np.sqrt(shares[places].sum()) or 1)).astype(np.float32)
