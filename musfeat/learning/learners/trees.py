"""Trees that `auto` consults, because they find a few telling columns among many."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.tree import DecisionTreeClassifier

from musfeat.learning.learners.conversion import mean_of_trees
from musfeat.learning.models.steps import Step

_TREES_A_FOLD = 16
_SHARE_OF_COLUMNS = 0.15
_FEWEST_COLUMNS = 30
_MOST_LEAVES = 256


def tree_scorers(
    points: np.ndarray, labels: np.ndarray, folds: np.ndarray, seed: int
) -> dict[str, tuple[Step, np.ndarray]]:
    """A forest and a shallow tree: a step that gives their votes, and each row's held-out votes."""
    width = points.shape[1]
    kinds = {
        "forest": ExtraTreesClassifier(
            _TREES_A_FOLD,
            max_features=min(width, max(_FEWEST_COLUMNS, int(_SHARE_OF_COLUMNS * width))),
            max_leaf_nodes=_MOST_LEAVES,
        ),
        "tree": DecisionTreeClassifier(max_depth=3, min_samples_leaf=2),
    }
    points = np.asfortranarray(points)
    return {name: _by_fold(kind, points, labels, folds, seed) for name, kind in kinds.items()}


def _by_fold(
    kind: Any, points: np.ndarray, labels: np.ndarray, folds: np.ndarray, seed: int
) -> tuple[Step, np.ndarray]:
    trees, held_out = [], np.zeros((len(points), labels.max() + 1))
    for fold in np.unique(folds).tolist():
        fitted = clone(kind).set_params(random_state=(seed * 31 + fold) % 2**32)
        # With weights of 0, and not fewer rows, all trees know all classes.
        fitted.fit(points, labels, sample_weight=folds != fold)
        own = getattr(fitted, "estimators_", [fitted])
        held_out[folds == fold] = mean_of_trees(own)(points[folds == fold])
        trees += own
    return mean_of_trees(trees), held_out
