"""Chords and rests, each distinct one parsed only once.

They make up most of a file, and most are equal. So each run of them is cut out before the file is
parsed, and a <run> element with its number is left in its place. A rest is a chord without notes.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from musfeat.notes import ACCENT, FERMATA, ORNAMENT, SLUR_START, SLUR_STOP, STACCATO, TENUTO, TRILL
from musfeat.readers.builder import check_note_count
from musfeat.readers.marks import (
    CUE,
    GRACE,
    HIDDEN,
    TIE_OVER_GAP,
    TIE_START,
    TIE_STOP,
    TOUCHED,
    TREMOLO,
)
from musfeat.readers.markup import Element, child_named, parse_tree
from musfeat.readers.musescore.values import (
    INVALID_VALUE,
    fifths,
    integer,
    is_hidden,
    plain_text,
    quarters,
    values_of,
)
from musfeat.readers.spelling import interval_fifths

# Bits of a chord's marks that this reader acts on and removes.
AFTER_ITS_NOTE = 1 << 40
"""A grace note that follows its main note. The file has it before that note, like any other."""
SMALL = 1 << 41
NOT_PLAYED = 1 << 42
"""On a small staff, such a note is part of an ossia."""
INVALID = 1 << 43
OWN_BITS = AFTER_ITS_NOTE | INVALID

ONCE_PER_CHORD = SLUR_START | SLUR_STOP | TRILL | ORNAMENT
"""As in MusicXML, only the first note of a chord has these, so that each is counted once."""

Note = tuple[int, int, int]
"""Pitch, fifths and marks. The pitch is at concert pitch, but without any octave line."""

Lyric = tuple[int, str, bool]
"""Verse, text, and whether the word goes on."""


Chord = tuple[float, int, int | None, str | None, list[Note], list[Lyric]]
"""Length in quarter notes before any tuplet is applied, marks, voice, tuplet, notes and lyrics.

Only version 2 gives the voice and the tuplet in the chord. Later versions nest the elements.
"""

# These would make every chord differ from every other.
_IDENTIFIERS = {2: re.compile(rb"<lid>[^<]*</lid>"), 4: re.compile(rb"<eid>[^<]*</eid>")}
_LONGEST_CACHED = 10_000
"""In bytes, which bounds the memory of the caches."""

_QUARTERS = {"long": 16, "breve": 8, "whole": 4, "half": 2, "quarter": 1, "eighth": 1 / 2}
_QUARTERS |= {"32nd": 1 / 8} | {f"{value}th": 4 / value for value in (16, 64, 128, 256, 512, 1024)}
_FLAGS = dict.fromkeys(("acciaccatura", "appoggiatura", "grace4", "grace16", "grace32"), GRACE)
_FLAGS |= {f"grace{value}after": GRACE | AFTER_ITS_NOTE for value in (8, 16, 32)}
_FLAGS |= dict.fromkeys(("Tremolo", "TremoloSingleChord", "TremoloTwoChord"), TREMOLO)
# Version 2 numbers the note heads.
_HEADS = {"slash": CUE, "5": CUE, "diamond": TOUCHED, "2": TOUCHED}
# Parts of the names of articulations: SMuFL's from version 3 on, and MuseScore's own before.
_ARTICULATIONS = (
    ("stacc|portato", STACCATO),
    ("accent|marcato|sforzato", ACCENT),
    ("tenuto|portato", TENUTO),
    ("fermata", FERMATA),
    ("^(ornament)?(trill|shake)", TRILL),
    ("^ornament(?!trill|shake)|turn|prall|mordent|schleifer", ORNAMENT),
)


def without_chords(xml: bytes, version: int) -> tuple[bytes, list[list[Chord]]]:
    """The XML with a numbered <run> for each run of chords and rests, and those runs."""
    if version in _IDENTIFIERS:
        xml = _IDENTIFIERS[version].sub(b"", xml)
    kept: list[bytes] = []
    runs: list[list[Chord]] = []
    run: list[Chord] = []
    for children, after in _chords_and_gaps(xml):
        if len(children) > _LONGEST_CACHED:
            run.append(_chord.__wrapped__(children))
            _clear_caches()
        elif children:
            run.append(_chord(children))
        if not after.isspace():
            if run:
                kept.append(b"<run>%d</run>" % len(runs))
                runs.append(run)
                run = []
            kept.append(after)
    return b"".join(kept), runs


def _chords_and_gaps(xml: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The content of each chord or rest, and the XML between it and the next."""
    pieces = xml.split(b"<Chord>")
    check_note_count(len(pieces) - 1)
    pieces[0] = b"</Chord>" + pieces[0]
    for piece in pieces:
        children, _, after = piece.partition(b"</Chord>")
        if after.isspace():
            yield children, after
            continue
        gap, *rests = after.split(b"<Rest>")
        yield children, gap
        for rest in rests:
            yield rest.partition(b"</Rest>")[::2]


@lru_cache(8192)
def _chord(children: bytes) -> Chord:
    # Notes, syllables and what is left each recur far more often than their combinations.
    others, *pieces = children.split(b"<Note>")
    notes = []
    for piece in pieces:
        content, _, after = piece.partition(b"</Note>")
        notes.append(content)
        others += after.strip()
    others, *pieces = others.split(b"<Lyrics>")
    lyrics = []
    for piece in pieces:
        content, _, after = piece.partition(b"</Lyrics>")
        lyrics.append(_lyric(content))
        others = others.rstrip() + after
    length, marks, voice, tuplet = _chord_itself(others)
    heads = [head for note in notes if (head := _note(note, marks & SMALL))]
    if len(heads) < len(notes):
        marks |= INVALID
    if marks & ONCE_PER_CHORD and heads:
        heads[0] = (*heads[0][:2], heads[0][2] | marks & ONCE_PER_CHORD)
    return length, marks & ~(SMALL | ONCE_PER_CHORD), voice, tuplet, heads, [*filter(None, lyrics)]


def _parsed(children: bytes) -> Element:
    return parse_tree(b"<a>%b</a>" % children)


@lru_cache(4096)
def _chord_itself(children: bytes) -> tuple[float, int, int | None, str | None]:
    """Length, marks, voice and tuplet, from all children but the notes and the lyrics."""
    chord = _parsed(children)
    values = values_of(chord)
    marks = SMALL if values.get("small") == "1" else 0
    for child in chord[:]:
        tag = child.tag
        if tag == "Articulation" or tag == "Ornament":
            if not is_hidden(child):
                marks |= _articulation_marks(child.findtext("subtype", "")[:100])
        elif tag == "Slur":
            marks |= SLUR_START if child.get("type") == "start" else SLUR_STOP
        elif tag == "Spanner" and child.get("type") == "Slur":
            marks |= SLUR_START if child_named(child, "prev") is None else SLUR_STOP
        else:
            marks |= _FLAGS.get(tag, 0)
    try:
        voice = int(values["track"]) % 4 if "track" in values else None
        return 0.0 if marks & GRACE else _length(chord, values), marks, voice, values.get("Tuplet")
    except INVALID_VALUE:
        return 0.0, INVALID, None, None


def _length(chord: Element, values: dict[str, str]) -> float:
    # A whole-bar rest and the two halves of a tremolo do not last as long as they look.
    if (actual := child_named(chord, "duration")) is not None:
        length = quarters(actual.text or f"{actual.get('z')}/{actual.get('n')}")
        if length <= 0:
            raise ValueError(length)
        return length
    if values["durationType"] == "measure":
        return 0.0
    return _QUARTERS[values["durationType"]] * (2 - 0.5 ** integer(values.get("dots", "0"), 0, 4))


@lru_cache(256)
def _articulation_marks(name: str) -> int:
    return sum(bit for pattern, bit in _ARTICULATIONS if re.search(pattern, name.lower()))


@lru_cache(4096)
def _note(children: bytes, in_small_chord: int) -> Note | None:
    """None if the note has no valid pitch."""
    note = _parsed(children)
    values = values_of(note)
    marks = _HEADS.get(values.get("head", ""), 0)
    marks |= HIDDEN if values.get("visible") == "0" else 0
    # A small note that is switched off for playback is a cue.
    if values.get("play") == "0":
        marks |= CUE if in_small_chord or values.get("small") == "1" else NOT_PLAYED
    marks |= TIE_START if "Tie" in values else 0
    marks |= TIE_STOP if "endSpanner" in values else 0
    for spanner in note.iterchildren("Spanner"):
        if spanner.get("type") == "Tie":
            marks |= TIE_START if child_named(spanner, "prev") is None else TIE_STOP | TIE_OVER_GAP
    try:
        pitch = integer(values["pitch"], 0, 127)
    except INVALID_VALUE:
        return None
    try:
        spelling = fifths(values["tpc"])
    except INVALID_VALUE:
        spelling = None
    if spelling is None or (7 * spelling - pitch) % 12:
        spelling = interval_fifths(pitch)
    return pitch, spelling, marks


@lru_cache(4096)
def _lyric(children: bytes) -> Lyric | None:
    verse, text, continues = 0, "", False
    for child in _parsed(children)[:]:
        tag = child.tag
        if tag == "text":
            text = plain_text(child)
        elif tag == "syllabic":
            continues = child.text in ("begin", "middle")
        elif tag == "no" and re.fullmatch("[0-9]{1,3}", child.text or ""):
            verse = int(child.text)
    return (verse, text, continues) if text else None


def _clear_caches() -> None:
    for cache in (_chord_itself, _note, _lyric):
        cache.cache_clear()
