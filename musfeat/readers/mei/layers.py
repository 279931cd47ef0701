"""The notes, chords and rests of MEI layers, placed in time but with their pitches as written."""

import math
from dataclasses import dataclass, replace
from itertools import takewhile

from musfeat import notes
from musfeat.errors import ReadError
from musfeat.readers.bars import snap
from musfeat.readers.builder import ScoreBuilder, check_note_count
from musfeat.readers.marks import DRUM, GRACE, TIE_START
from musfeat.readers.markup import Element, text_of
from musfeat.readers.mei.staves import ALTERATIONS, Staff, Staves
from musfeat.readers.mei.tree import Tree, target
from musfeat.readers.signs import first_number, verse_index
from musfeat.score import Metre, Syllable

_QUARTERS = {"maxima": 32.0, "long": 16.0, "breve": 8.0} | {str(2**n): 4 / 2**n for n in range(12)}
_ARTICULATIONS = {
    "stacc": notes.STACCATO,
    "stacciss": notes.STACCATO,
    "spicc": notes.STACCATO,
    "dot": notes.STACCATO,
    "acc": notes.ACCENT,
    "marc": notes.ACCENT,
    "ten": notes.TENUTO,
}
_EVENTS = frozenset(("note", "chord", "rest", "space"))
_GROUPS = frozenset(("beam", "tuplet", "bTrem", "fTrem", "graceGrp", "ligature"))
_UNREAD = frozenset(("mRpt2", "multiRpt", "tabGrp", "gap", "include"))


@dataclass(slots=True, eq=False)
class LayerNote:
    onset: float
    end: float
    staff: Staff
    """The staff that it is printed on, whose accidentals it obeys."""
    part: int
    voice: int
    letter: str
    octave: int
    octave_sounds: bool
    """Whether `octave` already includes the shift of any ottava."""
    accidental: int | None
    sounding_accidental: int | None
    key_accidental: int
    transposition: tuple[int, int]
    marks: int


class LayerReader:
    """Reads one layer after another, keeping the notes by bar and the events by identifier."""

    def __init__(self, tree: Tree, staves: Staves, builder: ScoreBuilder) -> None:
        self._tree, self._staves, self._builder = tree, staves, builder
        self.bars: list[list[LayerNote]] = []
        self.events: dict[str, tuple[float, Staff, list[LayerNote]]] = {}
        self._count = 0
        self._voices: dict[tuple[Staff, str], int] = {}
        self._lines: dict[int, list[LayerNote]] = {}
        self._span_starts: dict[str, list[tuple[str, float]]] = {}
        self._open_spans: dict[int, list[tuple[str, float]]] = {}
        for span in tree.root.iter("tupletSpan"):
            listed = span.get("plist", "").split() or [""]
            first, last = span.get("startid", listed[0]), span.get("endid", listed[-1])
            if first and last:
                self._span_starts.setdefault(target(first), []).append((target(last), _ratio(span)))
            else:
                builder.notice("passed over a tuplet that names no notes", span.sourceline)

    def read(self, layer: Element, number: str, staff: Staff, onset: float) -> tuple[float, bool]:
        """Where the layer ends, and whether it holds more than rests that fill any bar."""
        self._staff, self._time, self._timed = staff, onset, False
        self._voice = self._voices.setdefault((staff, number), len(self._voices))
        self._line = self._lines.setdefault(self._voice, [])
        self._duration = staff.default_duration or "4"
        self._open_space = self._length_of_open_spaces(layer)
        self._read_children(layer, 1.0, 0)
        return self._time, self._timed

    def _length_of_open_spaces(self, layer: Element) -> float:
        """The length of each <space> that states none: together they fill up the bar."""
        count = sum("dur" not in self._tree.attributes(space) for space in layer.iter("space"))
        if not count or not self._staff.metre or self._staff.default_duration:
            return 0.0
        return max(self._staff.metre.bar_length - self._stated_length(layer), 0) / count

    def _stated_length(self, parent: Element) -> float:
        length = 0.0
        for element in self._tree.children(parent):
            if element.tag in _EVENTS:
                given = self._tree.attributes(element)
                for note in element.findall("note")[:1]:
                    given = self._tree.attributes(note) | given
                if "dur" in given and "grace" not in given:
                    length += _quarters(given, element)
            elif element.tag in _GROUPS:
                length += self._stated_length(element) * self._group_scale(element)
        return length

    def _group_scale(self, group: Element) -> float:
        if group.tag == "tuplet":
            return _ratio(self._tree.original(group))
        # Each of the two notes of a fingered tremolo is written with the length of the whole.
        return {"fTrem": 0.5, "graceGrp": 0.0}.get(group.tag, 1.0)

    def _read_children(self, parent: Element, scale: float, marks: int) -> None:
        for element in self._tree.children(parent):
            tag = element.tag
            if tag in _EVENTS:
                self._read_event(element, scale, marks)
            elif tag in _GROUPS:
                inner = scale * self._group_scale(element)
                self._read_children(element, inner, marks | GRACE * (tag == "graceGrp"))
            elif tag in ("mRpt", "halfmRpt", "beatRpt"):
                self._repeat(element)
            elif tag in ("keySig", "meterSig", "meterSigGrp", "clef"):
                self._staves.apply(element, self._staff, self._time)
            elif tag in ("syllable", "neume"):
                raise ReadError("neume notation is not read", element.sourceline)
            else:
                self._skip(element)

    def _skip(self, element: Element) -> None:
        tag, metre = element.tag, self._staff.metre
        if tag in _UNREAD:
            self._builder.notice(f"passed over <{tag}>", element.sourceline)
        if tag in ("mRest", "mSpace", "mRpt2", "multiRest", "multiRpt"):
            bars = max(int(element.get("num", 1)), 0) if tag.startswith("multi") else 1
            self._time += bars * (metre.bar_length if metre else 4)

    def _repeat(self, sign: Element) -> None:
        """Write out the bar, half bar or beat before a repeat sign, as MusicXML files do."""
        metre = self._staff.metre or Metre(0, 4, 4)
        span = metre.bar_length / 2 if sign.tag == "halfmRpt" else metre.bar_length
        if sign.tag == "beatRpt":
            span = abs(first_number(sign.get("beatdef"))) * 4 / metre.denominator
            span = span or metre.beat_length
        start = snap(self._time - span)
        before = list(takewhile(lambda note: note.onset >= start, reversed(self._line)))[::-1]
        self._add([replace(n, onset=snap(n.onset + span), end=snap(n.end + span)) for n in before])
        self._time, self._timed = self._time + span, True

    def _add(self, written: list[LayerNote]) -> None:
        self.bars[-1] += written
        self._line += written
        self._count += len(written)
        check_note_count(self._count)

    def _read_event(self, element: Element, scale: float, marks: int) -> None:
        given = self._tree.attributes(element)
        members = [(element, given)] if element.tag == "note" else []
        if element.tag == "chord":
            marks |= self._marks(element, given)
            inner = (child for child in self._tree.children(element) if child.tag == "note")
            members = [(note, self._tree.attributes(note)) for note in inner]
        first = members[0][1] if members else given
        if "grace" in given or "grace" in first:
            marks |= GRACE
        names = [name for _, each in [(element, given), *members] if (name := each.get("id"))]
        scale = 0.0 if marks & GRACE else scale
        # Converters write one tuplet both as an element and as a span.
        if not math.isclose(spanned := self._span_ratio(names), scale):
            scale *= spanned
        onset = snap(self._time)
        timing = given if "dur" in given else first | given
        if element.tag == "space" and "dur" not in timing and self._open_space:
            length = self._open_space
        else:
            self._duration = timing.get("dur", self._duration)
            length = _quarters(timing | {"dur": self._duration}, element) * scale
        self._time += length
        self._timed = True
        sounding = []
        for note, own in members:
            own_length = length
            if own is not timing and "dur" in own:
                dots = {"dots": timing.get("dots", "0")} if own["dur"] == timing.get("dur") else {}
                own_length = _quarters(dots | own, note) * scale
            shared = own if own is given else given | own
            if self._read_already(shared, onset):
                continue
            made = self._note(note, shared, onset, snap(onset + own_length), marks)
            sounding += made
            if name := own.get("id"):
                self.events[name] = onset, self._staff, made
        if name := given.get("id"):
            self.events[name] = onset, self._staff, sounding
        self._add(sounding)
        if len(element) or "syl" in given:
            self._read_syllables(element, given, onset)

    def _read_already(self, given: dict[str, str], onset: float) -> bool:
        """Whether this is the second mention of a note that two layers share."""
        same = self.events.get(target(given.get("sameas")))
        return same is not None and same[0] == onset

    def _span_ratio(self, names: list[str]) -> float:
        """The effect of any <tupletSpan> around the event that has these identifiers."""
        spans = self._open_spans.setdefault(self._voice, [])
        for name in names:
            spans += self._span_starts.pop(name, ())
        ratio = 1.0
        for _, each in spans:
            ratio *= each
        spans[:] = [span for span in spans if span[0] not in names]
        return ratio

    def _note(
        self, element: Element, given: dict[str, str], onset: float, end: float, marks: int
    ) -> list[LayerNote]:
        if given.get("cue") == "true" and not marks & GRACE:
            return []
        home = self._staff
        staff = self._staves.by_number.get(given.get("staff", ""), home)
        letter = given.get("pname.ges", given.get("pname", "")).upper()
        if staff.percussion:
            marks |= DRUM
        elif letter not in staff.key:
            self._builder.notice("passed over a note without a pitch", element.sourceline)
            return []
        written, sounding = given.get("accid"), given.get("accid.ges")
        for child in self._tree.children(element):
            if child.tag == "accid":
                written, sounding = child.get("accid", written), child.get("accid.ges", sounding)
        octave = given.get("oct.ges") or given.get("oct") or staff.default_octave
        if not octave and not staff.percussion:
            self._builder.notice("a note has no octave; it takes the last one", element.sourceline)
        note = LayerNote(
            onset,
            end,
            staff,
            home.part,
            self._voice,
            letter,
            int(octave or (self._line[-1].octave if self._line else 4)),
            "oct.ges" in given,
            ALTERATIONS.get(written or ""),
            ALTERATIONS.get(sounding or ""),
            staff.key.get(letter, 0),
            (home.semitones, home.fifths),
            marks | self._marks(element, given),
        )
        return [note]

    def _marks(self, element: Element, given: dict[str, str]) -> int:
        signs, slur, tie = given.get("artic", ""), given.get("slur", ""), given.get("tie", "")
        for child in element.iterchildren("artic") if len(element) else ():
            signs += " " + child.get("artic", "")
        marks = notes.FERMATA if "fermata" in given else 0
        for sign in signs.replace("-", " ").split():
            marks |= _ARTICULATIONS.get(sign, 0)
        marks |= notes.SLUR_START * ("i" in slur) | notes.SLUR_STOP * ("t" in slur)
        return marks | TIE_START * ("i" in tie or "m" in tie)

    def _read_syllables(self, element: Element, given: dict[str, str], onset: float) -> None:
        part, syllables = self._staff.part, self._builder.syllables
        for verse, written in enumerate(given.get("syl", "").split("//")):
            if text := written.strip("- "):
                syllables.append(Syllable(onset, part, verse, text, written.endswith("-")))
        for syl in element.iter("syl"):
            if text := text_of(syl):
                holder = syl.getparent()
                verse = (holder.tag == "verse" and verse_index(holder.get("n", ""))) or 0
                place = syl.get("wordpos")
                continues = place in ("i", "m") or (not place and syl.get("con") == "d")
                syllables.append(Syllable(onset, part, verse, text, continues))


def _quarters(given: dict[str, str], element: Element) -> float:
    if (value := given["dur"]) not in _QUARTERS:
        reason = f"dur={value[:20]!r} is not a duration of common notation"
        raise ReadError(reason, element.sourceline)
    dots = int(given.get("dots", 0)) or (len(element) and len(element.findall("dot")))
    return _QUARTERS[value] * (2 - 0.5 ** abs(dots))


def _ratio(tuplet: Element) -> float:
    count = abs(int(tuplet.get("num", 3)))
    # Without numbase, a tuplet stands for the power of two below it, and a duplet for three.
    usual = 3 if count in (2, 4) else 2 ** (count.bit_length() - 1)
    return abs(int(tuplet.get("numbase", usual))) / count
