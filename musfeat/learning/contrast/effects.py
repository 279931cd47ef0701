"""Effect sizes with their intervals: Hedges' g for a class, and a correlation for a number."""

from typing import NamedTuple

import numpy as np

_LARGEST = 30
"""The effect of a column that parts a class from the rest with no spread at all."""


class Effects(NamedTuple):
    """Parallel arrays, one entry a measure. `size` is NaN for one that could not be tested."""

    target: np.ndarray
    """The class that stands out most from the others."""
    size: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray


def effects_from_slopes(
    target: np.ndarray,
    slope: np.ndarray,
    error: np.ndarray,
    residual: np.ndarray,
    scale: np.ndarray | None,
    count: np.ndarray,
    margin: np.ndarray,
) -> Effects:
    """From a regression of each measure on the target, with p-values still to be filled in.

    Args:
        error: The standard error of the slope.
        residual: The standard deviation that the slope leaves unexplained.
        scale: The standard deviation of a numeric target; None for a class.
        count: How many points the regression had.
        margin: How many standard errors make a 95% interval.
    """
    unit = 1 if scale is None else scale
    residual = np.maximum(residual, abs(slope * unit) / _LARGEST)
    size = slope * unit / residual
    if scale is None:
        size *= 1 - 3 / np.maximum(4 * count - 9, 4)
    half = margin * np.sqrt((error * unit / residual) ** 2 + size**2 / (2 * count))
    bounds = np.array([size, size - half, size + half])
    if scale is not None:
        bounds /= np.sqrt(1 + bounds**2)
    return Effects(target, bounds[0], bounds[1], bounds[2], np.full(len(size), np.nan))
