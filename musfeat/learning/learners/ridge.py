"""Kernel ridge regression onto classes, with scores for rows that it has not seen."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve, lapack

_JITTER = 1e-4
"""Keeps rounding errors small when rows are alike."""


class Solution(NamedTuple):
    weights: np.ndarray
    """A row for each piece that new ones are compared with, and a column for each class."""
    offsets: np.ndarray
    held_out: np.ndarray
    """The scores of rows, each by a regression that did not see its group."""


def exact(kernel: np.ndarray, targets: np.ndarray, groups: np.ndarray, penalty: float) -> Solution:
    """The regression on all rows. One inverse also gives every fit with one group left out."""
    # Adding a constant to the kernel gives the regression its intercept.
    matrix = np.add(kernel, 1, dtype=float)
    matrix[np.diag_indices_from(matrix)] += penalty + _JITTER
    factor, _ = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    inverse, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)
    weights = blas.dsymm(1, inverse, targets, lower=True)
    errors = weights / inverse.diagonal()[:, None]
    names, sizes = np.unique(groups, return_counts=True)
    for rows in (np.flatnonzero(groups == name) for name in names[sizes > 1]):
        lower = inverse[np.ix_(rows, rows)]
        errors[rows] = np.linalg.solve(lower + np.tril(lower, -1).T, weights[rows])
    return Solution(weights, weights.sum(axis=0), targets - errors)


class Streamed:
    """The regression on any number of rows, each compared with some landmarks only (Nyström)."""

    def __init__(self, landmark_kernel: np.ndarray, classes: int) -> None:
        self.roughness = np.add(landmark_kernel, 1, dtype=float)
        self.roughness[np.diag_indices_from(self.roughness)] += 100 * _JITTER
        self.products = np.zeros(self.roughness.shape, order="F")
        self.moments = np.zeros((len(landmark_kernel), classes))

    def add(self, blocks: Iterable[tuple[np.ndarray, np.ndarray]]) -> None:
        """Take in rows: their kernel with the landmarks, and their targets."""
        for kernel, targets in blocks:
            columns = np.add(kernel, 1, dtype=float).T
            self.products = blas.dsyrk(1, columns, 1, self.products, overwrite_c=True)
            self.moments += columns @ targets

    def solve(self, penalty: float, unseen_kernel: np.ndarray) -> Solution:
        matrix = self.products + penalty * self.roughness
        matrix[np.diag_indices_from(matrix)] *= 1 + 1e-11
        weights = cho_solve(cho_factor(matrix, overwrite_a=True), self.moments)
        offsets = weights.sum(axis=0)
        return Solution(weights, offsets, unseen_kernel @ weights + offsets)
