"""How many pitches sound together, and what chords they make (C-3 to C-7, C-27 to C-35)."""

from typing import NamedTuple

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.histogram import Histogram, Timed
from musfeat.features.jsymbolic.playing import (
    WRAPPED,
    played,
)
from musfeat.features.jsymbolic.slices import Slices, slices
from musfeat.features.statistics import ratios
from musfeat.runs import changes
from musfeat.scores import Scores, batch_view, require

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
    class_counts: Timed
    """How many pitch classes sound together."""
    type_ticks: np.ndarray
    changes: np.ndarray


@batch_view
def chords(scores: Scores) -> Chords:
    cut = slices(scores)
    classes = np.bitwise_or.reduceat(1 << WRAPPED[cut.tone_pitch], cut.first_tone)
    count = np.bitwise_count(classes).astype(int)
    voicings = _voicings(cut, count) if cut.has_chords else classes
    return Chords(
        class_counts=Timed(cut.pieces(count), cut.duration),
        type_ticks=cut.pieces(TYPES_OF_SETS[classes]).tally(12, cut.duration)[:, :NO_CHORD],
        changes=cut.pieces(changes(voicings) | changes(cut.pieces.index)).sum() - 1,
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


@batch_view
def pitch_counts(scores: Scores) -> Timed:
    cut = slices(scores)
    return Timed(cut.pieces(cut.size), cut.duration)


@batch_view
def types(scores: Scores) -> Histogram:
    ticks = chords(scores).type_ticks
    require(ticks.max(axis=1), "no chords")
    return Histogram(ticks)


@feature(jsymbolic="C-3", columns=TYPE_NAMES, notation=True)
def chord_type_histogram(scores: Scores) -> np.ndarray:
    """Share of each type of chord in the time in which two or more pitch classes sound.

    Inversion and doubling are ignored. A complex chord has five classes or more.
    """
    return types(scores).shares


@feature(jsymbolic="C-4", notation=True)
def average_number_of_simultaneous_pitch_classes(scores: Scores) -> np.ndarray:
    """Mean number of pitch classes that sound together, over the time without rests."""
    return chords(scores).class_counts.mean


@feature(jsymbolic="C-5", notation=True)
def variability_of_number_of_simultaneous_pitch_classes(scores: Scores) -> np.ndarray:
    """Standard deviation of the number of pitch classes sounding, over the time without rests."""
    return chords(scores).class_counts.spread


@feature(jsymbolic="C-6", notation=True)
def average_number_of_simultaneous_pitches(scores: Scores) -> np.ndarray:
    """Mean number of different pitches that sound together, over the time without rests."""
    return pitch_counts(scores).mean


@feature(jsymbolic="C-7", notation=True)
def variability_of_number_of_simultaneous_pitches(scores: Scores) -> np.ndarray:
    """Standard deviation of the number of pitches sounding, over the time without rests."""
    return pitch_counts(scores).spread


@feature(jsymbolic="C-27", notation=True)
def chord_duration(scores: Scores) -> np.ndarray:
    """Mean quarter notes for which the same pitch classes sound in the same order from the
    bass.

    Rests neither end a chord nor add to it, and each change of chord takes up one tick.

    Differs from jSymbolic: only where the tempo changes, since it times chords in seconds.
    """
    found = chords(scores)
    ticks = (found.class_counts.total - found.changes) / (found.changes + 1)
    return ticks / played(scores).resolution


@feature(jsymbolic="C-28", notation=True)
def partial_chords(scores: Scores) -> np.ndarray:
    """Share of the chords, by duration, that have just two pitch classes."""
    return types(scores).share(TWO)


@feature(jsymbolic="C-29", notation=True)
def standard_triads(scores: Scores) -> np.ndarray:
    """Share of the chords, by duration, that are major or minor triads."""
    return types(scores).share(MAJOR, MINOR)


@feature(jsymbolic="C-30", notation=True)
def diminished_and_augmented_triads(scores: Scores) -> np.ndarray:
    """Share of the chords, by duration, that are diminished or augmented triads."""
    return types(scores).share(DIMINISHED, AUGMENTED)


@feature(jsymbolic="C-31", notation=True)
def dominant_seventh_chords(scores: Scores) -> np.ndarray:
    """Share of the chords, by duration, that are dominant sevenths."""
    return types(scores).share(DOMINANT_SEVENTH)


@feature(jsymbolic="C-32", notation=True)
def seventh_chords(scores: Scores) -> np.ndarray:
    """Share of the chords, by duration, that are dominant, major or minor sevenths."""
    return types(scores).share(DOMINANT_SEVENTH, MAJOR_SEVENTH, MINOR_SEVENTH)


@feature(jsymbolic="C-33", notation=True)
def non_standard_chords(scores: Scores) -> np.ndarray:
    """Share of the chords, by duration, that have three pitch classes or more and count in
    neither `standard_triads` nor `seventh_chords`.
    """
    return types(scores).share(DIMINISHED, AUGMENTED, OTHER_THREE, OTHER_FOUR, COMPLEX)


@feature(jsymbolic="C-34", notation=True)
def complex_chords(scores: Scores) -> np.ndarray:
    """Share of the chords, by duration, that have five pitch classes or more."""
    return types(scores).share(COMPLEX)


@feature(jsymbolic="C-35", notation=True)
def minor_major_triad_ratio(scores: Scores) -> np.ndarray:
    """Duration of the minor triads, divided by that of the major triads."""
    ticks = types(scores).counts
    return ratios(ticks[:, MINOR], ticks[:, MAJOR], "no major triads")
