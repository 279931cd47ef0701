"""What sounds together, taken literally: spelled roots, qualities, inversions and sets."""

from functools import cache

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature, fraction
from musfeat.features.statistics import Bins, mean, shares, with_other
from musfeat.runs import distinct
from musfeat.score import Score
from musfeat.theory.chords import (
    DOMINANT_NINTH,
    DOMINANT_SEVENTH,
    MAJOR_THIRD,
    QUALITIES,
    slice_chords,
)
from musfeat.theory.key import key
from musfeat.theory.names import degree_name
from musfeat.theory.slices import pitch_class_sets, slices
from musfeat.theory.spelling import spelling

_ROOTS = range(-6, 11)
_ROOT_BINS = Bins(_ROOTS)
_POSITIONS = ("root", "first", "second", "third")
_TRIADS = [1 | 1 << third | 1 << fifth for third, fifth in ((4, 7), (3, 7), (3, 6), (4, 8))]


@cache
def _set_classes() -> np.ndarray:
    """For each set of pitch classes (one bit each), the transposition with the lowest number."""
    sets = np.arange(4096)
    return np.minimum.reduce([(sets >> shift | sets << 12 - shift) & 4095 for shift in range(12)])


@feature(columns=QUALITIES, notation=True)
def chord_qualities(score: Score) -> np.ndarray:
    """Fraction of the time in which the notes sounding together spell each quality of chord."""
    every = slice_chords(score)
    return shares(every.quality, len(QUALITIES), every.duration)


@feature(columns=with_other(map(degree_name, _ROOTS)), notation=True)
def chord_root_degrees(score: Score) -> np.ndarray:
    """Fraction of whole chords, by duration, with their root on each degree of the main key.

    The root is found by stacking thirds on the spelling: C E G♯ has C, and C E A♭ has A♭.
    """
    every = slice_chords(score)
    whole = every.quality < MAJOR_THIRD
    if not whole.any():
        raise Undefined("no chords")
    return _ROOT_BINS.shares(every.root_fifths[whole] - key(score).fifths, every.duration[whole])


@feature(columns=_POSITIONS[:3], notation=True)
def triad_inversions(score: Score) -> np.ndarray:
    """Fraction of triads, by duration, in root position, first inversion and second inversion."""
    every = slice_chords(score)
    triads = every.quality < DOMINANT_SEVENTH
    return shares(every.inversion[triads], 3, every.duration[triads])


@feature(columns=_POSITIONS, notation=True)
def seventh_inversions(score: Score) -> np.ndarray:
    """Fraction of seventh chords, by duration, in root position and in each inversion."""
    every = slice_chords(score)
    sevenths = (every.quality >= DOMINANT_SEVENTH) & (every.quality < DOMINANT_NINTH)
    return shares(every.inversion[sevenths], 4, every.duration[sevenths])


@feature(columns=("root", "third", "fifth"), notation=True)
def triad_doubling(score: Score) -> np.ndarray:
    """Fraction of the notes of triads that are the root, the third and the fifth."""
    cut, every = slices(score), slice_chords(score)
    in_triad = (every.quality < DOMINANT_SEVENTH)[cut.slice]
    semitones = (score.notes.pitch[cut.note] - every.root[cut.slice])[in_triad] % 12
    return shares(semitones // 3, 3)


@feature(notation=True)
def misspelled_triad_fraction(score: Score) -> float:
    """Fraction of the chords that sound like triads but are spelled otherwise, as C D♯ G."""
    classes = _set_classes()
    sounds = classes[pitch_class_sets(score)]
    if not score.spelled:
        raise Undefined("the notes are not spelled")
    triads = (sounds == classes[_TRIADS, None]).any(axis=0)
    return fraction(slice_chords(score).quality[triads] >= DOMINANT_SEVENTH)


@feature(columns=("sets", "set_classes"), notation=True)
def sonority_variety(score: Score) -> tuple[int, int]:
    """Number of different pitch-class sets, and that number when transpositions count as one."""
    sets = distinct(pitch_class_sets(score))
    return len(sets), len(set(_set_classes()[sets].tolist()))


@feature(columns=("set", "set_class"), notation=True)
def commonest_sonority_fraction(score: Score) -> tuple[float, float]:
    """Fraction of onsets with the commonest pitch-class set, as it is and in any transposition."""
    sets = pitch_class_sets(score)
    return np.bincount(sets).max() / len(sets), np.bincount(_set_classes()[sets]).max() / len(sets)


@feature(notation=True)
def mean_chord_span_in_fifths(score: Score) -> float:
    """Mean distance in fifths between the flattest and the sharpest note that sound together."""
    cut = slices(score)
    fifths = spelling(score)[cut.note]
    span = np.maximum.reduceat(fifths, cut.first) - np.minimum.reduceat(fifths, cut.first)
    return mean(span, cut.duration)
