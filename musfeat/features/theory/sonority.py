"""What sounds together, taken literally: spelled roots, qualities, inversions and sets."""

from functools import cache

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.statistics import Bins, weighted_means, with_other
from musfeat.scores import ByPiece, Scores, batch_view, require
from musfeat.theory.chords import (
    DOMINANT_NINTH,
    DOMINANT_SEVENTH,
    MAJOR_THIRD,
    QUALITIES,
)
from musfeat.theory.joined_chords import joined_chords, joined_slices
from musfeat.theory.key import key
from musfeat.theory.names import degree_name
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


@batch_view
def _sets(scores: Scores) -> tuple[ByPiece, ByPiece]:
    """For each slice, its set of pitch classes (one bit each) and the class of that set."""
    cut = joined_slices(scores)
    sets = np.bitwise_or.reduceat(1 << cut.pitch % 12, cut.slices.start)
    return cut.pieces(sets), cut.pieces(_set_classes()[sets])


@batch_view
def _set_counts(scores: Scores) -> list[ByPiece]:
    return [each.occurrences() for each in _sets(scores)]


def _inversions(scores: Scores, chosen: np.ndarray, size: int) -> np.ndarray:
    every, pieces = joined_chords(scores), joined_slices(scores).pieces
    return pieces(every.inversion).where(chosen).shares(size, every.duration[chosen])


@feature(columns=QUALITIES, notation=True)
def chord_qualities(scores: Scores) -> np.ndarray:
    """Fraction of the time in which the notes sounding together spell each quality of chord."""
    every, pieces = joined_chords(scores), joined_slices(scores).pieces
    return pieces(every.quality).shares(len(QUALITIES), every.duration)


@feature(columns=with_other(map(degree_name, _ROOTS)), notation=True)
def chord_root_degrees(scores: Scores) -> np.ndarray:
    """Fraction of whole chords, by duration, with their root on each degree of the main key.

    The root is found by stacking thirds on the spelling: C E G♯ has C, and C E A♭ has A♭.
    """
    every, pieces = joined_chords(scores), joined_slices(scores).pieces
    whole = every.quality < MAJOR_THIRD
    degree = every.root_fifths - pieces.each(scores.numbers(lambda score: key(score).fifths))
    roots = pieces(degree).where(whole).required("no chords")
    return _ROOT_BINS.shares_by_piece(roots, every.duration[whole])


@feature(columns=_POSITIONS[:3], notation=True)
def triad_inversions(scores: Scores) -> np.ndarray:
    """Fraction of triads, by duration, in root position, first inversion and second inversion."""
    return _inversions(scores, joined_chords(scores).quality < DOMINANT_SEVENTH, 3)


@feature(columns=_POSITIONS, notation=True)
def seventh_inversions(scores: Scores) -> np.ndarray:
    """Fraction of seventh chords, by duration, in root position and in each inversion."""
    quality = joined_chords(scores).quality
    return _inversions(scores, (quality >= DOMINANT_SEVENTH) & (quality < DOMINANT_NINTH), 4)


@feature(columns=("root", "third", "fifth"), notation=True)
def triad_doubling(scores: Scores) -> np.ndarray:
    """Fraction of the notes of triads that are the root, the third and the fifth."""
    cut, every = joined_slices(scores), joined_chords(scores)
    in_triad = cut.slices.each(every.quality < DOMINANT_SEVENTH)
    semitones = (cut.pitch - cut.slices.each(every.root)) % 12
    return cut.entries(semitones // 3).where(in_triad).shares(3)


@feature(notation=True)
def misspelled_triad_fraction(scores: Scores) -> np.ndarray:
    """Fraction of the chords that sound like triads but are spelled otherwise, as C D♯ G."""
    _, sounds = _sets(scores)
    require(scores.numbers(lambda score: score.spelled), "the notes are not spelled")
    triads = (sounds.values == _set_classes()[_TRIADS, None]).any(axis=0)
    return sounds.pieces(joined_chords(scores).quality >= DOMINANT_SEVENTH).where(triads).fraction()


@feature(columns=("sets", "set_classes"), notation=True)
def sonority_variety(scores: Scores) -> np.ndarray:
    """Number of different pitch-class sets, and that number when transpositions count as one."""
    return np.column_stack([counts.count for counts in _set_counts(scores)])


@feature(columns=("set", "set_class"), notation=True)
def commonest_sonority_fraction(scores: Scores) -> np.ndarray:
    """Fraction of onsets with the commonest pitch-class set, as it is and in any transposition."""
    return np.column_stack([counts.max() / counts.sum() for counts in _set_counts(scores)])


@feature(notation=True)
def mean_chord_span_in_fifths(scores: Scores) -> np.ndarray:
    """Mean distance in fifths between the flattest and the sharpest note that sound together."""
    cut = joined_slices(scores)
    fifths = cut.slices(scores.of_notes(spelling)[cut.note])
    return weighted_means(cut.pieces(fifths.max() - fifths.min()), cut.duration)
