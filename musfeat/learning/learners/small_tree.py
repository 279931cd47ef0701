"""A decision tree on a few columns, grown with NumPy alone.

The audit grows a few hundred of these. With scikit-learn, that and its import took longer than
all the folds of `auto`.
"""

from typing import NamedTuple

import numpy as np

from musfeat.learning.learners.conversion import Nodes, summed
from musfeat.learning.models.steps import Step

_QUANTILES = (0.05, 0.2, 0.5, 0.8, 0.95)
_ROWS_FOR_QUANTILES = 100


class _Split(NamedTuple):
    gain: float
    column: int = -1
    threshold: float = 0.0
    missing_goes_right: bool = False


def grow(cells: np.ndarray, members: np.ndarray, leaves: int) -> Nodes:
    """Split the leaf that lowers Gini's impurity most, until there are this many leaves.

    Args:
        members: For each row, 1 in the column of its class.
    Returns:
        The nodes, whose values are their numbers of rows by class.
    """
    indicators = cells.shape[1] > 1 and np.isin(cells, (0, 1)).all()
    best_split = _best_indicator if indicators else _best_of_columns
    rows = [np.arange(len(cells))]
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


def shares(nodes: Nodes) -> Step:
    """Gives the classes' shares in the leaf that a row reaches."""
    return summed([nodes._replace(values=nodes.values / nodes.values.sum(axis=1, keepdims=True))])


def gains_of_some_cuts(values: np.ndarray, members: np.ndarray) -> np.ndarray:
    """A row of gains for each of a few quantiles: a quick way to find columns that may matter."""
    sample = np.sort(values[:: len(values) // _ROWS_FOR_QUANTILES + 1], axis=0)
    known = np.maximum((~np.isnan(sample)).sum(axis=0), 1)
    cuts = (sample[(share * known).astype(int), np.arange(len(known))] for share in _QUANTILES)
    # A cut at the highest value would set nothing apart, so there the rows below it are taken.
    below_highest = np.nextafter(np.fmax.reduce(values), -np.inf)
    return np.array([gains_of(values > np.fmin(cut, below_highest), members) for cut in cuts])


def gains_of(indicators: np.ndarray, members: np.ndarray) -> np.ndarray:
    """For each column, the fall in impurity if the rows that it marks are set apart."""
    return _gains((members.T @ indicators.astype(np.float32)).T, members.sum(axis=0))


def _gains(inside: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The fall in impurity for each of some splits. `inside` counts one side of each by class."""

    def purity(counts: np.ndarray) -> np.ndarray:
        sizes = counts @ np.ones(counts.shape[-1])
        return np.einsum("...c,...c->...", counts, counts, dtype=float) / np.maximum(sizes, 1)

    return purity(inside) + purity(totals - inside) - purity(totals)


def _best_indicator(cells: np.ndarray, members: np.ndarray) -> _Split:
    found = gains_of(cells, members)
    return _Split(float(found.max()), int(found.argmax()), 0.5)


def _best_of_columns(cells: np.ndarray, members: np.ndarray) -> _Split:
    splits = (
        _best_cut(cells[order, column], members[order])._replace(column=column)
        for column, order in enumerate(np.argsort(cells.T, axis=1))
    )
    return max(splits, key=lambda split: split.gain)


def _best_cut(values: np.ndarray, members: np.ndarray) -> _Split:
    """`values` are in rising order, with the missing ones last."""
    running = members.cumsum(axis=0)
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
    found = _gains(left, running[-1])
    best = int(found.argmax())
    # If training had no missing value, a new one follows the larger side.
    goes_right = best <= len(lasts) if known < len(values) else 2 * left[best].sum() < known
    return _Split(float(found[best]), 0, thresholds[best], bool(goes_right))
