"""MusicXML against music21, at sounding pitch and with ties merged note by note."""

import warnings
from collections import defaultdict
from pathlib import Path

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
        for note in parent.findall("note[cue][pitch]"):
            if note.find("chord") is not None or note.find("grace") is not None:
                parent.remove(note)
            else:
                note.find("pitch").clear()
                note.find("pitch").tag = "rest"
    return ElementTree.tostring(root, encoding="unicode")


def notes(document: Document) -> list[Note]:
    import music21

    with warnings.catch_warnings(action="ignore"):
        score = music21.converter.parseData(as_music21_needs(document), format="musicxml")
        score.toSoundingPitch(inPlace=True)
    written = []
    for staff in score.parts:
        # The staves of a keyboard are one part: ties cross between them.
        part = str(staff.id).rpartition("-Staff")[0] or id(staff)
        for event in staff.flatten().notes:
            if isinstance(event, music21.harmony.Harmony) or not event.quarterLength:
                continue
            for note in getattr(event, "notes", [event]):
                if isinstance(note, music21.note.Note):
                    tie = note.tie.type if note.tie else ""
                    pitch = int(note.pitch.ps + 0.5)
                    written.append((event.offset, event.quarterLength, pitch, part, tie))
    merged, waiting = [], defaultdict(list)
    for onset, duration, pitch, part, tie in sorted(written, key=lambda note: note[0]):
        heads = waiting[part, pitch, round(float(onset), 6)]
        if tie in ("stop", "continue") and heads:
            note = heads.pop(0)
            note[1] += float(duration)
        else:
            merged.append(note := [float(onset), float(duration), pitch])
        if tie in ("start", "continue"):
            waiting[part, pitch, round(note[0] + note[1], 6)].append(note)
    return [tuple(note) for note in merged]


REFERENCE = Reference("MusicXML", "music21", corpora, notes, sample=60)
