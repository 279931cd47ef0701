"""Kernel ridge regression, with closed forms for the fits that leave a group out."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve, get_blas_funcs, get_lapack_funcs

_JITTER = 1e-4
"""Keeps rounding errors small when rows are alike."""
_SINGLE_PRECISION_UP_TO = 1e5
"""Of rows / penalty, which bounds the condition number. Single precision is twice as fast."""


class Solution(NamedTuple):
    weights: np.ndarray
    """A row for each piece that new ones are compared with, and a column for each target."""

    @property
    def offsets(self) -> np.ndarray:
        """The regression adds 1 to the kernel, which gives it this intercept."""
        return self.weights.sum(axis=0, dtype=float)

    def __call__(self, kernel: np.ndarray) -> np.ndarray:
        return kernel @ self.weights + self.offsets


class Exact:
    """The regression on all rows. Its one inverse also gives every fit that leaves rows out."""

    def __init__(self, kernel: np.ndarray, targets: np.ndarray, penalty: float) -> None:
        factor = _cholesky(kernel, penalty)
        self._lower, _ = get_lapack_funcs("potri", [factor])(factor, lower=True, overwrite_c=True)
        self._targets = targets
        self.solution = self._solved(targets)

    def held_out(self, groups: np.ndarray) -> np.ndarray:
        """Each row's scores from the regression without its group."""
        errors = np.zeros(self._targets.shape)
        order = np.argsort(groups, kind="stable")
        _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
        for size in np.unique(sizes):
            rows = order[starts[sizes == size, None] + np.arange(size)]
            lower = self._lower[rows[:, :, None], rows[:, None, :]]
            blocks = lower + np.tril(lower, -1).transpose(0, 2, 1)
            errors[rows] = np.linalg.solve(blocks, self.solution.weights[rows])
        return self._targets - errors

    def without_each(self, folds: np.ndarray) -> list[Solution]:
        """For each fold the regression without it. The fold's own rows get weights of 0."""
        # A row has no effect on the fit if its target is what the other rows predict for it.
        predicted = self.held_out(folds)
        return [
            self._solved(np.where((folds == fold)[:, None], predicted, self._targets))
            for fold in np.unique(folds)
        ]

    def _solved(self, targets: np.ndarray) -> Solution:
        return Solution(get_blas_funcs("symm", [self._lower])(1, self._lower, targets, lower=True))


def solve(kernel: np.ndarray, targets: np.ndarray, penalty: float) -> Solution:
    """The regression alone, at a third of the cost of `Exact`."""
    factor = _cholesky(kernel, penalty)
    return Solution(cho_solve((factor, True), targets.astype(factor.dtype), check_finite=False))


def _cholesky(kernel: np.ndarray, penalty: float) -> np.ndarray:
    single = len(kernel) < _SINGLE_PRECISION_UP_TO * penalty
    matrix = np.add(kernel, 1, dtype=np.float32 if single else float, order="C")
    matrix.flat[:: len(matrix) + 1] += penalty + _JITTER
    factor, failed = get_lapack_funcs("potrf", [matrix])(matrix.T, lower=True, overwrite_a=True)
    # Among many equal rows, the kernel's own rounding errors can exceed a small penalty.
    return _cholesky(kernel, 4 * penalty + _JITTER) if failed and penalty < 1e3 else factor


class Sums(NamedTuple):
    """All that a regression needs of some rows, each compared with landmarks only (Nyström)."""

    products: np.ndarray
    moments: np.ndarray

    @classmethod
    def of(cls, blocks: Iterable[tuple[np.ndarray, np.ndarray]], shape: tuple[int, int]) -> "Sums":
        """From the rows' kernel with the landmarks, and their targets. `shape` is the weights'."""
        products, moments = np.zeros((shape[0], shape[0]), order="F"), np.zeros(shape)
        for kernel, targets in blocks:
            columns = np.add(kernel, 1, dtype=float).T
            products = blas.dsyrk(1, columns, 1, products, overwrite_c=True)
            moments += columns @ targets
        return cls(products, moments)

    def plus(self, other: "Sums") -> "Sums":
        return Sums(self.products + other.products, self.moments + other.moments)

    def minus(self, other: "Sums") -> "Sums":
        return Sums(self.products - other.products, self.moments - other.moments)

    def solve(self, landmark_kernel: np.ndarray, penalty: float) -> Solution:
        matrix = np.add(landmark_kernel.T, 1, dtype=float)
        matrix[np.diag_indices_from(matrix)] += 100 * _JITTER
        matrix *= penalty
        matrix += self.products
        matrix[np.diag_indices_from(matrix)] *= 1 + 1e-11
        factor = cho_factor(matrix, overwrite_a=True, check_finite=False)
        return Solution(cho_solve(factor, self.moments, check_finite=False))
