"""A MusicXML document: its header, and its measures handed to their parts as they are parsed."""

from musfeat.errors import ReadError
from musfeat.piece import Document
from musfeat.readers.builder import ScoreBuilder, check_note_count
from musfeat.readers.credits import encoder_name
from musfeat.readers.instruments import program_of
from musfeat.readers.markup import (
    Element,
    closed_elements,
    notice_entities,
    score_root,
    words_of,
    xml_bytes,
)
from musfeat.readers.musicxml.assembly import assemble
from musfeat.readers.musicxml.part import PartReader
from musfeat.score import Part, Score


def read(document: Document) -> Score:
    xml = xml_bytes(document.data)
    namespace, _, root = score_root(xml, document.suffix).lstrip("{").rpartition("}")
    if root == "mei":
        from musfeat.readers import mei

        return mei.read(document)
    if namespace:
        # MusicXML has none, but some libraries add one when they write.
        xml = xml.replace(b" xmlns=", b" ignored=")
    builder = ScoreBuilder("musicxml")
    notice_entities(xml, builder)
    return assemble(_read_parts(xml, root, builder), builder)


def _read_parts(xml: bytes, root: str, builder: ScoreBuilder) -> list[PartReader]:
    listed: dict[str, Element] = {}
    readers: dict[str | Element, PartReader] = {}
    note_count = 0
    for element in closed_elements(xml, "measure", "part-list"):
        if element.tag == "part-list":
            listed = {part.get("id"): part for part in element.iter("score-part")}
            _read_header(element.getparent(), builder)
            continue
        partwise = root == "score-partwise"
        for part in [element.getparent()] if partwise else element.iterchildren("part"):
            # Partwise, the element tells parts apart even if their ids are missing or equal.
            key = part if partwise else part.get("id")
            if key not in readers:
                readers[key] = _new_part(listed.get(part.get("id")), builder)
            reader = readers[key]
            note_count -= len(reader.notes)
            reader.read_measure(element if partwise else part, element.get("number", ""))
            note_count += len(reader.notes)
        check_note_count(note_count)
        element.clear()
    if not readers:
        raise ReadError("the score has no measures")
    return list(readers.values())


def _new_part(listing: Element | None, builder: ScoreBuilder) -> PartReader:
    reader = PartReader(len(builder.parts), builder.notice)
    if listing is None:
        builder.parts.append(Part())
        return reader
    name = words_of(listing.find("part-name"))
    instrument = words_of(listing.find("score-instrument/instrument-name"))
    program = None
    for midi in listing.iterchildren("midi-instrument"):
        if (key := _from_one(midi.findtext("midi-unpitched"))) is not None:
            reader.drum_keys[midi.get("id")] = key
        elif program is None:
            program = _from_one(midi.findtext("midi-program"))
    # Program 1, the piano, is also what notation programs write when none was chosen.
    if not program and not reader.drum_keys:
        named = (program_of(name), program_of(instrument), program)
        program = next((choice for choice in named if choice is not None), None)
    builder.parts.append(Part(name or instrument, program))
    return reader


def _from_one(text: str | None) -> int | None:
    """A MIDI number, which MusicXML counts from 1."""
    digits = (text or "").strip()
    return int(digits) - 1 if digits.isdecimal() and 1 <= float(digits) <= 128 else None


def _read_header(root: Element, builder: ScoreBuilder) -> None:
    found: dict[str, dict[str, None]] = {}
    for block in root.iterchildren("work", "movement-number", "movement-title", "identification"):
        for element in block.iter("*"):
            if not len(element) and (text := words_of(element)):
                name = element.get("name") if element.tag == "miscellaneous-field" else None
                role = element.get("type") if element.tag == "creator" else None
                found.setdefault(name or role or element.tag, {})[text] = None
    fields = builder.fields = {name: "; ".join(texts) for name, texts in found.items()}
    titles = [*found.get("work-title", ()), *found.get("movement-title", ())]
    if titles:
        fields["title"] = ": ".join(dict.fromkeys(titles))
    for credit in root.iterchildren("credit"):
        kind = words_of(credit.find("credit-type"))
        if kind in ("title", "composer") and (text := words_of(credit.find("credit-words"))):
            fields.setdefault(kind, text)
    builder.encoder = encoder_name(
        next(iter(found.get("software") or found.get("encoder", "")), "")
    )
