"""The fitted estimators of scikit-learn and XGBoost as steps, which need neither to run."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from musfeat.learning.models import steps
from musfeat.learning.models.steps import Step, chain

if TYPE_CHECKING:
    from musfeat.learning.learners.ridge import Solution


class Nodes(NamedTuple):
    """One tree, with its root first. `steps.sum_of_trees` says what the arrays mean."""

    columns: np.ndarray
    thresholds: np.ndarray
    children: np.ndarray
    missing_goes_right: np.ndarray
    values: np.ndarray


def affine(weights: np.ndarray, offsets: np.ndarray) -> Step:
    return chain(steps.dot(weights), steps.plus(offsets))


def kernel_regression(points: np.ndarray, gamma: float, solution: "Solution") -> Step:
    """A ridge regression with a Gaussian kernel."""
    weights = affine(solution.weights, solution.offsets)
    return chain(steps.squared_distances(points), steps.gaussian(gamma), weights)


def as_log_odds(margins: Step, classes: int) -> Step:
    """For two classes estimators give one margin, that of the second. This gives a column each."""
    return chain(margins, steps.dot(np.array([[-0.5, 0.5]]))) if classes == 2 else margins


def linear(estimator: Any) -> Step:
    return affine(np.atleast_2d(estimator.coef_).T, np.atleast_1d(estimator.intercept_))


def network(estimator: Any) -> Step:
    """A perceptron with rectified hidden layers, up to its last layer's sums."""
    *hidden, last = map(affine, estimator.coefs_, estimator.intercepts_)
    return chain(*(chain(layer, steps.positive_part()) for layer in hidden), last)


def support_vectors(estimator: Any) -> Step:
    """A margin for each pair of classes, or the predicted number."""
    points, weights = estimator.support_vectors_, _support_weights(estimator)
    if estimator.kernel == "linear":
        return affine(points.T @ weights, estimator.intercept_)
    points = points.astype(np.float32)  # as they were before scikit-learn copied them
    if estimator.kernel == "rbf":
        kernel = [steps.squared_distances(points), steps.gaussian(estimator.gamma)]
    else:
        products = [steps.dot(points.T), steps.times(estimator.gamma), steps.plus(estimator.coef0)]
        kernel = [*products, steps.power(estimator.degree)]
    return chain(*kernel, affine(weights, estimator.intercept_))


def _support_weights(estimator: Any) -> np.ndarray:
    """A row for each support vector, and a column for each pair of classes."""
    packed = estimator.dual_coef_
    if len(packed) == 1:
        return packed.T
    # Each vector has a coefficient for each class but its own.
    own = np.repeat(np.arange(len(packed) + 1), estimator.n_support_)
    pairs = zip(*np.triu_indices(len(packed) + 1, 1), strict=True)
    return np.column_stack([(own == i) * packed[j - 1] + (own == j) * packed[i] for i, j in pairs])


def mean_of_trees(estimators: Sequence[Any]) -> Step:
    """The mean over scikit-learn's trees of their class shares, or of their numbers."""
    trees = map(nodes_of, estimators)
    return summed([tree._replace(values=tree.values / len(estimators)) for tree in trees])


def nodes_of(estimator: Any) -> Nodes:
    tree = estimator.tree_
    children = np.column_stack([tree.children_left, tree.children_right])
    goes_right = tree.missing_go_to_left == 0
    return Nodes(tree.feature, tree.threshold, children, goes_right, tree.value[:, 0])


def boosted_trees(estimator: Any, any_row: np.ndarray) -> Step:
    """XGBoost's margins. `any_row` is a matrix of one row, which shows its starting values."""
    margins = estimator.predict(any_row, output_margin=True).reshape(-1)
    saved = json.loads(estimator.get_booster().save_raw("json"))
    model = saved["learner"]["gradient_booster"]["model"]
    trees = []
    for tree, output in zip(model["trees"], model["tree_info"], strict=True):
        children = np.column_stack([tree["left_children"], tree["right_children"]])
        numbers = np.array(tree["split_conditions"], np.float32)  # in a leaf, its value
        trees.append(
            Nodes(
                np.where(children[:, 0] < 0, -1, tree["split_indices"]),
                np.nextafter(numbers, -np.inf),  # XGBoost sends an equal value to the right
                children,
                np.array(tree["default_left"]) == 0,
                np.outer(numbers, np.eye(len(margins))[output]),
            )
        )
    total = summed(trees)
    return chain(total, steps.plus(margins - total(any_row)[0]))


def summed(trees: Sequence[Nodes]) -> Step:
    sizes = [len(tree.columns) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    nodes = Nodes(*map(np.concatenate, zip(*trees, strict=True)))
    return steps.sum_of_trees(
        roots,
        nodes.columns.astype(np.int32),
        nodes.thresholds,
        (nodes.children + np.repeat(roots, sizes)[:, None]).astype(np.int32),
        nodes.missing_goes_right,
        nodes.values,
    )
