"""The nearest pieces to each query, by any measure, a block of queries at a time.

A measure compares lines or rows. Two pieces are as far apart as their nearest two.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from musfeat.errors import MusfeatError
from musfeat.progress import Progress, counted, log
from musfeat.runs import changes, distinct, expand

_QUICK_STEPS = 6e8
"""Up to here, a few seconds' work, nothing is pruned. A step is about 7 ns."""
_QUICK_STEPS_A_QUERY = 2.4e8
_STEPS_AN_HOUR = 5e11
_MOST_HOURS = 10

_BLOCK_CELLS = 1 << 21
_BLOCK_STEPS = 1e9
_BLOCK_PAIRS = 1 << 16
_FIRST_ROUND = 25
_ROUNDS = 6
_NOTHING = np.iinfo(np.int64).max


KeepRows = Callable[[np.ndarray, np.ndarray], None]


class Measure(Protocol):
    """Arguments are indices of lines or rows."""

    piece: np.ndarray
    """For each line or row, the index of its piece; ascending."""
    symmetric: bool

    def distances(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        """From each query to the match beside it."""

    def likeness(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        """The index: for each query a row of quick guesses, which are higher for nearer matches."""

    def steps(self, query: np.ndarray, match: np.ndarray) -> float:
        """The work of measuring from every query to every match."""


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

    def offer(self, query: np.ndarray, match: np.ndarray, distances: np.ndarray) -> np.ndarray:
        """Take a row of distances for each query, and tell which of them found something nearer."""
        held = self.keys[query - self.first]
        keys = distances.view(np.int32).astype(np.int64) << 32 | match
        keys[np.isinf(distances)] = _NOTHING
        keys = np.concatenate((held, keys), axis=1)
        keys.partition(self.top - 1)
        self.keys[query - self.first] = keys[:, : self.top]
        return keys[:, self.top - 1] < held.max(axis=1)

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
    keep_rows: KeepRows | None = None,
) -> Neighbours:
    """For each query piece, the `top` nearest others of the corpus.

    `keep_rows` is given every block of an exhaustive search: its pieces and their distances,
    which may end at the diagonal if the measure is symmetric.
    """
    best = _Best(measure.piece[query], top)
    mirrored = measure.symmetric and query is corpus
    steps = measure.steps(query, corpus)
    first_round = max(_FIRST_ROUND, 5 * top // 2)
    quick = steps / (1 + mirrored) <= min(_QUICK_STEPS, _QUICK_STEPS_A_QUERY * len(query))
    pieces = measure.piece[corpus[-1]] + 1
    if exhaustive or quick or keep_rows or 4 * first_round > pieces:
        refuse_if_endless(steps / (1 + mirrored), "a smaller --top, no --matrix or --exhaustive, ")
        rows = min(_BLOCK_CELLS / len(corpus), len(query) * _BLOCK_STEPS / steps)
        search = partial(_exhaustive, mirrored=mirrored, keep_rows=keep_rows)
    else:
        steps *= 3 * first_round / pieces
        refuse_if_endless(steps, "a smaller --top, ")
        log.info("searching through an index, which can miss a match; --exhaustive misses none")
        rows = min(_BLOCK_PAIRS / first_round, len(query) * _BLOCK_STEPS / steps)
        search = partial(_pruned, first_round=first_round)
    done = 0
    for block in _blocks(query, measure.piece, rows):
        search(measure, block, corpus, best)
        done += len(block)
        progress("queries", done, len(query))
    return best.neighbours()


def _exhaustive(
    measure: Measure,
    query: np.ndarray,
    corpus: np.ndarray,
    best: _Best,
    mirrored: bool,
    keep_rows: KeepRows | None,
) -> None:
    match = corpus[corpus <= query[-1]] if mirrored else corpus
    down, across = measure.piece[query], measure.piece[match]
    wanted = down[:, None] > across if mirrored else down[:, None] != across
    table = np.full(wanted.shape, np.inf, np.float32)
    row, column = wanted.nonzero()
    table[wanted] = _measured(measure, query[row], match[column])
    down, across, table = _by_piece(np.minimum, table, down, across)
    best.offer(down, across, table)
    if mirrored:
        best.offer(across, down, table.T.copy())
    if keep_rows:
        keep_rows(down, table)


def _pruned(
    measure: Measure, query: np.ndarray, corpus: np.ndarray, best: _Best, first_round: int
) -> None:
    """Measure the candidates of the index, in rounds that each double their number.

    A query is cut off after a round that brought it no nearer piece.
    """
    piece, count = measure.piece, first_round << _ROUNDS - 1
    blocks = _blocks(query, piece, _BLOCK_CELLS / len(corpus))
    candidates = np.concatenate([_candidates(measure, block, corpus, count) for block in blocks])
    pieces, low, high = distinct(piece[query]), 0, first_round
    while len(pieces) and low < candidates.shape[1]:
        match = candidates[:, low:high]
        pair, *lines = line_pairs(piece, pieces.repeat(match.shape[1]), match.ravel())
        first = pair.searchsorted(np.arange(match.size))
        distances = np.minimum.reduceat(_measured(measure, *lines), first)
        improved = best.offer(pieces, match, distances.reshape(match.shape))
        pieces, candidates, low, high = pieces[improved], candidates[improved], high, 2 * high


def _candidates(measure: Measure, query: np.ndarray, corpus: np.ndarray, count: int) -> np.ndarray:
    """For each query piece, the other pieces that the index finds most alike, best first."""
    likeness = measure.likeness(query, corpus)
    down, across, likeness = _by_piece(
        np.maximum, likeness, measure.piece[query], measure.piece[corpus]
    )
    unlike = -likeness.astype(np.float32)
    unlike[down[:, None] == across] = np.nan  # sorts last
    count = min(count, len(across) - 1)
    order = unlike.argpartition(count - 1)[:, :count]
    ranks = np.lexsort((order, np.take_along_axis(unlike, order, 1)))
    return across[np.take_along_axis(order, ranks, 1)]


def _measured(measure: Measure, query: np.ndarray, match: np.ndarray) -> np.ndarray:
    """Distances, rounded so that floating-point noise neither breaks a tie nor goes below 0."""
    distances = np.empty(len(query), np.float32)
    for start in range(0, len(query), _BLOCK_PAIRS):
        pairs = slice(start, start + _BLOCK_PAIRS)
        distances[pairs] = abs(measure.distances(query[pairs], match[pairs]).round(6))
    return distances


def line_pairs(
    piece: np.ndarray, query: np.ndarray, match: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For pairs of pieces, all pairs of their lines: the pair's index, then the two lines."""
    count = np.bincount(piece)
    first, pairs = count.cumsum() - count, count[query] * count[match]
    pair = np.arange(len(query)).repeat(pairs)
    within = expand(np.zeros_like(pairs), pairs)
    down, across = np.divmod(within, count[match][pair])
    return pair, first[query][pair] + down, first[match][pair] + across


def _blocks(lines: np.ndarray, piece: np.ndarray, size: float) -> Iterator[np.ndarray]:
    """About `size` lines at a time, with those of a piece together."""
    start = 0
    while start < len(lines):
        last = piece[lines[min(start + max(int(size), 1), len(lines)) - 1]]
        stop = int(piece[lines].searchsorted(last, "right"))
        yield lines[start:stop]
        start = stop


def _by_piece(
    best: np.ufunc, table: np.ndarray, down: np.ndarray, across: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct pieces of the rows and of the columns, and the best value between each."""
    pieces = []
    for axis, piece in enumerate((down, across)):
        first = changes(piece).nonzero()[0]
        pieces.append(piece[first])
        if len(first) < len(piece):
            table = best.reduceat(table, first, axis)
    return pieces[0], pieces[1], table


def refuse_if_endless(steps: float, remedy: str) -> None:
    """`remedy` opens the list of what to try."""
    if (hours := round(steps / _STEPS_AN_HOUR)) > _MOST_HOURS:
        raise MusfeatError(
            f"this search would take about {counted(hours, 'hour')}; "
            f"try {remedy}--query, --line top, --viewpoint beats or fewer pieces"
        )
