"""Predicting the class from a clue to the source, with a small tree of yes-or-no questions."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from musfeat.tables.ranges import as_numbers

_COMMONEST_VALUES = 200
_THRESHOLDS = 32
_LEAVES = 16
"""A tree has this many leaves, and two more for each class."""


class _Leaf(NamedTuple):
    loss: float
    """The change in Gini impurity from its best question, so that the most useful sorts first."""
    first_row: int
    """Decides between equally useful leaves."""
    question: int
    known: np.ndarray
    new: np.ndarray


def questions(cells: Sequence[str]) -> np.ndarray:
    """A meta column as yes-or-no columns: is it this value, or is it above this number?"""
    if (numbers := as_numbers(cells)) is not None:
        cuts = np.nanquantile(numbers, np.arange(_THRESHOLDS) / _THRESHOLDS, method="lower")
        return np.column_stack([np.isnan(numbers), numbers[:, None] > np.unique(cuts)])
    _, which, counts = np.unique(cells, return_inverse=True, return_counts=True)
    common = np.argsort(-counts, kind="stable")[:_COMMONEST_VALUES]
    return which[:, None] == common[counts[common] > 1]


def held_out_guesses(answers: np.ndarray, labels: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """For each row, the class that a tree grown on the other folds gives it."""
    members = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    guesses = np.zeros(len(labels), int)
    for fold in np.unique(folds):
        known, new = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        for leaf in _leaves(answers, members, known, new):
            guesses[leaf.new] = members[leaf.known].sum(axis=0).argmax()
    return guesses


def _leaves(
    answers: np.ndarray, members: np.ndarray, known: np.ndarray, new: np.ndarray
) -> list[_Leaf]:
    """Grow a tree on the rows `known`, the most useful question first, and send `new` down it."""

    def leaf(known: np.ndarray, new: np.ndarray) -> _Leaf:
        totals = members[known].sum(axis=0, dtype=float)
        yes = (answers[known].T.astype(np.float32) @ members[known]).astype(float)
        gains = _purity(yes) + _purity(totals - yes) - _purity(totals)
        return _Leaf(-gains.max(), known[0], int(gains.argmax()), known, new)

    leaves = [leaf(known, new)]
    while len(leaves) < _LEAVES + 2 * members.shape[1] and leaves[0].loss < -1e-9:
        parent = heapq.heappop(leaves)
        for side in (answers[:, parent.question], ~answers[:, parent.question]):
            child = leaf(parent.known[side[parent.known]], parent.new[side[parent.new]])
            heapq.heappush(leaves, child)
    return leaves


def _purity(counts: np.ndarray) -> np.ndarray:
    return (counts**2).sum(axis=-1) / np.maximum(counts.sum(axis=-1), 1)
