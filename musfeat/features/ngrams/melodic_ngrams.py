"""N-grams of the pitches of the top line."""

from musfeat.features.declaration import feature
from musfeat.features.ngrams.grams import BatchCounts, LineGrams
from musfeat.scores import Scores
from musfeat.theory.joined_lines import melody_lines

_INTERVALS = LineGrams("interval")
_DEGREES = LineGrams("degree")
_LINKED = LineGrams("interval+duration-ratio")


@feature(vocabulary=_INTERVALS)
def interval(scores: Scores) -> BatchCounts:
    """Runs of intervals in the top line, in semitones: `+2_-1` is a tone up, a semitone down."""
    return _INTERVALS.count_each(melody_lines(scores))


@feature(vocabulary=_DEGREES)
def degree(scores: Scores) -> BatchCounts:
    """Runs of scale degrees in the top line, named as in major: `5_b3_1` is a minor triad."""
    return _DEGREES.count_each(melody_lines(scores))


@feature(vocabulary=_LINKED, notation=True)
def interval_ratio(scores: Scores) -> BatchCounts:
    """Runs of intervals with duration ratios: `+5@2` is a fourth up to a note twice as long."""
    return _LINKED.count_each(melody_lines(scores))
