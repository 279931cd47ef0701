"""Cadences: the chord on which each phrase ends, and the one that leads to it."""

from functools import cache
from typing import NamedTuple

from musfeat.piece import view
from musfeat.score import Score
from musfeat.theory.chords import QUALITIES, UNISON, slice_chords
from musfeat.theory.key import key
from musfeat.theory.lines import melody
from musfeat.theory.phrases import phrase_ends
from musfeat.theory.slices import pitch_class_sets, slices
from musfeat.theory.spelling import local_tonic

CADENCES = (
    *("perfect_authentic", "imperfect_authentic", "half"),
    *("phrygian", "plagal", "deceptive", "other"),
)

_RESTING = {"major", "minor", "major_third", "minor_third", "open_fifth", "unison"}
_DOMINANT = {"major", "dominant_seventh", "dominant_ninth", "major_third", "open_fifth"}
_LEADING = {"diminished", "half_diminished_seventh", "diminished_seventh", "minor_third"}

_LOOK_BACK = 48
"""For how many slices the last chord may be repeated or broken."""


class _Chord(NamedTuple):
    """Pitch classes; `notes` has a bit for each."""

    root: int
    quality: str
    bass: int
    notes: int

    def has(self, pitch_class: int) -> bool:
        return bool(self.notes >> pitch_class % 12 & 1)


@view
def cadences(score: Score) -> list[str]:
    """The kind of each phrase's cadence; the last is judged in the key of the whole piece."""
    every, cut = slice_chords(score), slices(score)
    arrivals = cut.onset.searchsorted(melody(score).onset[phrase_ends(score)], "right") - 1
    # Other voices may still be resolving under the melody's last note.
    arrivals[-1] = len(cut.onset) - 1
    tonics = 7 * local_tonic(score)[cut.bass[arrivals]] % 12
    tonics[-1] = key(score).tonic
    tops = score.notes.pitch[cut.top[arrivals]] % 12
    roots, qualities, basses, sets = (
        column.tolist()
        for column in (every.root, every.quality, every.bass, pitch_class_sets(score))
    )

    def chord(index: int) -> _Chord:
        return _Chord(roots[index], QUALITIES[qualities[index]], basses[index], sets[index])

    def approach(index: int) -> _Chord | None:
        """The latest other harmony: not the arrival broken, nor a dissonance over its bass."""
        foreign = ~_own_notes(roots[index], sets[index])
        for before in range(index - 1, max(index - _LOOK_BACK, -1), -1):
            if sets[before] & foreign and qualities[before] != UNISON:
                found = chord(before)
                if found.bass != basses[index] or found.quality in ("major", "minor"):
                    return found
        return None

    return [
        _kind(before, chord(index), tonic, top) if (before := approach(index)) else "other"
        for index, tonic, top in zip(arrivals.tolist(), tonics.tolist(), tops.tolist(), strict=True)
    ]


@cache
def _own_notes(root: int, notes: int) -> int:
    """A chord's pitch classes with those that complete its triad."""
    thirds = [third for third in (3, 4) if notes >> (root + third) % 12 & 1] or [3, 4]
    return notes | sum(1 << (root + semitones) % 12 for semitones in (0, *thirds, 7))


def _kind(approach: _Chord, arrival: _Chord, tonic: int, top: int) -> str:
    source, goal = (approach.root - tonic) % 12, (arrival.root - tonic) % 12
    root_rise, bass_rise = (goal - source) % 12, (arrival.bass - approach.bass) % 12
    if goal == 7 and arrival.quality in _DOMINANT:
        return "phrygian" if bass_rise == 11 else "half"
    if arrival.quality not in _RESTING:
        return "other"
    # The bass tells a dominant even when anticipations or missing notes hide its root.
    on_dominant = (arrival.root - approach.bass) % 12 == 5
    if on_dominant and (approach.has(arrival.root - 1) or approach.has(arrival.root + 2)):
        perfect = arrival.bass == top == arrival.root
        return "perfect_authentic" if perfect else "imperfect_authentic"
    dominant = approach.quality in _DOMINANT
    if (dominant and root_rise == 5) or (approach.quality in _LEADING and root_rise == 1):
        return "imperfect_authentic"
    if dominant and source == 7 and goal in (8, 9):
        return "deceptive"
    if goal == 0 and (source == 5 or bass_rise == 7):
        return "plagal"
    return "phrygian" if bass_rise == 11 and arrival.quality == "major" else "other"
