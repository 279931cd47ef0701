"""An independent reader, and the note-by-note comparison with it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from musfeat.piece import Document

Note = tuple[float, float, int]
"""Onset and duration in quarter notes, and the sounding MIDI pitch."""


class Reference(NamedTuple):
    """Any module of this package may hold one under the name `REFERENCE`."""

    format: str
    name: str
    corpora: Callable[[], dict[str, list[Path]]]
    notes: Callable[[Document], Iterable[Note]]
    """Raises an exception of any kind where the reference cannot read the piece."""
    tolerance: float = 1e-3
    """In quarter notes."""
    sample: int = 300
    """The pieces to take from each corpus for a short run."""
    through_midi: bool = False
    """MIDI does not say which end belongs to which of two overlapping notes of one pitch."""


def paired_in_order(notes: Iterable[Note]) -> list[Note]:
    """The same starts and ends, with the first start of each pitch given its first end."""
    notes = list(notes)
    starts = sorted((pitch, onset) for onset, _, pitch in notes)
    ends = sorted((pitch, onset + duration) for onset, duration, pitch in notes)
    pairs = zip(starts, ends, strict=True)
    return [(onset, end - onset, pitch) for (pitch, onset), (_, end) in pairs]


def unmatched(
    ours: Iterable[Note], theirs: Iterable[Note], tolerance: float
) -> tuple[list[Note], list[Note]]:
    """The notes that only we have, and those that only the reference has."""
    waiting = defaultdict(list)
    for note in sorted(theirs):
        waiting[note[2]].append(note)
    only_ours = []
    for onset, duration, pitch in sorted(ours):
        for other in waiting[pitch]:
            if abs(other[0] - onset) <= tolerance and abs(other[1] - duration) <= tolerance:
                waiting[pitch].remove(other)
                break
        else:
            only_ours.append((onset, duration, pitch))
    return only_ours, sorted(note for notes in waiting.values() for note in notes)
