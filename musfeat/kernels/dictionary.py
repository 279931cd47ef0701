"""Convolutional dictionary learning: code the music, refit the kernels, replace the idle ones.

Least squares alone would never let a kernel grow, since smaller ones have explained whatever
lies around it. So each round also tries the commonest pairs of activations as single kernels.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from musfeat.kernels.coding import PASSAGE_CELLS, Canvas, Code, pursue
from musfeat.kernels.roll import Roll
from musfeat.kernels.sample import drawn
from musfeat.kernels.shapes import LONE_NOTE, MOST_CELLS, Box, Kernel, Kernels, distinct
from musfeat.progress import Progress

_ROUNDS = 24
_SETTLING_ROUNDS = 2
"""The last ones, which add no kernel."""
_CELLS_A_ROUND = 80_000
_NEIGHBOURS = 12
"""An activation is paired with so many that follow it."""
_FAINT = 0.2
"""A cell is dropped when its weight falls below this share of the greatest."""
_RATIOS = 9
"""The strengths of a pair are compared in so many powers of two."""


def learn_by_coding(
    passages: Sequence[Roll], box: Box, count: int, random: np.random.Generator, progress: Progress
) -> Kernels:
    """At most `count` kernels: the lone note, and then the others by how much they save."""
    kernels = [LONE_NOTE]
    for done in range(1, _ROUNDS + 1):
        tally = _Tally(Kernels.of(kernels), box)
        batch = drawn(passages, _CELLS_A_ROUND, random)
        groups = np.cumsum([len(passage) for passage in batch]) // PASSAGE_CELLS
        for group in np.split(np.arange(len(batch)), np.flatnonzero(np.diff(groups)) + 1):
            tally.add([batch[n] for n in group])
        kernels = distinct(tally.refitted(), count)
        if done <= _ROUNDS - _SETTLING_ROUNDS:
            kernels = distinct(tally.pairs(), len(kernels) + max(8, count // 4), kernels)
        progress("rounds", done, _ROUNDS)
    return Kernels.of(kernels)


class _Tally:
    """What one round's codes tell about the kernels.

    Uses within a passage count by their square root, so that an ostinato does not rule the bank.
    """

    def __init__(self, kernels: Kernels, box: Box) -> None:
        self.kernels, self.box = kernels, box
        self._uses = np.zeros(len(kernels))
        self._squares = np.zeros(len(kernels))
        self._pulls = np.zeros(kernels.weight.shape)
        self._pair_shape = (len(kernels), len(kernels), box.steps, 2 * box.semitones, _RATIOS)
        self._pairs: list[tuple[np.ndarray, np.ndarray]] = []

    def add(self, passages: list[Roll]) -> None:
        kernels, canvas = self.kernels, Canvas(passages, self.box)
        code, residual = pursue(canvas, kernels)
        passage = np.cumsum([len(each) for each in passages]).searchsorted(code.cell, "right")
        np.add.at(self._uses, *_damped(code.kernel, passage))
        np.add.at(self._squares, code.kernel, code.strength**2)
        left = residual[canvas.under(kernels, code.cell, code.kernel)]
        np.add.at(self._pulls, code.kernel, code.strength[:, None] * left)
        pairs, first = self._neighbours(canvas, code)
        self._pairs.append(_damped(pairs, passage[first]))

    def _neighbours(self, canvas: Canvas, code: Code) -> tuple[np.ndarray, np.ndarray]:
        """The pairs that would fit the box, as numbers, and the first activation of each."""
        kernels, kernel = self.kernels, code.kernel
        step, pitch = canvas.step[code.cell], canvas.pitch[code.cell]
        last = step + kernels.step.max(axis=1)[kernel]
        low = pitch + kernels.pitch.min(axis=1)[kernel]
        high = pitch + kernels.pitch.max(axis=1)[kernel]
        a, b = np.mgrid[: len(step), 1 : _NEIGHBOURS + 1].reshape(2, -1)
        a, b = a[a + b < len(step)], (a + b)[a + b < len(step)]
        fits = (
            (np.maximum(last[a], last[b]) - step[a] < self.box.steps)
            & (np.maximum(high[a], high[b]) - np.minimum(low[a], low[b]) < self.box.semitones)
            & (kernels.sizes[kernel[a]] + kernels.sizes[kernel[b]] <= MOST_CELLS)
        )
        a, b = a[fits], b[fits]
        level = np.log2(code.strength * kernels.weight.max(axis=1)[kernel])
        ratio = (level[b] - level[a]).round().astype(int) + _RATIOS // 2
        leap = pitch[b] - pitch[a] + self.box.semitones
        traits = (kernel[a], kernel[b], step[b] - step[a], leap, ratio)
        return np.ravel_multi_index(traits, self._pair_shape, mode="clip"), a

    def refitted(self) -> Iterator[Kernel]:
        """The kernels that were used, best first, with the weights that leave the least error."""
        yield LONE_NOTE
        saving = self._uses * (self.kernels.sizes - 1)
        for n in np.argsort(-saving, kind="stable")[: np.count_nonzero(saving)]:
            step, pitch, weight = self.kernels[n]
            weight = weight + self._pulls[n, : len(weight)] / self._squares[n]
            kept = weight >= _FAINT * weight.max()
            yield Kernel.of(step[kept], pitch[kept], weight[kept])

    def pairs(self) -> Iterator[Kernel]:
        """Neighbouring activations as one kernel, commonest first, if they occur more than once."""
        pairs, counts = map(np.concatenate, zip(*self._pairs, strict=True))
        pairs, which = np.unique(pairs, return_inverse=True)
        counts = np.bincount(which, counts)
        for pair in pairs[np.argsort(-counts, kind="stable")[: np.count_nonzero(counts > 1)]]:
            first, second, delay, leap, ratio = map(int, np.unravel_index(pair, self._pair_shape))
            a, b = self.kernels[first], self.kernels[second]
            scale = 2.0 ** (ratio - _RATIOS // 2) * a.weight.max() / b.weight.max()
            yield Kernel.of(
                np.concatenate([a.step, b.step + delay]),
                np.concatenate([a.pitch, b.pitch + leap - self.box.semitones]),
                np.concatenate([a.weight, b.weight * scale]),
            )


def _damped(things: np.ndarray, passage: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each thing once for each passage that has it, with the root of its count there."""
    passages = passage.max(initial=0) + 1
    keys, counts = np.unique(things * passages + passage, return_counts=True)
    return keys // passages, np.sqrt(counts)
