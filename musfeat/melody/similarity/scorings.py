"""What it gains to align two notes, and what it costs to leave one out."""

from typing import NamedTuple

import numpy as np

from musfeat.melody.similarity.alignment import Side
from musfeat.melody.similarity.melodies import Melodies

NOTE = 60
"""What an average note gains with its equal. All costs are in this unit, and fit into a byte."""

STEP = 2
_PER_DOUBLING = 15
"""The cost of a note that is twice as long, in its context, as the one that it is aligned with."""
_WIDEST_DOUBLINGS = 1.5
_PER_METRIC_LEVEL = 7.5
_OTHER_OCTAVE = 15
# Long and accented notes carry a tune, and outlast its variation.
_GAIN_PER_DOUBLING = 0.35
_GAIN_PER_METRIC_LEVEL = 0.15


class _Musical:
    """A note that may be an ornament is cheaper to leave out.

    It is at most a step from the one before, and is shorter or metrically weaker.
    """

    largest = 2 * NOTE
    opening: tuple[int, int]
    """The cost of a gap that begins with a plain note, and with an ornament."""
    skipping: tuple[int, int]
    traits: tuple[np.ndarray, ...]

    def __init__(self, melodies: Melodies, transposed: bool) -> None:
        self.melodies, self.transposed = melodies, transposed
        weaker = np.diff(melodies.weight, prepend=0) < 0
        shorter = melodies.duration < 0.9 * np.roll(melodies.duration, 1)
        ornament = melodies.follows & (abs(melodies.interval) <= STEP) & (weaker | shorter)
        self.gaps = np.array((self.opening, self.skipping), np.int8)[:, ornament.view(np.int8)]

    def side(self, notes: np.ndarray, shift: np.ndarray | None) -> Side:
        if self.transposed:
            symbol = self.melodies.pitch.take(notes)
            symbol = self._seen(symbol if shift is None else symbol + shift).astype(np.int8)
        else:
            symbol = self.melodies.symbol.take(notes)
        traits = (symbol, *(trait.take(notes) for trait in self.traits))
        return Side(traits, *(costs.take(notes) for costs in self.gaps))

    def _seen(self, pitch: np.ndarray) -> np.ndarray:
        return pitch


class VariantScoring(_Musical):
    """For whole melodies: notes should also agree in metric weight and in length.

    Both are taken against the line's own mean, so that 3/8 and 6/4 are one rhythm. Of a note's
    gain, a pitch one to four semitones off earns four tenths to one, and its octave half.
    """

    opening, skipping = (78, 58), (9, 0)

    def __init__(self, melodies: Melodies, transposed: bool) -> None:
        super().__init__(melodies, transposed)
        doublings = melodies.centred(np.log2(melodies.duration))
        doublings = doublings.clip(-_WIDEST_DOUBLINGS, _WIDEST_DOUBLINGS)
        levels = melodies.centred(melodies.weight)
        worth = 1 + _GAIN_PER_DOUBLING * doublings + _GAIN_PER_METRIC_LEVEL * levels
        tenth = _whole(NOTE / 10 * worth.clip(1 / 6, 2))
        self.traits = (tenth, _whole(_PER_METRIC_LEVEL * levels), _whole(_PER_DOUBLING * doublings))
        self.own_gain = melodies.totals(10 * tenth)
        """For each line, the score of aligning it with itself."""

    def gain(self, query: list[np.ndarray], match: list[np.ndarray]) -> np.ndarray:
        same = query[0] == match[0]
        if self.transposed:
            apart = abs(query[0] - match[0])
            gain = (same | (apart == 12)).view(np.int8) * np.int8(5)
            gain += (np.int8(5) - apart) * (apart < 5).view(np.int8)
        else:
            gain = same.view(np.int8) * np.int8(10)
        gain *= np.minimum(query[1], match[1])
        gain -= abs(query[2] - match[2])
        gain -= abs(query[3] - match[3])
        return gain


class ExcerptScoring(_Musical):
    """For a query within a piece, by nothing that depends on where an excerpt was cut.

    Rhythm is the ratio of each duration to the one before, so that of the query's first note is
    unknown, and so is that of its last, which was cut off. Pitches count without their octave,
    but a change of octave costs a little.
    """

    opening, skipping = (66, 33), (12, 6)
    step_off, wrong = 8, 30
    """Without these costs, a long piece would hold something like any query."""

    def __init__(self, melodies: Melodies, transposed: bool) -> None:
        super().__init__(melodies, transposed)
        doublings = np.diff(np.log2(melodies.duration), prepend=0).clip(-3, 3)
        inner = np.ones(len(doublings), np.int8)
        inner[melodies.start] = inner[melodies.stop - 1] = 0
        # Someone who types equal notes may know only the pitches, so rhythm just breaks ties.
        has_rhythm = melodies.totals(inner & (doublings != 0)) > 0
        most = np.where(has_rhythm, _WIDEST_DOUBLINGS * _PER_DOUBLING, 3).astype(np.int8)
        self.traits = (
            _whole(_PER_DOUBLING * doublings),
            inner * most[melodies.line],
            melodies.interval.clip(-60, 60).astype(np.int8),
            melodies.follows * np.int8(_OTHER_OCTAVE),
        )

    def gain(self, query: list[np.ndarray], match: list[np.ndarray]) -> np.ndarray:
        same = (query[0] == match[0]).view(np.int8)
        gain = same * np.int8(NOTE) - np.int8(self.wrong)
        gain += same * np.int8(self.step_off if self.transposed else self.wrong)
        if self.transposed:
            from_tritone = abs(abs(query[0] - match[0]) - np.int8(6))
            gain += (from_tritone >= 6 - STEP).view(np.int8) * np.int8(self.wrong - self.step_off)
            gain -= (abs(query[3] - match[3]) >= 12 - STEP).view(np.int8) * query[4]
        gain -= np.minimum(abs(query[1] - match[1]), query[2])
        return gain

    def _seen(self, pitch: np.ndarray) -> np.ndarray:
        return pitch - pitch // 12 * 12  # several times as fast as %


class PassageScoring(ExcerptScoring):
    """For stretches of both lines. It is strict, or unrelated music would add up to a passage."""

    opening, skipping = (84, 54), (42, 27)
    step_off, wrong = 50, 90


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
