"""N-grams of the top line's rhythm and articulation. A note lasts until the next one starts."""

from musfeat.features.declaration import feature
from musfeat.features.ngrams.grams import BatchCounts, LineGrams
from musfeat.scores import Scores
from musfeat.theory.joined_lines import melody_lines
from musfeat.theory.metre import check_not_played

_RATIOS = LineGrams("duration-ratio")
_PLACED = LineGrams("duration+position")
_MARKED = LineGrams("articulation+position")


@feature(vocabulary=_RATIOS, notation=True)
def duration_ratio(scores: Scores) -> BatchCounts:
    """Runs of each duration in the top line over the one before: `1/3_3` is a dotted rhythm."""
    return _RATIOS.count_each(melody_lines(scores))


@feature(vocabulary=_PLACED, notation=True)
def duration_position(scores: Scores) -> BatchCounts:
    """Runs of durations at positions in the bar, in quarters: `1/2@0` is a downbeat eighth."""
    scores.each(check_not_played)
    return _PLACED.count_each(melody_lines(scores))


@feature(vocabulary=_MARKED, notation=True)
def articulation_position(scores: Scores) -> BatchCounts:
    """Runs of articulations at positions in the bar: `slur@0_slur-end@1/2` is a slurred pair."""
    scores.each(check_not_played)
    return _MARKED.count_each(melody_lines(scores))
