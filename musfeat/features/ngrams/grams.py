"""Counting runs of one to four symbols, and naming them."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np

from musfeat.errors import Undefined
from musfeat.melody.viewpoints import ASPECTS, NO_SYMBOL, viewpoint
from musfeat.runs import changes, run_lengths
from musfeat.scores import ByPiece, Groups, require
from musfeat.theory.joined_lines import JoinedLines
from musfeat.theory.lines import Line

LONGEST = 4

_BITS = 15
"""An n-gram's code has this many bits a symbol, after a leading 1 that shows its length."""

# As arrays, since converting a Python number would be half the time of each step.
_SHIFT, _LENGTH_BIT = np.array(_BITS), np.array(1 << _BITS)
_BREAK, _ABOVE_ALL = np.array([[NO_SYMBOL], [np.iinfo(np.int64).max]])

Counts = tuple[np.ndarray, np.ndarray]
"""Distinct codes, and how often each occurs."""

BatchCounts = tuple[ByPiece, np.ndarray]
"""The same for each piece of a batch."""

_OF_WHOLE_SCORE = ("degree", "position")
"""The aspects that need a score's key or bars. The others work on lines that are joined."""

NONE: Counts = (np.empty(0, np.int64), np.empty(0, np.int64))


class Grams:
    """The vocabulary of the n-grams of some symbols: their labels, joined by "_"."""

    def __init__(self, label: Callable[[int], str], size: int) -> None:
        if size > 1 << _BITS:
            raise ValueError(f"{size} symbols do not fit into {_BITS} bits")
        self._label = label
        self.size = size
        self._labels: dict[int, str] = {}
        self._symbol_by_label: dict[str, int] = {}

    def label(self, symbol: int) -> str:
        """Labels are made on demand, since a table uses few of the thousands there are."""
        if symbol not in self._labels:
            self._labels[symbol] = self._label(symbol)
            self._symbol_by_label[self._labels[symbol]] = symbol
        return self._labels[symbol]

    def all_labels(self) -> list[str]:
        return list(map(self._label, range(self.size)))

    def alone(self, symbols: np.ndarray) -> np.ndarray:
        """The codes of runs of one symbol."""
        return symbols | _LENGTH_BIT

    def spell(self, code: int) -> str:
        labels, code = [], int(code)
        while code > 1:
            code, symbol = divmod(code, 1 << _BITS)
            labels.append(self.label(symbol))
        return "_".join(reversed(labels))

    def parse(self, name: str) -> int:
        """The code of a name from `spell`; `ValueError` for any other."""
        labels, code = name.split("_"), 1
        if not self._symbol_by_label.keys() >= set(labels):
            self._symbol_by_label = {label: n for n, label in enumerate(self.all_labels())}
        for label in labels:
            if label not in self._symbol_by_label or len(labels) > LONGEST:
                raise ValueError(f"{name} is not an n-gram of this viewpoint")
            code = code << _BITS | self._symbol_by_label[label]
        return code


class LineGrams(Grams):
    """The n-grams of a viewpoint of melodic lines."""

    def __init__(self, name: str) -> None:
        self.viewpoint = viewpoint(name)
        super().__init__(self.viewpoint.label, self.viewpoint.size)

    def all_labels(self) -> list[str]:
        return self.viewpoint.all_labels()

    def count(self, *lines: Line) -> Counts:
        if not any(lines):
            raise Undefined("no pitched notes")
        return count_grams(self.viewpoint.symbols(self.viewpoint.select(line)) for line in lines)

    def count_each(self, lines: JoinedLines) -> BatchCounts:
        """`count` for one line of each piece. The viewpoint must take all the notes."""
        require(lines.pieces.count, "no pitched notes")
        symbols = np.zeros(len(lines.notes), np.int64)
        for name in self.viewpoint.aspects:
            symbols *= ASPECTS[name].size
            symbols[ASPECTS[name].relative :] += _aspect(lines, name)
        if self.viewpoint.relative:
            symbols[changes(lines.pieces.index)] = NO_SYMBOL
        return count_grams_by_piece(lines.pieces(symbols))


def _aspect(lines: JoinedLines, name: str) -> np.ndarray:
    symbols_of = ASPECTS[name].symbols
    if name in _OF_WHOLE_SCORE:
        return lines.scores.lined_up(lambda score: _kept(lines.line_of(score), name), lines.pieces)
    if name not in lines.aspects:
        as_one: Any = SimpleNamespace(score=lines.scores, notes=lines.notes)
        as_one.pitch, as_one.duration = lines.pitch.values, lines.duration.values
        lines.aspects[name] = symbols_of(as_one)
    return lines.aspects[name]


def _kept(line: Line, name: str) -> np.ndarray:
    if name not in line.aspects:
        line.aspects[name] = ASPECTS[name].symbols(line)
    return line.aspects[name]


def _codes(symbols: np.ndarray) -> list[np.ndarray]:
    """For each length, the code of the n-gram that starts at each symbol."""
    # All bits of NO_SYMBOL are set, so every code that contains it is negative.
    runs = [symbols | _LENGTH_BIT]
    for length in range(1, LONGEST):
        runs.append(runs[-1][:-1] << _SHIFT | symbols[length:])
    return runs


def count_grams_by_piece(symbols: ByPiece) -> BatchCounts:
    """`count_grams` for one sequence of each piece."""
    spaced = Groups.sized(symbols.count + 1)
    with_breaks = np.full(len(spaced.index) + LONGEST, NO_SYMBOL)
    with_breaks[np.arange(len(symbols.values)) + symbols.pieces.index] = symbols.values
    codes = np.column_stack([run[: len(spaced.index)] for run in _codes(with_breaks)]).ravel()
    ends = (spaced.start + spaced.count) * LONGEST
    for start, end in pairwise([0, *ends.tolist()]):
        codes[start:end].sort()
    # A piece's closing break gives it negative codes, which now come first and keep pieces apart.
    starts = changes(codes).nonzero()[0]
    real = codes[starts] >= 0
    counts, starts = run_lengths(starts, len(codes))[real], starts[real]
    return Groups.sized(np.diff(starts.searchsorted(ends), prepend=0))(codes[starts]), counts


def count_grams(sequences: Iterable[np.ndarray]) -> Counts:
    """The n-grams within each of some sequences of symbols, except those with `NO_SYMBOL`."""
    symbols = np.concatenate([part for own in sequences for part in (own, _BREAK)])
    codes = np.concatenate((*_codes(symbols), _ABOVE_ALL))
    codes.sort()
    # The closing break makes sure that there is a negative code before the first real one.
    codes = codes[codes.searchsorted(0) - 1 :]
    lasts = (codes[1:] != codes[:-1]).nonzero()[0]
    return codes[lasts[1:]], lasts[1:] - lasts[:-1]
