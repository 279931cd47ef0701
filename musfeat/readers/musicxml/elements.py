"""Turning each child of a MusicXML <measure> into events."""

from collections.abc import Iterable, Iterator

from musfeat.readers.chord_symbols import KINDS, NO_CHORD, parse_chord_symbol
from musfeat.readers.jumps import ending_passes, jump_or_marker
from musfeat.readers.markup import Element, child_named, text_of
from musfeat.readers.musicxml import events
from musfeat.readers.musicxml.events import NOTICE, SETTING, SIGN, Event
from musfeat.readers.musicxml.note import (
    dynamic_marks,
    lyric_events,
    non_negative,
    note_events,
    note_value,
    parse_body,
    parse_pitch,
    small_integer,
)
from musfeat.readers.signs import (
    combined_metre,
    dynamic_in_words,
    first_number,
    transposition_fifths,
    whole_number,
)
from musfeat.readers.spelling import MODES, spell
from musfeat.repeat_signs import FINAL_BAR_LINE, Jump, Marker
from musfeat.score import ChordSymbol, Dynamic, Tempo

_OTHER_NAMES_OF_KINDS = {
    "dominant-seventh": "dominant",
    "half-diminished-seventh": "half-diminished",
}


def events_of(element: Element) -> Iterable[Event]:
    parse = _PARSERS.get(element.tag)
    return parse(element) if parse else ()


def _note(note: Element) -> Iterable[Event]:
    pitch = parse_pitch(child_named(note, "pitch"))
    return note_events(pitch, parse_body(note)) + lyric_events(note.iterchildren("lyric"))


def _move(element: Element) -> Iterator[Event]:
    text, backward = text_of(child_named(element, "duration")), element.tag == "backup"
    distance = non_negative(text.removeprefix("-"))
    if distance >= 0:
        yield events.MOVE, -distance if backward != text.startswith("-") else distance
    else:
        yield NOTICE, f"a <{element.tag}> has no usable duration"
        if backward:
            # Most lead back to the start of the bar.
            yield events.MOVE, -float("inf")


def _direction(direction: Element) -> Iterator[Event]:
    """The dynamics, tempo and jumps in a <direction> or a <sound>."""
    marks: list[str] = []
    words, glyph = "", ""
    played = printed = offset = 0.0
    jumps: list[Jump | Marker] = []
    for child in direction.iter():
        tag = child.tag
        if tag == "dynamics":
            marks += dynamic_marks(child)
        elif tag == "wedge":
            if child.get("type") in ("crescendo", "diminuendo"):
                marks.append(child.get("type"))
        elif tag == "words":
            words += " " + (text := child.text or "")
            if mark := dynamic_in_words(text):
                marks.append(mark)
        elif tag == "sound":
            played = first_number(child.get("tempo"))
            jumps += _played_jumps(child, words)
            if child.get("forward-repeat") == "yes":
                yield events.BAR_LINE, events.BarLine("middle", False, True, 0, (), False)
        elif tag == "metronome":
            printed = first_number(child.findtext("per-minute")) * _beat(child)
        elif tag == "offset":
            offset = first_number(child.text)
        elif tag in ("segno", "coda"):
            glyph = tag
    for mark in marks:
        yield SIGN, Dynamic(offset, 0, mark)
    if (rate := played or printed) > 0:
        yield SIGN, Tempo(0.0, rate)
    # Some programs write only what is printed.
    if not jumps and (sign := jump_or_marker(words + glyph) or jump_or_marker(words)):
        jumps.append(sign)
    for sign in jumps:
        yield SIGN, sign


def _beat(metronome: Element) -> float:
    """The quarter notes in the beat of a metronome mark, which may be several tied values."""
    return sum(
        note_value(unit.findtext("beat-unit"), len(unit.findall("beat-unit-dot")))
        for unit in (metronome, *metronome.iterchildren("beat-unit-tied"))
    )


def _played_jumps(sound: Element, words: str) -> Iterator[Jump | Marker]:
    printed = jump_or_marker(words)
    jump = printed if isinstance(printed, Jump) else Jump(0.0)
    for name, value in sound.items():
        if name in ("segno", "coda", "tocoda"):
            yield Marker(0.0, f"{name.replace('to', 'to ')}:{value}")
        elif name == "fine" and value != "no":
            yield Marker(0.0, "fine")
        elif name == "dalsegno":
            yield jump._replace(to=f"segno:{value}")
        elif name == "dacapo" and value != "no":
            yield jump._replace(to="start")


def _attributes(attributes: Element) -> Iterator[Event]:
    keys = []
    for element in attributes[:]:
        try:
            if element.tag != "key":
                yield from _setting(element)
            elif (sharps := child_named(element, "fifths")) is not None:
                mode = text_of(child_named(element, "mode")).lower()
                staff, count = element.get("number", "1"), small_integer(text_of(sharps))
                keys.append(events.Key(staff, count, mode if mode in MODES else ""))
        except ValueError:
            yield NOTICE, f"passed over a <{element.tag}> with an unusable number"
    # The key is written before the transposition, but depends on it.
    if keys:
        yield SETTING, keys[0]


def _setting(element: Element) -> Iterator[Event]:
    tag, staff = element.tag, element.get("number", "")
    given = {child.tag: (child.text or "").strip() for child in element[:]}
    if tag == "divisions":
        yield events.DIVISIONS, max(non_negative(element.text), 0.0)
    elif tag == "time":
        pairs = zip(element.iterchildren("beats"), element.iterchildren("beat-type"), strict=False)
        yield events.METRE, combined_metre(0.0, [(a.text or "", b.text or "") for a, b in pairs])
    elif tag == "clef":
        octave = whole_number(given.get("clef-octave-change", "")) or 0
        yield SETTING, events.Clef(staff or "1", given.get("sign") == "TAB", octave)
    elif tag == "staff-details" and "staff-type" in given:
        yield SETTING, events.StaffType(staff or "1", given["staff-type"])
    elif tag == "measure-style" and (slash := child_named(element, "slash")) is not None:
        start = slash.get("type") == "start" and child_named(slash, "except-voice") is None
        yield SETTING, events.Slashes(staff, start)
    elif tag == "transpose":
        names = "chromatic", "diatonic", "octave-change"
        semitones, steps, octaves = (small_integer(given.get(name)) for name in names)
        double = child_named(element, "double")
        doubling = 0 if double is None else 12 if double.get("above") == "yes" else -12
        fifths = transposition_fifths(semitones, steps)
        yield SETTING, events.Transposition(staff, semitones, fifths, octaves, doubling)


def _bar_line(barline: Element) -> Iterator[Event]:
    ends_section = starts_repeat = stops_ending = False
    times = 0
    passes: tuple[int, ...] = ()
    for sign in barline[:]:
        ends_section |= sign.tag == "repeat" or (sign.tag == "bar-style" and "-" in text_of(sign))
        if sign.tag == "repeat" and sign.get("direction") == "forward":
            starts_repeat = True
        elif sign.tag == "repeat":
            times = max(int(first_number(sign.get("times"))) or 2, 1)
        elif sign.tag == "ending" and sign.get("type") == "start":
            passes = ending_passes(sign.get("number", "")) or ending_passes(text_of(sign))
        elif sign.tag == "ending":
            stops_ending = True
    location = barline.get("location", "right")
    yield (
        events.BAR_LINE,
        events.BarLine(location, ends_section, starts_repeat, times, passes, stops_ending),
    )
    if location == "right" and not times and barline.findtext("bar-style") == "light-heavy":
        yield SIGN, Marker(0.0, FINAL_BAR_LINE)
    for name in ("segno", "coda"):
        if barline.get(name) or child_named(barline, name) is not None:
            yield SIGN, Marker(0.0, f"{name}:{barline.get(name, '')}")


def _harmony(harmony: Element) -> Iterator[Event]:
    """A chord symbol. Roman numerals, which have no <root>, are not kept."""
    # Of the two chords of a polychord, the first counts.
    given = {
        child.tag: text_of(child) for child in reversed([*harmony.iter("*")]) if not len(child)
    }
    kind = _OTHER_NAMES_OF_KINDS.get(given.get("kind", ""), given.get("kind", ""))
    if kind not in KINDS:
        # Some programs write the suffix, such as "m7", in place of the name.
        kind = (parse_chord_symbol(f"C{kind}") or (0, "other"))[1]
    try:
        root, bass = (
            spell(given[f"{name}-step"].upper(), small_integer(given.get(f"{name}-alter")), 0)[1]
            for name in ("root", "bass" if "bass-step" in given else "root")
        )
    except (ValueError, KeyError):
        if kind != "none":
            return
    chord = NO_CHORD if kind == "none" else (root, kind, bass)
    yield SIGN, ChordSymbol(first_number(given.get("offset")), *chord)


_PARSERS = {
    "note": _note,
    "backup": _move,
    "forward": _move,
    "direction": _direction,
    "sound": _direction,
    "attributes": _attributes,
    "barline": _bar_line,
    "harmony": _harmony,
}
