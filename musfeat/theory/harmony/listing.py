"""An analysis as a list of chords with their bars, key names, numerals and cadences."""

from typing import NamedTuple

import numpy as np

from musfeat.runs import changes
from musfeat.score import Score
from musfeat.theory.cadences import cadences
from musfeat.theory.harmony.analysis import Harmony
from musfeat.theory.key import MINOR
from musfeat.theory.names import pitch_name
from musfeat.theory.slices import is_single_line
from musfeat.theory.spelling import spelled_tonics

_MOST_ACCIDENTALS = 7


class Chord(NamedTuple):
    """One harmony of an analysis."""

    onset: float
    """In quarter notes from the start of the piece."""
    bar: int
    """As printed in the score."""
    beat: float
    """From 1, in felt beats: dotted quarters in 6/8."""
    key: str
    """As in `C`, `f#` or `Bb`; a minor key is in lower case."""
    numeral: str
    """In RomanText."""
    cadence: str
    """`PAC`, `IAC` or `HC` if a cadence arrives on this chord, else empty."""


def listed_chords(score: Score, harmony: Harmony) -> list[Chord]:
    onset = harmony.onset
    bar = score.bars.onset.searchsorted(onset, "right") - 1
    beat_lengths = np.array([metre.beat_length for metre in score.metres] or [1.0])
    metre = np.searchsorted([metre.onset for metre in score.metres[1:]], onset, "right")
    beat = ((onset - score.bars.downbeat[bar]) / beat_lengths[metre] + 1).round(6)
    kinds = [""] * len(onset)
    if not is_single_line(score):
        for kind, arrivals in cadences(score, harmony).items():
            for arrival in arrivals.tolist():
                kinds[arrival] = kind
    places = onset.tolist(), score.bars.number[bar].tolist(), beat.tolist()
    return list(map(Chord, *places, _key_names(score, harmony), harmony.numerals, kinds))


def _key_names(score: Score, harmony: Harmony) -> list[str]:
    new = changes(2 * harmony.tonic + harmony.mode)
    first_notes, mode = score.notes.onset.searchsorted(harmony.onset[new]), harmony.mode[new]
    fifths = spelled_tonics(score, first_notes, harmony.tonic[new], mode)
    sharps = fifths - 3 * mode
    fifths -= 12 * np.round(sharps / 12).astype(int) * (abs(sharps) > _MOST_ACCIDENTALS)
    names = [
        pitch_name(tonic).lower() if own_mode == MINOR else pitch_name(tonic)
        for tonic, own_mode in zip(fifths.tolist(), mode.tolist(), strict=True)
    ]
    return [names[passage] for passage in (new.cumsum() - 1).tolist()]
