"""How the melody and the bass are picked from the notes, whatever voices the file has.

A note is left out of the melody if it starts under a higher note that is still held, or if it lies
far below the notes both before and after it in an accompanied passage. The second rule needs no
durations, so it also works where a pianist lets go of a note and leaves it to the pedal. The bass
is the same upside down.
"""

import numpy as np

from musfeat.notes import Notes
from musfeat.runs import run_lengths

_MARGIN = 5
"""A note belongs to the accompaniment if it is more semitones than this below the melody."""
_MARGIN_IN_CHORDS = 12
"""The same for the outer note of a full chord, since a bass leaps by fifths and octaves."""
_FADING = 1
"""The semitones by which a high note's hold on the ear sinks at each further onset."""
_NEARBY = np.ones(13)
_CHORDS_NEARBY = 2
"""A passage is accompanied if this many of the 13 onsets around a note are chords."""

_HIDING_OVERLAP = 0.7
"""The share of a lower note that a held note must overlap to hide it. Less is only legato."""
_PLAYED_OVERLAP = 0.35
"""A held note also hides one that starts in its first half. Players let go early, so for them it is
enough that the note goes on for this share of the time that it has lasted."""
_FINGER_LEGATO = 2
"""Players often hold a note over the next one if that is within this many semitones and in the same
voice. Then the next one is hidden only if it is covered for nearly all of its length."""
_COVERED = 0.95


def outermost(notes: Notes, starts: np.ndarray, upward: int) -> np.ndarray:
    """The index of the highest note of each chord, or the lowest. Of a unison, the longer note.

    Args:
        starts: The index of each chord's first note.
        upward: 1 for the highest notes, and -1 for the lowest.
    """
    if len(starts) == len(notes):
        return starts
    sizes = run_lengths(starts, len(notes))
    height = notes.pitch * upward
    end = np.where(height == np.maximum.reduceat(height, starts).repeat(sizes), notes.end, -1)
    chosen = end == np.maximum.reduceat(end, starts).repeat(sizes)
    return np.maximum.reduceat(np.arange(len(notes)) * chosen, starts)


def outer_line(notes: Notes, starts: np.ndarray, upward: int, played: bool) -> np.ndarray:
    """The indices of the melody's notes if `upward` is 1, and of the bass's if it is -1."""
    return without_hidden(notes, in_register(notes, starts, upward), upward, played)


def in_register(notes: Notes, starts: np.ndarray, upward: int) -> np.ndarray:
    """The outermost note of each chord, unless it lies far inside the notes around it."""
    candidates = outermost(notes, starts, upward)
    if len(notes) - len(starts) >= _CHORDS_NEARBY:
        sizes = run_lengths(starts, len(notes))
        chords_nearby = np.convolve(sizes > 1, _NEARBY)[len(_NEARBY) // 2 :][: len(starts)]
        margin = np.where(sizes > 2, _MARGIN_IN_CHORDS, _MARGIN)
        near = _depth(notes.pitch[candidates] * upward) <= margin
        candidates = candidates[near | (chords_nearby < _CHORDS_NEARBY)]
    return candidates


def without_hidden(notes: Notes, candidates: np.ndarray, upward: int, played: bool) -> np.ndarray:
    """The candidates, one for each onset, that do not start inside a held note further out."""
    onsets, ends = notes.onset[candidates], notes.end[candidates]
    if not np.count_nonzero(ends[:-1] > onsets[1:]):
        return candidates
    kept: list[int] = []
    near, lag_share = (_FINGER_LEGATO, _PLAYED_OVERLAP) if played else (0, 1)
    held_onset = held_end = held_height = held_voice = -np.inf
    for index, onset, end, height, voice in zip(
        candidates.tolist(),
        onsets.tolist(),
        ends.tolist(),
        (notes.pitch[candidates] * upward).tolist(),
        notes.voice[candidates].tolist(),
        strict=True,
    ):
        if held_end > onset and height < held_height:
            overlap = held_end - onset
            starts_early = overlap >= lag_share * (onset - held_onset)
            if height >= held_height - near and voice == held_voice:
                if starts_early and overlap >= _COVERED * (end - onset):
                    continue
            elif starts_early or overlap >= _HIDING_OVERLAP * (end - onset):
                continue
        kept.append(index)
        held_onset, held_end, held_height, held_voice = onset, end, height, voice
    return np.array(kept, np.intp)


def _depth(height: np.ndarray) -> np.ndarray:
    """How far each note lies below both what is left of the notes before it and those after."""
    fading = np.arange(len(height)) * _FADING
    before = np.maximum.accumulate(height + fading) - fading
    after = np.maximum.accumulate((height - fading)[::-1])[::-1] + fading
    return np.minimum(before, after) - height
