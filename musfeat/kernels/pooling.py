"""From a roll to numbers: how much of it falls to each kernel, in several ways of comparing."""

from typing import NamedTuple

import numpy as np

from musfeat.kernels.coding import PASSAGE_CELLS, encode
from musfeat.kernels.roll import Roll
from musfeat.kernels.shapes import Kernel, Kernels

_SHARPNESS = 15
"""A kernel whose cosine is 0.1 higher gets e to the 1.5 times as much of a note."""
_HELD = 0.5
"""What a note counts for at the onsets that it is held through."""
_RAREST = 1e-4
"""Added to shares before their logarithm is taken."""


class Likeness(NamedTuple):
    """What a comparison of kernel and music leaves out of account."""

    any_rhythm: bool
    any_octave: bool

    def of_kernel(self, kernel: Kernel) -> Kernel:
        step, pitch, weight = kernel
        if self.any_rhythm:
            step = np.unique(step, return_inverse=True)[1]
        return Kernel.of(step, pitch % 12 if self.any_octave else pitch, weight)


LIKENESSES = {
    "like": Likeness(False, False),
    "any_octave": Likeness(False, True),
    "any_rhythm": Likeness(True, False),
    "any_both": Likeness(True, True),
}
POOLS = ("used", *LIKENESSES)


class Pooling:
    """For each of `POOLS` and each kernel, the common logarithm of its share of the notes."""

    def __init__(self, kernels: Kernels) -> None:
        self.kernels = kernels
        self._compared = {
            likeness: Kernels.of([likeness.of_kernel(kernel) for kernel in kernels])
            for likeness in LIKENESSES.values()
        }

    def __call__(self, roll: Roll) -> np.ndarray:
        kernels = self.kernels
        used = np.bincount(encode(roll, kernels).kernel, minlength=len(kernels)) * kernels.sizes
        alike = np.zeros((len(LIKENESSES), len(kernels)))
        for passage in roll.passages(PASSAGE_CELLS):
            sounding = _Sounding(passage, kernels)
            for row, (likeness, compared) in zip(alike, self._compared.items(), strict=True):
                claims = np.exp(sounding.cosines(compared, likeness) * _SHARPNESS)
                row += 1 / claims.sum(axis=1) @ claims
        return np.log10(np.vstack([used, alike]) / len(roll) + _RAREST)


class _Sounding:
    """What sounds at each onset of a roll: a row an onset, and then a silent one."""

    def __init__(self, roll: Roll, kernels: Kernels) -> None:
        self.steps, self.onset = np.unique(roll.step, return_inverse=True)
        margin = max(12, kernels.box.semitones)
        self.pitch = roll.pitch - roll.pitch.min() + margin
        octaves = (self.pitch.max() + margin) // 12 + 1
        changes = np.zeros((len(self.steps) + 1, 12 * octaves), np.float32)
        changes[self.onset, self.pitch] = 1
        np.subtract.at(changes, (self.steps.searchsorted(roll.stop), self.pitch), np.float32(1))
        self.values = np.sign(changes.cumsum(axis=0)) * (_HELD * roll.value.mean())
        self.values[self.onset, self.pitch] = roll.value

    def cosines(self, kernels: Kernels, likeness: Likeness) -> np.ndarray:
        """Of each kernel, started on each cell, with all that sounds during it."""
        values, pitch = self.values, self.pitch
        if likeness.any_octave:
            values = values.reshape(len(values), -1, 12).max(axis=1)
        energy = np.einsum("ij,ij->i", values, values)
        if likeness.any_octave:
            values, pitch = np.tile(values, 2), pitch % 12
        rows = self._rows_after(kernels.box.steps, likeness.any_rhythm)
        step, leap, weights = kernels.matrix
        places = (rows[:, step] * values.shape[1] + leap)[self.onset] + pitch[:, None]
        lengths = np.sqrt(energy[rows].cumsum(axis=1))[:, kernels.step.max(axis=1)]
        return values.take(places) @ weights / lengths[self.onset]

    def _rows_after(self, steps: int, any_rhythm: bool) -> np.ndarray:
        """For each onset, the rows at so many steps from it on."""
        silent = len(self.steps)
        if any_rhythm:
            return np.minimum(np.arange(silent)[:, None] + np.arange(steps), silent)
        wanted = self.steps[:, None] + np.arange(steps)
        rows = self.steps.searchsorted(wanted)
        return np.where(self.steps.take(rows, mode="clip") == wanted, rows, silent)
