"""Rounding times to what a musician would write, so that performed MIDI gives the same symbols."""

from fractions import Fraction

import numpy as np


class Steps:
    """Some usual proportions, and the nearest of them on a logarithmic scale."""

    def __init__(self, labels: str) -> None:
        self.labels = labels.split()
        self.values = values = np.array([float(Fraction(label)) for label in self.labels])
        self._bounds = np.sqrt(values[1:] * values[:-1])

    def nearest(self, values: np.ndarray) -> np.ndarray:
        """Indices into `labels`."""
        return self._bounds.searchsorted(values)


NOTE_VALUES = Steps("1/16 1/8 1/6 1/4 1/3 3/8 1/2 2/3 3/4 1 4/3 3/2 2 5/2 3 4 6 8")
"""In quarter notes."""

RATIOS = Steps("1/8 1/6 1/4 1/3 1/2 2/3 1 3/2 2 3 4 6 8")

_DIVISIONS = [Fraction(division) for division in ("0", "1/4", "1/3", "1/2", "2/3", "3/4")]
# Halfway between the divisions, but a thirty-second note counts with the division before it.
_DIVISION_BOUNDS = np.array([0.15, 0.3, 0.4, 0.63, 0.7, 0.9])
POINTS_PER_QUARTER = len(_DIVISIONS)


_BINS_PER_OCTAVE = 48
_UNEVENNESS = np.exp(-0.5 * (np.arange(-15, 16) / 5) ** 2)
"""A kernel over those bins for the scatter of a player's note lengths, which is about 7%."""


def meant_values(lengths: np.ndarray) -> np.ndarray:
    """Indices into `NOTE_VALUES`. Played lengths that cluster get one value, at any tempo."""
    nearest = NOTE_VALUES.nearest(lengths)
    if np.count_nonzero(abs(lengths / NOTE_VALUES.values[nearest] - 1) > 0.02) <= len(lengths) / 3:
        return nearest
    bins = np.rint((np.log2(lengths.clip(1 / 32, 16)) + 6) * _BINS_PER_OCTAVE).astype(int)
    density = np.convolve(np.bincount(bins, minlength=11 * _BINS_PER_OCTAVE), _UNEVENNESS, "same")
    turns = np.diff((np.diff(density) > 0).astype(int), prepend=0)
    valleys, peaks = np.flatnonzero(turns > 0), np.flatnonzero(turns < 0)
    usual = peaks[valleys.searchsorted(bins, "right") - 1]
    return NOTE_VALUES.nearest(2 ** (usual / _BINS_PER_OCTAVE - 6))


def grid_points(times: np.ndarray) -> np.ndarray:
    """The nearest sixteenth or triplet eighth to times in quarter notes, numbered from 0."""
    quarters, rest = np.divmod(times, 1)
    return quarters.astype(np.int64) * POINTS_PER_QUARTER + _DIVISION_BOUNDS.searchsorted(rest)


def grid_label(point: int) -> str:
    """The time of a grid point in quarter notes, as in "7/2"."""
    quarters, division = divmod(point, POINTS_PER_QUARTER)
    return str(quarters + _DIVISIONS[division])
