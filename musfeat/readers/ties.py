"""Joining tied notes into one, also where other notes lie between them."""

from bisect import bisect_left

from musfeat.notes import SLUR_START, TIED, Notes
from musfeat.readers.marks import CUE, GRACE, HIDDEN, TABLATURE, TIE_START, TIE_STOP

MAX_GAP = 6.0
"""In quarter notes. An arpeggio that is tied into a chord is no longer than a bar."""

_Waiting = dict[tuple[int, int, float], dict[int, list[int]]]
"""The notes whose ties are open, by part, pitch and end, and then by voice."""


def join_ties(notes: Notes, breaks: list[float]) -> list[int]:
    """Lengthen each tied note to the end of the note of its pitch and part that it is tied to.

    A tie with a gap does not reach over any of the sorted times in `breaks`, where the music may
    go on elsewhere. Returns the indices of the notes that have become part of an earlier one.
    """
    end, marks = notes.end, notes.marks
    tied = (marks & (TIE_START | TIE_STOP)).nonzero()[0]
    joined: list[int] = []
    waiting: _Waiting = {}
    latest: dict[tuple[int, int], tuple[int, float]] = {}
    columns = notes.onset, end, notes.pitch, notes.part, notes.voice, marks
    rows = (column[tied].tolist() for column in columns)
    for i, start, stop, pitch, part, voice, bits in zip(tied.tolist(), *rows, strict=True):
        if bits & GRACE:
            continue
        # Cues and tablature may be left out later, and must not take other notes with them.
        part |= bits & (CUE | TABLATURE)
        head = i
        if bits & TIE_STOP:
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
    return joined


def _may_bridge(notes: Notes, first: int, last: int, gap_start: float, breaks: list[float]) -> bool:
    """Whether the gap between two tied notes is short, and their voice does not strike the key."""
    gap_end = notes.onset[last]
    if not 0 < gap_end - gap_start <= MAX_GAP:
        return False
    following = bisect_left(breaks, gap_start)
    if following < len(breaks) and breaks[following] <= gap_end:
        return False
    gap = slice(notes.onset.searchsorted(gap_start), notes.onset.searchsorted(gap_end))
    struck = (notes.pitch[gap] == notes.pitch[last]) & (notes.voice[gap] == notes.voice[first])
    return not struck.any()
