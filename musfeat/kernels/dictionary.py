"""Convolutional dictionary learning: encode the music, refit the kernels, replace unused ones.

With least squares alone a kernel would never grow, because smaller kernels already explain the
notes around it. So each round also tries the commonest pairs of activations as new kernels.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from musfeat.kernels.coding import PASSAGE_CELLS, Canvas, Code, pursue
from musfeat.kernels.roll import Roll
from musfeat.kernels.sample import random_passages
from musfeat.kernels.shapes import LONE_NOTE, MOST_CELLS, Box, Kernel, Kernels, distinct
from musfeat.progress import Progress

_ROUNDS = 24
_SETTLING_ROUNDS = 2
"""The last rounds only refit the kernels and add no new ones."""
_CELLS_PER_ROUND = 80_000
_NEIGHBOURS = 12
"""Each activation is paired with this many of the activations after it."""
_LEAST_WEIGHT = 0.2
"""A cell is dropped when its weight falls below this share of the greatest."""
_RATIOS = 9
"""The ratio of a pair's strengths is rounded to one of this many powers of two."""


def learn_by_coding(
    passages: Sequence[Roll], box: Box, count: int, random: np.random.Generator, progress: Progress
) -> Kernels:
    """At most `count` kernels: the single note, then those that save the most activations."""
    kernels = [LONE_NOTE]
    for done in range(1, _ROUNDS + 1):
        usage = _Usage(Kernels.of(kernels), box)
        batch = random_passages(passages, _CELLS_PER_ROUND, random)
        groups = np.cumsum([len(passage) for passage in batch]) // PASSAGE_CELLS
        for group in np.split(np.arange(len(batch)), np.flatnonzero(np.diff(groups)) + 1):
            usage.add([batch[n] for n in group])
        kernels = distinct(usage.refitted(), count)
        if done <= _ROUNDS - _SETTLING_ROUNDS:
            kernels = distinct(usage.pairs(), len(kernels) + max(8, count // 4), kernels)
        progress("rounds", done, _ROUNDS)
    return Kernels.of(kernels)


class _Usage:
    """How the kernels were used in one round: counts, residuals and neighbouring pairs.

    The uses in one passage count as their square root, so that an ostinato cannot dominate.
    """

    def __init__(self, kernels: Kernels, box: Box) -> None:
        self.kernels, self.box = kernels, box
        self._uses = np.zeros(len(kernels))
        self._squared_strengths = np.zeros(len(kernels))
        self._residuals = np.zeros(kernels.weight.shape)
        self._pair_shape = (len(kernels), len(kernels), box.steps, 2 * box.semitones, _RATIOS)
        self._pairs: list[tuple[np.ndarray, np.ndarray]] = []

    def add(self, passages: list[Roll]) -> None:
        kernels, canvas = self.kernels, Canvas(passages, self.box)
        code, residual = pursue(canvas, kernels)
        passage = np.cumsum([len(each) for each in passages]).searchsorted(code.cell, "right")
        np.add.at(self._uses, *_damped_counts(code.kernel, passage))
        np.add.at(self._squared_strengths, code.kernel, code.strength**2)
        left = residual[canvas.under(kernels, code.cell, code.kernel)]
        np.add.at(self._residuals, code.kernel, code.strength[:, None] * left)
        pairs, first = self._neighbours(canvas, code)
        self._pairs.append(_damped_counts(pairs, passage[first]))

    def _neighbours(self, canvas: Canvas, code: Code) -> tuple[np.ndarray, np.ndarray]:
        """A number for each pair of activations that fits the box, and the pair's first member."""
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
        properties = (kernel[a], kernel[b], step[b] - step[a], leap, ratio)
        return np.ravel_multi_index(properties, self._pair_shape, mode="clip"), a

    def refitted(self) -> Iterator[Kernel]:
        """The kernels that were used, best first, with the weights that leave the least error."""
        yield LONE_NOTE
        saving = self._uses * (self.kernels.sizes - 1)
        for n in np.argsort(-saving, kind="stable")[: np.count_nonzero(saving)]:
            step, pitch, weight = self.kernels[n]
            weight = weight + self._residuals[n, : len(weight)] / self._squared_strengths[n]
            kept = weight >= _LEAST_WEIGHT * weight.max()
            yield Kernel.of(step[kept], pitch[kept], weight[kept])

    def pairs(self) -> Iterator[Kernel]:
        """Each recurring pair of neighbouring activations as one kernel, commonest first."""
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


def _damped_counts(values: np.ndarray, passage: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each value once for every passage that has it, with the square root of its count there."""
    passages = passage.max(initial=0) + 1
    keys, counts = np.unique(values * passages + passage, return_counts=True)
    return keys // passages, np.sqrt(counts)
