"""N-grams of the pitches of the top line."""

from musfeat.features.declaration import feature
from musfeat.features.ngrams.grams import Counts, LineGrams
from musfeat.score import Score
from musfeat.theory.lines import melody_line

_INTERVALS = LineGrams("interval")
_DEGREES = LineGrams("degree")
_LINKED = LineGrams("interval+duration-ratio")


@feature(vocabulary=_INTERVALS)
def interval(score: Score) -> Counts:
    """Runs of intervals in the top line, in semitones: `+2_-1` is a tone up, a semitone down."""
    return _INTERVALS.count(melody_line(score))


@feature(vocabulary=_DEGREES)
def degree(score: Score) -> Counts:
    """Runs of scale degrees in the top line, named as in major: `5_b3_1` is a minor triad."""
    return _DEGREES.count(melody_line(score))


@feature(vocabulary=_LINKED, notation=True)
def interval_ratio(score: Score) -> Counts:
    """Runs of intervals with duration ratios: `+5@2` is a fourth up to a note twice as long."""
    return _LINKED.count(melody_line(score))
