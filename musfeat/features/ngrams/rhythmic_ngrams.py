"""N-grams of the top line's rhythm and articulation. A note lasts until the next one starts."""

from musfeat.features.declaration import feature
from musfeat.features.ngrams.grams import Counts, LineGrams
from musfeat.score import Score
from musfeat.theory.lines import melody_line
from musfeat.theory.metre import check_not_played

_RATIOS = LineGrams("duration-ratio")
_PLACED = LineGrams("duration+position")
_MARKED = LineGrams("articulation+position")


@feature(vocabulary=_RATIOS, notation=True)
def duration_ratio(score: Score) -> Counts:
    """Runs of each duration in the top line over the one before: `1/3_3` is a dotted rhythm."""
    return _RATIOS.count(melody_line(score))


@feature(vocabulary=_PLACED, notation=True)
def duration_position(score: Score) -> Counts:
    """Runs of durations at positions in the bar, in quarters: `1/2@0` is a downbeat eighth."""
    check_not_played(score)
    return _PLACED.count(melody_line(score))


@feature(vocabulary=_MARKED, notation=True)
def articulation_position(score: Score) -> Counts:
    """Runs of articulations at positions in the bar: `slur@0_slur-end@1/2` is a slurred pair."""
    check_not_played(score)
    return _MARKED.count(melody_line(score))
