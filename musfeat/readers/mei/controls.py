"""MEI's control events, which point at notes: ties, slurs, ornaments, ottavas, dynamics, tempi."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from musfeat import notes
from musfeat.readers.bars import snap
from musfeat.readers.builder import ScoreBuilder
from musfeat.readers.chord_symbols import parse_chord_symbol, transposed_chord
from musfeat.readers.jumps import acts_at_end_of_bar, jump_or_marker
from musfeat.readers.marks import TIE_START, TIE_STOP
from musfeat.readers.markup import Element, text_of
from musfeat.readers.mei.layers import LayerNote, LayerReader
from musfeat.readers.mei.staves import Staff
from musfeat.readers.mei.tree import target
from musfeat.readers.mei.values import QUARTERS
from musfeat.readers.signs import dynamic_in_words, first_number
from musfeat.score import ChordSymbol, Dynamic, Tempo

_START_MARKS = {
    "tie": TIE_START,
    "slur": notes.SLUR_START,
    "fermata": notes.FERMATA,
    "trill": notes.TRILL,
    "mordent": notes.ORNAMENT,
    "turn": notes.ORNAMENT,
}
_END_MARKS = {"tie": TIE_STOP, "slur": notes.SLUR_STOP}
_REPEAT_MARKS = {"segno": "segno", "coda": "coda", "daCapo": "D.C.", "dalSegno": "D.S."}
_TIME_STAMP = re.compile(r"(?:(\d{1,6})m\s*\+\s*)?(\d{1,6}\.?\d*|\.\d+)")
_HAIRPINS = {"cres": "crescendo", "dim": "diminuendo"}
_OCTAVES = {"8": 1, "15": 2, "22": 3}

TAGS = frozenset(
    (*_START_MARKS, "octave", "dynam", "hairpin", "dir", "tempo", "harm", "repeatMark")
)


class Bar(NamedTuple):
    onset: float
    end: float
    beat: float
    """The quarters in one unit of the metre, which is what a time stamp counts."""


class Control(NamedTuple):
    element: Element
    bar: int
    staff: Staff | None


class Place(NamedTuple):
    onset: float
    staff: Staff | None
    notes: list[LayerNote]


def apply_controls(
    controls: list[Control], bars: list[Bar], layers: LayerReader, builder: ScoreBuilder
) -> None:
    places = _Places(bars, layers)
    for control in controls:
        element, tag, bar = control.element, control.element.tag, bars[control.bar]
        start = places.find(control, "startid", "tstamp") or Place(bar.onset, None, [])
        staff = control.staff or start.staff
        if tag in _START_MARKS:
            _mark(start, tag, _START_MARKS[tag])
            if tag in _END_MARKS and (end := places.find(control, "endid", "tstamp2")):
                _mark(end, tag, _END_MARKS[tag])
        elif tag == "octave":
            _apply_ottava(control, start, places, builder)
        elif tag == "harm":
            if chord := parse_chord_symbol(text_of(element)):
                chord = transposed_chord(chord, staff.fifths if staff else 0)
                builder.chord_symbols.append(ChordSymbol(start.onset, *chord))
        else:
            words = text_of(element)
            if tag == "tempo":
                read_tempo(element, start.onset, bar.beat, builder)
            elif mark := _HAIRPINS.get(element.get("form")) or dynamic_in_words(words):
                builder.dynamics.append(Dynamic(start.onset, staff.part if staff else 0, mark))
            function = _REPEAT_MARKS.get(element.get("func"), "")
            if sign := jump_or_marker(words) or jump_or_marker(function):
                onset = bar.end if acts_at_end_of_bar(sign) else min(start.onset, bar.end)
                builder.repeats.add(sign, onset)


class _Places:
    """Finds the notes that a control event refers to, by identifier or by time."""

    def __init__(self, bars: list[Bar], layers: LayerReader) -> None:
        self._bars, self._layers = bars, layers

    @cached_property
    def _on_staff(self) -> dict[Staff | None, list[LayerNote]]:
        on_staff: dict[Staff | None, list[LayerNote]] = {}
        for bar in self._layers.bars:
            for note in bar:
                on_staff.setdefault(note.staff, []).append(note)
        return on_staff

    def find(self, control: Control, identifier: str, stamp: str) -> Place | None:
        if event := self._layers.events.get(target(control.element.get(identifier))):
            return Place(*event)
        found = _TIME_STAMP.fullmatch(control.element.get(stamp, ""))
        if not found:
            return None
        bar = self._bars[min(control.bar + int(found[1] or 0), len(self._bars) - 1)]
        onset = snap(bar.onset + max(float(found[2]) - 1, 0) * bar.beat)
        marks_notes = control.element.tag in _START_MARKS
        there = self.between(control, control.staff, onset, onset) if marks_notes else []
        return Place(onset, control.staff, there)

    def between(
        self, control: Control, staff: Staff | None, first: float, last: float
    ) -> list[LayerNote]:
        """The notes of a staff between two times, in the layers that the event names if any."""
        written, onset = self._on_staff.get(staff, []), attrgetter("onset")
        # Time stamps within tuplets are rounded.
        start = bisect_left(written, first - 0.01, key=onset)
        found = written[start : bisect_right(written, last + 0.01, key=onset)]
        if staff and (layers := control.element.get("layer", "").split()):
            voices = {self._layers.voices.get((staff, layer)) for layer in layers}
            return [note for note in found if note.voice in voices]
        return found


def _mark(place: Place, tag: str, mark: int) -> None:
    for note in place.notes[-1:] if tag == "slur" else place.notes:
        note.marks |= mark


def _apply_ottava(control: Control, start: Place, places: _Places, builder: ScoreBuilder) -> None:
    element, end = control.element, places.find(control, "endid", "tstamp2")
    shift = _OCTAVES.get(element.get("dis"), 0)
    if not end or end.onset < start.onset:
        builder.notice("an ottava has no end; only its first note moves", element.sourceline)
        end = start
    for note in places.between(control, start.staff, start.onset, end.onset):
        if not note.octave_sounds:
            note.octave += -shift if element.get("dis.place") == "below" else shift
            note.octave_sounds = True


def read_tempo(element: Element, onset: float, beat: float, builder: ScoreBuilder) -> None:
    """From a <tempo> or a <scoreDef>. Without `mm.unit`, `mm` counts the metre's unit, `beat`."""
    get = element.get
    unit = QUARTERS.get(get("mm.unit", ""), beat) * (2 - 0.5 ** abs(first_number(get("mm.dots"))))
    microseconds = first_number(get("midi.mspb"))
    played = first_number(get("midi.bpm")) or (60e6 / microseconds if microseconds else 0.0)
    if (rate := played or first_number(get("mm")) * unit) > 0:
        builder.tempi.append(Tempo(onset, rate))
