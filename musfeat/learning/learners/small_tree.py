"""A decision tree on the cells of one column, grown with NumPy alone.

The audit grows a few hundred of these. With scikit-learn, that and its import took longer than
all the folds of `auto`.
"""

from typing import NamedTuple

import numpy as np

from musfeat.learning.learners.conversion import Nodes


class _Split(NamedTuple):
    gain: float
    column: int = -1
    threshold: float = 0.0
    missing_goes_right: bool = False


def grow(cells: np.ndarray, members: np.ndarray, leaves: int) -> Nodes:
    """Split the leaf that lowers Gini's impurity most, until there are this many leaves.

    Args:
        cells: One column of numbers, or an indicator for each value of a category.
        members: For each row, 1 in the column of its class.
    Returns:
        The nodes, whose values are their numbers of rows by class.
    """
    best_split = _best_cut if cells.shape[1] == 1 else _best_indicator
    # Splitting keeps the order, so the rows are sorted only once. Missing values come last.
    rows = [np.argsort(cells[:, 0], kind="stable")]
    waiting = {0: best_split(cells[rows[0]], members[rows[0]])}
    made: dict[int, tuple[_Split, int]] = {}
    while len(waiting) < leaves:
        node = max(waiting, key=lambda number: waiting[number].gain)
        if (split := waiting[node]).gain < 1e-6:
            break
        here = cells[rows[node], split.column]
        right = np.where(np.isnan(here), split.missing_goes_right, here > split.threshold)
        made[node] = waiting.pop(node), len(rows)
        for side in rows[node][~right], rows[node][right]:
            waiting[len(rows)] = best_split(cells[side], members[side])
            rows.append(side)
    splits, first_children = zip(
        *(made.get(n, (_Split(0), 0)) for n in range(len(rows))), strict=True
    )
    _, columns, thresholds, missing_goes_right = map(np.array, zip(*splits, strict=True))
    counts = np.array([members[own].sum(axis=0) for own in rows], float)
    children = np.add.outer(first_children, [0, 1])
    return Nodes(columns, thresholds, children, missing_goes_right, counts)


def gains(inside: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The fall in impurity for each of some splits. `inside` counts one side of each by class."""

    def purity(counts: np.ndarray) -> np.ndarray:
        sizes = counts @ np.ones(counts.shape[-1])
        return np.einsum("...c,...c->...", counts, counts, dtype=float) / np.maximum(sizes, 1)

    return purity(inside) + purity(totals - inside) - purity(totals)


def _best_indicator(cells: np.ndarray, members: np.ndarray) -> _Split:
    found = gains(cells.T @ members, members.sum(axis=0))
    return _Split(float(found.max()), int(found.argmax()), 0.5)


def _best_cut(cells: np.ndarray, members: np.ndarray) -> _Split:
    """`cells` are in rising order."""
    values, running = cells[:, 0], members.cumsum(axis=0)
    known = len(values) - int(np.isnan(values).sum())
    lasts = np.flatnonzero(values[:-1] < values[1:])
    thresholds = values[lasts] / 2 + values[lasts + 1].astype(float) / 2
    if 0 < known < len(values):
        missing = running[-1] - running[known - 1]
        left = np.vstack([running[lasts], running[known - 1], running[lasts] + missing])
        thresholds = np.concatenate([thresholds, [np.inf], thresholds])
    else:
        left = running[lasts]
    if not len(left):
        return _Split(0)
    found = gains(left, running[-1])
    best = int(found.argmax())
    # If training had no missing value, a new one follows the larger side.
    goes_right = best <= len(lasts) if known < len(values) else 2 * left[best].sum() < known
    return _Split(float(found[best]), 0, thresholds[best], bool(goes_right))
