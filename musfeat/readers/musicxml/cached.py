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
    LINE,
    LYRIC,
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
    with_notations,
)
from musfeat.readers.signs import bar_number

_CUT_BEFORE = (
    rb"/measure> measure[\s>] backup> forward> direction[\s>] barline attributes> harmony"
    rb" print[\s>/] part[\s>] /part> /score-partwise> !--"
).split()
_UNUSED_ATTRIBUTES = (
    rb"default-[xy] dynamics color id relative-[xy] end-dynamics attack release".split()
)
# A cutting lacks its "<". That of a note also lacks its name and its unused attributes.
_CUT = re.compile(
    # Looking at three letters first rules out most other tags, and saves a third of the time.
    rb"<(?=[%b][%b][%b])"
    % tuple(re.escape(bytes({tag[at] for tag in (b"note", *_CUT_BEFORE)})) for at in range(3))
    + rb"""(?:note(?: (?:%b)=(?:"[^"]*+"|'[^']*+'))*+(?=[\s>/])""" % b"|".join(_UNUSED_ATTRIBUTES)
    + rb"|(?=%b))" % b"|".join(_CUT_BEFORE)
)
_POSITION = re.compile(rb"""=(?<=-[xy]=)(?:"[^"]*+"|'[^']*+')""")
_MEASURE = re.compile(rb"""measure number=["']([^"'&<]*)["'][^<>]*(?<!/)>\s*""")
_LAYOUT = re.compile(rb"(?:!--[^<>]*-->|print[^<>]*/>|print.*</print>)\s*", re.DOTALL)
_SYLLABLE = re.compile(rb"<text(?: [^<>/]*)?>([^<&]*)</text>")
_STEM_OR_BEAM = re.compile(rb"<(?:stem|beam)\b[^<>]*+>[^<]*+</(?:stem|beam)>\s*")
_END_TAGS = {b"/measure": BAR_END, b"/part": PART_END, b"/score-partwise": SCORE_END}
_BYTES_AT_ONCE = 1 << 20
_LONGEST_KEY = 2000
_MOST_KEYS = 25_000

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


def part_events_with_lines(xml: bytes, start: int) -> Iterator[Event]:
    """As `part_events`, but more slowly and with the line of each cutting, for notices."""
    line = xml.count(b"\n", 0, start) + 1
    for block in _blocks(xml, start):
        for cutting in _CUT.split(block):
            events = _CUTTINGS[cutting]
            if events and events[0][0] not in (PART_START, SCORE_END):
                yield LINE, line
            yield from events
            line += cutting.count(b"\n")


def _blocks(xml: bytes, start: int) -> Iterator[bytes]:
    """Blocks of whole measures, so that a large file is not copied all at once."""
    while (end := xml.find(b"</measure>", start + _BYTES_AT_ONCE)) >= 0:
        yield xml[start:end]
        start = end
    yield xml[start:]


def _parse_cutting(cutting: bytes) -> tuple[Event, ...]:
    if not cutting.startswith((b">", b" ", b"\n", b"\t", b"\r", b"/>")):
        if measure := _MEASURE.fullmatch(cutting):
            return ((BAR_START, bar_number(measure[1].decode(errors="replace"))),)
        if not cutting or _LAYOUT.fullmatch(cutting):
            return ()
        return _OTHERS[_POSITION.sub(b'=""', cutting)]
    # Pitches, lyrics and the rest of a note each recur far more often than their combinations.
    lyrics: tuple[Event, ...] = ()
    pitch = None
    note, found, rest = cutting.partition(b"<lyric")
    if found:
        sung, found, rest = rest.rpartition(b"</lyric>")
        note, lyrics = (note + rest, _LYRICS[sung]) if found else (cutting, ())
    before, found, rest = note.partition(b"<pitch>")
    if found:
        inside, _, after = rest.partition(b"</pitch>")
        pitch, note = _PITCHES[inside], before + after
    body, following = _BODIES[note]
    return note_events(pitch, body) + lyrics + following


def _parse_body(note: bytes) -> tuple[NoteBody, tuple[Event, ...]]:
    """The body of a note, and the events of any elements after it in the same cutting."""
    before, _, rest = note.partition(b"<notations")
    notations, found, after = rest.rpartition(b"</notations>")
    body, following = _PLAIN_BODIES[_STEM_OR_BEAM.sub(b"", before + after if found else note)]
    if found:
        body = with_notations(body, *_NOTATIONS[_POSITION.sub(b'=""', notations)])
    return body, following


def _parse_notations(notations: bytes) -> tuple[int, tuple[Event, ...]]:
    if b"</note>" in notations:
        raise ReadError("a note is written in an unusual way")
    body = parse_body(_elements(b"<note><notations%b</notations></note>" % notations)[0])
    return body.values[1], body.dynamics


def _parse_plain_body(note: bytes) -> tuple[NoteBody, tuple[Event, ...]]:
    if b"<pitch" in note or b"<syllabic" in note or b"<text" in note:
        raise ReadError("a note is written in an unusual way")
    element, *following = _elements(b"<note" + note)
    return parse_body(element), _events(following) if following else ()


def _parse_pitch(inside: bytes) -> Pitch | None:
    return parse_pitch(_elements(b"<pitch>%b</pitch>" % inside)[0])


def _parse_lyrics(lyrics: bytes) -> tuple[Event, ...]:
    """Lyrics differ mostly in their syllables, so these are taken out and put back afterwards."""
    plain = _POSITION.sub(b'=""', lyrics)
    parts = _SYLLABLE.split(plain)
    events = _LYRIC_FORMS[b"<text>-</text>".join(parts[::2])]
    # Each <lyric> must have been one plain syllable.
    if [sung[1] for _, sung in events] != ["-"] * (len(parts) // 2):
        return _LYRIC_FORMS[plain]
    texts = (" ".join(syllable.decode().split()) for syllable in parts[1::2])
    pairs = zip(events, texts, strict=True)
    return tuple([(LYRIC, (sung[0], text, sung[2])) for (_, sung), text in pairs if text])


def _parse_lyric_form(lyrics: bytes) -> tuple[Event, ...]:
    return lyric_events(_elements(b"<lyric%b</lyric>" % lyrics))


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


def _elements(xml: bytes) -> list[Element]:
    return parse_tree(b"<measure>%b</measure>" % xml)[:]


def _events(elements: list[Element]) -> tuple[Event, ...]:
    return tuple(chain.from_iterable(map(events_of, elements)))


_CUTTINGS = _Cache(_parse_cutting)
_OTHERS = _Cache(_parse_other)
_PITCHES = _Cache(_parse_pitch)
_LYRICS = _Cache(_parse_lyrics)
_LYRIC_FORMS = _Cache(_parse_lyric_form)
_BODIES = _Cache(_parse_body)
_NOTATIONS = _Cache(_parse_notations)
_PLAIN_BODIES = _Cache(_parse_plain_body)
