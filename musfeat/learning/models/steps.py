"""Fitted computations as data: each step is the name of an operation here, and its arguments.

A step can be stored as JSON and arrays, and run with NumPy alone. Stored models name these
operations, so add new ones and never change the meaning of one.

This file imports nothing of musfeat, because every .pkcls export carries a copy of it.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import numpy as np

Arguments = ParamSpec("Arguments")
Transform = Callable[[np.ndarray], np.ndarray]

OPERATIONS: dict[str, Callable[..., np.ndarray]] = {}


class Step:
    """A function from a matrix to a matrix, with a row for each piece."""

    def __init__(self, operation: str, arguments: Sequence[Any]) -> None:
        self.operation = operation
        self.arguments = list(arguments)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return OPERATIONS[self.operation](x, *self.arguments)


def to_plain(value: Any, keep_array: Callable[[np.ndarray], Any]) -> Any:
    """A step as dictionaries, lists and numbers. `keep_array` gives what stands for an array."""
    if isinstance(value, Step):
        return {"operation": value.operation, "arguments": to_plain(value.arguments, keep_array)}
    if isinstance(value, np.ndarray):
        return {"array": keep_array(value)}
    if isinstance(value, list | tuple):
        return [to_plain(item, keep_array) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def from_plain(value: Any, find_array: Callable[[Any], np.ndarray]) -> Any:
    """The inverse of `to_plain`. An unknown operation raises `KeyError`."""
    if isinstance(value, list):
        return [from_plain(item, find_array) for item in value]
    if not isinstance(value, dict):
        return value
    if "array" in value:
        return find_array(value["array"])
    if value["operation"] not in OPERATIONS:
        raise KeyError(value["operation"])
    return Step(value["operation"], from_plain(value["arguments"], find_array))


def operation(
    function: Callable[Concatenate[np.ndarray, Arguments], np.ndarray],
) -> Callable[Arguments, Step]:
    """Calling the function without its first argument then gives a `Step`."""
    OPERATIONS[function.__name__] = function

    @wraps(function)
    def step(*arguments: Any) -> Step:
        return Step(function.__name__, arguments)

    return step  # type: ignore[return-value]


@operation
def chain(x: np.ndarray, *steps: Transform) -> np.ndarray:
    """Each step takes what the one before gives."""
    for step in steps:
        x = step(x)
    return x


@operation
def side_by_side(x: np.ndarray, steps: Sequence[Transform]) -> np.ndarray:
    """All steps take the same matrix, and their columns are joined."""
    return np.hstack([step(x) for step in steps])


@operation
def constant(x: np.ndarray, row: np.ndarray) -> np.ndarray:
    return np.tile(row, (len(x), 1))


@operation
def take(x: np.ndarray, places: np.ndarray | list[int]) -> np.ndarray:
    return x.take(np.asarray(places, int), axis=1)


@operation
def plus(x: np.ndarray, amounts: np.ndarray | float) -> np.ndarray:
    return x + amounts


@operation
def times(x: np.ndarray, factors: np.ndarray | float) -> np.ndarray:
    return x * factors


@operation
def dot(x: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return x @ matrix


@operation
def power(x: np.ndarray, exponent: float) -> np.ndarray:
    return x**exponent


@operation
def clip(x: np.ndarray, limit: float) -> np.ndarray:
    return x.clip(-limit, limit)


@operation
def broken_line(x: np.ndarray, ends: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """A line with a slope of its own between each two successive `ends`."""
    return sum((slope * x.clip(*ends[n : n + 2]) for n, slope in enumerate(slopes)), 0 * x)


@operation
def positive_part(x: np.ndarray) -> np.ndarray:
    """Negative and missing values become 0."""
    return np.fmax(x, 0)


@operation
def log(x: np.ndarray) -> np.ndarray:
    return np.log(x)


@operation
def log1p(x: np.ndarray) -> np.ndarray:
    return np.log1p(x)


@operation
def signed_root(x: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The square root in the chosen columns, with the sign that the value had."""
    return np.where(chosen, np.copysign(np.sqrt(np.abs(x)), x), x)


@operation
def tanh(x: np.ndarray) -> np.ndarray:
    return np.tanh(x)


@operation
def single_precision(x: np.ndarray) -> np.ndarray:
    return x.astype(np.float32, copy=False)


@operation
def equals(x: np.ndarray, values: np.ndarray) -> np.ndarray:
    return (x == values).astype(np.float32)


@operation
def fill_missing(x: np.ndarray, values: np.ndarray | float) -> np.ndarray:
    return np.where(np.isnan(x), values, x)


@operation
def missing_where_equal(x: np.ndarray, sentinels: np.ndarray) -> np.ndarray:
    return np.where(x == sentinels, np.nan, x)


@operation
def outside_range(
    x: np.ndarray, low: np.ndarray, high: np.ndarray, may_be_missing: np.ndarray
) -> np.ndarray:
    """1 for a value outside its column's range, which is NaN if it holds no value at all."""
    inside = np.where(np.isnan(x), may_be_missing, (low <= x) & (x <= high))
    return (~inside).astype(np.float32)


@operation
def mean_of_smallest(x: np.ndarray, count: int) -> np.ndarray:
    return np.partition(x, count - 1, axis=1)[:, :count].mean(axis=1, keepdims=True)


@operation
def unit_length(x: np.ndarray) -> np.ndarray:
    """Each row divided by its length. A row of zeros stays as it is."""
    lengths = np.sqrt(squared_lengths(x))[:, None]
    return x / np.where(lengths > 0, lengths, 1)


@operation
def softmax(x: np.ndarray) -> np.ndarray:
    odds = np.exp(x - x.max(axis=1, keepdims=True), dtype=float)
    return odds / odds.sum(axis=1, keepdims=True)


@operation
def squared_distances(x: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The squared Euclidean distance to each point."""
    distances = x @ points.T
    distances *= -2
    distances += squared_lengths(x)[:, None]
    distances += squared_lengths(points)
    return np.maximum(distances, 0, out=distances)


@operation
def manhattan_distances(x: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.array([np.abs(points - row).sum(axis=1) for row in x])


@operation
def gaussian(x: np.ndarray, gamma: float) -> np.ndarray:
    """Similarities from squared distances."""
    return np.exp(-gamma * x)


@operation
def vote_of_nearest(x: np.ndarray, k: int, targets: np.ndarray, weighted: bool) -> np.ndarray:
    """From distances to the mean of the k nearest rows of `targets`, or one weighted by 1 / d."""
    nearest = np.argpartition(x, k - 1, axis=1)[:, :k]
    distances = np.take_along_axis(x, nearest, axis=1).astype(float)
    weights = 1 / np.maximum(distances, 1e-30) if weighted else np.ones(distances.shape)
    return np.einsum("nk,nkc->nc", weights / weights.sum(axis=1, keepdims=True), targets[nearest])


@operation
def pairwise_votes(x: np.ndarray, classes: int) -> np.ndarray:
    """From a margin for each pair of classes to each class's wins. The margins break ties."""
    first, second = (np.eye(classes)[side] for side in np.triu_indices(classes, 1))
    margins = x @ (first - second)
    return (x >= 0) @ first + (x < 0) @ second + margins / (3 * (np.abs(margins) + 1))


@operation
def bin_numbers(x: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """How many of its column's cuts lie below each value."""
    return (cuts < x[:, None, :]).sum(axis=1)


@operation
def sum_of_entries(x: np.ndarray, entries: np.ndarray) -> np.ndarray:
    """From bin numbers to the sum of `entries[bin, column]` over the columns."""
    total = np.zeros((len(x), entries.shape[2]))
    for number, by_column in enumerate(entries):
        total += (x == number) @ by_column
    return total


@operation
def sum_of_trees(
    x: np.ndarray,
    roots: np.ndarray,
    columns: np.ndarray,
    thresholds: np.ndarray,
    children: np.ndarray,
    missing_goes_right: np.ndarray,
    values: np.ndarray,
) -> np.ndarray:
    """The sum of the values of the leaves that each row reaches.

    All arrays but `roots` have an entry for each node. A leaf's column is negative. A row goes to
    the second of a node's children if its value is above the threshold.
    """
    nodes = np.repeat(roots, len(x))
    moving = np.flatnonzero(columns[nodes] >= 0)
    while len(moving):
        here = nodes[moving]
        cells = x[moving % len(x), columns[here]]
        right = np.where(np.isnan(cells), missing_goes_right[here], cells > thresholds[here])
        nodes[moving] = children[here, right.astype(int)]
        moving = moving[columns[nodes[moving]] >= 0]
    total = np.zeros((len(x), values.shape[1]))
    for leaves in nodes.reshape(len(roots), len(x)):
        total += values[leaves]
    return total


def squared_lengths(x: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", x, x)
