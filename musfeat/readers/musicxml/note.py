"""Parsing a <note> without its context. Its pitch, lyrics and the rest are parsed separately."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from musfeat.notes import ACCENT, FERMATA, ORNAMENT, SLUR_START, SLUR_STOP, STACCATO, TENUTO, TRILL
from musfeat.readers import marks as bits
from musfeat.readers.markup import Element, child_named, text_of
from musfeat.readers.musicxml.events import LYRIC, NOTE, NOTE_DYNAMIC, NOTICE, Event
from musfeat.readers.signs import dynamic_in_words, first_number, verse_index
from musfeat.readers.spelling import ACCIDENTALS, spell

# Bits that only the MusicXML reader uses. `PartReader` replaces them with those of `marks`.
WRITTEN_AS_CUE = 1 << 30
SLASH = 1 << 31

ParsedNote = tuple[int | None, int, float, int, bool, tuple[str, str], int, float, str | None]
"""Written pitch (None for a rest) and fifths; duration in divisions (negative if unusable); marks;
whether it joins a chord; voice and staff, or "" if not given; the number of notes in its tuplet;
its notated length in quarters; and its instrument. Plain tuples are the fastest to unpack."""

Pitch = tuple[int, int, bool]
"""The MIDI number, the fifths, and whether <alter> is given."""

_MARKS = {
    "staccato": STACCATO,
    "staccatissimo": STACCATO,
    "spiccato": STACCATO,
    "accent": ACCENT,
    "strong-accent": ACCENT,
    "tenuto": TENUTO,
    "detached-legato": TENUTO | STACCATO,
    "fermata": FERMATA,
    "trill-mark": TRILL,
    "shake": TRILL,
    "tremolo": bits.TREMOLO,
    "touching-pitch": bits.TOUCHED,
    "base-pitch": bits.STOPPED,
}
_MARKS |= dict.fromkeys(("mordent", "inverted-mordent", "schleifer", "haydn", "turn"), ORNAMENT)
_MARKS |= dict.fromkeys(("delayed-turn", "inverted-turn", "delayed-inverted-turn"), ORNAMENT)
_MARKS |= dict.fromkeys(("vertical-turn", "inverted-vertical-turn"), ORNAMENT)
_KINDS = {"grace": bits.GRACE, "unpitched": bits.DRUM, "cue": WRITTEN_AS_CUE}
_HEADS = {"slash": SLASH, "diamond": bits.TOUCHED, "none": bits.HIDDEN}
_SLURS = {"start": SLUR_START, "stop": SLUR_STOP}
_TIES = {"start": bits.TIE_START, "stop": bits.TIE_STOP}
_TIES["continue"] = bits.TIE_START | bits.TIE_STOP
_IN_PRINT = {1: bits.SHARP_IN_PRINT, -1: bits.FLAT_IN_PRINT}
_QUARTERS = {"maxima": 32.0, "long": 16, "breve": 8, "whole": 4, "half": 2, "quarter": 1}
_QUARTERS |= {"eighth": 1 / 2, "32nd": 1 / 8}
_QUARTERS |= {f"{value}th": 4 / value for value in (16, 64, 128, 256, 512, 1024)}


class NoteBody(NamedTuple):
    """All of a note but its pitch and lyrics."""

    values: tuple[float, int, bool, tuple[str, str], int, float, str | None]
    """The entries of `ParsedNote` from the duration on."""
    is_rest: bool
    accidental: int
    dynamics: tuple[Event, ...]


def note_events(pitch: Pitch | None, body: NoteBody) -> tuple[Event, ...]:
    values, is_rest, accidental, dynamics = body
    if pitch and not is_rest:
        number, fifths, has_alter = pitch
        # Files written by hand or by scripts often have the accidental without <alter>.
        if accidental and not has_alter:
            number, fifths = number + accidental, fifths + 7 * accidental
            values = (values[0], values[1] | _IN_PRINT.get(accidental, 0), *values[2:])
        return ((NOTE, (number, fifths) + values),) + dynamics  # noqa: RUF005 (unpacking is slower)
    if is_rest:
        return (NOTE, (None, 0, *values)), *dynamics
    if values[1] & bits.DRUM:
        return (NOTE, (0, 0, *values)), *dynamics
    return (NOTICE, "passed over a note without a pitch"), (NOTE, (None, 0, *values)), *dynamics


def with_notations(body: NoteBody, marks: int, dynamics: tuple[Event, ...]) -> NoteBody:
    values, is_rest, accidental, _ = body
    return NoteBody((values[0], values[1] | marks, *values[2:]), is_rest, accidental, dynamics)


def parse_pitch(pitch: Element | None) -> Pitch | None:
    """None if it is missing or invalid. Microtones go to the nearest semitone."""
    texts = {child.tag: (child.text or "").strip() for child in ([] if pitch is None else pitch[:])}
    try:
        alter, octave = small_integer(texts.get("alter")), small_integer(texts["octave"] or "none")
        return *spell(texts["step"].upper(), alter, octave), bool(texts.get("alter"))
    except (ValueError, KeyError):
        return None


def parse_body(note: Element) -> NoteBody:
    marks = bits.HIDDEN if note.get("print-object") == "no" else 0
    texts: dict[str, str] = {}
    dynamics: list[str] = []
    dots, actual, normal, instrument = 0, 1.0, 1.0, None
    for child in note[:]:
        tag = child.tag
        if tag == "notations":
            marks |= _notation_marks(child, dynamics)
        elif tag == "tie":
            marks |= bits.TIE_STOP if child.get("type") == "stop" else bits.TIE_START
        elif tag == "dot":
            dots += 1
        elif tag == "time-modification":
            actual = first_number(text_of(child_named(child, "actual-notes"))) or 1
            normal = first_number(text_of(child_named(child, "normal-notes"))) or 1
        elif tag == "instrument":
            instrument = instrument or child.get("id")
        elif tag in _KINDS:
            marks |= _KINDS[tag]
        else:
            texts[tag] = (child.text or "").strip()
    marks |= _HEADS.get(texts.get("notehead", ""), 0)
    duration = 0.0 if marks & bits.GRACE else non_negative(texts.get("duration"))
    place = texts.get("voice", ""), texts.get("staff", "")
    notated = note_value(texts.get("type"), dots) * abs(normal / actual)
    tuplet = int(actual) if actual > 1 else 0
    return NoteBody(
        (duration, marks, "chord" in texts, place, tuplet, notated, instrument),
        "rest" in texts,
        ACCIDENTALS.get(texts.get("accidental", ""), 0),
        tuple((NOTE_DYNAMIC, mark) for mark in dynamics),
    )


def _notation_marks(notations: Element, dynamics: list[str]) -> int:
    marks = 0
    for sign in notations.iterdescendants():
        tag = sign.tag
        if tag == "slur":
            marks |= _SLURS.get(sign.get("type"), 0)
        elif tag == "tied":
            marks |= _TIES.get(sign.get("type"), 0)
        elif tag == "dynamics":
            dynamics += dynamic_marks(sign)
        else:
            marks |= _MARKS.get(tag, 0)
    return marks


def lyric_events(lyrics: Iterable[Element]) -> tuple[Event, ...]:
    events = []
    for place, lyric in enumerate(lyrics):
        text, continues = "", False
        for child in lyric[:]:
            tag = child.tag
            if tag == "text":
                text += child.text or ""
            elif tag == "syllabic":
                continues = child.text in ("begin", "middle")
            elif tag == "elision":
                text += " "
        if text := " ".join(text.split()):
            verse = verse_index(lyric.get("number", ""))
            events.append((LYRIC, (place if verse is None else verse, text, continues)))
    return tuple(events)


def dynamic_marks(dynamics: Element) -> list[str]:
    marks = (
        dynamic_in_words(text_of(mark)) if mark.tag == "other-dynamics" else mark.tag
        for mark in dynamics.iterchildren("*")
    )
    return [mark for mark in marks if mark]


def note_value(name: str | None, dots: int) -> float:
    """The length in quarter notes, or 0 for an unknown name."""
    return _QUARTERS.get(name or "", 0.0) * (2 - 0.5**dots)


def non_negative(text: str | None) -> float:
    """A duration or a number of divisions, or -1 if it is missing, negative or no number."""
    try:
        number = float(text or "")
    except ValueError:
        return -1.0
    return number if 0 <= number < math.inf else -1.0


def small_integer(text: str | None) -> int:
    """A count of semitones, steps, fifths or octaves. Halves round upward."""
    if not abs(number := float(text or 0)) < 100:
        raise ValueError
    return math.floor(number + 0.5)
