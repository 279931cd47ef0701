"""The nearest pieces to each query, by any measure, a block of queries at a time.

A measure compares lines or rows. Two pieces are as far apart as their nearest two.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from musfeat.errors import MusfeatError
from musfeat.progress import Progress, counted, log

_QUICK_STEPS = 6e8
"""Up to here, a few seconds' work, nothing is pruned. A step is about 7 ns."""
_QUICK_STEPS_A_QUERY = 7e7
_STEPS_AN_HOUR = 5e11
_MOST_HOURS = 10

_BLOCK_CELLS = 1 << 21
_BLOCK_STEPS = 4e8
_FIRST_ROUND = 64
_ROUNDS = 5
_NOTHING = np.iinfo(np.int64).max


class Measure(Protocol):
    """Arguments are indices of lines or rows; results have a row a query, a column a match."""

    piece: np.ndarray
    """For each line or row, the index of its piece; ascending."""
    symmetric: bool

    def table(self, query: np.ndarray, match: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """The distances. Those that are not wanted may be infinite."""

    def likeness(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        """The index: a quick guess, which is higher for a nearer match."""

    def floor(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        """What the distances are at least."""

    def steps(self, query: np.ndarray, match: np.ndarray) -> float:
        """The work of the whole table."""


class Neighbours(NamedTuple):
    """Parallel arrays, by query and then by rank. Equally near pieces keep their order."""

    query: np.ndarray
    match: np.ndarray
    rank: np.ndarray
    distance: np.ndarray


class _Best:
    """For each query piece, the nearest pieces so far.

    A distance and its piece are one integer that sorts as they do, so a partition finds them.
    """

    def __init__(self, pieces: np.ndarray, top: int) -> None:
        self.first, self.top = int(pieces[0]), top
        self.keys = np.full((pieces[-1] + 1 - self.first, top), _NOTHING)

    def offer(self, query: np.ndarray, match: np.ndarray, distances: np.ndarray) -> None:
        keys = distances.view(np.int32).astype(np.int64) << 32 | match
        keys[np.isinf(distances) | (query[:, None] == match)] = _NOTHING
        keys = np.concatenate((self.keys[query - self.first], keys), axis=1)
        keys.partition(self.top - 1)
        self.keys[query - self.first] = keys[:, : self.top]

    def neighbours(self) -> Neighbours:
        self.keys.sort()
        row, place = (self.keys != _NOTHING).nonzero()
        keys = self.keys[row, place]
        distance = (keys >> 32).astype(np.int32).view(np.float32)
        return Neighbours(row + self.first, keys & 0xFFFFFFFF, place + 1, distance)


def nearest(
    measure: Measure,
    query: np.ndarray,
    corpus: np.ndarray,
    top: int,
    progress: Progress,
    *,
    exhaustive: bool = False,
    keep_rows: Callable[[np.ndarray, np.ndarray], None] | None = None,
) -> Neighbours:
    """For each query piece, the `top` nearest others of the corpus.

    `keep_rows` is given every block of an exhaustive search: its pieces and their distances,
    which may end at the diagonal if the measure is symmetric.
    """
    piece = measure.piece
    mirrored = measure.symmetric and query is corpus
    steps = measure.steps(query, corpus) / (1 + mirrored)
    most_lines = int(np.bincount(piece[corpus]).max())
    first_round = max(_FIRST_ROUND, 3 * top, (top + 1) * most_lines)
    quick = steps <= min(_QUICK_STEPS, _QUICK_STEPS_A_QUERY * len(query))
    exhaustive = exhaustive or quick or bool(keep_rows) or 4 * first_round > len(corpus)
    if not exhaustive:
        mirrored, steps = False, measure.steps(query, corpus) * 3 * first_round / len(corpus)
        log.info("searching through an index, which may miss a match; --exhaustive misses none")
    refuse_if_endless(steps, "a smaller --top, no --matrix or --exhaustive, " * exhaustive)
    rows = min(_BLOCK_CELLS / len(corpus), len(query) * _BLOCK_STEPS / max(steps, 1))
    best, done = _Best(piece[query], top), 0
    for block in _blocks(query, piece, max(int(rows), 1)):
        done += len(block)
        match = corpus[:done] if mirrored else corpus
        others = (
            piece[block, None] > piece[match] if mirrored else piece[block, None] != piece[match]
        )
        if exhaustive:
            table = measure.table(block, match, others)
        else:
            table = _pruned(measure, block, match, others, top, first_round)
        table[~others] = np.inf
        down, across, distances = _by_piece(table, piece[block], piece[match])
        best.offer(down, across, distances)
        if mirrored:
            best.offer(across, down, np.ascontiguousarray(distances.T))
        if keep_rows:
            keep_rows(down, distances)
        progress("queries", done, len(query))
    return best.neighbours()


def _pruned(
    measure: Measure,
    query: np.ndarray,
    match: np.ndarray,
    others: np.ndarray,
    top: int,
    first_round: int,
) -> np.ndarray:
    """Distances to the candidates of the index, in rounds that each double their number.

    A query stops after a round that brought no nearer piece, and no pair is measured whose
    floor is already beyond the last of those.
    """
    unlike = np.where(others, -measure.likeness(query, match), np.inf)
    count = min(first_round << _ROUNDS - 1, len(match))
    order = unlike.argpartition(count - 1)[:, :count]
    order = np.take_along_axis(order, np.take_along_axis(unlike, order, 1).argsort(), 1)
    floor = measure.floor(query, match)
    table = np.full(others.shape, np.inf, np.float32)
    limit = np.full(len(query), np.inf, np.float32)
    rows, done = np.arange(len(query)), 0
    while len(rows) and done < count:
        wanted = np.zeros((len(rows), len(match)), bool)
        np.put_along_axis(wanted, order[rows, done : max(2 * done, first_round)], True, 1)
        wanted &= others[rows] & (floor[rows] <= limit[rows, None])
        found = np.where(wanted, measure.table(query[rows], match, wanted), table[rows])
        table[rows], done = found, max(2 * done, first_round)
        distances = _by_piece(found, rows, measure.piece[match])[2]
        last = np.partition(distances, min(top, distances.shape[1]) - 1)[:, :top].max(axis=1)
        improved = (last < limit[rows]) | np.isinf(last)
        limit[rows] = last
        rows = rows[improved]
    return table


def _blocks(lines: np.ndarray, piece: np.ndarray, size: int) -> Iterator[np.ndarray]:
    """About `size` lines at a time, with those of a piece together."""
    start = 0
    while start < len(lines):
        last = piece[lines[min(start + size, len(lines)) - 1]]
        stop = int(piece[lines].searchsorted(last, "right"))
        yield lines[start:stop]
        start = stop


def _by_piece(
    table: np.ndarray, down: np.ndarray, across: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct pieces of the rows and of the columns, and the least distance between each."""
    pieces = []
    for axis, piece in enumerate((down, across)):
        first = np.diff(piece, prepend=-1).nonzero()[0]
        pieces.append(piece[first])
        if len(first) < len(piece):
            table = np.minimum.reduceat(table, first, axis)
    return pieces[0], pieces[1], table


def refuse_if_endless(steps: float, remedy: str) -> None:
    """`remedy` opens the list of what to try."""
    if (hours := round(steps / _STEPS_AN_HOUR)) > _MOST_HOURS:
        raise MusfeatError(
            f"this search would take about {counted(hours, 'hour')}; "
            f"try {remedy}--query, --line top, --viewpoint beats or fewer pieces"
        )
