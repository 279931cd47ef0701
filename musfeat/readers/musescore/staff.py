"""The measures of one MuseScore staff: its notes, and the signs that are attached to it."""

from bisect import bisect_left
from operator import itemgetter

from musfeat.notes import DEFAULT_VELOCITY, FERMATA, TRILL, UNSPELLED
from musfeat.readers.builder import ScoreBuilder, WrittenNote, check_note_count
from musfeat.readers.marks import CUE, DRUM, GRACE
from musfeat.readers.markup import Element, child_named
from musfeat.readers.musescore import signs
from musfeat.readers.musescore.chords import AFTER_ITS_NOTE, INVALID, NOT_PLAYED, OWN_BITS, Chord
from musfeat.readers.musescore.header import Staff, transposition_of
from musfeat.readers.musescore.lines import LINE_KINDS, Lines
from musfeat.readers.musescore.timeline import Timeline
from musfeat.readers.musescore.values import (
    INVALID_VALUE,
    integer,
    is_hidden,
    plain_text,
    quarters,
    values_of,
)
from musfeat.readers.signs import transposed_key
from musfeat.score import Dynamic, KeySignature, Syllable

_LONGEST_BAR = 10_000
_UNUSUAL = GRACE | OWN_BITS


class StaffReader:
    """Reads the staff's measures in order. The reader of the top staff also lays out the bars."""

    def __init__(
        self,
        staff: Staff,
        runs: list[list[Chord]],
        timeline: Timeline,
        builder: ScoreBuilder,
        *,
        is_top: bool,
        at_concert_pitch: bool,
        ticks_per_quarter: int,
    ) -> None:
        self.staff = staff
        self.notes: list[WrittenNote] = []
        self.keys: list[KeySignature] = []
        self.lines = Lines()
        self._runs, self._timeline, self._builder = runs, timeline, builder
        self._is_top, self._at_concert_pitch = is_top, at_concert_pitch
        self._ticks_per_quarter = ticks_per_quarter
        self._transposition = 0 if at_concert_pitch else staff.transposition
        """What turns a key or a chord symbol, as the file has it, into the sounding one."""
        self.opening_key = KeySignature(0.0, transposed_key(0, self._transposition))
        self._stretch = 1.0
        """How much longer the staff's own metre is than the bars. Usually it has none."""
        self._bar = 0
        self._bar_line = self._position = 0.0
        self._voice = self._marks_for_next = 0
        self._scales = [1.0]
        """What each of the open tuplets makes of a written length, outermost first."""
        self._numbered_tuplets: dict[str | None, float] = {}
        self._graces_after: list[int] = []
        self._place_in_group = 1
        self._repeated_bars: dict[int, int] = {}
        """For each bar with a repeat-bar sign, the bar that it repeats."""

    def read_measure(self, measure: Element) -> None:
        # A rest of several bars is stored in addition to the bars that it stands for.
        if child_named(measure, "multiMeasureRest") is not None:
            return
        timeline = self._timeline
        if self._bar == len(timeline.bar_lines) - 1 and not self._is_top:
            self._notice("passed over a bar that the top staff lacks")
            return
        self._bar_line = timeline.bar_lines[self._bar]
        self._start_voice(0)
        if self._is_top and "len" in measure.attrib:
            try:
                timeline.read_length(measure)
            except INVALID_VALUE:
                self._notice("passed over an invalid bar length")
        self._read_elements(measure)
        if self._is_top:
            timeline.end_bar()
        self._bar += 1

    def _start_voice(self, voice: int) -> None:
        self._voice, self._position = voice % 4, self._bar_line
        self._marks_for_next, self._scales = 0, [1 / self._stretch]

    def _read_elements(self, parent: Element) -> None:
        """Read a <Measure> or, from version 3 on, one of the <voice> elements in it."""
        voices = 0
        # In lxml, a slice is faster than an iterator.
        for element in parent[:]:
            tag = element.tag
            try:
                if tag == "run":
                    self._add_chords(self._runs[int(element.text)])
                elif tag == "voice":
                    self._start_voice(voices)
                    voices += 1
                    self._read_elements(element)
                elif tag in _READERS:
                    _READERS[tag](self, element)
                elif tag in signs.TAGS:
                    self._read_sign(element)
                elif self._is_top:
                    self._timeline.read_sign(element)
            except INVALID_VALUE:
                self._notice(f"passed over a <{tag}> with a missing or invalid value")

    def _add_chords(self, chords: list[Chord]) -> None:
        notes, position, scale = self.notes, self._position, self._scales[-1]
        part, first_voice, staff_marks, _, _ = self.staff
        usual_voice = first_voice + self._voice
        for length, marks, given_voice, tuplet, heads, lyrics in chords:
            length *= scale if tuplet is None else scale * self._numbered_tuplets.get(tuplet, 1.0)
            voice = usual_voice if given_voice is None else first_voice + given_voice
            if marks & _UNUSUAL or self._marks_for_next or self._graces_after:
                marks = self._marks_of_unusual_chord(marks, len(heads), position + length)
                if marks & INVALID:
                    continue
                if marks & TRILL and heads:
                    heads, marks = [(*heads[0][:2], heads[0][2] | TRILL), *heads[1:]], marks ^ TRILL
            marks |= staff_marks
            for pitch, fifths, bits in heads:
                notes.append(
                    (position, length, pitch, fifths, part, voice, DEFAULT_VELOCITY, marks | bits)
                )
            if lyrics and not staff_marks & CUE:
                for verse, text, continues in lyrics:
                    self._builder.syllables.append(Syllable(position, part, verse, text, continues))
            position += length
        self._position = position

    def _marks_of_unusual_chord(self, marks: int, count: int, end: float) -> int:
        """Deal with grace notes, invalid values, and signs that stand before their chord."""
        if marks & INVALID:
            self._notice("passed over a note without a valid pitch or duration")
            if end == self._position:
                return INVALID
        if marks & AFTER_ITS_NOTE:
            self._graces_after += range(len(self.notes), len(self.notes) + count)
        elif not marks & GRACE:
            for index in self._graces_after:
                self.notes[index] = (end, *self.notes[index][1:])
            marks |= self._marks_for_next
            self._graces_after, self._marks_for_next = [], 0
        return marks & ~OWN_BITS

    def _move_to(self, position: float) -> None:
        if not -1e-6 < position - self._bar_line < _LONGEST_BAR:
            raise ValueError(position)
        self._position = max(position, self._bar_line)

    def _read_location(self, location: Element) -> None:
        self._move_to(self._position + quarters(values_of(location).get("fractions", "0")))

    def _read_tick(self, tick: Element) -> None:
        """Version 2 moves to a time in ticks, which is rounded within unusual tuplets."""
        self._move_to(int(tick.text) / self._ticks_per_quarter)

    def _start_tuplet(self, tuplet: Element) -> None:
        values = values_of(tuplet)
        ratio = integer(values["normalNotes"], 1, 999) / integer(values["actualNotes"], 1, 999)
        if "id" in tuplet.attrib:
            outer = self._numbered_tuplets.get(values.get("Tuplet"), 1.0)
            self._numbered_tuplets[tuplet.get("id")] = outer * ratio
        else:
            self._scales.append(self._scales[-1] * ratio)

    def _end_tuplet(self, _: Element) -> None:
        if len(self._scales) > 1:
            self._scales.pop()

    def _read_metre(self, time: Element) -> None:
        values = values_of(time)
        numerator, denominator, *stretch = (
            integer(values.get(name, default), 1, 999)
            for name, default in (("sigN", ""), ("sigD", ""), ("stretchN", "1"), ("stretchD", "1"))
        )
        # At the end of a bar it only announces the next bar's metre.
        if self._position == self._bar_line:
            self._stretch = stretch[0] / stretch[1]
            self._scales = [1 / self._stretch]
            if self._is_top:
                self._timeline.set_metre(numerator, denominator, self._stretch)

    def _read_key(self, key: Element) -> None:
        self.keys.append(signs.key_signature(key, self._position, self._transposition))

    def _read_instrument_change(self, change: Element) -> None:
        if not self._at_concert_pitch and (new := child_named(change, "Instrument")) is not None:
            self._transposition = transposition_of(new)

    def _read_fermata(self, fermata: Element) -> None:
        if not is_hidden(fermata):
            self._marks_for_next |= FERMATA

    def _read_line(self, element: Element) -> None:
        """Read the start or end of a hairpin, octave line, ending or trill."""
        line = self.lines.read(element, self._bar, self._position - self._bar_line)
        if line is None:
            return
        if line.tag == "Trill":
            self._marks_for_next |= TRILL
        elif (mark := signs.dynamic_of_line(line)) and not self.staff.marks & CUE:
            self._builder.dynamics.append(Dynamic(self._position, self.staff.part, mark))

    def _read_sign(self, sign: Element) -> None:
        if self._is_top or not self.staff.marks & CUE:
            signs.add(sign, self._position, self.staff.part, self._transposition, self._builder)
        if sign.tag in ("StaffText", "SystemText", "Expression"):
            self._timeline.read_words(plain_text(child_named(sign, "text")), self._bar)

    def _read_place_in_group(self, count: Element) -> None:
        self._place_in_group = integer(count.text, 1, 4)

    def _read_bar_repeat(self, sign: Element) -> None:
        """A sign that repeats the last one, two or four bars stands in one bar of its group."""
        bars = integer(values_of(sign).get("subtype", "1"), 1, 4)
        first = self._bar - self._place_in_group + 1 if bars > 1 else self._bar
        self._repeated_bars |= {bar: bar - bars for bar in range(first, first + bars)}

    def finished_notes(self) -> list[WrittenNote]:
        """The staff's notes, with repeated bars written out."""
        notes, bar_lines = self.notes, self._timeline.bar_lines
        if self.staff.marks & DRUM:
            notes = [(*note[:3], UNSPELLED, *note[4:]) for note in notes]
        if self.staff.is_small:
            notes = [(*note[:7], note[7] | CUE) if note[7] & NOT_PLAYED else note for note in notes]
        if not self._repeated_bars:
            return notes
        notes.sort(key=itemgetter(0))
        starts = [bisect_left(notes, line - 1e-6, key=itemgetter(0)) for line in bar_lines]
        copies: dict[int, list[WrittenNote]] = {}
        count = len(notes)
        for bar, source in sorted(self._repeated_bars.items()):
            if source >= 0 and bar < len(bar_lines) - 1:
                shift = bar_lines[bar] - bar_lines[source]
                originals = copies.get(source) or notes[starts[source] : starts[source + 1]]
                copies[bar] = [(note[0] + shift, *note[1:]) for note in originals]
                check_note_count(count := count + len(originals))
        return notes + [note for bar in copies.values() for note in bar]

    def _notice(self, text: str) -> None:
        self._builder.notice(f"measure {self._bar + 1} of part {self.staff.part + 1}: {text}")


_READERS = {
    "location": StaffReader._read_location,
    "tick": StaffReader._read_tick,
    "Tuplet": StaffReader._start_tuplet,
    "endTuplet": StaffReader._end_tuplet,
    "TimeSig": StaffReader._read_metre,
    "KeySig": StaffReader._read_key,
    "InstrumentChange": StaffReader._read_instrument_change,
    "Fermata": StaffReader._read_fermata,
    "measureRepeatCount": StaffReader._read_place_in_group,
    **dict.fromkeys(("RepeatMeasure", "MeasureRepeat"), StaffReader._read_bar_repeat),
    **dict.fromkeys(("Spanner", "endSpanner", *LINE_KINDS), StaffReader._read_line),
}
