"""Randomised trees that `auto` consults, because they find a few telling columns among many."""

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

from musfeat.learning import portable
from musfeat.learning.portable import Step, chain

_TREES_A_FOLD = 16
_SHARE_OF_COLUMNS = 0.15
_FEWEST_COLUMNS = 30
_MOST_LEAVES = 256


def grove(
    points: np.ndarray, labels: np.ndarray, classes: int, folds: np.ndarray, seed: int
) -> tuple[Step, np.ndarray]:
    """A step that gives the trees' votes, and each row's votes from trees that left out its fold."""
    points = np.asfortranarray(points)
    width = points.shape[1]
    forests, held_out = [], np.zeros((len(points), classes))
    for fold in np.unique(folds).tolist():
        forest = ExtraTreesClassifier(
            _TREES_A_FOLD,
            max_features=min(width, max(_FEWEST_COLUMNS, int(_SHARE_OF_COLUMNS * width))),
            max_leaf_nodes=_MOST_LEAVES,
            random_state=np.random.default_rng([seed, fold]).integers(2**31),
        )
        # With weights of 0, and not fewer rows, every forest knows every class.
        forest.fit(points, labels, sample_weight=folds != fold)
        held_out[folds == fold] = forest.predict_proba(points[folds == fold])
        forests.append(forest.predict_proba)
    mean = np.tile(np.eye(classes), (len(forests), 1)) / len(forests)
    return chain(portable.side_by_side(forests), portable.dot(mean)), held_out
