"""Four features that are enough to tell a jig, from Michael Cuthbert's class at MIT."""

from musfeat.errors import Undefined
from musfeat.features.declaration import feature, fraction
from musfeat.score import Metre, Score
from musfeat.theory.metre import check_not_played


def _first_metre(score: Score) -> Metre:
    check_not_played(score)
    if not score.metres:
        raise Undefined("no metre")
    return score.metres[0]


@feature(discrete=True, sentinel=0, notation=True)
def time_signature_numerator(score: Score) -> int:
    """The upper number of the first time signature."""
    return _first_metre(score).numerator


@feature(discrete=True, sentinel=0, notation=True)
def time_signature_denominator(score: Score) -> int:
    """The lower number of the first time signature."""
    return _first_metre(score).denominator


@feature(notation=True)
def eighth_note_fraction(score: Score) -> float:
    """Fraction of notes that are eighth notes."""
    check_not_played(score)
    return fraction(score.notes.duration == 0.5)


@feature(discrete=True, notation=True)
def sharps(score: Score) -> int:
    """The number of sharps in the first key signature; flats count as negative."""
    if not score.keys:
        raise Undefined("no key signature")
    return score.keys[0].sharps
