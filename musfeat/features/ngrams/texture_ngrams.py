"""N-grams of what lies under the top line. An unaccompanied melody has none of them."""

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.ngrams.grams import NONE, Counts, Grams, LineGrams, count_grams
from musfeat.runs import changes
from musfeat.score import Score
from musfeat.theory.chords import QUALITIES, chords
from musfeat.theory.key import key
from musfeat.theory.lines import bass_line
from musfeat.theory.names import roman_numeral, simplest_fifths
from musfeat.theory.slices import is_single_line


def _numeral(symbol: int) -> str:
    root, quality = divmod(symbol, len(QUALITIES))
    return roman_numeral(simplest_fifths(root), quality)


_INTERVALS = LineGrams("interval")
_NUMERALS = Grams(_numeral, 12 * len(QUALITIES))


@feature(vocabulary=_INTERVALS)
def bass_interval(score: Score) -> Counts:
    """Runs of intervals in the lowest line, in semitones."""
    if score.notes and is_single_line(score):
        return NONE
    return _INTERVALS.count(bass_line(score))


@feature(vocabulary=_NUMERALS)
def chord(score: Score) -> Counts:
    """Runs of different chords, as Roman numerals in the key of the piece: `ii_V7_I`."""
    tonic = key(score).tonic
    try:
        found = chords(score)
    except Undefined:
        return NONE
    symbols = (found.root - tonic) % 12 * len(QUALITIES) + found.quality
    return count_grams([symbols[changes(symbols)]])
