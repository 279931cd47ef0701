"""Convolutional matching pursuit: a roll as a sparse sum of shifted kernels.

A kernel is only tried with its first cell on a note. So the convolution is one product of the
notes' surroundings with the kernels, and its cost follows the notes and not the grid.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from musfeat.kernels.roll import Roll
from musfeat.kernels.shapes import Box, Kernels

FITS = 0.85
"""A kernel fits where this share of its energy lies on notes: no later one can take a note back."""

UNEXPLAINED = 0.6
"""It is used only while this share of what it would explain is still left."""

PASSAGE_CELLS = 2048
"""Long rolls are worked on in passages of this size, which bounds the memory."""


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
        self.width = int(self.pitch.max()) + 2 * box.semitones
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

    Each round takes every activation that explains more than all that overlap it, which are
    those that taking the best one at a time would reach.
    """
    step, pitch, matrix = kernels.matrix
    cell, kernel = np.nonzero(np.sign(canvas.around(slice(None), step, pitch)) @ matrix**2 >= FITS)
    places = canvas.under(kernels, cell, kernel)
    weights = kernels.weight[kernel]
    residual = canvas.values.copy()
    strength = np.einsum("ij,ij->i", residual[places], weights)
    least = UNEXPLAINED * strength
    best = np.zeros(len(residual), np.int32)
    open_ = np.arange(len(cell))
    taken = [open_[:0]]
    # Equal offers are ranked in no order of time, or a long run would be settled note by note.
    ties = np.random.default_rng(0).permutation(len(cell))
    while len(open_):
        rank = np.empty(len(open_), np.int32)
        rank[np.lexsort((ties[open_], strength[open_].round(4)))] = np.arange(len(open_))
        best[places] = 0
        np.maximum.at(best, places.ravel(), rank.repeat(places.shape[1]))
        wins = best[places].max(axis=1) == rank
        amounts = strength[open_[wins], None] * weights[wins]
        np.subtract.at(residual, places[wins].ravel(), amounts.ravel())
        taken.append(open_[wins])
        left = np.einsum("ij,ij->i", residual[places], weights)
        stays = ~wins & (left >= least[open_])
        open_, places, weights = open_[stays], places[stays], weights[stays]
        strength[open_] = left[stays]
    chosen = np.sort(np.concatenate(taken))
    return Code(cell[chosen], kernel[chosen], strength[chosen]), residual
