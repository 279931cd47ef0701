"""Reading a MusicXML document: the header here, and each measure by its part's reader."""

import re
from collections.abc import Iterator

from musfeat.errors import ReadError
from musfeat.piece import Document
from musfeat.readers.builder import ScoreBuilder
from musfeat.readers.credits import encoder_name
from musfeat.readers.exporters import Habit, habits_of
from musfeat.readers.instruments import VOICE_PROGRAM, program_of
from musfeat.readers.markup import (
    Element,
    check_notes_and_rests,
    child_named,
    notice_entities,
    parse_tree,
    score_root,
    stream_elements,
    text_of,
    xml_bytes,
)
from musfeat.readers.musicxml import events
from musfeat.readers.musicxml.assembly import assemble
from musfeat.readers.musicxml.cached import part_events, part_events_with_lines
from musfeat.readers.musicxml.elements import events_of
from musfeat.readers.musicxml.part import Listing, PartReader
from musfeat.readers.signs import bar_number, whole_number
from musfeat.score import Part, Score

_FIRST_PART = re.compile(rb"<part[\s>]")
_COMMENT = re.compile(rb"<!--(?:[^<\n-]|-(?!-))*+-->")
"""Only comments within one line, so that line numbers stay right."""
_UNLISTED = Listing(Part(), {}, False)


def read(document: Document) -> Score:
    xml = xml_bytes(document.data)
    if b"<score-partwise" in xml[:1000] and (score := _read_with_cache(xml) or _uncommented(xml)):
        return score
    namespace, _, root = score_root(xml, document.suffix).lstrip("{").rpartition("}")
    if root == "mei":
        from musfeat.readers import mei

        return mei.read(document)
    if namespace:
        # MusicXML has no namespace, but some libraries add one when they write it.
        xml = xml.replace(b" xmlns=", b" ignored=")
    check_notes_and_rests(xml)
    return _read_as_tree(xml, root == "score-partwise")


class _Parts:
    """The readers of a score's parts, and the header that they depend on."""

    def __init__(self) -> None:
        self.builder = ScoreBuilder("musicxml")
        self.readers: list[PartReader] = []
        self._listings: dict[str | None, Listing] = {}
        self._habits: set[Habit] = set()

    def read_header(self, root: Element) -> None:
        for part_list in root.iterchildren("part-list"):
            for part in part_list.iter("score-part"):
                self._listings[part.get("id")] = _read_score_part(part)
        self._habits = habits_of(_read_header(root, self.builder))

    def add(self, identifier: str | None) -> PartReader:
        listing = self._listings.get(identifier, _UNLISTED)
        reader = PartReader(len(self.readers), listing, self._habits, self.builder.notice)
        self.readers.append(reader)
        self.builder.parts.append(listing.part)
        return reader


def _read_with_cache(xml: bytes, with_lines: bool = False) -> Score | None:
    """The fast way, or None for a file that is timewise, broken or unusually written."""
    first = _FIRST_PART.search(xml)
    if not first or b"<!ENTITY" in (header := xml[: first.start()]):
        return None
    parts, kind = _Parts(), events.PART_START
    try:
        check_notes_and_rests(xml)
        root = parse_tree(header + b"</score-partwise>")
        if root.tag != "score-partwise":
            return None
        parts.read_header(root)
        stream = (part_events_with_lines if with_lines else part_events)(xml, first.start())
        for kind, identifier in stream:
            if kind != events.PART_START:
                break
            parts.add(identifier).read(stream)
        complete = kind == events.SCORE_END and next(stream, None) is None
    except ReadError:
        return None
    if not complete or not all(part.bars for part in parts.readers):
        return None
    if parts.builder.notices and not with_lines:
        return _read_with_cache(xml, with_lines=True)
    return assemble(parts.readers, parts.builder)


def _uncommented(xml: bytes) -> Score | None:
    """The fast way once more, for a file whose comments stand inside its notes."""
    if b"<![CDATA[" in xml or (plain := _COMMENT.sub(b"", xml)) == xml:
        return None
    return _read_with_cache(plain)


def _read_as_tree(xml: bytes, partwise: bool) -> Score:
    parts = _Parts()
    notice_entities(xml, parts.builder)
    readers: dict[str | Element, PartReader] = {}
    for element in stream_elements(xml, "measure", "part-list"):
        if element.tag == "part-list":
            parts.read_header(element.getparent())
            continue
        for part in (element.getparent(),) if partwise else element.iterchildren("part"):
            # Partwise, parts are told apart by element, since ids may be missing or equal.
            key = part if partwise else part.get("id")
            if key not in readers:
                readers[key] = parts.add(part.get("id"))
            contents = element if partwise else part
            readers[key].read(_measure_events(contents, element.get("number", "")))
    if not readers:
        raise ReadError("the score has no measures")
    return assemble(parts.readers, parts.builder)


def _measure_events(contents: Element, number: str) -> Iterator[events.Event]:
    yield events.BAR_START, bar_number(number)
    for element in contents[:]:
        yield events.LINE, element.sourceline
        yield from events_of(element)
    yield events.BAR_END, None


def _read_score_part(listing: Element) -> Listing:
    name = text_of(child_named(listing, "part-name"))
    instrument = text_of(next(listing.iter("instrument-name"), None))
    program, drum_keys = None, {}
    for midi in listing.iterchildren("midi-instrument"):
        if (key := _midi_number(child_named(midi, "midi-unpitched"))) is not None:
            drum_keys[midi.get("id")] = key
        elif program is None:
            program = _midi_number(child_named(midi, "midi-program"))
    # Program 1, the piano, is also what notation programs write when none was chosen.
    if not program and not drum_keys:
        named = (program_of(name), program_of(instrument), program)
        program = next((choice for choice in named if choice is not None), None)
    sound = text_of(next(listing.iter("instrument-sound"), None))
    # "Bass" is a double bass or a bass guitar as often as a singer.
    singer = program_of(instrument or name) == VOICE_PROGRAM and "bass" not in name.lower()
    is_sung = sound.startswith("voice.") if sound else singer
    return Listing(Part(name or instrument, program), drum_keys, is_sung)


def _midi_number(number: Element | None) -> int | None:
    """A MIDI program or key counted from 0. MusicXML counts them from 1."""
    value = whole_number(text_of(number))
    return value - 1 if value and 1 <= value <= 128 else None


def _read_header(root: Element, builder: ScoreBuilder) -> list[str]:
    """Store the header's fields, and return the names of the software that wrote the file."""
    found: dict[str, dict[str, None]] = {}
    for block in root.iterchildren("work", "movement-number", "movement-title", "identification"):
        for element in block.iter("*"):
            if not len(element) and (text := text_of(element)):
                name = element.get("name") if element.tag == "miscellaneous-field" else None
                role = element.get("type") if element.tag == "creator" else None
                found.setdefault(name or role or element.tag, {})[text] = None
    fields = builder.fields = {name: "; ".join(texts) for name, texts in found.items()}
    titles = [*found.get("work-title", ()), *found.get("movement-title", ())]
    if titles:
        fields["title"] = ": ".join(dict.fromkeys(titles))
    for credit in root.iterchildren("credit"):
        kind = text_of(credit.find("credit-type"))
        if kind in ("title", "composer") and (text := text_of(credit.find("credit-words"))):
            fields.setdefault(kind, text)
    credits = [*found.get("software", ()), *found.get("encoder", ()), ""]
    builder.encoder = encoder_name(credits[0])
    return list(found.get("software", ()))
