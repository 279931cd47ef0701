"""The best alignment with affine gaps (Gotoh 1982), for many pairs of lines at once.

The cells of one antidiagonal do not depend on each other, so each step is a few NumPy calls on
that diagonal of all the pairs, in narrow integers. That is as fast as a compiled loop over one
pair, and there is nothing to compile or load.
"""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple, Protocol

import numpy as np

from musfeat.melody.similarity.melodies import Melodies

_BATCH_NOTES = 100_000
"""The notes of one side of a batch: enough to hide the cost of a call, few enough to be cached."""

_PADDING = 1.35
"""How much longer than its shortest line the longest of a batch may be."""


class Side(NamedTuple):
    """The query lines or the matched lines of a batch: with notes down and pairs across."""

    traits: tuple[np.ndarray, ...]
    opening: np.ndarray
    """The cost of a gap that begins with this note."""
    skipping: np.ndarray
    """The cost of this note in a gap."""


class Scoring(Protocol):
    """What aligning two notes gains, and what leaving a note out costs, in whole numbers."""

    largest: int
    """No gain or cost is larger."""
    transposed: bool
    """Whether a shift has any effect."""

    def side(self, notes: np.ndarray, shift: np.ndarray | None) -> Side:
        """What is needed of these notes. The matched side gets a transposition for each pair."""

    def gain(self, query: list[np.ndarray], match: list[np.ndarray]) -> np.ndarray:
        """The gain of aligning notes with these traits."""


class Free(Enum):
    """Which of the two lines may have notes left out at no cost, at one end of an alignment."""

    NEITHER = auto()
    MATCH = auto()
    BOTH = auto()


class Aligned(NamedTuple):
    """Parallel arrays, one entry a pair."""

    score: np.ndarray
    query_stop: np.ndarray
    """How many notes into the query line the alignment ends."""
    match_stop: np.ndarray


def align(
    melodies: Melodies,
    scoring: Scoring,
    query: np.ndarray,
    match: np.ndarray,
    shift: np.ndarray | None = None,
    *,
    before: Free = Free.NEITHER,
    after: Free = Free.NEITHER,
    backwards: bool = False,
) -> Aligned:
    """Align each query line with its match, which is moved up by `shift` semitones."""
    aligned = Aligned(np.empty(len(query)), *np.empty((2, len(query)), np.intp))
    heights, widths = melodies.length[query], melodies.length[match]
    for batch in _batches(heights, widths):
        down, across = (_padded(melodies, lines[batch], backwards) for lines in (query, match))
        moved = np.zeros(len(batch), np.int8) if shift is None else shift[batch]
        diagonals = _diagonals(
            scoring, scoring.side(down, None), scoring.side(across[::-1], moved), before
        )
        shape = heights[batch], widths[batch]
        found = _peak(diagonals, *shape) if after is Free.BOTH else _end(diagonals, *shape, after)
        for column, values in zip(aligned, found, strict=True):
            column[batch] = values
    return aligned


def _padded(melodies: Melodies, lines: np.ndarray, backwards: bool) -> np.ndarray:
    """The notes of each line as a column, the last repeated to fill it."""
    length = melodies.length[lines]
    steps = np.minimum(np.arange(length.max())[:, None], length - 1)
    return melodies.stop[lines] - 1 - steps if backwards else melodies.start[lines] + steps


def _batches(heights: np.ndarray, widths: np.ndarray) -> Iterator[np.ndarray]:
    """The pairs in groups of about the same shape, since a batch is padded to its largest."""
    # With few pairs, calls cost more than padding.
    padding = _PADDING if heights.sum() + widths.sum() > 4 * _BATCH_NOTES else _PADDING**2
    tall, wide = (np.log([heights + 8, widths + 8]) / np.log(padding)).astype(np.int16)
    shape = tall << 7 | wide
    order = shape.argsort(kind="stable")
    for group in np.split(order, np.diff(shape[order]).nonzero()[0] + 1):
        if len(group):
            longest = max(heights[group].max(), widths[group].max() // 8)
            count = min(len(group) * longest // _BATCH_NOTES + 1, len(group))
            yield from np.array_split(group, count)


def _end(
    diagonals: Iterator[np.ndarray], heights: np.ndarray, widths: np.ndarray, after: Free
) -> Aligned:
    """The best alignments that use up the query."""
    pairs = np.arange(len(heights))
    last_row = heights * len(pairs) + pairs
    ends = np.array([scores.take(last_row) for scores in diagonals])
    stop = widths
    if after is Free.MATCH:
        column = np.arange(1, len(ends) + 1)[:, None] - heights
        inside = (column > 0) & (column <= widths)
        stop = np.where(inside, ends, np.iinfo(ends.dtype).min).argmax(axis=0) + 1 - heights
    return Aligned(ends[heights + stop - 1, pairs], heights, stop)


def _peak(diagonals: Iterator[np.ndarray], heights: np.ndarray, widths: np.ndarray) -> Aligned:
    """The best alignments that end anywhere; the earliest of equally good ones."""
    rows = np.arange(heights.max() + 1, dtype=np.int32)[:, None]
    last_diagonal = np.where(rows <= heights, rows + widths, 0).astype(np.int32)
    peak, reached = np.zeros((2, *last_diagonal.shape), np.int32)
    widest = int(widths.max())
    for diagonal, scores in enumerate(diagonals, 1):
        cells = slice(max(diagonal - widest, 1), diagonal)
        better = (scores[cells] > peak[cells]) & (diagonal <= last_diagonal[cells])
        np.copyto(peak[cells], scores[cells], where=better)
        np.copyto(reached[cells], diagonal, where=better)
    row, pairs = peak.argmax(axis=0), np.arange(len(heights))
    return Aligned(peak[row, pairs], row, reached[row, pairs] - row)


def _diagonals(scoring: Scoring, query: Side, match: Side, free: Free) -> Iterator[np.ndarray]:
    """The best scores on each antidiagonal, by query notes used; other rows hold anything.

    `match` is backwards, so that the notes along an antidiagonal are a slice of either side.
    """
    (height, pairs), width = query.opening.shape, len(match.opening)
    skipped = sum(int(side.skipping.max()) * len(side.skipping) for side in (query, match))
    reach = max(skipped, scoring.largest * min(height, width)) + 8 * scoring.largest
    number = np.min_scalar_type(-max(reach, 1 << 8))
    open_down, skip_down, open_across, skip_across = (
        costs.astype(number) for costs in (*query[1:], *match[1:])
    )
    first_column = -open_down[0] - skip_down.cumsum(axis=0, dtype=number)
    first_row = -open_across[-1] - skip_across[::-1].cumsum(axis=0, dtype=number)
    first_row *= free is Free.NEITHER
    first_column *= free is not Free.BOTH
    # A row for each note of the query, and one before them. Three diagonals take turns.
    best, before, earlier = np.zeros((3, height + 1, pairs), number)
    lowest = np.iinfo(number).min + 2 * scoring.largest
    gap_across = np.full((height, pairs), lowest, number)
    gap_down = np.full((width, pairs), lowest, number)
    for diagonal in range(1, height + width + 1):
        best, before, earlier = earlier, best, before
        low, high = max(diagonal - 1 - width, 0), min(diagonal - 1, height)
        if low < high:
            rows, cells = slice(low, high), best[low + 1 : high + 1]
            columns = slice(width + 1 - diagonal + low, width + 1 - diagonal + high)
            down, across = gap_down[columns], gap_across[rows]
            np.maximum(down, before[rows] - open_down[rows], out=down)
            down -= skip_down[rows]
            np.maximum(across, before[low + 1 : high + 1] - open_across[columns], out=across)
            across -= skip_across[columns]
            cells[:] = scoring.gain(
                [trait[rows] for trait in query.traits], [trait[columns] for trait in match.traits]
            )
            cells += earlier[rows]
            np.maximum(cells, down, out=cells)
            np.maximum(cells, across, out=cells)
            if free is Free.BOTH:
                np.maximum(cells, 0, out=cells)
        if diagonal <= width:
            best[0] = first_row[diagonal - 1]
        if diagonal <= height:
            best[diagonal] = first_column[diagonal - 1]
        yield best
