"""A second regression for `auto`, in a space that stretches the columns which tell the most.

The first regression treats all columns alike, so a few telling ones are lost among thousands.
"""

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


def fit(points: np.ndarray, targets: np.ndarray, first: ridge.Solution) -> Step:
    """From the points of the whole space to scores. `first` treats all columns alike."""
    variances = space.variances(points)
    [relevance] = _relevance(points, variances, targets, [np.zeros(len(points), bool)], [first])
    stretch = _stretch(relevance, variances)
    return steps.chain(stretch, _regression(stretch(points), targets))


def held_out(
    points: np.ndarray, targets: np.ndarray, first: ridge.Exact, folds: np.ndarray
) -> np.ndarray:
    """Each row's scores, with the columns chosen and the regression fitted without its fold."""
    variances = space.variances(points)
    scores = np.zeros(targets.shape)
    tests = [folds == fold for fold in np.unique(folds)]
    by_fold = _relevance(points, variances, targets, tests, first.without_each(folds))
    for test, relevance in zip(tests, by_fold, strict=True):
        stretched = _stretch(relevance, variances)(points)
        scores[test] = _regression(stretched[~test], targets[~test])(stretched[test])
    return scores


def _regression(points: np.ndarray, targets: np.ndarray) -> Step:
    kernel = steps.gaussian(_GAMMA)(space.distances_within(points))
    return kernel_regression(points, _GAMMA, ridge.solve(kernel, targets, _RIDGE))


def _relevance(
    points: np.ndarray,
    variances: np.ndarray,
    targets: np.ndarray,
    tests: list[np.ndarray],
    fits: list[ridge.Solution],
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
    usable = np.where(variances > 1e-10, variances, np.inf).astype(float)
    return squares[:, 0] * squares[:, 1] / usable**2


def _stretch(relevance: np.ndarray, variances: np.ndarray) -> Step:
    """Keeps the most relevant columns, and scales them to a total variance of 1."""
    factors = (relevance / (relevance.max() or 1)) ** _EXPONENT
    shares = factors**2 * variances
    places = np.sort(np.argsort(-shares, kind="stable")[:_COLUMNS])
    factors = factors[places] / (np.sqrt(shares[places].sum()) or 1)
    return steps.chain(steps.take(places), steps.times(factors.astype(np.float32)))
