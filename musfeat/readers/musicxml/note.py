"""Parsing one <note> without its context."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from musfeat.readers.builder import DRUM, GRACE, TIE_START, TIE_STOP
from musfeat.readers.markup import Element
from musfeat.readers.musicxml import signs
from musfeat.readers.signs import first_number
from musfeat.readers.spelling import spell

NoteChildren = dict[str, Any]
"""What a note's children hold, by tag: mostly their text, and for a sign its bits of `marks`."""

ParsedNote = tuple[
    float, tuple[int, int] | None, int, bool, bool, str | None, str | None, str | None, NoteChildren
]
"""Duration in divisions; written pitch and fifths; marks; whether it joins a chord; whether it is
silent; voice and staff, or "" if not given; the number of notes in its tuplet; and its children.
It is a plain tuple because those unpack fastest."""

_ALTERS = {"sharp": "1", "flat": "-1", "double-sharp": "2", "sharp-sharp": "2", "flat-flat": "-2"}
_KINDS = {"grace": GRACE, "unpitched": DRUM}


def children_of(children: Iterable[Element], earlier: NoteChildren) -> NoteChildren:
    """Parse some children of a note, and add them to those parsed earlier."""
    facts = dict(earlier)
    for child in children:
        tag = child.tag
        if tag == "pitch":
            facts[tag] = _texts(child, "step", "alter", "octave")
        elif tag == "notations":
            for sign in child[:]:
                if sign.tag == "dynamics":
                    facts["dynamics"] = (*facts.get("dynamics", ()), *signs.dynamic_marks(sign))
                facts[tag] = facts.get(tag, 0) | signs.note_marks(sign)
        elif tag == "time-modification":
            facts[tag] = _texts(child, "actual-notes", "normal-notes")
            facts["tuplet"] = (child[0].text or "") if len(child) else ""
        elif tag == "tie":
            tie = TIE_STOP if child.get("type") == "stop" else TIE_START
            facts[tag] = facts.get(tag, 0) | tie
        elif tag == "dot":
            facts[tag] = facts.get(tag, 0) + 1
        elif tag == "instrument":
            facts.setdefault(tag, child.get("id"))
        else:
            facts[tag] = _KINDS.get(tag) or child.text
    return facts


def _texts(element: Element, *tags: str) -> tuple[str | None, ...]:
    """None for a child that is absent."""
    texts = {child.tag: child.text or "" for child in element[:]}
    return tuple(map(texts.get, tags))


def parse_note(facts: NoteChildren) -> ParsedNote:
    """Raises `ValueError`, `TypeError` or `LookupError` for an invalid pitch or duration."""
    fact = facts.get
    marks = fact("grace", 0) | fact("unpitched", 0) | fact("tie", 0) | fact("notations", 0)
    silent, spelled = "rest" in facts or "cue" in facts, None
    if "pitch" in facts and not (silent or marks & DRUM):
        spelled = _spelled(facts["pitch"], fact("accidental"))
    duration, in_chord = float(fact("duration", 0)), "chord" in facts
    voice, staff = fact("voice", ""), fact("staff", "")
    return duration, spelled, marks, in_chord, silent, voice, staff, fact("tuplet"), facts


def notated_length(facts: NoteChildren) -> float:
    """In quarters, by note value, dots and tuplet; 0 without a note value."""
    actual, normal = (first_number(text) or 1 for text in facts.get("time-modification", ("", "")))
    return signs.note_value(facts.get("type"), facts.get("dot", 0)) * normal / actual


@lru_cache(1024)
def _spelled(pitch: tuple[str | None, ...], accidental: str | None) -> tuple[int, int] | None:
    """Microtones go to the nearest semitone, and quarter tones upward."""
    step, alter, octave = pitch
    if step is None:
        return None
    # Files written by hand or by scripts often have the sign without <alter>.
    alter = alter or _ALTERS.get(accidental or "")
    return spell(step.strip().upper(), small_integer(alter), small_integer(octave or "none"))


def small_integer(text: str | None) -> int:
    """A count of semitones, steps, fifths or octaves. Halves round upward."""
    if not abs(number := float(text or 0)) < 100:
        raise ValueError
    return math.floor(number + 0.5)
