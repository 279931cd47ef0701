"""How many pitches sound together, and what chords they make (C-3 to C-7, C-27 to C-35)."""

from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.histogram import Histogram, tally
from musfeat.features.jsymbolic.playing import WRAPPED
from musfeat.features.jsymbolic.slices import Slices, slices
from musfeat.features.statistics import ratio
from musfeat.piece import view
from musfeat.runs import changes
from musfeat.score import Score

TYPE_NAMES = (
    *("two_classes", "minor", "major", "diminished", "augmented", "other_three"),
    *("minor_seventh", "dominant_seventh", "major_seventh", "other_four", "complex"),
)
TWO, MINOR, MAJOR, DIMINISHED, AUGMENTED, OTHER_THREE = range(6)
MINOR_SEVENTH, DOMINANT_SEVENTH, MAJOR_SEVENTH, OTHER_FOUR, COMPLEX, NO_CHORD = range(6, 12)
SHAPES = {
    MINOR: (0, 3, 7),
    MAJOR: (0, 4, 7),
    DIMINISHED: (0, 3, 6),
    AUGMENTED: (0, 4, 8),
    MINOR_SEVENTH: (0, 3, 7, 10),
    DOMINANT_SEVENTH: (0, 4, 7, 10),
    MAJOR_SEVENTH: (0, 4, 7, 11),
}


def _types_of_sets() -> np.ndarray:
    """The chord type of each set of pitch classes. A set is a number with a bit for each class."""
    by_size = np.array([NO_CHORD, NO_CHORD, TWO, OTHER_THREE, OTHER_FOUR, *[COMPLEX] * 8])
    types = by_size[np.bitwise_count(np.arange(1 << 12))]
    for chord_type, shape in SHAPES.items():
        types[[sum(1 << (root + step) % 12 for step in shape) for root in range(12)]] = chord_type
    return types


TYPES_OF_SETS = _types_of_sets()


class Chords(NamedTuple):
    class_counts: Histogram
    """How many ticks one, two, three or more pitch classes sound together."""
    type_ticks: list[float]
    changes: int


@view
def chords(score: Score) -> Chords:
    cut = slices(score)
    classes = np.bitwise_or.reduceat(1 << WRAPPED[cut.tone_pitch], cut.first_tone)
    count = np.bitwise_count(classes).astype(int)
    voicings = _voicings(cut, count) if cut.has_chords else classes
    return Chords(
        class_counts=tally(count, weights=cut.duration),
        type_ticks=np.bincount(TYPES_OF_SETS[classes], cut.duration, 12)[:NO_CHORD].tolist(),
        changes=int(np.count_nonzero(changes(voicings))) - 1,
    )


def _voicings(cut: Slices, class_count: np.ndarray) -> np.ndarray:
    """For each slice, a number with a hexadecimal digit for each pitch class from the bass up."""
    tone = np.arange(len(cut.tone_pitch))
    slot = cut.tone_slice * 12 + WRAPPED[cut.tone_pitch]
    lowest = np.full(12 * len(class_count), len(tone))
    np.minimum.at(lowest, slot, tone)
    digit = WRAPPED[cut.tone_pitch.compress(lowest[slot] == tone)] + 1
    starts = class_count.cumsum() - class_count
    place = np.arange(len(digit)) - starts.repeat(class_count)
    return np.add.reduceat(digit << 4 * place, starts)


@view
def pitch_counts(score: Score) -> Histogram:
    cut = slices(score)
    return tally(cut.size, weights=cut.duration)


@view
def types(score: Score) -> Histogram:
    ticks = chords(score).type_ticks
    if not any(ticks):
        raise Undefined("no chords")
    return Histogram(ticks)


@feature(jsymbolic="C-3", columns=TYPE_NAMES)
def chord_type_histogram(score: Score) -> np.ndarray:
    """Share of each type of chord in the time in which two or more pitch classes sound.

    Inversion and doubling are ignored. A complex chord has five classes or more.
    """
    return types(score).shares(len(TYPE_NAMES))


@feature(jsymbolic="C-4")
def average_number_of_simultaneous_pitch_classes(score: Score) -> float:
    """Mean number of pitch classes that sound together, over the time without rests."""
    return chords(score).class_counts.mean


@feature(jsymbolic="C-5")
def variability_of_number_of_simultaneous_pitch_classes(score: Score) -> float:
    """Standard deviation of the number of pitch classes sounding, over the time without rests."""
    return chords(score).class_counts.spread


@feature(jsymbolic="C-6")
def average_number_of_simultaneous_pitches(score: Score) -> float:
    """Mean number of different pitches that sound together, over the time without rests."""
    return pitch_counts(score).mean


@feature(jsymbolic="C-7")
def variability_of_number_of_simultaneous_pitches(score: Score) -> float:
    """Standard deviation of the number of pitches sounding, over the time without rests."""
    return pitch_counts(score).spread


@feature(jsymbolic="C-27", notation=True)
def chord_duration(score: Score) -> float:
    """Mean quarter notes for which the same pitch classes sound in the same order from the
    bass.

    Rests neither end a chord nor add to it, and each change of chord takes up one tick.

    Differs from jSymbolic: only where the tempo changes, since it times chords in seconds.
    """
    found = chords(score)
    return (found.class_counts.total - found.changes) / (found.changes + 1) / score.resolution


@feature(jsymbolic="C-28")
def partial_chords(score: Score) -> float:
    """Share of the chords, by duration, that have just two pitch classes."""
    return types(score).share(TWO)


@feature(jsymbolic="C-29")
def standard_triads(score: Score) -> float:
    """Share of the chords, by duration, that are major or minor triads."""
    return types(score).share(MAJOR, MINOR)


@feature(jsymbolic="C-30")
def diminished_and_augmented_triads(score: Score) -> float:
    """Share of the chords, by duration, that are diminished or augmented triads."""
    return types(score).share(DIMINISHED, AUGMENTED)


@feature(jsymbolic="C-31")
def dominant_seventh_chords(score: Score) -> float:
    """Share of the chords, by duration, that are dominant sevenths."""
    return types(score).share(DOMINANT_SEVENTH)


@feature(jsymbolic="C-32")
def seventh_chords(score: Score) -> float:
    """Share of the chords, by duration, that are dominant, major or minor sevenths."""
    return types(score).share(DOMINANT_SEVENTH, MAJOR_SEVENTH, MINOR_SEVENTH)


@feature(jsymbolic="C-33")
def non_standard_chords(score: Score) -> float:
    """Share of the chords, by duration, that have three pitch classes or more and count in
    neither `standard_triads` nor `seventh_chords`.
    """
    return types(score).share(DIMINISHED, AUGMENTED, OTHER_THREE, OTHER_FOUR, COMPLEX)


@feature(jsymbolic="C-34")
def complex_chords(score: Score) -> float:
    """Share of the chords, by duration, that have five pitch classes or more."""
    return types(score).share(COMPLEX)


@feature(jsymbolic="C-35")
def minor_major_triad_ratio(score: Score) -> float:
    """Duration of the minor triads, divided by that of the major triads."""
    ticks = types(score).counts
    return ratio(ticks[MINOR], ticks[MAJOR], "no major triads")
