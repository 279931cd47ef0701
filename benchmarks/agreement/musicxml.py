"""MusicXML against music21, at sounding pitch and with ties merged note by note."""

import warnings
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks.agreement.reference import Note, Reference
from benchmarks.measure import BUNDLED, DATA
from musfeat.piece import Document
from musfeat.readers.markup import xml_bytes


def corpora() -> dict[str, list[Path]]:
    folders = {"music21": BUNDLED}
    if DATA:
        folders |= {name: DATA / name for name in ("lieder", "quartets", "musicxml-suite")}
    suffixes = (".xml", ".musicxml", ".mxl")
    return {
        name: [path for path in folder.rglob("*") if path.suffix in suffixes]
        for name, folder in folders.items()
    }


def as_music21_needs(document: Document) -> str:
    """With cue notes as rests, since it would count them."""
    from xml.etree import ElementTree

    root = ElementTree.fromstring(xml_bytes(document.data).decode())
    for parent in root.iter("measure"):
        written = parent.findall("note")
        for note, following in pairwise([*written, ElementTree.Element("note")]):
            if note.find("cue") is None or note.find("pitch") is None:
                continue
            if note.find("chord") is not None or note.find("grace") is not None:
                parent.remove(note)
            elif (joined := following.find("chord")) is not None:
                parent.remove(note)
                following.remove(joined)
            else:
                note.find("pitch").clear()
                note.find("pitch").tag = "rest"
    return ElementTree.tostring(root, encoding="unicode")


class Staff(NamedTuple):
    """What music21 finds on one staff, bar by bar."""

    part: object
    bar_lines: list[float]
    metres: list[float]
    """The length of a whole bar."""
    filled: list[float]
    """How far the notes and rests of each bar reach."""
    notes: list[tuple[int, float, float, int, str, object]]
    """Bar index, offset in the bar, duration, pitch, tie, voice."""


@cache
def staves(document: Document) -> list[Staff]:
    import music21

    with warnings.catch_warnings(action="ignore"):
        score = music21.converter.parseData(as_music21_needs(document), format="musicxml")
        score.toSoundingPitch(inPlace=True)
    found = []
    for number, stream in enumerate(score.parts):
        # The staves of a keyboard are one part: ties cross between them.
        staff = Staff(str(stream.id).rpartition("-Staff")[0] or number, [], [], [], [])
        metre = 0.0
        for bar, measure in enumerate(stream.getElementsByClass("Measure")):
            if measure.timeSignature:
                metre = float(measure.timeSignature.barDuration.quarterLength)
            filled = 0.0
            voices = {id(event): voice.id for voice in measure.voices for event in voice}
            for event in measure.flatten().notesAndRests.getElementsNotOfClass("Harmony"):
                offset, duration = float(event.offset), float(event.quarterLength)
                filled = max(filled, offset + duration)
                for note in getattr(event, "notes", [event]):
                    if duration and isinstance(note, music21.note.Note):
                        pitch, tie = int(note.pitch.ps + 0.5), note.tie.type if note.tie else ""
                        voice = voices.get(id(event))
                        staff.notes.append((bar, offset, duration, pitch, tie, voice))
            staff.bar_lines.append(float(measure.offset))
            staff.metres.append(metre)
            staff.filled.append(filled)
        found.append(staff)
    return found


def with_ties_merged(staves: Iterable[Staff]) -> list[Note]:
    written = [
        (staff.bar_lines[bar] + offset, duration, pitch, staff.part, tie, voice)
        for staff in staves
        for bar, offset, duration, pitch, tie, voice in staff.notes
    ]
    merged, waiting = [], defaultdict(list)
    for onset, duration, pitch, part, tie, voice in sorted(written, key=lambda note: note[0]):
        heads = waiting[part, pitch, round(onset, 5)]
        if tie in ("stop", "continue") and heads:
            # In a unison, a tie stays in its voice.
            note, _ = heads.pop(next((n for n, head in enumerate(heads) if head[1] == voice), 0))
            note[1] += duration
        else:
            merged.append(note := [onset, duration, pitch])
        if tie in ("start", "continue"):
            waiting[part, pitch, round(note[0] + note[1], 5)].append((note, voice))
    return [tuple(note) for note in merged]


def notes(document: Document) -> list[Note]:
    return with_ties_merged(staves(document))


REFERENCE = Reference("MusicXML", "music21", corpora, notes, sample=20)
