"""Cross-validation: every row is predicted by a model that has seen nothing of its group."""

from collections.abc import Callable

import numpy as np

from musfeat.errors import MusfeatError
from musfeat.learning.dataset import Dataset
from musfeat.learning.models.model import Model
from musfeat.progress import counted
from musfeat.tables.folds import fold_numbers

DEFAULT_FOLDS = 10


def outer_folds(data: Dataset, count: int | None, seed: int) -> np.ndarray:
    """The fold of each row. With as many folds as groups, each group is a fold of its own."""
    groups = len(np.unique(data.groups))
    if groups < 2:
        raise MusfeatError(
            f"{data.name}: all pieces are in one group, so none can be held out; "
            "extract with another --group, or use --ignore-groups"
        )
    if count and count > groups:
        what = counted(groups, "group" if groups < len(data) else "piece")
        raise MusfeatError(
            f"{data.name} has {what}, too few for {count} folds; use --folds {groups} or fewer"
        )
    return fold_numbers(data.strata(), data.groups, count or min(DEFAULT_FOLDS, groups), seed)


def given_folds(data: Dataset, column: str) -> np.ndarray:
    """A fold for each value of a meta column, in the order of the values."""
    cells = data.meta(data.meta_name(column))
    if "" in cells:
        piece = data.ids()[cells.index("")]
        raise MusfeatError(f"{data.name}: {piece} has no {column}; fill it in")
    # Zeros in front make fold 10 sort after fold 9.
    values, folds = np.unique(
        [c.zfill(9) if c.isdigit() else c for c in cells], return_inverse=True
    )
    if len(values) < 2:
        raise MusfeatError(
            f"{data.name}: {column} is {cells[0]} in every row, so none can be held out; "
            "name another --fold-column"
        )
    return folds


def inner_groups(data: Dataset) -> np.ndarray:
    """The groups that a learner holds out while it chooses its settings.

    A class with a single group could never be predicted, which would spoil the choice. Each row
    of such a class becomes a group of its own.
    """
    groups = data.groups.copy()
    for label in np.unique(data.labels):
        rows = np.flatnonzero(data.labels == label)
        if len(np.unique(groups[rows])) == 1:
            groups[rows] = -1 - rows
    return groups


def inner_folds(data: Dataset, count: int, seed: int) -> np.ndarray:
    groups = inner_groups(data)
    return fold_numbers(data.strata(), groups, min(count, len(np.unique(groups))), seed)


def held_out_probabilities(
    fit: Callable[[Dataset], Model], data: Dataset, folds: np.ndarray
) -> np.ndarray:
    result = np.zeros((len(data), len(data.classes)))
    for held_out in (folds == fold for fold in np.unique(folds)):
        result[held_out] = fit(data[~held_out]).probabilities(data[held_out], data.classes)
    return result
