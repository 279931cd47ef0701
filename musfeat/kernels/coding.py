"""Convolutional matching pursuit: write a piano roll as a sparse sum of shifted kernels.

A kernel is only tried with its first cell on a note. The convolution is then one matrix product
of the notes' surroundings with the kernels, and its cost depends on the number of notes, not on
the size of the grid.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from musfeat.kernels.roll import Roll
from musfeat.kernels.shapes import Box, Kernels

FITTING_SHARE = 0.85
"""A kernel fits where this share of its energy lies on notes.

The share is high because activations are positive: no other kernel can remove a wrong note.
"""

UNEXPLAINED = 0.6
"""A kernel is used only if other kernels have left this share of its notes unexplained."""

PASSAGE_CELLS = 4096
"""Long rolls are encoded in passages of this size, to limit memory."""

_BLOCK_CELLS = 256


class Code(NamedTuple):
    """Parallel arrays with one entry for each activation: a use of a kernel at one place."""

    cell: np.ndarray
    """The cell of the roll on which the kernel's first cell lies."""
    kernel: np.ndarray
    strength: np.ndarray


class Canvas:
    """Several rolls in one flat dense array, with margins between them and long rests shortened."""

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
        """The indices into `values` that each `kernel` covers when it starts on `cell`."""
        return self.notes[cell, None] + self.flat(kernels.step, kernels.pitch)[kernel]

    def around(self, cells: np.ndarray | slice, step: np.ndarray, pitch: np.ndarray) -> np.ndarray:
        """For each of `cells`, the values at the offsets `step` and `pitch` from it."""
        return self.values.take(self.notes[cells, None] + self.flat(step, pitch))


def encode(roll: Roll, kernels: Kernels) -> Code:
    """The sparse code of a roll. The roll may have any length but must not be empty."""
    codes, start = [], 0
    for passage in roll.passages(PASSAGE_CELLS):
        code, _ = pursue(Canvas([passage], kernels.box), kernels)
        codes.append(code._replace(cell=code.cell + start))
        start += len(passage)
    return Code(*map(np.concatenate, zip(*codes, strict=True)))


def pursue(canvas: Canvas, kernels: Kernels) -> tuple[Code, np.ndarray]:
    """The sparse code of a canvas, and the residual in the layout of `canvas.values`.

    A candidate is a kernel at a place where it fits. Each round accepts every candidate that
    explains more than all candidates that overlap it. This gives the same result as accepting
    the best candidate one at a time, but takes only a few operations on whole arrays.
    """
    cell, kernel = _fitting(canvas, kernels)
    sizes = kernels.sizes[kernel]
    # The candidates' cells are stored without padding, since most kernels are small.
    filled = (kernels.weight > 0)[kernel]
    places, weights = canvas.under(kernels, cell, kernel)[filled], kernels.weight[kernel][filled]
    residual = canvas.values.copy()
    best = np.zeros(len(residual), np.int32)
    # Ties are broken at random. In order of time, a long run would need one round per note.
    ties = np.random.default_rng(0).permutation(len(cell))
    candidates, strength = np.arange(len(cell)), np.zeros(len(cell), np.float32)
    left = _group_sums(residual[places] * weights, sizes)
    required = UNEXPLAINED * left
    while len(candidates):
        rank = np.empty(len(candidates), np.int32)
        order = ((left * 1e4).round().astype(np.int64) * len(cell) + ties[candidates]).argsort()
        rank[order] = np.arange(len(candidates))
        best[places] = 0
        np.maximum.at(best, places, rank.repeat(sizes))
        accepted = np.maximum.reduceat(best[places], sizes.cumsum() - sizes) == rank
        strength[candidates[accepted]] = left[accepted]
        taken = accepted.repeat(sizes)
        residual[places[taken]] -= left[accepted].repeat(sizes[accepted]) * weights[taken]
        left = _group_sums(residual[places] * weights, sizes)
        stays = ~accepted & (left >= required[candidates])
        kept = stays.repeat(sizes)
        candidates, left, sizes = candidates[stays], left[stays], sizes[stays]
        places, weights = places[kept], weights[kept]
    chosen = np.flatnonzero(strength)
    return Code(cell[chosen], kernel[chosen], strength[chosen]), residual


def blocks(cells: int) -> Iterator[slice]:
    """Slices of the cells, small enough for their products with all kernels to stay in cache."""
    return (slice(start, start + _BLOCK_CELLS) for start in range(0, cells, _BLOCK_CELLS))


def _fitting(canvas: Canvas, kernels: Kernels) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of a cell and a kernel that fits when it starts on that cell."""
    step, pitch, weights = kernels.matrix
    energy = weights**2
    fits = [
        (canvas.around(block, step, pitch) > 0).astype(np.float32) @ energy >= FITTING_SHARE
        for block in blocks(len(canvas.notes))
    ]
    return np.divmod(np.flatnonzero(np.concatenate(fits)), len(kernels))


def _group_sums(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return np.add.reduceat(values, sizes.cumsum() - sizes)
