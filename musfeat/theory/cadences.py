"""Cadences: the two chords at the end of each phrase."""

import numpy as np

from musfeat.errors import Undefined
from musfeat.piece import view
from musfeat.score import Score
from musfeat.theory.chords import OTHER, QUALITIES, UNISON, slice_chords
from musfeat.theory.key import key
from musfeat.theory.outer_voices import melody, phrase_ends
from musfeat.theory.slices import slices
from musfeat.theory.spelling import local_tonic

CADENCES = (
    *("perfect_authentic", "imperfect_authentic", "half"),
    *("phrygian", "plagal", "deceptive", "other"),
)

_RESTING = {"major", "minor", "major_third", "minor_third", "open_fifth", "unison"}
_DOMINANT = {"major", "dominant_seventh", "dominant_ninth", "major_third", "open_fifth"}
_LEADING = {"diminished", "half_diminished_seventh", "diminished_seventh"}


@view
def cadences(score: Score) -> list[str]:
    """The kind of each phrase's cadence; the last is judged in the key of the whole piece."""
    every, cut = slice_chords(score), slices(score)
    arrivals = cut.onset.searchsorted(melody(score).onset[phrase_ends(score)], "right") - 1
    # Other voices may still be resolving under the melody's last note.
    arrivals[-1] = len(cut.onset) - 1
    tonic = 7 * local_tonic(score)[cut.bass[arrivals]]
    tonic[-1] = key(score).tonic

    named = ((every.quality != OTHER) & (every.quality != UNISON)).nonzero()[0]
    if not len(named):
        raise Undefined("no chords")
    roots = every.root[named]
    latest = np.maximum(named.searchsorted(arrivals) - 1, 0)
    new_root = np.concatenate(([0], (roots[1:] != roots[:-1]).nonzero()[0] + 1))
    before_run = np.maximum(new_root[new_root.searchsorted(latest, "right") - 1] - 1, 0)
    approaches = named[np.where(roots[latest] == every.root[arrivals], before_run, latest)]

    columns = (
        (every.root[approaches] - tonic) % 12,
        every.quality[approaches],
        (every.root[arrivals] - tonic) % 12,
        every.quality[arrivals],
        (every.bass[arrivals] - every.bass[approaches]) % 12,
        (score.notes.pitch[cut.top[arrivals]] - every.root[arrivals]) % 12,
    )
    kinds = map(_kind, *(column.tolist() for column in columns))
    return [
        kind if led else "other" for kind, led in zip(kinds, approaches < arrivals, strict=True)
    ]


def _kind(
    from_root: int, from_quality: int, to_root: int, to_quality: int, bass_rise: int, top: int
) -> str:
    """Roots are semitones above the tonic, and `top` above the last root."""
    approach, arrival = QUALITIES[from_quality], QUALITIES[to_quality]
    root_rise = (to_root - from_root) % 12
    if to_root == 7 and arrival in _DOMINANT:
        return "phrygian" if bass_rise == 11 else "half"
    if arrival not in _RESTING:
        return "other"
    if approach in _DOMINANT and root_rise == 5:
        return "perfect_authentic" if bass_rise == 5 and top == 0 else "imperfect_authentic"
    if approach in _LEADING and root_rise == 1:
        return "imperfect_authentic"
    if approach in _DOMINANT and from_root == 7 and to_root in (8, 9):
        return "deceptive"
    if from_root == 5 and to_root == 0:
        return "plagal"
    return "phrygian" if bass_rise == 11 and root_rise == 2 else "other"
