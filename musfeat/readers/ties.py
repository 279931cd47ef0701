"""Joining tied notes into one, also where other notes lie between them."""

from bisect import bisect_left

from musfeat.notes import SLUR_START, TIED, Notes
from musfeat.readers.marks import (
    CUE,
    FLAT_IN_PRINT,
    GRACE,
    HIDDEN,
    SHARP_IN_PRINT,
    TABLATURE,
    TIE_OVER_GAP,
    TIE_START,
    TIE_STOP,
)
from musfeat.repeat_signs import OpenTie

MAX_GAP = 6.0
"""In quarter notes. An arpeggio that is tied into a chord is no longer than a bar."""
_MAX_STATED_GAP = 64.0

_Waiting = dict[tuple[int, int, float], dict[int, list[int]]]
"""The notes whose ties are open, by part, pitch and end, and then by voice."""


def join_ties(notes: Notes, breaks: list[float]) -> tuple[list[int], list[OpenTie]]:
    """Lengthen each tied note to the end of the note of its pitch and part that it is tied to.

    A tie with a gap does not reach over any of the sorted times in `breaks`, where the music may
    go on elsewhere. Returns the indices of the notes that have become part of an earlier one,
    and, if there are breaks, the ties that found no note to end on.
    """
    end, marks = notes.end, notes.marks
    tied = (marks & (TIE_START | TIE_STOP)).nonzero()[0]
    joined: list[int] = []
    waiting: _Waiting = {}
    latest: dict[tuple[int, int], tuple[int, float]] = {}
    altered: dict[tuple[int, int, float], int] = {}
    """The pitch of each tied note with only a printed accidental, by part, natural and end."""
    columns = notes.onset, end, notes.pitch, notes.part, notes.voice, marks
    rows = (column[tied].tolist() for column in columns)
    for i, start, stop, pitch, part, voice, bits in zip(tied.tolist(), *rows, strict=True):
        if bits & GRACE:
            continue
        # Cues and tablature may be left out later, and must not take other notes with them.
        part |= bits & (CUE | TABLATURE)
        head = i
        if bits & TIE_STOP:
            if altered:
                pitch = altered.get((part, pitch, start), pitch)
            by_voice = waiting.get((part, pitch, start))
            if not by_voice and (part, pitch) in latest:
                before, gap_start = latest[part, pitch]
                by_voice = waiting[part, pitch, gap_start]
                if by_voice and not _may_bridge(notes, before, i, gap_start, breaks):
                    by_voice = None
                    del latest[part, pitch]
            if by_voice:
                source = voice if voice in by_voice else next(iter(by_voice))
                head = by_voice[source].pop()
                if not by_voice[source]:
                    del by_voice[source]
                joined.append(i)
                end[head] = stop
                merged = marks.item(head) | TIED | bits & ~(SLUR_START | HIDDEN)
                marks[head] = merged if bits & HIDDEN else merged & ~HIDDEN
        if bits & TIE_START:
            waiting.setdefault((part, pitch, stop), {}).setdefault(voice, []).append(head)
            latest[part, pitch] = i, stop
            if printed := marks.item(head) & (SHARP_IN_PRINT | FLAT_IN_PRINT):
                altered[part, pitch + (1 if printed == FLAT_IN_PRINT else -1), stop] = pitch
    if not breaks:
        return joined, []
    still_open = (key for key, by_voice in waiting.items() if by_voice)
    return joined, sorted(OpenTie(stop, part, pitch) for part, pitch, stop in still_open)


def _may_bridge(notes: Notes, first: int, last: int, gap_start: float, breaks: list[float]) -> bool:
    """Whether the gap between two tied notes is short, and their voice does not strike the key."""
    gap_end = notes.onset[last]
    longest = _MAX_STATED_GAP if notes.marks[last] & TIE_OVER_GAP else MAX_GAP
    if not 0 < gap_end - gap_start <= longest:
        return False
    following = bisect_left(breaks, gap_start)
    if following < len(breaks) and breaks[following] <= gap_end:
        return False
    gap = slice(notes.onset.searchsorted(gap_start), notes.onset.searchsorted(gap_end))
    struck = (notes.pitch[gap] == notes.pitch[last]) & (notes.voice[gap] == notes.voice[first])
    return not struck.any()
