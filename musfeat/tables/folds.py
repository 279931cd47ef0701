"""Dealing groups of rows into folds or halves, so that each gets its share of every class."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from musfeat.tables.ranges import named_ranges

Labels = Sequence[Hashable] | np.ndarray

_SIZE_WEIGHT = 2
"""How much a part's total size counts beside one class, so that rounding errors do not add up."""
_MOST_BINS = 5
_SMALLEST_BIN = 10


def fold_numbers(classes: Labels, groups: Labels, folds: int, seed: int) -> np.ndarray:
    """The fold of each row, counted from 0. No fold is empty if there are enough groups."""
    members, group_of_row = _members(classes, groups)
    return _deal(members, [1 / folds] * folds, seed)[group_of_row]


def held_out(classes: Labels, groups: Labels, test_size: float, seed: int) -> np.ndarray:
    """Which rows are for testing. Each class goes to both halves if its groups allow that."""
    members, group_of_row = _members(classes, groups)
    half = _deal(members, [1 - test_size, test_size], seed)
    _fill_absent_classes(members, half)
    return half[group_of_row] == 1


def numbered(labels: Labels) -> np.ndarray:
    """Labels as numbers from 0, in order of first appearance. All NaNs are one label."""
    numbers: dict[Hashable, int] = {}
    listed = labels.tolist() if isinstance(labels, np.ndarray) else labels
    return np.array([numbers.setdefault(x if x == x else None, len(numbers)) for x in listed], int)


def quantile_bins(values: np.ndarray) -> np.ndarray:
    """Numbers sorted into a few ranges of equal size, which can be dealt out like classes."""
    count = min(_MOST_BINS, len(values) // _SMALLEST_BIN)
    return named_ranges(values, count)[1] if count > 1 else np.zeros(len(values), int)


def merged_groups(groups: Labels, names: Sequence[Hashable]) -> np.ndarray:
    """The groups, joined wherever their rows have the same name. An empty name joins nothing."""
    named = np.array([name != "" for name in names], bool)
    joined = numbered(groups)
    if not named.any():
        return joined
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    others = len(joined) + numbered(names)
    links = (np.ones(named.sum()), (joined[named], others[named]))
    graph = coo_array(links, shape=(2 * len(joined), 2 * len(joined)))
    return numbered(connected_components(graph, directed=False)[1][joined])


def explained_by_groups(values: np.ndarray, groups: np.ndarray, are_classes: bool) -> float:
    """How well a row's group tells its target, from 0 to 1. Groups are numbered from 0.

    It is the share of rows in their group's commonest class, or of the variance that lies between
    the groups.
    """
    if are_classes:
        pairs, counts = np.unique(np.column_stack([groups, values]), axis=0, return_counts=True)
        commonest = np.zeros(groups.max() + 1)
        np.maximum.at(commonest, pairs[:, 0], counts)
        return float(commonest.sum() / len(values))
    means = np.bincount(groups, values) / np.maximum(np.bincount(groups), 1)
    return float(1 - np.var(values - means[groups]) / np.var(values)) if np.ptp(values) else 1.0


def _members(classes: Labels, groups: Labels) -> tuple[list[dict[int, int]], np.ndarray]:
    """The number of rows of each class in each group, and the group of each row."""
    group_of_row = numbered(groups).tolist()
    members: list[dict[int, int]] = [{} for _ in range(max(group_of_row, default=-1) + 1)]
    for (group, label), count in Counter(
        zip(group_of_row, numbered(classes).tolist(), strict=True)
    ).items():
        members[group][label] = count
    return members, np.array(group_of_row, int)


def _deal(members: list[dict[int, int]], shares: list[float], seed: int) -> np.ndarray:
    """The part that each group goes to, when the parts should have these shares of every class.

    Each group in turn goes where it adds least to the chi-square distance from those shares.
    """
    totals: Counter[int] = Counter()
    for counts in members:
        totals.update(counts)
    rows = totals.total()
    sizes = [sum(counts.values()) for counts in members]
    # Large groups go first, since small ones can even things out; the noise lets the seed matter.
    noise = np.random.default_rng(seed).lognormal(0, 0.25, len(members))
    class_sizes = {label: [0] * len(shares) for label in totals}
    filled = [0] * len(shares)
    parts = np.zeros(len(members), int)
    for group in np.argsort(-noise * sizes, kind="stable").tolist():
        size = sizes[group]
        costs = [_SIZE_WEIGHT * size * (2 * n + size) / rows for n in filled]
        for label, count in members[group].items():
            weight = count / totals[label]
            so_far = class_sizes[label]
            costs = [c + weight * (2 * n + count) for c, n in zip(costs, so_far, strict=True)]
        costs = [cost / share for cost, share in zip(costs, shares, strict=True)]
        parts[group] = part = costs.index(min(costs))
        filled[part] += size
        for label, count in members[group].items():
            class_sizes[label][part] += count
    return parts


def _fill_absent_classes(members: list[dict[int, int]], half: np.ndarray) -> None:
    """If a half lacks a class, give it the smallest group that the other half can spare."""
    holders: dict[int, tuple[set[int], set[int]]] = {}
    for group, counts in enumerate(members):
        for label in counts:
            holders.setdefault(label, (set(), set()))[half[group]].add(group)
    for halves in holders.values():
        if all(halves):
            continue
        here = int(bool(halves[1]))
        movable = [
            (sum(members[group].values()), group)
            for group in halves[here]
            if all(len(holders[label][here]) > 1 for label in members[group])
        ]
        if movable:
            _, group = min(movable)
            half[group] = 1 - here
            for label in members[group]:
                holders[label][here].remove(group)
                holders[label][1 - here].add(group)
