"""Kernels as lists of cells, and the box that each has to fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from musfeat.runs import changes

MOST_CELLS = 16


class Box(NamedTuple):
    steps: int
    semitones: int


class Kernel(NamedTuple):
    """Cells sorted by step and pitch, as offsets from the first. The weights have unit length."""

    step: np.ndarray
    pitch: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, step: np.ndarray, pitch: np.ndarray, weight: np.ndarray) -> "Kernel":
        """A kernel from cells in any order. Of duplicate cells, the heaviest is kept."""
        order = np.lexsort((-weight, pitch, step))
        step, pitch, weight = step[order], pitch[order], weight[order]
        first = changes(step) | changes(pitch)
        step, pitch, weight = step[first], pitch[first], weight[first]
        return cls(step - step[0], pitch - pitch[0], weight / np.linalg.norm(weight))

    @property
    def outline(self) -> bytes:
        """A key that is equal for kernels with the same cells and roughly the same weights."""
        levels = np.log2(self.weight / self.weight.max()).round().astype(np.int64)
        return np.stack([self.step, self.pitch, levels]).tobytes()


LONE_NOTE = Kernel(np.zeros(1, np.int64), np.zeros(1, np.int64), np.ones(1))


def distinct(candidates: Iterator[Kernel], count: int, kept: Sequence[Kernel] = ()) -> list[Kernel]:
    """`kept`, then the candidates that differ from every earlier kernel, up to `count` in all."""
    by_outline = {kernel.outline: kernel for kernel in kept}
    for kernel in candidates:
        if len(by_outline) >= count:
            break
        by_outline.setdefault(kernel.outline, kernel)
    return list(by_outline.values())


@dataclass(frozen=True, eq=False)
class Kernels:
    """Several kernels as arrays with one row for each, padded with cells of weight 0."""

    step: np.ndarray
    pitch: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, kernels: Sequence[Kernel]) -> "Kernels":
        shape = len(kernels), max(len(kernel.step) for kernel in kernels)
        step, pitch = np.zeros((2, *shape), np.int64)
        weight = np.zeros(shape, np.float32)
        for n, kernel in enumerate(kernels):
            size = len(kernel.step)
            step[n, :size], pitch[n, :size], weight[n, :size] = kernel
        return cls(step, pitch, weight)

    def __len__(self) -> int:
        return len(self.weight)

    def __getitem__(self, n: int) -> Kernel:
        size = self.sizes[n]
        return Kernel(self.step[n, :size], self.pitch[n, :size], self.weight[n, :size])

    def __iter__(self) -> Iterator[Kernel]:
        return (self[n] for n in range(len(self)))

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.count_nonzero(self.weight, axis=1)

    @cached_property
    def box(self) -> Box:
        """The smallest box that every kernel fits in."""
        return Box(int(self.step.max()) + 1, int(np.ptp(self.pitch, axis=1).max()) + 1)

    @cached_property
    def matrix(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The steps and pitches at which any kernel has a cell, and each kernel's weight there."""
        kernel, cell = self.weight.nonzero()
        places = np.stack([self.step[kernel, cell], self.pitch[kernel, cell]])
        (step, pitch), row = np.unique(places, axis=1, return_inverse=True)
        weights = np.zeros((len(step), len(self)), np.float32)
        weights[row.ravel(), kernel] = self.weight[kernel, cell]
        return step, pitch, weights
