"""Chords in their keys: roots, Roman numerals and progressions.

Only whole chords count: triads, sevenths, ninths and augmented sixths.
"""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.statistics import Bins, shares, with_other
from musfeat.piece import view
from musfeat.score import Score
from musfeat.theory.chords import MAJOR_THIRD, QUALITIES, Chords, merged, slice_chords
from musfeat.theory.key import MAJOR, MINOR, key, local_keys
from musfeat.theory.names import degree_name, interval_name, roman_numeral, simplest_fifths
from musfeat.theory.slices import slices
from musfeat.theory.spelling import local_tonic

_ROOTS = range(-6, 11)
_ROOT_BINS = Bins(_ROOTS)
_RISES = [interval_name(simplest_fifths(semitones)) for semitones in range(1, 12)]

# A numeral is coded as its root, in fifths from the tonic, times the qualities, plus its quality.
_CODES = {
    roman_numeral(root, quality): root * len(QUALITIES) + quality
    for root in _ROOTS
    for quality in range(MAJOR_THIRD)
}
_APPLIED = "I7 II II7 III III7 VI VI7 VII VII7 #io #io7 #iio7 #ivo #ivo7 #ivh7 #vo #vo7"
_ROLES = {
    MAJOR: {
        "tonic": "I IM7 iii iii7 vi vi7",
        "subdominant": "ii ii7 IV IVM7",
        "dominant": "V V7 V9 viio viih7",
        "borrowed": "i iio iih7 bIII iv iv7 v bVI bVII viio7",
        "applied": f"{_APPLIED} iiio",
        "altered": "bII I+ V+ #IVaug6 IIaug6",
    },
    MINOR: {
        "tonic": "i i7 bIII bIIIM7 bVI bVIM7",
        "subdominant": "iio iih7 iv iv7",
        "dominant": "V V7 V9 v v7 bVII viio viio7",
        "borrowed": "I ii ii7 IV IV7 vio vih7",
        "applied": "I7 II II7 bIII7 bVII7 iiio iiio7 #ivo #ivo7",
        "altered": "bII bIII+ #IVaug6 IIaug6",
    },
}
_ROLE_NAMES = with_other(_ROLES[MAJOR])
_NUMERALS = [
    (mode, numeral, role)
    for mode, roles in _ROLES.items()
    for role, numerals in enumerate(roles.values())
    for numeral in numerals.split()
]
_NUMERAL_BINS = Bins([2 * _CODES[numeral] + mode for mode, numeral, _ in _NUMERALS])
_ROLE_OF_BIN = np.array([*(role for *_, role in _NUMERALS), len(_ROLE_NAMES) - 1])


@view
def _whole_chords(score: Score) -> Chords:
    every = slice_chords(score)
    return merged(every, every.quality < MAJOR_THIRD)


@view
def _numeral_shares(score: Score) -> np.ndarray:
    chords, passages = _whole_chords(score), local_keys(score)
    note = score.notes.onset.searchsorted(chords.onset)
    mode = passages.mode[passages.start.searchsorted(note, "right") - 1]
    root = chords.root_fifths - local_tonic(score)[note]
    if not score.spelled:
        root = (root + 5) % 12 - 5
    return _NUMERAL_BINS.shares(
        2 * (root * len(QUALITIES) + chords.quality) + mode, chords.duration
    )


@feature(columns=with_other(map(degree_name, _ROOTS)))
def chord_root_degrees(score: Score) -> np.ndarray:
    """Fraction of chord time with its root on each degree of the main key.

    The root is found by stacking thirds on the spelling: C E G♯ has C, and C E A♭ has A♭.
    """
    chords = _whole_chords(score)
    return _ROOT_BINS.shares(chords.root_fifths - key(score).fifths, chords.duration)


@feature(
    columns=with_other(f"{('major', 'minor')[mode]}_{numeral}" for mode, numeral, _ in _NUMERALS)
)
def roman_numerals(score: Score) -> np.ndarray:
    """Fraction of chord time on each Roman numeral of a major or minor local key.

    Roots are named against the major scale; `o` is diminished and `h` half-diminished.
    """
    return _numeral_shares(score)


@feature(columns=_ROLE_NAMES)
def harmonic_functions(score: Score) -> np.ndarray:
    """Fraction of chord time by role in the local key.

    Borrowed chords are from the parallel key, as ii° in major; applied chords are dominants and
    leading-note chords of other degrees; altered ones are Neapolitan or augmented.
    """
    return np.bincount(_ROLE_OF_BIN, _numeral_shares(score))


@feature(columns=_RISES)
def root_progressions(score: Score) -> np.ndarray:
    """Fraction of the changes of root that rise by each interval; a falling fifth is P4."""
    return _rises(_whole_chords(score).root)


@feature(columns=_RISES)
def chord_bass_progressions(score: Score) -> np.ndarray:
    """Fraction of the changes of bass note between chords that rise by each interval."""
    return _rises(_whole_chords(score).bass)


@feature
def root_change_rate(score: Score) -> float:
    """Changes of root for each onset."""
    root = _whole_chords(score).root
    return np.count_nonzero(root[1:] != root[:-1]) / len(slices(score).onset)


def _rises(pitch_classes: np.ndarray) -> np.ndarray:
    rises = (pitch_classes[1:] - pitch_classes[:-1]) % 12
    return shares(rises[rises > 0] - 1, 11)
