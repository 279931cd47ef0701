"""Trees that `auto` consults, because they find a few telling columns among many."""

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.tree import DecisionTreeClassifier

from musfeat.learning.models import portable
from musfeat.learning.models.portable import Step, chain

_TREES_A_FOLD = 16
_SHARE_OF_COLUMNS = 0.15
_FEWEST_COLUMNS = 30
_MOST_LEAVES = 256


def groves(
    points: np.ndarray, labels: np.ndarray, folds: np.ndarray, seed: int
) -> dict[str, tuple[Step, np.ndarray]]:
    """For each kind a step that gives its votes, and each row's votes by trees that lacked it."""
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
    kind: Step, points: np.ndarray, labels: np.ndarray, folds: np.ndarray, seed: int
) -> tuple[Step, np.ndarray]:
    classes = labels.max() + 1
    voters, held_out = [], np.zeros((len(points), classes))
    for fold in np.unique(folds).tolist():
        trees = clone(kind).set_params(random_state=(seed * 31 + fold) % 2**32)
        # With weights of 0, and not fewer rows, all trees know all classes.
        trees.fit(points, labels, sample_weight=folds != fold)
        held_out[folds == fold] = trees.predict_proba(points[folds == fold])
        voters.append(trees.predict_proba)
    mean = np.tile(np.eye(classes), (len(voters), 1)) / len(voters)
    return chain(portable.side_by_side(voters), portable.dot(mean)), held_out
