"""The symbols of many lines end to end, and where a figure occurs in them, give or take edits."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

BREAK = 0
"""The code before and after each line. It matches nothing."""

_MOST_CACHED_BITS = 1 << 30

Ends = list[int]
"""For each number of edits from 0, the places where a stretch ends that is so close to a figure."""


class Match(NamedTuple):
    """A stretch of a `Symbols`, and its edit distance from what was looked for."""

    start: int
    stop: int
    distance: int


class Symbols:
    """Lines as small codes. A set of places is a Python integer, so all are searched at once."""

    def __init__(self, lines: Sequence[np.ndarray]) -> None:
        self.alphabet, codes = np.unique(np.concatenate(lines), return_inverse=True)
        lengths = np.array([len(line) for line in lines])
        self.codes = np.insert(codes + 1, np.append(0, lengths.cumsum()), BREAK)
        self.text = self.codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
        self.line_starts = (lengths + 1).cumsum() - lengths
        self.line_stops = self.line_starts + lengths
        self.line = np.cumsum(self.codes == BREAK, dtype=np.int32) - 1
        """For each place, its line; a break counts with the line after it."""
        self._places: dict[str, int] = {}
        self._inside = _as_bits(self.codes != BREAK)

    def __len__(self) -> int:
        return len(self.codes)

    def in_one_line(self, start: int, stop: int) -> bool:
        return start > 0 and stop < len(self) and self.text.find(chr(BREAK), start, stop) < 0

    def search_seconds(self, size: np.ndarray, matches: np.ndarray, edits: bool) -> np.ndarray:
        """About how long it takes to find and group the matches of figures of these sizes."""
        scan = (size + 20) * (len(self) + 3000) * 6e-10 if edits else len(self) * 1e-9
        return scan + 1e-4 + matches * (3e-6 + size * 2e-9)

    def spell(self, symbols: np.ndarray) -> str:
        """Symbols from elsewhere, in the letters of `text`."""
        codes = self.alphabet.searchsorted(symbols) + 1
        codes[~np.isin(symbols, self.alphabet)] = len(self.alphabet) + 1
        return "".join(map(chr, codes.tolist()))

    def _places_of(self, letter: str) -> int:
        if letter not in self._places:
            if len(self._places) * len(self) > _MOST_CACHED_BITS:
                self._places.clear()
            self._places[letter] = _as_bits(self.codes == ord(letter))
        return self._places[letter]

    def matches(self, figure: str, distance: int, lengths: range | None = None) -> list[Match]:
        """The stretches that fit better than their neighbours, best first. They may overlap."""
        size = len(figure)
        if not distance:
            return [Match(start, start + size, 0) for start in self._exact(figure)]
        ending = self._distances_by_end(figure, distance)
        close = np.flatnonzero(ending[1:-1] <= distance) + 1
        ends = close[ending[close] <= np.minimum(ending[close - 1], ending[close + 1])]
        firsts = self.line_starts[self.line[ends]]
        slacks = sorted(range(-distance, distance + 1), key=abs)
        found = []
        for stop, first, least in zip(
            (ends + 1).tolist(), firsts.tolist(), ending[ends].tolist(), strict=True
        ):
            best = Match(0, 0, distance + 1)
            for slack in slacks if least else (0,):
                start = stop - size - slack
                if first <= start < stop and (lengths is None or stop - start in lengths):
                    edits = Levenshtein.distance(
                        figure, self.text[start:stop], score_cutoff=best.distance - 1
                    )
                    if edits < best.distance:
                        best = Match(start, stop, edits)
                        if edits == least:
                            break
            if best.distance <= distance:
                found.append(best)
        return sorted(found, key=lambda m: (m.distance, abs(m.stop - m.start - size), m.start))

    def _exact(self, figure: str) -> list[int]:
        starts, start = [], -1
        while (start := self.text.find(figure, start + 1)) >= 0:
            starts.append(start)
        return starts

    def empty_figure(self, distance: int) -> Ends:
        """A figure with no symbols ends everywhere, with no edit."""
        return [(1 << len(self)) - 1] * (distance + 1)

    def extended(self, ends: Ends, letter: str) -> Ends:
        """Where a figure ends once it has one more symbol, as in Wu and Manber's search (1992)."""
        equal, inside = self._places_of(letter), self._inside
        latest = ends[0] << 1 & equal
        grown = [latest]
        for closer, own in pairwise(ends):
            latest = own << 1 & equal | closer | (closer | latest) << 1 & inside
            grown.append(latest)
        return grown

    def _distances_by_end(self, figure: str, distance: int) -> np.ndarray:
        """The fewest edits of a stretch that ends at each place, or `distance` + 1 if more."""
        ends = reduce(self.extended, figure, self.empty_figure(distance))
        distances = np.full(len(self), distance + 1, np.int32)
        for places in ends:
            distances -= self._as_flags(places & self._inside)
        return distances

    def _as_flags(self, bits: int) -> np.ndarray:
        packed = np.frombuffer(bits.to_bytes(len(self) // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, count=len(self), bitorder="little").view(np.int8)


def _as_bits(flags: np.ndarray) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
