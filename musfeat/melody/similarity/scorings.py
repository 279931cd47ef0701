"""What it gains to align two notes, and what it costs to leave one out."""

from typing import Any, NamedTuple

import numpy as np

from musfeat.melody.similarity.alignment import Side
from musfeat.melody.similarity.melodies import Melodies

NOTE = 60
"""What an average note gains with its equal. All costs are in this unit, and fit into a byte."""

Bytes = Any
"""One signed byte, or an array of them."""

STEP = 2
UNRELATED = 5
"""Pitches that are this many semitones apart, or more, gain nothing unless they are an octave."""
_PER_DOUBLING = 15
"""The cost of a note that is twice as long, in its context, as the one that it is aligned with."""
_WIDEST_DOUBLINGS = 1.5
_PER_METRIC_LEVEL = 7.5
_OTHER_OCTAVE = 15
# Long and accented notes carry a tune, and outlast its variation.
_GAIN_PER_DOUBLING = 0.35
_GAIN_PER_METRIC_LEVEL = 0.15


class _Musical:
    """A scoring in which a note that may be an ornament is cheaper to leave out.

    Such a note is at most a step from the one before, and is shorter or metrically weaker.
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
            symbol = self._compared(symbol if shift is None else symbol + shift).astype(np.int8)
        else:
            symbol = self.melodies.symbol.take(notes)
        traits = (symbol, *(trait.take(notes) for trait in self.traits))
        return Side(traits, *(costs.take(notes) for costs in self.gaps))

    def _compared(self, pitch: np.ndarray) -> np.ndarray:
        return pitch


class VariantScoring(_Musical):
    """For whole melodies: notes should also agree in metric weight and in length.

    Both are measured against the line's own mean, so a rhythm is the same in 3/8 and in 6/4.
    A pitch that is one semitone off earns 40% of a note's gain, one that is four semitones off
    earns 10%, and the octave earns half.
    """

    opening, skipping = (78, 58), (9, 0)

    def __init__(self, melodies: Melodies, transposed: bool) -> None:
        super().__init__(melodies, transposed)
        doublings = melodies.centred(np.log2(melodies.duration))
        doublings = doublings.clip(-_WIDEST_DOUBLINGS, _WIDEST_DOUBLINGS)
        levels = melodies.centred(melodies.weight)
        importance = 1 + _GAIN_PER_DOUBLING * doublings + _GAIN_PER_METRIC_LEVEL * levels
        tenth = _whole(NOTE / 10 * importance.clip(1 / 6, 2))
        self.traits = (tenth, _whole(_PER_METRIC_LEVEL * levels), _whole(_PER_DOUBLING * doublings))
        self.own_gain = melodies.totals(10 * tenth)
        """For each line, the score of aligning it with itself."""

    def gain(self, query: list[np.ndarray], match: list[np.ndarray]) -> np.ndarray:
        if self.transposed:
            semitones = abs(query[0] - match[0])
        else:
            semitones = (query[0] != match[0]).view(np.int8) * np.int8(UNRELATED)
        tenth = np.minimum(query[1], match[1])
        return variant_gain(semitones, tenth, query[2] - match[2], query[3] - match[3])


def variant_gain(semitones: Bytes, tenth: Bytes, level: Bytes, length: Bytes) -> Bytes:
    """The gain of aligning two notes, from how far apart they are in pitch, metre and length.

    `tenth` is a tenth of what the lighter note gains with its equal. NumPy calls this on arrays
    and Numba on single notes. The casts stop Numba from widening the numbers, which is slower.
    """
    byte: Any = np.int8
    same_class = byte(byte((semitones == 0) | (semitones == 12)) * byte(5))
    near = byte(byte(byte(UNRELATED) - semitones) * byte(semitones < UNRELATED))
    return byte(byte(byte(same_class + near) * tenth) - byte(abs(level)) - byte(abs(length)))


class ExcerptScoring(_Musical):
    """For a query within a piece. It uses nothing that depends on where the excerpt was cut.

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

    def _compared(self, pitch: np.ndarray) -> np.ndarray:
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
