"""N-grams of what lies under the top line. An unaccompanied melody has none of them."""

from musfeat.features.declaration import feature
from musfeat.features.ngrams.grams import NONE, Counts, LineGrams
from musfeat.features.progressions import NUMERAL_GRAMS, count_progressions
from musfeat.runs import changes
from musfeat.score import Score
from musfeat.theory.harmony.views import tonal_harmony
from musfeat.theory.lines import bass_line
from musfeat.theory.slices import is_single_line

_INTERVALS = LineGrams("interval")


@feature(vocabulary=_INTERVALS)
def bass_interval(score: Score) -> Counts:
    """Runs of intervals in the lowest line, in semitones."""
    if score.notes and is_single_line(score):
        return NONE
    return _INTERVALS.count(bass_line(score))


@feature(vocabulary=NUMERAL_GRAMS, notation=True)
def chord(score: Score) -> Counts:
    """Runs of different harmonies, as Roman numerals in one local key: `ii_V7/V_V`."""
    if is_single_line(score):
        return NONE
    chords = tonal_harmony(score)
    return count_progressions(chords.degree, chords.quality, changes(chords.tonic))
