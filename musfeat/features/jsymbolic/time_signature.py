"""Time signatures (R-1 to R-8)."""

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.playing import is_midi
from musfeat.score import Metre, Score

MIDI_DEFAULT = Metre(0.0, 4, 4)


def _metres(score: Score) -> list[Metre]:
    if not score.metres and not is_midi(score):
        raise Undefined("no metre")
    return score.metres or [MIDI_DEFAULT]


def _first_numerator(score: Score) -> int:
    return _metres(score)[0].numerator


@feature(jsymbolic="R-1", columns=("numerator", "denominator"), notation=True)
def initial_time_signature(score: Score) -> list[float]:
    """The two numbers of the first time signature. A MIDI file without one is in 4/4."""
    first = _metres(score)[0]
    return [first.numerator, first.denominator]


@feature(jsymbolic="R-2", notation=True)
def simple_initial_meter(score: Score) -> float:
    """1 if the first time signature's numerator is 2, 3 or 4, else 0."""
    return _first_numerator(score) in (2, 3, 4)


@feature(jsymbolic="R-3", notation=True)
def compound_initial_meter(score: Score) -> float:
    """1 if the first time signature's numerator is 6, 9, 12, 15, 18 or 24, else 0."""
    return _first_numerator(score) in (6, 9, 12, 15, 18, 24)


@feature(jsymbolic="R-4", notation=True)
def complex_initial_meter(score: Score) -> float:
    """1 if the first time signature's numerator is 5, 7, 9, 11, 13, 15, 22 or 25, else 0."""
    return _first_numerator(score) in (5, 7, 9, 11, 13, 15, 22, 25)


@feature(jsymbolic="R-5", notation=True)
def duple_initial_meter(score: Score) -> float:
    """1 if the first time signature's numerator is 2 or 6, else 0."""
    return _first_numerator(score) in (2, 6)


@feature(jsymbolic="R-6", notation=True)
def triple_initial_meter(score: Score) -> float:
    """1 if the first time signature's numerator is 3 or 9, else 0."""
    return _first_numerator(score) in (3, 9)


@feature(jsymbolic="R-7", notation=True)
def quadruple_initial_meter(score: Score) -> float:
    """1 if the first time signature's numerator is 4 or 12, else 0."""
    return _first_numerator(score) in (4, 12)


@feature(jsymbolic="R-8", notation=True)
def metrical_diversity(score: Score) -> float:
    """Number of different time signatures."""
    return len({(metre.numerator, metre.denominator) for metre in _metres(score)})
