"""A shallow tree that `auto` consults when a few sharp thresholds decide the class.

The kernel regressions are smooth, and blur such a rule.
"""

import numpy as np

from musfeat.learning.learners import small_tree
from musfeat.learning.models import steps
from musfeat.learning.models.steps import Step

_COLUMNS = 4
_LEAVES = 6
_ROWS_TO_SCREEN = 400


def fit(points: np.ndarray, members: np.ndarray) -> Step:
    """From the points of `auto`'s space to the classes' shares."""
    some = np.random.default_rng(0).permutation(len(points))[:_ROWS_TO_SCREEN]
    by_cut = small_tree.gains_of_some_cuts(points[some], members[some])
    places = np.unique([np.argsort(-merit)[:_COLUMNS] for merit in (by_cut.max(0), by_cut.sum(0))])
    nodes = small_tree.grow(points[:, places], members, _LEAVES)
    return steps.chain(steps.take(places), small_tree.shares(nodes))


def held_out(points: np.ndarray, members: np.ndarray, folds: np.ndarray) -> np.ndarray:
    shares = np.zeros(members.shape)
    for test in (folds == fold for fold in np.unique(folds)):
        shares[test] = fit(points[~test], members[~test])(points[test])
    return shares
