"""What sounds together, whatever the key: chord qualities, inversions and pitch-class sets."""

from functools import cache

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature, fraction
from musfeat.features.theory.tally import mean, shares
from musfeat.runs import distinct
from musfeat.score import Score
from musfeat.theory.chords import DOMINANT_NINTH, DOMINANT_SEVENTH, QUALITIES, slice_chords
from musfeat.theory.slices import pitch_class_sets, slices
from musfeat.theory.spelling import spelling

_POSITIONS = ("root", "first", "second", "third")
_TRIADS = [1 | 1 << third | 1 << fifth for third, fifth in ((4, 7), (3, 7), (3, 6), (4, 8))]


@cache
def _set_classes() -> np.ndarray:
    """For each set of pitch classes, as twelve bits, its least transposition."""
    sets = np.arange(4096)
    return np.minimum.reduce([(sets >> shift | sets << 12 - shift) & 4095 for shift in range(12)])


@feature(columns=QUALITIES)
def chord_qualities(score: Score) -> np.ndarray:
    """Fraction of the sounding time that each quality of chord takes, by its spelling."""
    every = slice_chords(score)
    return shares(every.quality, len(QUALITIES), every.duration)


@feature(columns=_POSITIONS[:3])
def triad_inversions(score: Score) -> np.ndarray:
    """Fraction of the time of triads that is in root position, first and second inversion."""
    every = slice_chords(score)
    triads = every.quality < DOMINANT_SEVENTH
    return shares(every.inversion[triads], 3, every.duration[triads])


@feature(columns=_POSITIONS)
def seventh_inversions(score: Score) -> np.ndarray:
    """Fraction of the time of seventh chords that is in each position."""
    every = slice_chords(score)
    sevenths = (every.quality >= DOMINANT_SEVENTH) & (every.quality < DOMINANT_NINTH)
    return shares(every.inversion[sevenths], 4, every.duration[sevenths])


@feature(columns=("root", "third", "fifth"))
def triad_doubling(score: Score) -> np.ndarray:
    """Fraction of the notes of triads that are the root, the third and the fifth."""
    cut, every = slices(score), slice_chords(score)
    in_triad = (every.quality < DOMINANT_SEVENTH)[cut.slice]
    semitones = (score.notes.pitch[cut.note] - every.root[cut.slice])[in_triad] % 12
    return shares(semitones // 3, 3)


@feature(notation=True)
def misspelled_triad_fraction(score: Score) -> float:
    """Fraction of the slices that sound as triads which are not spelled as thirds."""
    classes = _set_classes()
    sounds = classes[pitch_class_sets(score)]
    if not score.spelled:
        raise Undefined("the notes are not spelled")
    triads = (sounds == classes[_TRIADS, None]).any(axis=0)
    return fraction(slice_chords(score).quality[triads] >= DOMINANT_SEVENTH)


@feature(columns=("sets", "set_classes"))
def sonority_variety(score: Score) -> tuple[int, int]:
    """How many different pitch-class sets sound, and how many that differ under transposition."""
    sets = distinct(pitch_class_sets(score))
    return len(sets), len(set(_set_classes()[sets].tolist()))


@feature(columns=("set", "set_class"))
def commonest_sonority_fraction(score: Score) -> tuple[float, float]:
    """Fraction of slices with the commonest pitch-class set, and with the commonest set class."""
    sets = pitch_class_sets(score)
    return np.bincount(sets).max() / len(sets), np.bincount(_set_classes()[sets]).max() / len(sets)


@feature
def mean_chord_span_in_fifths(score: Score) -> float:
    """Mean distance on the line of fifths between a slice's flattest and sharpest notes."""
    cut = slices(score)
    fifths = spelling(score)[cut.note]
    span = np.maximum.reduceat(fifths, cut.first) - np.minimum.reduceat(fifths, cut.first)
    return mean(span, cut.duration)
