"""Fitted computations made of NumPy's and scikit-learn's own parts.

A pickle names the functions and classes in it, and Orange's program has its own Python, without
musfeat. So nothing that goes into a model may be defined in musfeat, and no lambda either.
"""

from collections.abc import Callable, Sequence
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer

Step = Any
"""A fitted transformer or classifier of scikit-learn, or a function of a matrix."""


def chain(*steps: Step) -> Pipeline:
    """Each step takes what the one before gives."""
    return Pipeline([(f"step{n}", _estimator(step)) for n, step in enumerate(steps)])


def side_by_side(steps: Sequence[Step]) -> FeatureUnion:
    """All steps take the same matrix, and their columns are joined."""
    return FeatureUnion([(f"part{n}", _estimator(step)) for n, step in enumerate(steps)])


def take(places: Sequence[int] | np.ndarray) -> Callable[..., np.ndarray]:
    return partial(np.take, indices=np.asarray(places, int), axis=1)


def plus(amounts: np.ndarray | float) -> Callable[..., np.ndarray]:
    return partial(np.add, amounts)


def times(factors: np.ndarray | float) -> Callable[..., np.ndarray]:
    return partial(np.multiply, factors)


def dot(matrix: np.ndarray) -> Callable[..., np.ndarray]:
    return methodcaller("dot", matrix)


def gaussian_kernel(points: np.ndarray, gamma: float) -> Pipeline:
    """exp(-gamma × squared distance) to each point, in the precision of the points."""
    squared_length = chain(np.square, methodcaller("sum", axis=1, keepdims=True))
    matrix = np.vstack([2 * gamma * points.T, np.full(len(points), -gamma, points.dtype)])
    offsets = -gamma * np.square(points).sum(axis=1)
    return chain(side_by_side([np.asarray, squared_length]), dot(matrix), plus(offsets), np.exp)


def clip(limit: float) -> Callable[..., np.ndarray]:
    return methodcaller("clip", -limit, limit)


single_precision = methodcaller("astype", "float32", copy=False)

zero_for_missing = np.nan_to_num


def softmax_classifier(weights: np.ndarray, offsets: np.ndarray) -> LogisticRegression:
    """Probabilities in proportion to exp(x · weights + offsets); a column of weights a class."""
    classifier = LogisticRegression()
    classifier.classes_ = np.arange(len(offsets))
    coefficients, intercepts = np.asarray(weights, float).T, np.asarray(offsets, float)
    if len(offsets) == 2:
        coefficients, intercepts = np.diff(coefficients, axis=0), np.diff(intercepts)
    classifier.coef_, classifier.intercept_ = coefficients, intercepts
    return classifier


def _estimator(step: Step) -> Any:
    return step if hasattr(step, "fit") else FunctionTransformer(step)
