"""What a MuseScore file says before the music: its title and credits, its parts and staves."""

from contextlib import suppress
from typing import NamedTuple

from musfeat.readers.instruments import program_of
from musfeat.readers.marks import CUE, DRUM, TABLATURE
from musfeat.readers.markup import Element, child_named
from musfeat.readers.musescore.values import INVALID_VALUE, integer, plain_text, values_of
from musfeat.readers.signs import transposition_fifths, whole_number
from musfeat.score import Part

# Fields get the names that they have in MusicXML, so that one rule labels both formats.
_FIELD_NAMES = {
    "workTitle": "work-title",
    "workNumber": "work-number",
    "movementTitle": "movement-title",
    "movementNumber": "movement-number",
    "copyright": "rights",
}
_PLACEHOLDERS = ("Untitled score", "Composer / arranger", "Subtitle", "Title", "Composer")
"""What a new score holds until its author types something else."""


class Staff(NamedTuple):
    part: int
    first_voice: int
    """Each staff of a part has four voices."""
    marks: int
    """For all of its notes: `DRUM`, `TABLATURE`, or `CUE` for an ossia or a linked copy."""
    transposition: int
    """From written to sounding pitch, in steps on the line of fifths."""
    is_small: bool


def read_part(part: Element, index: int, staves_above: int) -> tuple[Part, list[Staff]]:
    instrument = child_named(part, "Instrument")
    if instrument is None:
        instrument = part
    values = values_of(instrument)
    name = plain_text(child_named(instrument, "longName"))
    kind = plain_text(child_named(instrument, "trackName"))
    drums = values.get("useDrumset") == "1"
    staves = [
        Staff(
            index,
            4 * place,
            _staff_marks(staff, staves_above + place + 1) | (DRUM if drums else 0),
            transposition_of(instrument),
            any(small.text == "1" for small in staff.iter("small")),
        )
        for place, staff in enumerate(part.iterchildren("Staff"))
    ]
    name = name or plain_text(child_named(part, "trackName")) or kind
    return Part(name, None if drums else _program(instrument, name, kind)), staves


def transposition_of(instrument: Element) -> int:
    semitones = whole_number(instrument.findtext("transposeChromatic", "")) or 0
    steps = whole_number(instrument.findtext("transposeDiatonic", "")) or 0
    return transposition_fifths(semitones, steps)


def _program(instrument: Element, *names: str) -> int | None:
    program = None
    with suppress(StopIteration, *INVALID_VALUE):
        program = integer(next(instrument.iter("program")).get("value"), 0, 127)
    # Program 0, the piano, is also what an imported part has when none was chosen.
    named = () if program else map(program_of, names)
    return next((choice for choice in named if choice is not None), program)


def _staff_marks(staff: Element, number: int) -> int:
    values = values_of(staff)
    group = None
    if (staff_type := child_named(staff, "StaffType")) is not None:
        values |= values_of(staff_type)
        group = staff_type.get("group")
    # Linked staves show the same notes twice. Up to version 4.4 both name the other by number.
    links = [whole_number(link.text or "") or 0 for link in staff.iterchildren("linkedTo")]
    is_ossia = values.get("cutaway") == "1" == values.get("small")
    if is_ossia or any(link < number for link in links):
        return CUE
    if group == "tablature" and not links:
        return TABLATURE
    return DRUM if group == "percussion" else 0


def read_fields(score: Element) -> dict[str, str]:
    """The score's properties, such as its composer."""
    fields = {}
    for tag in score.iterchildren("metaTag"):
        name, text = tag.get("name"), plain_text(tag)
        if name and text and text not in _PLACEHOLDERS:
            fields[_FIELD_NAMES.get(name, name)] = text
    titles = [fields[name] for name in ("work-title", "movement-title") if name in fields]
    if titles:
        fields["title"] = ": ".join(dict.fromkeys(titles))
    return fields


def add_printed_credits(frame: Element, fields: dict[str, str]) -> None:
    """Take what the properties lack from the frame above the music."""
    for text in frame.iterchildren("Text"):
        kind, words = text.findtext("style", "").lower(), plain_text(child_named(text, "text"))
        if kind in ("title", "composer") and words and words not in _PLACEHOLDERS:
            fields.setdefault(kind, words)
