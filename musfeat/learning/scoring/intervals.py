"""95% confidence intervals in which the group, not the row, is the unit of evidence."""

import numpy as np
from scipy.special import betaincinv, gammaln, stdtrit

Interval = tuple[float, float]

FEW_GROUPS = 8
"""Below this, the groups cannot show how much they differ from each other."""

_Z_95 = 1.959964
_WIDEST_FACTOR = 1000
_CORRELATIONS = np.geomspace(1e-4, 0.999, 80)
_SHARES = (np.arange(40) + 0.5) / 40
_CAUTION = 0.7
"""The correlation within groups is taken so high that it is this likely to be lower."""


def share_interval(
    right: np.ndarray,
    groups: np.ndarray,
    weights: np.ndarray | None = None,
    *,
    whole_groups: bool = False,
) -> Interval:
    """Wilson's interval for the share of rows that are right, on the effective number of rows.

    Args:
        weights: What each row counts. They add up to 1.
        whole_groups: Count each group as a single observation, and use Clopper and Pearson's
            exact interval. That is for data with too few groups to estimate anything else.
    """
    unweighted = weights is None
    weights = np.full(len(right), 1 / len(right)) if weights is None else weights
    share = float(np.clip(weights @ right, 0, 1))
    groups = np.unique(groups, return_inverse=True)[1]
    if whole_groups:
        return _clopper_pearson(share, effective_count(np.bincount(groups, weights)))
    grouped = groups.max() + 1 < len(right)
    correlation = _correlation_within_groups(right, groups) if grouped else 0
    low, high = _wilson(share, _effective_rows(right, groups, weights, correlation))
    if grouped and unweighted:
        # If a large group goes wrong as a whole, the share is far from that of typical groups.
        # The interval also covers an estimate in which large groups count for less.
        evidence = 1 / (1 + (np.bincount(groups)[groups] - 1) * correlation)
        typical = _wilson(evidence @ right / evidence.sum(), evidence.sum())
        low, high = min(low, typical[0]), max(high, typical[1])
    return low, high


def ratio_interval(above: np.ndarray, below: np.ndarray, groups: np.ndarray) -> Interval | None:
    """The interval of `above.sum() / below.sum()`, such as a mean error, for amounts from 0 up.

    It comes from leaving out each group in turn (the jackknife), on a logarithmic scale. It is
    None if the groups are too few to say anything.
    """
    groups = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(groups)
    rest_above, rest_below = (x.sum() - np.bincount(groups, x) for x in (above, below))
    if len(sizes) < 3 or rest_below.min() <= 0:
        return None
    if not (ratio := float(above.sum() / below.sum())):
        return 0.0, 0.0
    without = np.log(np.maximum(rest_above / rest_below, ratio / 100))
    error = np.sqrt((len(sizes) - 1) * np.mean((without - np.log(ratio)) ** 2))
    # Errors are skewed, and a few groups seldom include one from the long tail.
    error *= 1 + 2 / len(sizes)
    # A few large groups decide the result, however many small ones there are.
    freedom = max(2, effective_count(sizes) - 1)
    if (reach := stdtrit(freedom, 0.975) * error) > np.log(_WIDEST_FACTOR):
        return None
    return float(ratio / np.exp(reach)), float(ratio * np.exp(reach))


def effective_count(sizes: np.ndarray) -> float:
    """How many groups of equal size would give as much evidence as groups of these sizes."""
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def _effective_rows(
    right: np.ndarray, groups: np.ndarray, weights: np.ndarray, correlation: float
) -> float:
    """How many independent rows would give as much evidence. Of two estimates, the lower."""
    count, share = groups.max() + 1, weights @ right
    of_rows, of_groups = (weights**2).sum(), (np.bincount(groups, weights) ** 2).sum()
    rows = 1 / (of_rows + correlation * (of_groups - of_rows))
    if count > 1 and 0 < right.sum() < len(right) and (count < len(right) or np.ptp(weights)):
        excess = np.bincount(groups, weights * (right - share))
        variance = (excess**2).sum() * count / (count - 1)
        # A variance from a few groups is uncertain itself, hence Student's t.
        variance *= (stdtrit(count - 1, 0.975) / stdtrit(len(right) - 1, 0.975)) ** 2
        rows = min(rows, share * (1 - share) / max(variance, 1e-300))
    return float(max(rows, 1))


def _correlation_within_groups(right: np.ndarray, groups: np.ndarray) -> float:
    """A cautious estimate of how much the rows of a group are right or wrong together.

    It is an upper quantile of the posterior in a beta-binomial model with flat priors. Where the
    data say little, as with one large group among single pieces, it is therefore high.
    """
    if right.all() or not right.any():
        return 1.0
    hits, sizes = np.bincount(groups, right), np.bincount(groups)
    # With many rows, the likely shares would all fall between two steps of the grid.
    shares = np.append(_SHARES, (right.sum() + 0.5) / (len(right) + 1))
    strength = (1 / _CORRELATIONS - 1)[:, None]
    likelihood = (
        _log_rising(strength * shares, hits)
        + _log_rising(strength * (1 - shares), sizes - hits)
        - _log_rising(strength, sizes)
    )
    posterior = np.exp(likelihood - likelihood.max()).sum(axis=1) * np.gradient(_CORRELATIONS)
    return float(_CORRELATIONS[np.searchsorted(posterior.cumsum(), _CAUTION * posterior.sum())])


def _log_rising(start: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The sum, over the lengths, of log(start * (start + 1) * ...) with that many factors."""
    lengths, counts = np.unique(lengths, return_counts=True)
    return gammaln(start[..., None] + lengths) @ counts - counts.sum() * gammaln(start)


def _wilson(share: float, rows: float) -> Interval:
    spread = _Z_95**2 / rows
    middle = (share + spread / 2) / (1 + spread)
    half = np.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return float(max(0, middle - half)), float(min(1, middle + half))


def _clopper_pearson(share: float, rows: float) -> Interval:
    hits, misses = share * rows, (1 - share) * rows
    low = betaincinv(hits, misses + 1, 0.025) if hits > 1e-9 else 0
    high = betaincinv(hits + 1, misses, 0.975) if misses > 1e-9 else 1
    return float(low), float(high)
