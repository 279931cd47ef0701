"""MEI's control events, which point at notes: ties, slurs, ornaments, ottavas, dynamics, tempi."""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from musfeat import notes
from musfeat.readers.bars import snap
from musfeat.readers.builder import ScoreBuilder
from musfeat.readers.marks import TIE_START
from musfeat.readers.markup import Element, text_of
from musfeat.readers.mei.layers import LayerNote, LayerReader
from musfeat.readers.mei.staves import Staff
from musfeat.readers.mei.tree import target
from musfeat.readers.signs import dynamic_in_words, first_number
from musfeat.score import Dynamic, Tempo

_START_MARKS = {
    "tie": TIE_START,
    "slur": notes.SLUR_START,
    "fermata": notes.FERMATA,
    "trill": notes.TRILL,
    "mordent": notes.ORNAMENT,
    "turn": notes.ORNAMENT,
}
_HAIRPINS = {"cres": "crescendo", "dim": "diminuendo"}
_OCTAVES = {"8": 1, "15": 2, "22": 3}

TAGS = frozenset((*_START_MARKS, "octave", "dynam", "hairpin", "dir", "tempo"))


class Bar(NamedTuple):
    onset: float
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
    on_staff: dict[Staff | None, list[LayerNote]] = {}
    for bar in layers.bars:
        for note in bar:
            on_staff.setdefault(note.staff, []).append(note)

    def between(staff: Staff | None, first: float, last: float) -> list[LayerNote]:
        written = on_staff.get(staff, [])
        # Time stamps within tuplets are rounded.
        start = bisect_left(written, first - 0.01, key=lambda note: note.onset)
        return written[start : bisect_right(written, last + 0.01, key=lambda note: note.onset)]

    def place(control: Control, identifier: str, stamp: str) -> Place | None:
        if event := layers.events.get(target(control.element.get(identifier))):
            return Place(*event)
        found = re.fullmatch(r"(?:(\d{1,6})m\s*\+\s*)?([\d.]+)", control.element.get(stamp, ""))
        if not found:
            return None
        bar = bars[min(control.bar + int(found[1] or 0), len(bars) - 1)]
        onset = snap(bar.onset + max(first_number(found[2]) - 1, 0) * bar.beat)
        return Place(onset, control.staff, between(control.staff, onset, onset))

    for control in controls:
        element, tag = control.element, control.element.tag
        start = place(control, "startid", "tstamp") or Place(bars[control.bar].onset, None, [])
        end = place(control, "endid", "tstamp2")
        if tag in _START_MARKS:
            for note in start.notes[-1:] if tag == "slur" else start.notes:
                note.marks |= _START_MARKS[tag]
            if tag == "slur" and end and end.notes:
                end.notes[-1].marks |= notes.SLUR_STOP
        elif tag == "octave":
            shift = _OCTAVES.get(element.get("dis"), 0)
            if not end or end.onset < start.onset:
                builder.notice(
                    "an ottava has no end; only its first note moves", element.sourceline
                )
                end = start
            for note in between(start.staff, start.onset, end.onset):
                if not note.octave_sounds:
                    note.octave += -shift if element.get("dis.place") == "below" else shift
                    note.octave_sounds = True
        elif tag == "tempo":
            read_tempo(element, start.onset, builder)
        elif mark := _HAIRPINS.get(element.get("form")) or dynamic_in_words(text_of(element)):
            staff = control.staff or start.staff
            builder.dynamics.append(Dynamic(start.onset, staff.part if staff else 0, mark))


def read_tempo(element: Element, onset: float, builder: ScoreBuilder) -> None:
    """From a <tempo> or a <scoreDef>."""
    unit = 4 / (first_number(element.get("mm.unit")) or 4)
    dotted = 2 - 0.5 ** abs(first_number(element.get("mm.dots")))
    rate = first_number(element.get("midi.bpm")) or first_number(element.get("mm")) * unit * dotted
    if rate > 0:
        builder.tempi.append(Tempo(onset, rate))
