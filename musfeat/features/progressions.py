"""Counting chords by numeral, function and progression, whether analysed or given as symbols."""

import numpy as np

from musfeat.features.ngrams.grams import Counts, Grams, count_grams
from musfeat.features.statistics import with_other
from musfeat.melody.viewpoints import NO_SYMBOL
from musfeat.runs import changes
from musfeat.scores import ByPiece, Groups
from musfeat.theory.harmony.numerals import chord_name
from musfeat.theory.harmony.qualities import QUALITIES
from musfeat.theory.key import MAJOR, MINOR
from musfeat.theory.names import interval_name, simplest_fifths

RISES = [interval_name(simplest_fifths(semitones)) for semitones in range(1, 12)]

_NAMES = [chord_name(degree, quality) for degree in range(12) for quality in range(len(QUALITIES))]
_APPLIED = "V/V V7/V viio/V viio7/V V7/IV viio/IV viio7/IV"
_ALTERED = "bII It Fr Ger"
_BY_FUNCTION = {
    MAJOR: {
        "tonic": "I IM7 iii iii7 vi vi7",
        "subdominant": "ii ii7 IV IVM7",
        "dominant": "V V7 viio viih7",
        "borrowed": "i iio iih7 bIII iv iv7 v bVI bVII viio7",
        "applied": f"{_APPLIED} viih7/V V/ii V7/ii viio/ii viio7/ii V/iii V7/iii viio7/iii "
        "V/vi V7/vi viio/vi viio7/vi",
        "altered": f"{_ALTERED} I+ V+",
    },
    MINOR: {
        "tonic": "i i7 bIII bIIIM7 bVI bVIM7",
        "subdominant": "iio iih7 iv iv7",
        "dominant": "V V7 v v7 bVII viio viio7",
        "borrowed": "I ii ii7 IV vio vih7",
        "applied": f"{_APPLIED} V7/bIII V7/bVI V7/bVII",
        "altered": f"{_ALTERED} bIII+",
    },
}
FUNCTIONS = with_other(_BY_FUNCTION[MAJOR])
_LISTED = [
    (mode, name, function)
    for mode, functions in _BY_FUNCTION.items()
    for function, names in enumerate(functions.values())
    for name in names.split()
]
NUMERAL_COLUMNS = with_other(f"{('major', 'minor')[mode]}_{name}" for mode, name, _ in _LISTED)

_COLUMN = np.full((2, len(_NAMES)), len(_LISTED))
for _column, (_mode, _name, _) in enumerate(_LISTED):
    _COLUMN[_mode, _NAMES.index(_name)] = _column
_FUNCTION_OF_COLUMN = np.array([*(function for *_, function in _LISTED), len(FUNCTIONS) - 1])

NUMERAL_GRAMS = Grams(_NAMES.__getitem__, len(_NAMES))


def numeral_shares(
    mode: np.ndarray, degree: ByPiece, quality: np.ndarray, duration: np.ndarray
) -> np.ndarray:
    """Each piece's share of the time in each of NUMERAL_COLUMNS."""
    columns = _COLUMN[mode, degree.values * len(QUALITIES) + quality]
    return degree.pieces(columns).shares(len(NUMERAL_COLUMNS), duration)


def function_shares(of_numerals: np.ndarray) -> np.ndarray:
    """The result of `numeral_shares`, summed into FUNCTIONS."""
    pieces = Groups.sized(np.full(len(of_numerals), len(NUMERAL_COLUMNS)))
    functions = pieces(np.tile(_FUNCTION_OF_COLUMN, len(pieces)))
    return functions.tally(len(FUNCTIONS), of_numerals.ravel())


def rise_shares(pitch_classes: ByPiece) -> np.ndarray:
    """Each piece's share of each of RISES among its changes of pitch class."""
    moves = pitch_classes.differences()
    rises = moves.values % 12
    return moves.pieces(rises - 1).where(rises > 0).shares(len(RISES))


def count_progressions(degree: np.ndarray, quality: np.ndarray, breaks: np.ndarray) -> Counts:
    """The n-grams of different chords. None runs into a chord at which `breaks` is true."""
    symbols = degree * len(QUALITIES) + quality
    kept = changes(symbols) | breaks
    return count_grams([np.insert(symbols[kept], breaks[kept].nonzero()[0], NO_SYMBOL)])
