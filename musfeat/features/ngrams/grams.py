"""Counting runs of one to four symbols, and naming them."""

from collections.abc import Callable, Iterable

import numpy as np

from musfeat.errors import Undefined
from musfeat.melody.viewpoints import NO_SYMBOL, viewpoint
from musfeat.theory.lines import Line

LONGEST = 4

_BITS = 15
"""An n-gram's code has this many bits a symbol, after a leading 1 that shows its length."""

# As arrays, since converting a Python number would be half the time of each step.
_SHIFT, _LENGTH_BIT = np.array(_BITS), np.array(1 << _BITS)
_BREAK, _ABOVE_ALL = np.array([[NO_SYMBOL], [np.iinfo(np.int64).max]])

Counts = tuple[np.ndarray, np.ndarray]
"""Distinct codes, and how often each occurs."""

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
            for symbol in range(self.size):
                self.label(symbol)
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

    def count(self, *lines: Line) -> Counts:
        if not any(lines):
            raise Undefined("no pitched notes")
        return count_grams(self.viewpoint.symbols(self.viewpoint.select(line)) for line in lines)


def count_grams(sequences: Iterable[np.ndarray]) -> Counts:
    """The n-grams within each of some sequences of symbols, except those with `NO_SYMBOL`."""
    symbols = np.concatenate([part for own in sequences for part in (own, _BREAK)])
    # All bits of NO_SYMBOL are set, so every code that contains it is negative.
    runs = [symbols | _LENGTH_BIT]
    for length in range(1, LONGEST):
        runs.append(runs[-1][:-1] << _SHIFT | symbols[length:])
    codes = np.concatenate((*runs, _ABOVE_ALL))
    codes.sort()
    # The closing break makes sure that there is a negative code before the first real one.
    codes = codes[codes.searchsorted(0) - 1 :]
    lasts = (codes[1:] != codes[:-1]).nonzero()[0]
    return codes[lasts[1:]], lasts[1:] - lasts[:-1]
