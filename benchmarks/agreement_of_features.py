"""How well a feature agrees between two encodings of the same pieces."""

import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np

LEAST_AGREEMENT = 0.7
"""What every feature of `notation-free` must reach."""

_MOST_TERMS = 400


def agreement(originals: Sequence, copies: Sequence) -> float:
    """1 if each copy has its original's values, and 0 if it is as far off as another piece's copy.

    Distances are squared, between values scaled as a learner sees them. A shift of all copies
    counts against the feature, as it does in Lin's concordance coefficient.
    """
    both = [*originals, *copies]
    one, other = np.split(_tf_idf(both) if isinstance(both[0], dict) else _standard(both), 2)
    to_any = (one.var(0) + other.var(0) + (one.mean(0) - other.mean(0)) ** 2).sum()
    return 1 - ((one - other) ** 2).sum(1).mean() / to_any if to_any > 1e-9 else 1.0


def _standard(rows: Sequence[np.ndarray]) -> np.ndarray:
    values = np.array(rows, float)
    with warnings.catch_warnings(action="ignore"):
        scores = (values - np.nanmean(values, 0)) / np.nanstd(values, 0)
    return np.nan_to_num(scores.clip(-3, 3))


def _tf_idf(rows: Sequence[dict]) -> np.ndarray:
    commonest = Counter(term for row in rows for term in row).most_common(_MOST_TERMS)
    counts = np.array([[row.get(term, 0) for term, _ in commonest] for row in rows], float)
    weighted = np.sqrt(counts) * (1 + np.log((1 + len(rows)) / (1 + (counts > 0).sum(0))))
    return weighted / np.maximum(np.linalg.norm(weighted, axis=1, keepdims=True), 1e-9)
