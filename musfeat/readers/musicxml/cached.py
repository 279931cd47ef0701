"""Reading MusicXML faster by parsing each distinct element only once.

Most elements of a file are equal apart from their place on the page. So the parts are cut before
each note, direction and so on, and the events of each cutting are looked up by its bytes. A new
cutting is parsed by lxml. If one is not well-formed alone, `ReadError` is raised, and the caller
parses the file as a whole instead.
"""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import TypeVar

from musfeat.errors import ReadError
from musfeat.readers.markup import Element, parse_tree
from musfeat.readers.musicxml.elements import events_of
from musfeat.readers.musicxml.events import (
    BAR_END,
    BAR_START,
    PART_END,
    PART_START,
    SCORE_END,
    Event,
)
from musfeat.readers.musicxml.note import (
    NoteBody,
    Pitch,
    lyric_events,
    note_events,
    parse_body,
    parse_pitch,
)
from musfeat.readers.signs import bar_number

# A cutting lacks its "<". That of a note also lacks its name and the attributes for its layout.
_CUT = re.compile(
    rb'<(?:note(?: (?:default-[xy]|color|id|relative-[xy])="[^"]*+")*+(?=[\s>/])'
    rb"|(?=/measure>|measure[\s>]|backup>|forward>|direction[\s>]|barline|attributes>|harmony"
    rb"|print[\s>/]|part[\s>]|/part>|/score-partwise>|!--))"
)
_X, _Y = re.compile(rb'-x="[^"]*"'), re.compile(rb'-y="[^"]*"')
_MEASURE = re.compile(rb'measure number="([^"&<]*)"[^<>]*(?<!/)>\s*')
_COMMENT = re.compile(rb"!--[^<>]*-->\s*")
_END_TAGS = {b"/measure": BAR_END, b"/part": PART_END, b"/score-partwise": SCORE_END}
_BYTES_AT_ONCE = 1 << 20
_LONGEST_KEY = 2000
_MOST_KEYS = 20_000

Value = TypeVar("Value")


class _Cache(dict[bytes, Value]):
    """A dictionary that fills itself. Unlike `lru_cache`, it leaves long keys out."""

    def __init__(self, parse: Callable[[bytes], Value]) -> None:
        self._parse = parse

    def __missing__(self, key: bytes) -> Value:
        value = self._parse(key)
        if len(self) >= _MOST_KEYS:
            self.clear()
        if len(key) <= _LONGEST_KEY:
            self[key] = value
        return value


def part_events(xml: bytes, start: int) -> Iterator[Event]:
    """The events of a partwise score, from its first <part>, which is at `start`."""
    cuttings = chain.from_iterable(map(_CUT.split, _blocks(xml, start)))
    return chain.from_iterable(map(_CUTTINGS.__getitem__, cuttings))


def _blocks(xml: bytes, start: int) -> Iterator[bytes]:
    """Blocks of whole measures, so that a large file is not copied all at once."""
    while (end := xml.find(b"</measure>", start + _BYTES_AT_ONCE)) >= 0:
        yield xml[start:end]
        start = end
    yield xml[start:]


def _parse_cutting(cutting: bytes) -> tuple[Event, ...]:
    if not cutting[:1].isalpha() and not cutting.startswith((b"/m", b"/p", b"/s", b"!--")):
        return _parse_note(cutting) if cutting else ()
    if measure := _MEASURE.fullmatch(cutting):
        return ((BAR_START, bar_number(measure[1].decode())),)
    if _COMMENT.fullmatch(cutting):
        return ()
    return _OTHERS[_without_positions(cutting)]


def _parse_note(note: bytes) -> tuple[Event, ...]:
    # Pitches, lyrics and the rest each recur far more often than their combinations.
    lyrics: tuple[Event, ...] = ()
    pitch = None
    if (first := note.find(b"<lyric")) >= 0 and (last := note.rfind(b"</lyric>")) > first:
        lyrics = _LYRICS[_without_positions(note[first:last])]
        note = note[:first] + note[last + len(b"</lyric>") :]
    before, found, rest = note.partition(b"<pitch>")
    if found:
        inside, _, after = rest.partition(b"</pitch>")
        pitch, note = _PITCHES[inside], before + after
    body, following = _BODIES[note]
    return note_events(pitch, body) + lyrics + following


def _parse_body(note: bytes) -> tuple[NoteBody, tuple[Event, ...]]:
    """The body of a note, and the events of any elements after it in the same cutting."""
    if (first := note.find(b"<stem")) >= 0 and (last := note.find(b"</stem>")) > first:
        note = note[:first] + note[last + len(b"</stem>") :]
    first, last = note.find(b"<beam"), note.rfind(b"</beam>")
    # Nothing but beams lies between two beams, unless the order is not the standard's.
    if 0 <= first < last and note.count(b"<", first, last) == 2 * note.count(b"<beam") - 1:
        note = note[:first] + note[last + len(b"</beam>") :]
    return _PLAIN_BODIES[_without_positions(note) if b"<notations" in note else note]


def _parse_plain_body(note: bytes) -> tuple[NoteBody, tuple[Event, ...]]:
    element, *following = _elements(b"<note" + note)
    if element.find("pitch") is not None or element.find("lyric/text") is not None:
        raise ReadError("a note is written in an unusual way")
    return parse_body(element), _events(following)


def _parse_pitch(inside: bytes) -> Pitch | None:
    return parse_pitch(_elements(b"<pitch>%b</pitch>" % inside)[0])


def _parse_lyrics(lyrics: bytes) -> tuple[Event, ...]:
    return lyric_events(_elements(lyrics + b"</lyric>"))


def _parse_other(cutting: bytes) -> tuple[Event, ...]:
    tag, _, rest = cutting.partition(b">")
    if tag in _END_TAGS and not rest.strip():
        return ((_END_TAGS[tag], None),)
    if not tag.startswith((b"measure", b"part")):
        return _events(_elements(b"<" + cutting))
    opened, *following = _elements(b"<%b/>%b" % (tag.removesuffix(b"/"), rest))
    if opened.tag == "part":
        start, end = (PART_START, opened.get("id")), (PART_END, None)
    else:
        start, end = (BAR_START, bar_number(opened.get("number", ""))), (BAR_END, None)
    return (start, end) if tag.endswith(b"/") else (start, *_events(following))


def _without_positions(xml: bytes) -> bytes:
    # Two patterns that start with a fixed text are searched for faster than one that does not.
    return _Y.sub(b'-y=""', _X.sub(b'-x=""', xml))


def _elements(xml: bytes) -> list[Element]:
    return parse_tree(b"<measure>%b</measure>" % xml)[:]


def _events(elements: list[Element]) -> tuple[Event, ...]:
    return tuple(chain.from_iterable(map(events_of, elements)))


_CUTTINGS = _Cache(_parse_cutting)
_OTHERS = _Cache(_parse_other)
_PITCHES = _Cache(_parse_pitch)
_LYRICS = _Cache(_parse_lyrics)
_BODIES = _Cache(_parse_body)
_PLAIN_BODIES = _Cache(_parse_plain_body)
