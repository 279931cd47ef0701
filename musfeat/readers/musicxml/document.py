"""A MusicXML document: its header, and its measures handed to their parts as they are parsed."""

from contextlib import suppress

from musfeat.errors import ReadError
from musfeat.piece import Document
from musfeat.readers.builder import ScoreBuilder
from musfeat.readers.credits import encoder_name
from musfeat.readers.instruments import program_of
from musfeat.readers.markup import (
    Element,
    check_notes_and_rests,
    child_named,
    notice_entities,
    passing_elements,
    score_root,
    words_of,
    xml_bytes,
)
from musfeat.readers.musicxml.assembly import assemble
from musfeat.readers.musicxml.part import PartReader
from musfeat.readers.musicxml.shorthand import Runs, abbreviated
from musfeat.score import Part, Score

_Listing = tuple[Part, dict[str | None, int]]
"""A part, and the General MIDI keys of its unpitched instruments by their ids."""


def read(document: Document) -> Score:
    xml = xml_bytes(document.data)
    namespace, _, root = score_root(xml, document.suffix).lstrip("{").rpartition("}")
    if root == "mei":
        from musfeat.readers import mei

        return mei.read(document)
    if namespace:
        # MusicXML has none, but some libraries add one when they write.
        xml = xml.replace(b" xmlns=", b" ignored=")
    check_notes_and_rests(xml)
    return assemble(*_quickly_read(xml, root) or _read_parts(xml, {}, root))


def _quickly_read(xml: bytes, root: str) -> tuple[list[PartReader], ScoreBuilder] | None:
    """None if there is anything to report, since that takes the file's own line numbers."""
    with suppress(ReadError):
        parts, builder = _read_parts(*abbreviated(xml), root)
        if not builder.notices:
            return parts, builder
    return None


def _read_parts(xml: bytes, runs: Runs, root: str) -> tuple[list[PartReader], ScoreBuilder]:
    builder = ScoreBuilder("musicxml")
    notice_entities(xml, builder)
    listed: dict[str | None, _Listing] = {}
    readers: dict[str | Element, PartReader] = {}
    partwise = root == "score-partwise"
    for element in passing_elements(xml, "measure", "part-list"):
        if element.tag == "part-list":
            listed = {part.get("id"): _listing(part) for part in element.iter("score-part")}
            _read_header(element.getparent(), builder)
            continue
        for part in (element.getparent(),) if partwise else element.iterchildren("part"):
            # Partwise, the element tells parts apart even if their ids are missing or equal.
            key = part if partwise else part.get("id")
            if key not in readers:
                player, drum_keys = listed.get(part.get("id"), (Part(), {}))
                readers[key] = PartReader(len(builder.parts), drum_keys, runs, builder.notice)
                builder.parts.append(player)
            readers[key].read_measure(element if partwise else part, element.get("number", ""))
    if not readers:
        raise ReadError("the score has no measures")
    return list(readers.values()), builder


def _listing(listing: Element) -> _Listing:
    name = words_of(child_named(listing, "part-name"))
    instrument = words_of(next(listing.iter("instrument-name"), None))
    program, drum_keys = None, {}
    for midi in listing.iterchildren("midi-instrument"):
        if (key := _from_one(child_named(midi, "midi-unpitched"))) is not None:
            drum_keys[midi.get("id")] = key
        elif program is None:
            program = _from_one(child_named(midi, "midi-program"))
    # Program 1, the piano, is also what notation programs write when none was chosen.
    if not program and not drum_keys:
        named = (program_of(name), program_of(instrument), program)
        program = next((choice for choice in named if choice is not None), None)
    return Part(name or instrument, program), drum_keys


def _from_one(number: Element | None) -> int | None:
    """A MIDI number, which MusicXML counts from 1."""
    digits = words_of(number)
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
    credits = [*found.get("software", ()), *found.get("encoder", ()), ""]
    builder.encoder = encoder_name(credits[0])
