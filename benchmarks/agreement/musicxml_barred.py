"""MusicXML against music21, with one set of bar lines for all parts.

music21 adds up each staff's bars by itself, so after one short bar, doubled rest or displaced
text the parts of a score no longer sound together. Here a bar lasts as long as most staves say.
"""

from collections import Counter
from itertools import accumulate

from benchmarks.agreement.musicxml import Staff, corpora, staves, with_ties_merged
from benchmarks.agreement.reference import Note, Reference
from musfeat.piece import Document


def bar_lengths(found: list[Staff]) -> list[float]:
    """The metre's length if a staff that plays fills just that, or else the commonest length."""
    playing = [{note[0] for note in staff.notes} for staff in found]
    lengths = []
    for bar in range(max(len(staff.filled) for staff in found)):
        present = [staff for staff in found if bar < len(staff.filled)]
        voters = [staff for staff, bars in zip(found, playing, strict=True) if bar in bars]
        votes = Counter(round(staff.filled[bar], 9) for staff in voters or present)
        metre = present[0].metres[bar]
        commonest = max(votes, key=lambda length: (votes[length], length))
        lengths.append(metre if metre in votes or not commonest else commonest)
    return lengths


def notes(document: Document) -> list[Note]:
    found = staves(document)
    bar_lines = [0.0, *accumulate(bar_lengths(found))]
    return with_ties_merged(staff._replace(bar_lines=bar_lines) for staff in found)


REFERENCE = Reference("MusicXML", "music21, shared bar lines", corpora, notes, sample=20)
