"""Grace notes and slurs (S-1 and S-2), from any notation; jSymbolic has them only for MEI."""

from musfeat.errors import Undefined
from musfeat.features.declaration import feature, fraction
from musfeat.features.jsymbolic.playing import is_midi
from musfeat.features.statistics import ratio
from musfeat.notes import SLUR_START, SLUR_STOP
from musfeat.score import Score


def _require_notation(score: Score) -> None:
    if is_midi(score):
        raise Undefined("MIDI has no grace notes or slurs")


@feature(jsymbolic="S-1", notation=True)
def number_of_grace_notes(score: Score) -> float:
    """Grace notes, divided by the other pitched notes."""
    _require_notation(score)
    return ratio(len(score.graces), len(score.notes), "no pitched notes")


@feature(jsymbolic="S-2", notation=True)
def number_of_slurs(score: Score) -> float:
    """Fraction of the pitched notes on which a slur starts or ends."""
    _require_notation(score)
    return fraction(score.notes.marks & (SLUR_START | SLUR_STOP) > 0)
