"""Cross-validation: every row is predicted by a model that has seen nothing of its group."""

from collections.abc import Callable

import numpy as np

from musfeat.errors import MusfeatError
from musfeat.learning.dataset import Dataset
from musfeat.learning.model import Model
from musfeat.progress import counted
from musfeat.tables.folds import fold_numbers

DEFAULT_FOLDS = 10


def outer_folds(data: Dataset, count: int | None, seed: int) -> np.ndarray:
    """For each row its fold. With as many folds as groups, each group is a fold."""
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
    return fold_numbers(data.labels, data.groups, count or min(DEFAULT_FOLDS, groups), seed)


def inner_groups(data: Dataset) -> np.ndarray:
    """The groups for choosing settings. A class with one group could never be predicted, and
    would spoil the choice, so there each row stands alone."""
    groups = data.groups.copy()
    for label in np.unique(data.labels):
        rows = np.flatnonzero(data.labels == label)
        if len(np.unique(groups[rows])) == 1:
            groups[rows] = -1 - rows
    return groups


def inner_folds(data: Dataset, count: int, seed: int) -> np.ndarray:
    groups = inner_groups(data)
    return fold_numbers(data.labels, groups, min(count, len(np.unique(groups))), seed)


def held_out_probabilities(
    fit: Callable[[Dataset], Model], data: Dataset, folds: np.ndarray
) -> np.ndarray:
    result = np.zeros((len(data), len(data.classes)))
    for held_out in (folds == fold for fold in np.unique(folds)):
        result[held_out] = fit(data[~held_out]).probabilities(data[held_out], data.classes)
    return result
