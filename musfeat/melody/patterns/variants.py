"""Motifs that are altered in every occurrence, found through the consensus of their copies."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from musfeat.melody.grid import meant_values
from musfeat.melody.patterns.alignment import Aligned, Aligner, Tune
from musfeat.melody.patterns.repertoire import Repertoire
from musfeat.melody.patterns.search import DEFAULT_VIEWPOINT, Search
from musfeat.melody.patterns.sequence import BREAK, Match

_MOST_NOTES = 6000
"""Larger searches skip this step, since it compares every note with every other."""

_LONGEST = 48
_FEWEST_VOTES = 3
_MOST_VOTES = 8
_MOST_SEEDS = 30
_ROUNDS = 4
_CONTEXT = 6
"""The notes by which a motif may grow at either end in one round."""

_LIKENESS = 0.35
"""The least score of an occurrence, as a share of the best occurrence's."""

_DISSENT = 2.5
"""The cost in bits of each occurrence that lacks a pitch or a length of the motif."""

_EXACT = 0.85
"""If the notes that all copies share have this share of the gain, it is an exact repeat."""

_PITCHES = 1000
"""Where the letters for pitches lie, well above those for lengths."""


class _Copy(NamedTuple):
    match: Match
    """Its distance counts notes."""
    transposition: int


def varied_motifs(repertoire: Repertoire, search: Search) -> Iterator[list[Match]]:
    """The occurrences of each in order of place, with the notes in which they depart from it."""
    by_default = search.view.name == DEFAULT_VIEWPOINT and search.max_distance is None
    if not by_default or len(repertoire.symbols) > _MOST_NOTES:
        return
    finder = _Finder(repertoire)
    for one, other in islice(finder.seeds(), _MOST_SEEDS):
        members = finder.motif_from(*one) or finder.motif_from(*other)
        # The search from exact repeats finds better ends, where it has enough to go by.
        if members and sum(not member.distance for member in members) < _FEWEST_VOTES:
            yield members


class _Finder:
    """Holds figures as text, with a letter for each pitch and another for each length."""

    def __init__(self, repertoire: Repertoire) -> None:
        self._symbols = symbols = repertoire.symbols
        pitch = np.concatenate([[0], *(line.pitch for line in repertoire.lines)])
        wait = np.concatenate([[0], *(meant_values(line.duration) for line in repertoire.lines)])
        self._aligner = Aligner(Tune(pitch, wait), symbols.codes == BREAK)
        self._by_chance = np.log2(len(pitch))
        self._letters = np.column_stack((pitch + _PITCHES, wait))

    def seeds(self) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
        """The first and last notes of two passages that are alike, and mostly new."""
        tried = np.zeros(len(self._symbols), bool)
        for first, last, start, stop in _best_first(self._aligner.repeats(), 1.5 * self._by_chance):
            one, other = tried[first : last + 1], tried[start : stop + 1]
            if one.sum() + other.sum() <= 0.6 * (len(one) + len(other)):
                one[:] = other[:] = True
                if len(one) <= _LONGEST:
                    yield (first, last), (start, stop)

    def motif_from(self, first: int, last: int) -> list[Match]:
        """Look for a passage, then for what its matches agree on, until that stays the same."""
        figure = self._text(first, last, 0)
        copies = self._copies(figure)
        for _ in range(_ROUNDS):
            if len(copies) < _FEWEST_VOTES:
                return []
            agreed = self._agreed(copies[:_MOST_VOTES])
            if not 3 < len(agreed) // 2 < _LONGEST:
                return []
            if agreed == figure:
                break
            figure, copies = agreed, self._copies(agreed)
        # What nearly matches in more places than it has notes is a commonplace, such as a scale.
        distinctive = _FEWEST_VOTES <= len(copies) <= len(figure[::2])
        return sorted(copy.match for copy in copies) if distinctive else []

    def _text(self, first: int, last: int, transposition: int) -> str:
        letters = self._letters[first : last + 1] - (transposition, 0)
        return "".join(map(chr, letters.ravel()[:-1].tolist()))

    def _within_line(self, match: Match, before: int, after: int) -> tuple[int, int]:
        symbols, line = self._symbols, self._symbols.line[match.start]
        return (
            max(match.start - before, int(symbols.line_starts[line])),
            min(match.stop + after, int(symbols.line_stops[line])),
        )

    def _copies(self, figure: str) -> list[_Copy]:
        """The places where a figure occurs, with the best fit first."""
        letters = np.array(list(map(ord, figure)))
        tune = Tune(letters[::2] - _PITCHES, letters[1::2])
        aligned = self._aligner.matches(tune)
        least = max(self._by_chance + 1, _LIKENESS * aligned.bits.max())
        copies, taken = [], bytearray(len(self._symbols))
        for own_first, own_last, first, last in _best_first(aligned, least):
            if taken.find(1, first, last) >= 0:
                continue
            transposition = int(self._aligner.tune.pitch[last] - tune.pitch[own_last])
            start, stop = self._within_line(
                Match(first, last, 0), own_first, len(tune.wait) - own_last
            )
            if taken.find(1, start, stop) < 0:
                taken[start:stop] = b"\1" * (stop - start)
                edits = _notes_apart(figure, self._text(start, stop, transposition))
                copies.append(_Copy(Match(start, stop, edits), transposition))
        return copies

    def _agreed(self, copies: list[_Copy]) -> str:
        """The stretch of the copies and their surroundings on which they agree most.

        It is empty if that is an exact repeat.
        """
        texts = [
            self._text(*self._within_line(match, _CONTEXT, _CONTEXT), transposition)
            for match, transposition in copies
        ]
        figure = _median(texts)
        votes = np.zeros(len(figure))
        for text in texts:
            for start, _, size in _shared(figure, text):
                votes[start : start + size] += 1
        bits = np.full(len(figure), self._aligner.interval_bits)
        bits[1::2] = self._aligner.wait_bits[list(map(ord, figure[1::2]))]
        gains = (votes - 1) * bits - (len(texts) - votes) * np.minimum(_DISSENT, 2 * bits)
        most, stretch = _best_stretch(gains)
        certain, _ = _best_stretch(np.where(votes == len(texts), gains, -most))
        return "" if certain > _EXACT * most else figure[stretch]


def _best_stretch(gains: np.ndarray) -> tuple[float, slice]:
    """The greatest sum of the letters from one pitch to another."""
    running = np.append(0, gains.cumsum())
    before, after = running[::2], running[1::2]
    last = int((after - np.minimum.accumulate(before)).argmax())
    first = int(before[: last + 1].argmin())
    return after[last] - before[first], slice(2 * first, 2 * last + 1)


def _notes_apart(one: str, other: str) -> int:
    return max(Levenshtein.distance(one[::2], other[::2]), Levenshtein.distance(one, other) // 2)


def _shared(one: str, other: str) -> list[tuple[int, int, int]]:
    """The equal stretches of two texts: their two starts and their size. The last is empty."""
    return [
        (run.a, run.b, run.size) for run in Levenshtein.editops(one, other).as_matching_blocks()
    ]


def _median(texts: list[str]) -> str:
    """A text near all of them: the first, with the readings of the others that bring it nearer."""

    def spread(figure: str) -> int:
        return sum(Levenshtein.distance(figure, text) for text in texts)

    figure = texts[0]
    for text in texts[1:]:
        blocks = [(0, 0, 0), *_shared(figure, text)]
        least = spread(figure)
        for (a, b, size), (a_next, b_next, _) in reversed(list(pairwise(blocks))):
            reading = figure[: a + size] + text[b + size : b_next] + figure[a_next:]
            if (own := spread(reading)) < least:
                figure, least = reading, own
    return figure


def _best_first(aligned: Aligned, least: float) -> Iterator[tuple[int, ...]]:
    """The four ends of each alignment of at least so many bits."""
    order = (-aligned.bits).argsort(kind="stable")[: np.count_nonzero(aligned.bits >= least)]
    return zip(*(column[order].tolist() for column in aligned[1:]), strict=True)
