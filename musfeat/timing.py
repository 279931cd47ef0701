"""Telling played onsets from quantised ones, and allowing for spread chords and early releases."""

from dataclasses import replace

import numpy as np

from musfeat.notes import Notes
from musfeat.runs import changes, distinct

_GRID = 24
"""Points in a quarter note: enough for thirty-second notes and their triplets."""
_ROUNDING = 0.004
"""How far, in quarter notes, a program's rounding to ticks may move a note."""
_SHORTEST_VALUE = 0.03
"""Onsets closer than a 128th note are meant to fall together, even in a quantised file."""

_LEAST_ON_GRID = 0.6
"""Ornaments take a quantised file a little off the grid. A player hits it a fifth of the time."""
_LEAST_ON_QUARTERS = 0.18

_LEAST_HELD = 0.55
"""A note that lasts for less than this share of the time to the next is followed by a rest."""
_MOST_IN_CHORDS = 0.1
"""A voice is one line if no more of its notes than this lie under others."""
_STEPS = np.arange(-2, 3)


def is_off_grid(onsets: np.ndarray) -> bool:
    """Whether most times between these distinct onsets are not note values."""
    gaps = onsets[1:] - onsets[:-1]
    nearest = np.maximum(np.rint(gaps * _GRID), 1) / _GRID
    if np.count_nonzero(abs(gaps - nearest) < _ROUNDING) >= _LEAST_ON_GRID * len(gaps):
        return False
    # Quintuplets and the like miss the grid, but they still start exactly on the beats.
    on_quarters = int(np.count_nonzero(abs(onsets - np.rint(onsets)) < _ROUNDING / 4))
    return on_quarters < max(8, _LEAST_ON_QUARTERS * len(onsets))


def follows_the_beat(onsets: np.ndarray) -> bool:
    """Whether a performance was played to a click, so that its file's bars are the music's."""
    to_sixteenth, to_triplet = (abs(onsets - np.rint(onsets * n) / n) for n in (4, 3))
    # Half of all times are this near to one of those points.
    return bool(np.count_nonzero(np.minimum(to_sixteenth, to_triplet) < 0.04) >= 0.8 * len(onsets))


def looseness(notes: Notes, played: bool) -> float:
    """The time within which two events of a MIDI file may be meant to fall together.

    It is a share of the usual gap between onsets and of the usual duration, so it does not
    matter in what note values the file counts.
    """
    gaps = np.sort(notes.onset[1:] - notes.onset[:-1])
    if not len(gaps) or not gaps[-1]:
        return 0.0
    elapsed = gaps.cumsum()
    # The median is weighted by time, or the tiny gaps within chords would be the usual ones.
    usual_gap = gaps[elapsed.searchsorted(elapsed[-1] / 2)]
    limit = min(usual_gap * 0.4, np.sort(notes.duration)[len(notes) // 2] * 0.75)
    if not played:
        # Written onsets stay apart, as they do in the score that the file was made from.
        limit = min(limit, 0.9 * gaps[min(int(gaps.searchsorted(_SHORTEST_VALUE)), len(gaps) - 1)])
    return float(limit)


def chord_starts(notes: Notes, looseness: float) -> np.ndarray:
    """The index of the first note of each chord. A lone note counts as a chord."""
    starts = changes(notes.onset).nonzero()[0]
    if not looseness:
        return starts
    times = notes.onset[starts]
    gap = times[1:] - times[:-1]
    shortest = np.minimum.reduceat(notes.duration, starts)
    # In a fast run, unlike a chord, a note ends about when the next starts.
    spread = (gap < looseness) & (shortest[:-1] > 1.5 * gap)
    return starts[np.concatenate(([True], ~spread))]


def held_to_the_next(notes: Notes, starts: np.ndarray, chord: np.ndarray) -> Notes:
    """A performance's notes, each lengthened up to the next of its line unless a rest comes first.

    In a voice that has chords, the next note of a line is the next one within a whole tone.

    Args:
        starts: The index of each chord's first note.
        chord: For each note, its index into `starts`.
    """
    voice = notes.voice.astype(np.int64)
    onsets_of_voice = np.bincount(distinct(voice << 32 | chord) >> 32)
    is_line = onsets_of_voice >= (1 - _MOST_IN_CHORDS) * np.bincount(voice)
    line = voice << 9 | np.where(is_line[voice], 0, notes.pitch) + len(_STEPS)
    keys = np.append(np.sort(line << 32 | chord), -1)
    following = np.full(len(notes), len(starts))
    for wanted in line + _STEPS[:, None]:
        found = keys[keys[:-1].searchsorted(wanted << 32 | chord, "right")]
        np.minimum(following, found - (wanted << 32), out=following, where=found >> 32 == wanted)
    until = np.append(notes.onset[starts], np.inf)[following]
    held = (until > notes.end) & (notes.duration >= _LEAST_HELD * (until - notes.onset))
    end = np.where(held, until, notes.end)
    return replace(notes, end=end, duration=end - notes.onset)
