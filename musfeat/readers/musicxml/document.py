"""Reading a MusicXML document: the header here, and each measure by its part's reader."""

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
    score_root,
    stream_elements,
    text_of,
    xml_bytes,
)
from musfeat.readers.musicxml.assembly import assemble
from musfeat.readers.musicxml.note_cache import NoteRuns, without_notes
from musfeat.readers.musicxml.part import PartReader
from musfeat.readers.signs import whole_number
from musfeat.score import Part, Score

_ListedPart = tuple[Part, dict[str | None, int]]
"""A part, and the General MIDI keys of its unpitched instruments by their ids."""


def read(document: Document) -> Score:
    xml = xml_bytes(document.data)
    namespace, _, root = score_root(xml, document.suffix).lstrip("{").rpartition("}")
    if root == "mei":
        from musfeat.readers import mei

        return mei.read(document)
    if namespace:
        # MusicXML has no namespace, but some libraries add one when they write it.
        xml = xml.replace(b" xmlns=", b" ignored=")
    check_notes_and_rests(xml)
    return assemble(*_read_with_note_cache(xml, root) or _read_parts(xml, {}, root))


def _read_with_note_cache(xml: bytes, root: str) -> tuple[list[PartReader], ScoreBuilder] | None:
    """The fast way. Returns None if there is anything to report, since it loses line numbers."""
    with suppress(ReadError):
        parts, builder = _read_parts(*without_notes(xml), root)
        if not builder.notices:
            return parts, builder
    return None


def _read_parts(xml: bytes, runs: NoteRuns, root: str) -> tuple[list[PartReader], ScoreBuilder]:
    builder = ScoreBuilder("musicxml")
    notice_entities(xml, builder)
    listed: dict[str | None, _ListedPart] = {}
    readers: dict[str | Element, PartReader] = {}
    partwise = root == "score-partwise"
    for element in stream_elements(xml, "measure", "part-list"):
        if element.tag == "part-list":
            listed = {part.get("id"): _read_score_part(part) for part in element.iter("score-part")}
            _read_header(element.getparent(), builder)
            continue
        for part in (element.getparent(),) if partwise else element.iterchildren("part"):
            # Partwise, parts are told apart by element, since ids may be missing or equal.
            key = part if partwise else part.get("id")
            if key not in readers:
                player, drum_keys = listed.get(part.get("id"), (Part(), {}))
                readers[key] = PartReader(len(builder.parts), drum_keys, runs, builder.notice)
                builder.parts.append(player)
            readers[key].read_measure(element if partwise else part, element.get("number", ""))
    if not readers:
        raise ReadError("the score has no measures")
    return list(readers.values()), builder


def _read_score_part(listing: Element) -> _ListedPart:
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
    return Part(name or instrument, program), drum_keys


def _midi_number(number: Element | None) -> int | None:
    """A MIDI program or key counted from 0. MusicXML counts them from 1."""
    value = whole_number(text_of(number))
    return value - 1 if value and 1 <= value <= 128 else None


def _read_header(root: Element, builder: ScoreBuilder) -> None:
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
