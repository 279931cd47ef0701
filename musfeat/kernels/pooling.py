"""From a roll to numbers: how much of it falls to each kernel, in several ways of comparing."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from musfeat.kernels.coding import PASSAGE_CELLS, blocks, encode
from musfeat.kernels.roll import LONGEST, Roll
from musfeat.kernels.shapes import Kernel, Kernels

_SHARPNESS = 15
"""A kernel whose cosine is 0.1 higher gets e to the 1.5 times as much of a note."""
_HELD = 0.5
"""What a note counts for at the onsets that it is held through."""
_RAREST, _UNUSED = 1e-5, 3e-3
"""Added to shares before their logarithm is taken. Whole activations are the coarser measure."""
_PRIOR = 0.3
"""A mean starts from so many average notes of the piece, so that a rare kernel has one too."""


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
POOLS = ("used", *(name + of for name in LIKENESSES for of in ("", "_pitch", "_duration")))
RHYTHMIC_POOLS = POOLS.index("any_rhythm")
"""So many of the first depend on the note values in which a piece was written down."""


class Pooling:
    """Gives a row for each of `POOLS` and a column for each kernel."""

    def __init__(self, kernels: Kernels, resolution: int) -> None:
        self.kernels, self.resolution = kernels, resolution
        self._compared = {
            likeness: Kernels.of([likeness.of_kernel(kernel) for kernel in kernels])
            for likeness in LIKENESSES.values()
        }

    def __call__(self, roll: Roll) -> np.ndarray:
        kernels = self.kernels
        used = np.bincount(encode(roll, kernels).kernel, minlength=len(kernels)) * kernels.sizes
        sums = np.zeros((len(LIKENESSES), 3, len(kernels)))
        traits, start = self._traits(roll), 0
        for passage in roll.passages(PASSAGE_CELLS):
            sounding, own = _Sounding(passage, kernels), traits[:, start : start + len(passage)]
            sums += [sounding.pooled(k, likeness, own) for likeness, k in self._compared.items()]
            start += len(passage)
        notes = sums[:, :1]
        means = sums[:, 1:] / (notes + _PRIOR)
        shares = np.log10(notes / len(roll) + _RAREST)
        return np.vstack([np.log10(used / len(roll) + _UNUSED), *np.hstack([shares, means])])

    def _traits(self, roll: Roll) -> np.ndarray:
        """A row of ones, which counts the cells, and how much higher and longer than usual."""
        quarters = np.minimum((roll.stop - roll.step) / self.resolution, LONGEST)
        centred = (trait - trait.mean() for trait in (roll.pitch, np.log2(quarters)))
        return np.stack([np.ones(len(roll)), *centred], dtype=np.float32)


class _Sounding:
    """What sounds at each onset of a roll: a row an onset, and then a silent one."""

    def __init__(self, roll: Roll, kernels: Kernels) -> None:
        self.steps, self.onset = np.unique(roll.step, return_inverse=True)
        margin = max(12, kernels.box.semitones)
        self.pitch = roll.pitch - roll.pitch.min() + margin
        octaves = (self.pitch.max() + margin) // 12 + 1
        changes = np.zeros((12 * octaves, len(self.steps) + 1), np.int16)
        changes[self.pitch, self.onset] = 1
        np.subtract.at(changes, (self.pitch, self.steps.searchsorted(roll.stop)), np.int16(1))
        held = changes.cumsum(axis=1, dtype=np.int16).T > 0
        self.values = np.ascontiguousarray(held) * (_HELD * roll.value.mean())
        self.values[self.onset, self.pitch] = roll.value

    def pooled(self, kernels: Kernels, likeness: Likeness, traits: np.ndarray) -> np.ndarray:
        """Each trait of the cells, shared out among the kernels and summed.

        A kernel's claim on a cell grows with its cosine with all that sounds during it.
        """
        values, pitch = self.values, self.pitch
        if likeness.any_octave:
            values = reduce(np.maximum, np.hsplit(values, values.shape[1] // 12))
        energy = np.einsum("ij,ij->i", values, values)
        if likeness.any_octave:
            values, pitch = np.tile(values, 2), pitch % 12
        rows = self._rows_after(kernels.box.steps, likeness.any_rhythm)
        scales = _SHARPNESS / np.sqrt(energy[rows].cumsum(axis=1))
        step, leap, weights = kernels.matrix
        starts = rows * values.shape[1]
        # A product picks each kernel's scale more quickly than an index does.
        lasts = (np.arange(rows.shape[1])[:, None] == kernels.step.max(axis=1)).astype(np.float32)
        sums, ones = np.zeros((len(traits), len(kernels))), np.ones(len(kernels), np.float32)
        for block in blocks(len(pitch)):
            onset = self.onset[block]
            places = (starts[onset] + pitch[block, None]).take(step, axis=1) + leap
            claims = values.take(places) @ weights
            claims *= scales[onset] @ lasts
            np.exp(claims, out=claims)
            sums += traits[:, block] / (claims @ ones) @ claims
        return sums

    def _rows_after(self, steps: int, any_rhythm: bool) -> np.ndarray:
        """For each onset, the rows at so many steps from it on."""
        silent = len(self.steps)
        if any_rhythm:
            return np.minimum(np.arange(silent)[:, None] + np.arange(steps), silent)
        wanted = self.steps[:, None] + np.arange(steps)
        rows = self.steps.searchsorted(wanted)
        return np.where(self.steps.take(rows, mode="clip") == wanted, rows, silent)
