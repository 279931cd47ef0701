"""Paired tests of whether one set of answers is better than another on the same rows."""

import numpy as np
from scipy.special import gammaln, ndtr, stdtr

from musfeat.learning.scoring.intervals import FEW_GROUPS

SIGNIFICANT = 0.05

_SWAPS = 9999
_MOST_GROUPS_TO_SWAP = 200


def paired_test(
    merit: np.ndarray, other_merit: np.ndarray, groups: np.ndarray, *, whole_groups: bool = False
) -> float:
    """The chance of so large a difference if each group were as likely to favour either side.

    A row's merit is whether it is right, or any number. With right and wrong answers and one row
    a group, this is McNemar's exact test.

    A few large groups, such as five speakers, could never pass that test. They get Student's
    t-test on the groups instead, unless each group is to count as one observation
    (`whole_groups`). The result is then never surer than the test on single rows.
    """
    group_of_row = np.unique(groups, return_inverse=True)[1]
    leads = np.bincount(group_of_row, merit.astype(float) - other_merit)
    if len(leads) < 2:
        return 1.0
    if len(leads) < min(FEW_GROUPS, len(merit)) and not whole_groups:
        on_rows = paired_test(merit, other_merit, np.arange(len(merit)))
        error = max(leads.std(ddof=1) / len(leads) ** 0.5, 1e-9)
        return max(on_rows, float(2 * stdtr(len(leads) - 1, -abs(leads.mean()) / error)))
    leads = leads[leads != 0]
    return _all_swaps(leads.astype(int)) if merit.dtype == bool else _random_swaps(leads)


def overlap_by_chance(one: np.ndarray, other: np.ndarray) -> float:
    """The chance that two unrelated choices of rows share so many (Fisher's one-sided test)."""
    rows, first, second = len(one), int(one.sum()), int(other.sum())
    shared = np.arange((one & other).sum(), min(first, second) + 1)
    ways = _log_ways(first, shared) + _log_ways(rows - first, second - shared)
    return float(np.exp(ways - _log_ways(rows, second)).sum())


def _all_swaps(leads: np.ndarray) -> float:
    gains: np.ndarray = np.ones(1)  # the distribution of the sum of the leads that favour the first
    for size, count in zip(*np.unique(abs(leads), return_counts=True), strict=True):
        spaced = np.zeros(size * count + 1)
        spaced[::size] = np.exp(_log_ways(count, np.arange(count + 1)) - count * np.log(2))
        gains = np.convolve(gains, spaced)
    smaller = min(leads[leads > 0].sum(), -leads[leads < 0].sum())
    return float(min(1, 2 * gains[: smaller + 1].sum()))


def _log_ways(count: int, chosen: np.ndarray | int) -> np.ndarray:
    """The logarithm of the binomial coefficient. `scipy.stats` takes a second to import."""
    return gammaln(count + 1) - gammaln(chosen + 1) - gammaln(count - chosen + 1)


def _random_swaps(leads: np.ndarray) -> float:
    if len(leads) > _MOST_GROUPS_TO_SWAP:
        return float(2 * ndtr(-abs(leads.sum()) / np.linalg.norm(leads)))
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (_SWAPS, len(leads)))
    as_large = abs(signs @ leads) >= abs(leads.sum()) * (1 - 1e-9)
    return float((as_large.sum() + 1) / (_SWAPS + 1))
