"""Feature values from a piano roll: the share of its notes that each kernel accounts for."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from musfeat.kernels.coding import PASSAGE_CELLS, blocks, encode
from musfeat.kernels.roll import LONGEST, Roll
from musfeat.kernels.shapes import Kernel, Kernels

_SHARPNESS = 15
"""The factor by which cosines are multiplied before the softmax over the kernels."""
_HELD = 0.5
"""The weight of a held note at later onsets, relative to a note that starts there."""
_LEAST_SIMILARITY, _LEAST_USE = 1e-5, 3e-3
"""Added to shares before the logarithm: the first to similarities, the second to activations."""
_PRIOR = 0.3
"""Each kernel's mean includes this many average notes, so it is defined for unused kernels."""


class Comparison(NamedTuple):
    """What is ignored when a kernel is compared with the music."""

    any_rhythm: bool
    any_octave: bool

    def reduced(self, kernel: Kernel) -> Kernel:
        step, pitch, weight = kernel
        if self.any_rhythm:
            step = np.unique(step, return_inverse=True)[1]
        return Kernel.of(step, pitch % 12 if self.any_octave else pitch, weight)


COMPARISONS = {
    "like": Comparison(False, False),
    "any_octave": Comparison(False, True),
    "any_rhythm": Comparison(True, False),
    "any_both": Comparison(True, True),
}
POOLS = ("used", *(name + of for name in COMPARISONS for of in ("", "_pitch", "_duration")))
RHYTHMIC_POOLS = POOLS.index("any_rhythm")
"""The pools before this index depend on the note values in which a piece is written."""


class Pooling:
    """Called with a roll, returns a row for each of `POOLS` and a column for each kernel."""

    def __init__(self, kernels: Kernels, resolution: int) -> None:
        self.kernels, self.resolution = kernels, resolution
        self._compared = {
            comparison: Kernels.of([comparison.reduced(kernel) for kernel in kernels])
            for comparison in COMPARISONS.values()
        }

    def __call__(self, roll: Roll) -> np.ndarray:
        kernels = self.kernels
        used = np.bincount(encode(roll, kernels).kernel, minlength=len(kernels)) * kernels.sizes
        sums = np.zeros((len(COMPARISONS), 3, len(kernels)))
        properties, start = self._properties(roll), 0
        for passage in roll.passages(PASSAGE_CELLS):
            sounding, own = _Sounding(passage, kernels), properties[:, start : start + len(passage)]
            sums += [
                sounding.pooled(k, comparison, own) for comparison, k in self._compared.items()
            ]
            start += len(passage)
        notes = sums[:, :1]
        means = sums[:, 1:] / (notes + _PRIOR)
        shares = np.log10(notes / len(roll) + _LEAST_SIMILARITY)
        return np.vstack([np.log10(used / len(roll) + _LEAST_USE), *np.hstack([shares, means])])

    def _properties(self, roll: Roll) -> np.ndarray:
        """Three rows: ones (to count the cells), and pitch and log duration minus their means."""
        quarters = np.minimum((roll.stop - roll.step) / self.resolution, LONGEST)
        centred = (values - values.mean() for values in (roll.pitch, np.log2(quarters)))
        return np.stack([np.ones(len(roll)), *centred], dtype=np.float32)


class _Sounding:
    """What sounds at each onset of a roll: one row for each onset, and a last row of silence."""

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

    def pooled(
        self, kernels: Kernels, comparison: Comparison, properties: np.ndarray
    ) -> np.ndarray:
        """For each kernel, the sum of each property over its share of the cells.

        A kernel's share of a cell grows with its cosine similarity to the notes that sound from
        that cell on.
        """
        values, pitch = self.values, self.pitch
        if comparison.any_octave:
            values = reduce(np.maximum, np.hsplit(values, values.shape[1] // 12))
        energy = np.einsum("ij,ij->i", values, values)
        if comparison.any_octave:
            values, pitch = np.tile(values, 2), pitch % 12
        rows = self._rows_after(kernels.box.steps, comparison.any_rhythm)
        scales = _SHARPNESS / np.sqrt(energy[rows].cumsum(axis=1))
        step, leap, weights = kernels.matrix
        starts = rows * values.shape[1]
        # A matrix product selects each kernel's scale faster than indexing does.
        lasts = (np.arange(rows.shape[1])[:, None] == kernels.step.max(axis=1)).astype(np.float32)
        sums, ones = np.zeros((len(properties), len(kernels))), np.ones(len(kernels), np.float32)
        for block in blocks(len(pitch)):
            onset = self.onset[block]
            places = (starts[onset] + pitch[block, None]).take(step, axis=1) + leap
            shares = values.take(places) @ weights
            shares *= scales[onset] @ lasts
            np.exp(shares, out=shares)
            sums += properties[:, block] / (shares @ ones) @ shares
        return sums

    def _rows_after(self, steps: int, any_rhythm: bool) -> np.ndarray:
        """For each onset, the row of `values` at each of the next `steps` steps."""
        silent = len(self.steps)
        if any_rhythm:
            return np.minimum(np.arange(silent)[:, None] + np.arange(steps), silent)
        wanted = self.steps[:, None] + np.arange(steps)
        rows = self.steps.searchsorted(wanted)
        return np.where(self.steps.take(rows, mode="clip") == wanted, rows, silent)
