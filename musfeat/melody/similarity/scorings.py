"""What it gains to align two notes, and what it costs to leave one out."""

from typing import NamedTuple

import numpy as np

from musfeat.melody.similarity.alignment import Side
from musfeat.melody.similarity.melodies import Melodies

# All in units of which an average note that matches gains 40.
NOTE = 40
_OPENING = 44
_SKIPPING = 4
_PER_METRIC_LEVEL = 5
_PER_DOUBLING = 10
"""The cost of a note that is twice as long, for its tune, as the one that it is aligned with."""
_GAIN_PER_DOUBLING = 14
"""Long notes carry a tune, and outlast its variation."""
_WIDEST_DOUBLINGS = 1.5

_STEP = 2


class _Musical:
    """Notes agree by their symbols or, if `transposed`, by pitch class, a step counting a quarter.

    A note that may be an ornament is cheap to leave out: it is a step from the one before, and
    is shorter or metrically weaker.
    """

    largest = 2 * NOTE
    traits: tuple[np.ndarray, ...]
    own_gain: np.ndarray
    """For each note, the gain of aligning it with itself."""

    def __init__(self, melodies: Melodies, transposed: bool) -> None:
        self.transposed = transposed
        self.symbol = melodies.pitch_class if transposed else melodies.symbol
        weaker = np.diff(melodies.weight, prepend=0) < 0
        shorter = melodies.duration < 0.9 * np.roll(melodies.duration, 1)
        ornament = (abs(melodies.interval) <= _STEP) & (weaker | shorter)
        ornament[melodies.start] = False
        self.opening = np.where(ornament, np.int8(_OPENING // 2), np.int8(_OPENING))
        self.skipping = np.where(ornament, np.int8(0), np.int8(_SKIPPING))

    def side(self, notes: np.ndarray, shift: np.ndarray | None) -> Side:
        symbol = self.symbol.take(notes)
        if self.transposed and shift is not None:
            symbol += shift
            symbol -= (symbol >= 12) * np.int8(12)
        traits = (symbol, *(trait.take(notes) for trait in self.traits))
        return Side(traits, self.opening.take(notes), self.skipping.take(notes))

    def _quarters_agreeing(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        same = (query == match).view(np.int8)
        if not self.transposed:
            return same * np.int8(4)
        from_tritone = abs(abs(query - match) - np.int8(6))
        return same * np.int8(3) + (from_tritone >= 6 - _STEP).view(np.int8)


class VariantScoring(_Musical):
    """For whole melodies: notes should also agree in metric weight and in relative length."""

    def __init__(self, melodies: Melodies, transposed: bool) -> None:
        super().__init__(melodies, transposed)
        doublings = np.log2(melodies.duration)
        doublings -= (melodies.totals(doublings) / melodies.length)[melodies.line]
        doublings = doublings.clip(-_WIDEST_DOUBLINGS, _WIDEST_DOUBLINGS)
        quarter_gain = _whole((NOTE + _GAIN_PER_DOUBLING * doublings) / 4)
        weight = melodies.weight * np.int8(_PER_METRIC_LEVEL)
        self.traits = (quarter_gain, weight, _whole(_PER_DOUBLING * doublings))
        self.own_gain = 4 * quarter_gain

    def gain(self, query: list[np.ndarray], match: list[np.ndarray]) -> np.ndarray:
        gain = self._quarters_agreeing(query[0], match[0])
        gain *= np.minimum(query[1], match[1])
        gain -= abs(query[2] - match[2])
        gain -= abs(query[3] - match[3])
        return gain


class ExcerptScoring(_Musical):
    """For a query within a piece, by nothing that depends on where an excerpt was cut.

    Rhythm is the ratio of each duration to the one before, so that of the query's first note is
    unknown, and so is that of its last, whose end was not heard.
    """

    wrong_note = 20
    """Without this cost, a long piece would hold something like any query."""

    def __init__(self, melodies: Melodies, transposed: bool) -> None:
        super().__init__(melodies, transposed)
        doublings = np.diff(np.log2(melodies.duration), prepend=0).clip(-3, 3)
        most = np.full(len(doublings), _WIDEST_DOUBLINGS * _PER_DOUBLING, np.int8)
        most[melodies.start] = most[melodies.stop - 1] = 0
        self.traits = (_whole(_PER_DOUBLING * doublings), most)
        self.own_gain = np.full(len(doublings), NOTE, np.int8)

    def gain(self, query: list[np.ndarray], match: list[np.ndarray]) -> np.ndarray:
        gain = self._quarters_agreeing(query[0], match[0])
        gain *= np.int8((NOTE + self.wrong_note) // 4)
        gain -= np.int8(self.wrong_note)
        gain -= np.minimum(abs(query[1] - match[1]), query[2])
        return gain


class PassageScoring(ExcerptScoring):
    """For stretches of both lines. It is strict, or unrelated music would add up to a passage."""

    wrong_note = 60
    largest = 3 * NOTE

    def __init__(self, melodies: Melodies, transposed: bool) -> None:
        super().__init__(melodies, transposed)
        self.opening = self.opening + self.opening // 4
        self.skipping = 4 * self.skipping + np.int8(12)


class EditCosts(NamedTuple):
    """Whole numbers, for turning the query into the match."""

    insert: int
    delete: int
    substitute: int


class EditScoring:
    """Levenshtein's distance, as a negative score."""

    transposed = False

    def __init__(self, melodies: Melodies, costs: EditCosts) -> None:
        self.symbol, self.costs, self.largest = melodies.symbol, costs, max(costs)

    def side(self, notes: np.ndarray, shift: np.ndarray | None) -> Side:
        skipping = self.costs.delete if shift is None else self.costs.insert
        free = np.zeros(notes.shape, np.int8)
        return Side((self.symbol.take(notes),), free, np.full(notes.shape, skipping, np.int32))

    def gain(self, query: list[np.ndarray], match: list[np.ndarray]) -> np.ndarray:
        return (query[0] != match[0]) * np.int32(-self.costs.substitute)


def _whole(values: np.ndarray) -> np.ndarray:
    # The nudge keeps a value that lies halfway from going either way with the tempo.
    return np.rint(values + 1e-3).astype(np.int8)
