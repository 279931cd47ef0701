"""Reading a MuseScore document: its header, then staff after staff."""

import re
from collections import deque
from contextlib import suppress

import numpy as np
from lxml import etree

from musfeat.errors import ReadError
from musfeat.piece import Document
from musfeat.readers.builder import ScoreBuilder, check_note_count, note_table
from musfeat.readers.marks import DRUM
from musfeat.readers.markup import (
    notice_entities,
    parse_tree,
    stream_elements,
    xml_bytes,
)
from musfeat.readers.musescore.chords import Chord, without_chords
from musfeat.readers.musescore.header import Staff, add_printed_credits, read_fields, read_part
from musfeat.readers.musescore.staff import StaffReader
from musfeat.readers.musescore.timeline import Timeline
from musfeat.repeat_signs import Ending
from musfeat.score import Score

_VERSION = re.compile(rb"""<museScore\s+version=["'](\d{1,3})\.""")
_DIVISION = re.compile(rb"<Division>([1-9]\d{0,5})<")
_CONCERT_PITCH = b"<concertPitch>1<"
_NEWEST_VERSION = 4


def read(document: Document) -> Score:
    xml = xml_bytes(document.data, (".mscx",))
    version = _version(xml)
    try:
        return _read_score(xml, version, document)
    except ReadError:
        # Cutting out the chords moves the lines of broken XML, and a comment can mislead it.
        deque(stream_elements(xml, "Measure"), maxlen=0)
        if b"<!" not in xml:
            raise
    return _read_score(etree.tostring(parse_tree(xml), encoding="utf-8"), version, document)


def _version(xml: bytes) -> int:
    if not (found := _VERSION.search(xml, 0, 1 << 16)):
        raise ReadError("not a MuseScore file: it has no <museScore> with a version at the top")
    if int(found[1]) < 2:
        raise ReadError("saved by MuseScore 1; open it in a newer MuseScore and save it again")
    return int(found[1])


def _read_score(xml: bytes, version: int, document: Document) -> Score:
    builder = ScoreBuilder("musescore")
    builder.encoder = "MuseScore"
    if version > _NEWEST_VERSION:
        builder.notice(f"saved by MuseScore {version}, and read as if by {_NEWEST_VERSION}")
    notice_entities(xml, builder)
    xml, runs = without_chords(_main_score(xml), min(version, _NEWEST_VERSION))
    return _assemble(*_read_staves(xml, runs, document, builder), builder)


def _main_score(xml: bytes) -> bytes:
    """The XML without the players' parts, which are scores of their own at the end of it."""
    if xml[-1000:].count(b"</Score>") < 2:
        return xml
    return xml[: xml.find(b"<Score>", xml.find(b"<Score>") + 1)] + b"</Score></museScore>"


def _shown_at_concert_pitch(xml: bytes, document: Document) -> bool:
    """Whether keys and chord symbols are stored as they sound. Pitches always are."""
    if _CONCERT_PITCH in xml:
        return True
    # Version 4 keeps this setting in a file of its own within the archive.
    if document.data.startswith(b"PK") and b"<transposeChromatic>" in xml:
        with suppress(ReadError):
            return _CONCERT_PITCH in xml_bytes(document.data, (".mss",))
    return False


def _read_staves(
    xml: bytes, runs: list[list[Chord]], document: Document, builder: ScoreBuilder
) -> tuple[list[StaffReader], Timeline]:
    at_concert_pitch = _shown_at_concert_pitch(xml, document)
    division = _DIVISION.search(xml)
    timeline = Timeline(builder)
    declared: list[Staff] = []
    readers: list[StaffReader] = []
    present = None
    for element in stream_elements(xml, "Measure", "Part", "VBox"):
        parent = element.getparent()
        if element.tag == "Part":
            if not builder.parts:
                builder.fields = read_fields(parent)
            part, staves = read_part(element, len(builder.parts), len(declared))
            builder.parts.append(part)
            declared += staves
        elif element.tag == "VBox":
            add_printed_credits(element, builder.fields)
        elif parent.tag == "Staff":
            if parent is not present:
                if len(readers) == len(declared):
                    raise ReadError("a staff belongs to no part; save the file again in MuseScore")
                present = parent
                reader = StaffReader(
                    declared[len(readers)],
                    runs,
                    timeline,
                    builder,
                    is_top=not readers,
                    at_concert_pitch=at_concert_pitch,
                    ticks_per_quarter=int(division[1]) if division else 480,
                )
                readers.append(reader)
            reader.read_measure(element)
    if len(timeline.bar_lines) == 1:
        raise ReadError("the score has no measures")
    return readers, timeline


def _assemble(staves: list[StaffReader], timeline: Timeline, builder: ScoreBuilder) -> Score:
    timeline.finish()
    # Horns, timpani and drums are often written without the key signature.
    key_staff = min(
        staves, key=lambda s: (bool(s.staff.marks & DRUM), bool(s.staff.transposition), not s.keys)
    )
    builder.keys = [*key_staff.keys, key_staff.opening_key]
    builder.repeats.endings += [
        Ending(onset, timeline.end_of_ending(onset, end), passes)
        for onset, end, passes in staves[0].lines.spans("Volta", timeline)
    ]
    tables, count = [], 0
    for reader in staves:
        table = note_table(reader.finished_notes())
        check_note_count(count := count + len(table))
        _apply_octave_lines(table, sorted(reader.lines.spans("Ottava", timeline)))
        tables.append(table)
    return builder.build(np.concatenate(tables))


def _apply_octave_lines(
    table: np.ndarray, lines: list[tuple[float, float, tuple[int, ...]]]
) -> None:
    """Under an octave line the file has the written pitch. Change it to the sounding one."""
    if lines:
        starts, ends, shifts = np.array([(start, end, shift) for start, end, (shift,) in lines]).T
        onsets = table[:, 0] + 1e-6
        latest = starts.searchsorted(onsets) - 1
        table[:, 2] += np.where((latest >= 0) & (onsets < ends[latest]), shifts[latest], 0)
