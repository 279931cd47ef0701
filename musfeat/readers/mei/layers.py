"""The notes, chords and rests of MEI layers, placed in time but with their pitches as written."""

import math
from dataclasses import dataclass, replace
from itertools import takewhile

from lxml import etree

from musfeat.errors import ReadError
from musfeat.readers.bars import snap
from musfeat.readers.builder import ScoreBuilder, check_note_count
from musfeat.readers.marks import CUE, DRUM, GRACE, TREMOLO
from musfeat.readers.markup import Element, text_of
from musfeat.readers.mei import lengths
from musfeat.readers.mei.lengths import GROUPS
from musfeat.readers.mei.staves import Staff, Staves
from musfeat.readers.mei.tree import target
from musfeat.readers.mei.values import (
    QUARTERS,
    Values,
    name_and_items,
    parse_values,
    values_in_chord,
)
from musfeat.readers.signs import first_number, verse_index, whole_number
from musfeat.score import Metre, Syllable

_UNREAD = frozenset(("mRpt2", "multiRpt", "tabGrp", "gap", "include"))
_LAYERS_WITH_TUPLET_MARKS = etree.XPath("music/descendant::*/@tuplet/ancestor::layer[1]")
_EXACT = 2.0**-10
_GROUP_MARKS = {"graceGrp": GRACE, "bTrem": TREMOLO, "fTrem": TREMOLO}


@dataclass(slots=True, eq=False)
class LayerNote:
    onset: float
    end: float
    staff: Staff
    """The staff that it is printed on, whose accidentals it obeys."""
    voice: int
    values: Values
    octave: int
    octave_sounds: bool
    """Whether `octave` already includes the shift of any ottava."""
    key_accidental: int
    player: tuple[int, int, int]
    """The part, and its transposition in semitones and in fifths."""
    marks: int


class LayerReader:
    """Reads one layer after another, keeping the notes by bar and the events by identifier."""

    def __init__(self, root: Element, staves: Staves, builder: ScoreBuilder) -> None:
        self._staves, self._builder = staves, builder
        self.bars: list[list[LayerNote]] = []
        self.events: dict[str, tuple[float, Staff, list[LayerNote]]] = {}
        self.voices: dict[tuple[Staff, str], int] = {}
        self._layers_with_tuplet_marks = set(_LAYERS_WITH_TUPLET_MARKS(root))
        self._has_syllables = next(root.iter("syl"), None) is not None
        self._count = 0
        self._lines: list[list[LayerNote]] = []
        self._span_starts: dict[str, list[tuple[str, float]]] = {}
        self._open_spans: dict[int, list[tuple[str, float]]] = {}
        self._implied_tuplets: dict[Element, float] = {}
        for span in root.iter("tupletSpan"):
            listed = span.get("plist", "").split() or [""]
            first, last = span.get("startid", listed[0]), span.get("endid", listed[-1])
            if first and last:
                starting = self._span_starts.setdefault(target(first), [])
                starting.append((target(last), lengths.tuplet_ratio(span)))
            else:
                builder.notice("passed over a tuplet that names no notes", span.sourceline)
        self._has_spans = bool(self._span_starts)

    def read(self, layer: Element, number: str, staff: Staff, onset: float) -> tuple[float, bool]:
        """Where the layer ends, and whether it holds more than rests that fill any bar."""
        self._layer, self._staff, self._time, self._timed = layer, staff, onset, False
        self._voice = self.voices.setdefault((staff, number), len(self.voices))
        if self._voice == len(self._lines):
            self._lines.append([])
        self._line = line = self._lines[self._voice]
        self._undotted = QUARTERS.get(staff.default_duration, 1.0)
        self._open_length: float | None = None
        self._has_tuplets = self._has_spans
        if layer in self._layers_with_tuplet_marks:
            bar_length = staff.metre.bar_length if staff.metre else 0.0
            self._implied_tuplets = lengths.implied_tuplets(layer, bar_length)
            self._has_tuplets = True
        first = len(line)
        self._read_children(layer, 1.0, CUE if layer.get("cue") == "true" else 0)
        self.bars[-1] += line[first:]
        self._count += len(line) - first
        check_note_count(self._count)
        return self._time, self._timed

    def _read_children(self, parent: Element, scale: float, marks: int) -> None:
        for element in parent[:]:
            tag = element.tag
            if tag == "note" or tag == "rest" or tag == "space":
                self._read_single(element, tag, scale, marks)
            elif tag in GROUPS:
                inner = marks | _GROUP_MARKS.get(tag, 0)
                if tag == "beam" and not element.get("cue"):
                    self._read_children(element, scale, inner)
                else:
                    cue = element.get("cue") == "true" and element.find("*[@grace]") is None
                    inner |= CUE * (cue and not inner & GRACE)
                    self._read_children(element, scale * lengths.group_scale(element), inner)
            elif tag == "chord":
                self._read_chord(element, scale, marks)
            elif tag in ("mRpt", "halfmRpt", "beatRpt"):
                self._repeat(element)
            elif tag in ("keySig", "meterSig", "meterSigGrp", "clef"):
                self._staves.apply(element, self._staff, self._time)
            elif tag in ("syllable", "neume"):
                raise ReadError("neume notation is not read", element.sourceline)
            else:
                self._skip(element)

    def _read_single(self, element: Element, tag: str, scale: float, marks: int) -> None:
        """A note outside a chord, a rest or a space."""
        name, items = name_and_items(element)
        values = parse_values(items)
        marks |= values.marks
        onset = self._time
        if marks & GRACE:
            scale = 0.0
        if self._has_tuplets:
            scale = self._in_tuplets(element, [name], scale)
        if (undotted := values.undotted) > 0:
            self._undotted = undotted
            end = onset + undotted * values.dotting * scale
        else:
            end = onset + self._length(element, values) * scale
        # Only tuplets bring rounding errors.
        self._time = end = snap(end) if end % _EXACT else end
        self._timed = True
        made = self._note(element, values, onset, end, marks) if tag == "note" else []
        if name:
            self.events[name] = onset, self._staff, made
        if values.syllables or len(element):
            self._read_syllables(element, values.syllables, onset)

    def _read_chord(self, chord: Element, scale: float, marks: int) -> None:
        name, items = name_and_items(chord)
        names, members, timing = [name], [], parse_values(items)
        syllables = timing.syllables
        for note in chord[:]:
            if note.tag == "note":
                name, own = name_and_items(note)
                names.append(name)
                members.append((note, values_in_chord(items, own)))
        marks |= timing.marks | (members[0][1].marks & GRACE if members else 0)
        if members and not timing.undotted:
            timing = members[0][1]
        onset = self._time
        if marks & GRACE:
            scale = 0.0
        if self._has_tuplets:
            scale = self._in_tuplets(chord, names, scale)
        self._time, self._timed = snap(onset + self._length(chord, timing) * scale), True
        sounding = []
        for name, (note, values) in zip(names[1:], members, strict=True):
            end = self._time
            if values.undotted > 0:
                end = snap(onset + values.undotted * values.dotting * scale)
            made = self._note(note, values, onset, end, marks | values.marks)
            sounding += made
            self.events[name] = onset, self._staff, made
        self.events[names[0]] = onset, self._staff, sounding
        self.events.pop("", None)
        self._read_syllables(chord, syllables, onset)

    def _length(self, element: Element, values: Values) -> float:
        """An event without a length has that of the one before it, but a space fills the bar."""
        if values.undotted > 0:
            self._undotted = values.undotted
        elif values.undotted or (element.tag == "space" and not self._staff.default_duration):
            if values.undotted:
                self._builder.notice("passed over an unusable duration", element.sourceline)
            if self._open_length is None:
                bar = self._staff.metre.bar_length if self._staff.metre else 0.0
                self._open_length = lengths.open_length(self._layer, bar, self._implied_tuplets)
            if self._open_length:
                return self._open_length
        return self._undotted * values.dotting

    def _in_tuplets(self, event: Element, names: list[str], scale: float) -> float:
        """The scale, changed by any <tupletSpan> or `tuplet` attribute around the event."""
        spans = self._open_spans.setdefault(self._voice, [])
        for name in names:
            spans += self._span_starts.pop(name, ())
        if not spans:
            return scale * self._implied_tuplets.get(event, 1.0)
        ratio = math.prod([each for _, each in spans])
        spans[:] = [span for span in spans if span[0] not in names]
        # Converters write one tuplet both as an element and as a span.
        return scale if math.isclose(ratio, scale) else scale * ratio

    def _note(
        self, element: Element, values: Values, onset: float, end: float, marks: int
    ) -> list[LayerNote]:
        letter, octave, printed_on, same_as = (
            values.letter,
            values.octave,
            values.staff,
            values.same_as,
        )
        # A note that two layers share is mentioned in both.
        if values.undotted < 0 or (same_as and self.events.get(same_as, (None,))[0] == onset):
            return []
        home = self._staff
        staff = self._staves.by_number.get(printed_on, home) if printed_on else home
        marks |= staff.marks
        if letter not in staff.key and not marks & (DRUM | CUE):
            self._builder.notice("passed over a note without a pitch", element.sourceline)
            return []
        if octave is None:
            octave = self._implied_octave(element, staff, marks)
        key, octave_sounds = staff.key.get(letter, 0), values.octave_sounds
        note = LayerNote(
            onset, end, staff, self._voice, values, octave, octave_sounds, key, home.player, marks
        )
        self._line.append(note)
        return [note]

    def _implied_octave(self, element: Element, staff: Staff, marks: int) -> int:
        if (octave := whole_number(staff.default_octave)) is not None:
            return octave
        if not marks & (DRUM | CUE):
            self._builder.notice("a note has no octave; it takes the last one", element.sourceline)
        return self._line[-1].octave if self._line else 4

    def _skip(self, element: Element) -> None:
        tag, metre = element.tag, self._staff.metre
        if tag in _UNREAD:
            self._builder.notice(f"passed over <{tag}>", element.sourceline)
        if tag in ("mRest", "mSpace", "mRpt2", "multiRest", "multiRpt"):
            bars = abs(first_number(element.get("num")) or 1) if tag.startswith("multi") else 1
            self._time += bars * (metre.bar_length if metre else 4)

    def _repeat(self, sign: Element) -> None:
        """Write out the bar, half bar or beat before a repeat sign, as MusicXML files do."""
        metre = self._staff.metre or Metre(0, 4, 4)
        span = metre.bar_length / 2 if sign.tag == "halfmRpt" else metre.bar_length
        if sign.tag == "beatRpt":
            span = abs(first_number(sign.get("beatdef"))) * 4 / metre.denominator
            span = span or metre.beat_length
        start, line = snap(self._time - span), self._line
        before = list(takewhile(lambda note: note.onset >= start, reversed(line)))[::-1]
        line += [replace(n, onset=snap(n.onset + span), end=snap(n.end + span)) for n in before]
        check_note_count(len(line))
        self._time, self._timed = snap(self._time + span), True

    def _read_syllables(self, element: Element, attribute: str, onset: float) -> None:
        part, syllables = self._staff.part, self._builder.syllables
        for verse, written in enumerate(attribute.split("//")) if attribute else ():
            if text := written.strip("- "):
                syllables.append(Syllable(onset, part, verse, text, written.endswith("-")))
        for syl in element.iter("syl") if self._has_syllables else ():
            if text := text_of(syl):
                holder = syl.getparent()
                verse = (holder.tag == "verse" and verse_index(holder.get("n", ""))) or 0
                place = syl.get("wordpos")
                continues = place in ("i", "m") or (not place and syl.get("con") == "d")
                syllables.append(Syllable(onset, part, verse, text, continues))
