"""Convolutional matching pursuit: a roll as a sparse sum of shifted kernels.

A kernel is only tried with its first cell on a note. So the convolution is one product of the
notes' surroundings with the kernels, and its cost follows the notes and not the grid.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from musfeat.kernels.roll import Roll
from musfeat.kernels.shapes import Box, Kernels

FITS = 0.85
"""A kernel fits where this share of its energy lies on notes: no later one can take a note back."""

UNEXPLAINED = 0.6
"""It is used only while this share of what it would explain is still left."""

PASSAGE_CELLS = 4096
"""Long rolls are worked on in passages of this size, which bounds the memory."""

_BLOCK_CELLS = 256


class Code(NamedTuple):
    """Parallel arrays, one entry an activation."""

    cell: np.ndarray
    """The cell of the roll on which the kernel's first cell lies."""
    kernel: np.ndarray
    strength: np.ndarray


class Canvas:
    """Rolls one after another in a flat dense array, with a margin and with long rests cut."""

    def __init__(self, rolls: Sequence[Roll], box: Box) -> None:
        apart = 2 * box.steps
        gaps = [np.diff(roll.step, prepend=roll.step[0] - apart).clip(0, apart) for roll in rolls]
        self.step = np.concatenate(gaps).cumsum()
        pitch = np.concatenate([roll.pitch for roll in rolls])
        self.pitch = pitch - pitch.min()
        self.width = int(self.pitch.max()) + box.semitones
        self.notes = self.flat(self.step, self.pitch)
        self.values = np.zeros(self.notes[-1] + apart * self.width, np.float32)
        self.values[self.notes] = np.concatenate([roll.value for roll in rolls])

    def flat(self, step: np.ndarray, pitch: np.ndarray) -> np.ndarray:
        return step * self.width + pitch

    def under(self, kernels: Kernels, cell: np.ndarray, kernel: np.ndarray) -> np.ndarray:
        """For kernels that start on these cells, the places that they cover."""
        return self.notes[cell, None] + self.flat(kernels.step, kernels.pitch)[kernel]

    def around(self, cells: np.ndarray | slice, step: np.ndarray, pitch: np.ndarray) -> np.ndarray:
        """For each of these cells, the values at these distances from it."""
        return self.values.take(self.notes[cells, None] + self.flat(step, pitch))


def encode(roll: Roll, kernels: Kernels) -> Code:
    """The code of a roll of any length, which has at least one cell."""
    codes, start = [], 0
    for passage in roll.passages(PASSAGE_CELLS):
        code, _ = pursue(Canvas([passage], kernels.box), kernels)
        codes.append(code._replace(cell=code.cell + start))
        start += len(passage)
    return Code(*map(np.concatenate, zip(*codes, strict=True)))


def pursue(canvas: Canvas, kernels: Kernels) -> tuple[Code, np.ndarray]:
    """The code, and the residual laid out as the canvas.

    Each round takes every offer that explains more than all that overlap it. That is the
    result of taking the best one at a time, in a few steps over whole arrays.
    """
    cell, kernel = _fitting(canvas, kernels)
    sizes = kernels.sizes[kernel]
    # The cells of all the offers end to end: most kernels are far smaller than the largest.
    filled = (kernels.weight > 0)[kernel]
    places, weights = canvas.under(kernels, cell, kernel)[filled], kernels.weight[kernel][filled]
    residual = canvas.values.copy()
    best = np.zeros(len(residual), np.int32)
    # Equal offers are ranked in no order of time, or a long run would be settled note by note.
    ties = np.random.default_rng(0).permutation(len(cell))
    offers, strength = np.arange(len(cell)), np.zeros(len(cell), np.float32)
    left = _sums(residual[places] * weights, sizes)
    least = UNEXPLAINED * left
    while len(offers):
        rank = np.empty(len(offers), np.int32)
        order = ((left * 1e4).round().astype(np.int64) * len(cell) + ties[offers]).argsort()
        rank[order] = np.arange(len(offers))
        best[places] = 0
        np.maximum.at(best, places, rank.repeat(sizes))
        wins = np.maximum.reduceat(best[places], sizes.cumsum() - sizes) == rank
        strength[offers[wins]] = left[wins]
        taken = wins.repeat(sizes)
        residual[places[taken]] -= left[wins].repeat(sizes[wins]) * weights[taken]
        left = _sums(residual[places] * weights, sizes)
        stays = ~wins & (left >= least[offers])
        kept = stays.repeat(sizes)
        offers, left, sizes = offers[stays], left[stays], sizes[stays]
        places, weights = places[kept], weights[kept]
    chosen = np.flatnonzero(strength)
    return Code(cell[chosen], kernel[chosen], strength[chosen]), residual


def blocks(cells: int) -> Iterator[slice]:
    """Few enough cells at a time that their products with all kernels stay in the cache."""
    return (slice(start, start + _BLOCK_CELLS) for start in range(0, cells, _BLOCK_CELLS))


def _fitting(canvas: Canvas, kernels: Kernels) -> tuple[np.ndarray, np.ndarray]:
    """The cells and the kernels that fit there."""
    step, pitch, weights = kernels.matrix
    energy = weights**2
    fits = [
        (canvas.around(block, step, pitch) > 0).astype(np.float32) @ energy >= FITS
        for block in blocks(len(canvas.notes))
    ]
    return np.divmod(np.flatnonzero(np.concatenate(fits)), len(kernels))


def _sums(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return np.add.reduceat(values, sizes.cumsum() - sizes)
