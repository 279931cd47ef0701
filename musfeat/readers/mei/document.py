"""An MEI document: its header, its movements one after another, and the pitches that sound."""

import re
from operator import attrgetter

from musfeat.errors import ReadError
from musfeat.notes import DEFAULT_VELOCITY, SNARE_DRUM, UNSPELLED
from musfeat.piece import Document
from musfeat.readers.bars import check_length, snap
from musfeat.readers.builder import ScoreBuilder
from musfeat.readers.credits import encoder_name
from musfeat.readers.jumps import ending_passes
from musfeat.readers.marks import DRUM, TIE_START, TIE_STOP
from musfeat.readers.markup import Element, notice_entities, score_root, xml_bytes
from musfeat.readers.mei import controls
from musfeat.readers.mei.expansions import Expansions
from musfeat.readers.mei.header import header_fields
from musfeat.readers.mei.layers import LayerNote, LayerReader
from musfeat.readers.mei.staves import Staves
from musfeat.readers.mei.tree import plain_tree
from musfeat.readers.signs import bar_number
from musfeat.readers.spelling import LETTER_FIFTHS, LETTER_SEMITONES
from musfeat.repeat_signs import FINAL_BAR_LINE, Ending, Marker, RepeatEnd
from musfeat.score import Metre, Score

_PLAIN_START = re.compile(rb"(?:<\?[^>]*>\s*)*<mei[\s>]")
_DIVISIONS = frozenset(("music", "group", "body", "mdiv", "score", "section", "ending"))
_SECTION_BAR_LINES = frozenset(("dbl", "end", "rptstart", "rptend", "rptboth"))


def read(document: Document) -> Score:
    xml = xml_bytes(document.data)
    if not _PLAIN_START.match(xml) and not score_root(xml, document.suffix).endswith("mei"):
        raise ReadError("this is MusicXML, not MEI; rename it to .musicxml")
    builder = ScoreBuilder("mei")
    notice_entities(xml, builder)
    try:
        root, builder.left_out = plain_tree(xml)
    except RecursionError:
        raise ReadError("too many elements are copies of later copies; check copyof") from None
    fields = builder.fields = header_fields(root)
    builder.encoder = encoder_name(fields.get("application") or fields.get("encoder", ""))
    _MusicReader(root, builder).read()
    return builder.build()


class _MusicReader:
    def __init__(self, root: Element, builder: ScoreBuilder) -> None:
        self._root, self._builder = root, builder
        self._staves = Staves(builder)
        self._layers = LayerReader(root, self._staves, builder)
        self._expansions = Expansions()
        self._bars: list[controls.Bar] = []
        self._controls: list[controls.Control] = []
        self._time = 0.0

    def read(self) -> None:
        builder = self._builder
        self._read_division(self._root)
        if not self._bars:
            raise ReadError("the MEI file has no measures")
        for bar in self._layers.bars:
            bar.sort(key=attrgetter("onset"))
        self._expansions.store(builder.repeats, builder.length)
        controls.apply_controls(self._controls, self._bars, self._layers, builder)
        _add_sounding_notes(self._layers.bars, builder)
        keyed = [staff for staff in self._staves.by_number.values() if staff.keys]
        if keyed:
            builder.keys = min(
                keyed, key=lambda staff: (staff.marks == DRUM, staff.fifths != 0)
            ).keys

    def _read_division(self, division: Element) -> None:
        for element in division[:]:
            tag = element.tag
            if tag == "measure":
                self._read_measure(element)
            elif tag in ("scoreDef", "staffDef"):
                self._staves.define(element, self._time)
                controls.read_tempo(element, self._time, self._beat(), self._builder)
            elif tag in _DIVISIONS:
                start = self._time
                self._read_division(element)
                self._mark_division(element, start)
            elif tag == "parts" and division.find("score") is None:
                self._read_separate_parts(element)
            elif tag == "include":
                self._builder.notice("an included file is not read", element.sourceline)
            elif tag == "staff":
                # Unbarred music has its staves directly in the section.
                self._read_measure(division)
                break

    def _mark_division(self, division: Element, start: float) -> None:
        repeats = self._builder.repeats
        self._expansions.add_division(division, start, self._time)
        if division.tag == "ending":
            passes = ending_passes(division.get("label", "")) or ending_passes(
                division.get("n", "")
            )
            repeats.endings.append(Ending(start, self._time, passes))
        elif division.tag == "mdiv" and start:
            repeats.markers.append(Marker(start, "start"))

    def _metre(self) -> Metre | None:
        for staff in self._staves.by_number.values():
            if staff.metre:
                return staff.metre
        return None

    def _beat(self) -> float:
        """The quarter notes in one unit of the metre."""
        return 4 / metre.denominator if (metre := self._metre()) else 1.0

    def _read_separate_parts(self, parts: Element) -> None:
        start, staves = self._time, self._staves
        known = staves.by_number
        for index, part in enumerate(parts.iterchildren("part")):
            # Each part may number its staves from 1.
            prefix = f"{index}:"
            self._time = start
            staves.by_number = {
                n.removeprefix(prefix): staff for n, staff in known.items() if n.startswith(prefix)
            }
            self._read_division(part)
            known |= {prefix + n: staff for n, staff in staves.by_number.items()}
        self._time, staves.by_number = self._builder.length, known

    def _read_measure(self, measure: Element) -> None:
        onset, builder, staves = self._time, self._builder, self._staves
        self._layers.bars.append([])
        ends, signs, place = [], [], 0
        for element in measure[:]:
            tag = element.tag
            if tag == "staff":
                place += 1
                ends += self._read_staff(element, element.get("n") or str(place))
            elif tag in ("scoreDef", "staffDef"):
                staves.define(element, onset)
            elif tag in controls.TAGS:
                signs.append(element)
        for element in signs:
            staff = staves.by_number.get(element.get("staff", "").partition(" ")[0])
            self._controls.append(controls.Control(element, len(self._bars), staff))
        metre = self._metre()
        if metre and (not builder.metres or metre is not builder.metres[-1]):
            builder.metres.append(metre)
        # A whole-bar rest is as long as the other layers, in a pickup too.
        end = max([end for end, timed in ends if timed] or [end for end, _ in ends] or [onset])
        check_length(end, len(self._bars))
        self._time = snap(end if end > onset or not metre else onset + metre.bar_length)
        self._bars.append(controls.Bar(onset, self._time, self._beat()))
        printed = bar_number(measure.get("n", "")) if measure.tag == "measure" else None
        builder.bar_starts.setdefault(onset, printed)
        builder.length = max(builder.length, self._time)
        for side, time in (("left", onset), ("right", self._time)):
            if (line := measure.get(side)) in _SECTION_BAR_LINES:
                builder.section_starts.append(time)
                if line in ("rptstart", "rptboth"):
                    builder.repeats.starts.append(time)
                if line in ("rptend", "rptboth"):
                    builder.repeats.ends.append(RepeatEnd(time))
                elif line == "end":
                    builder.repeats.markers.append(Marker(time, FINAL_BAR_LINE))

    def _read_staff(self, element: Element, number: str) -> list[tuple[float, bool]]:
        staff = self._staves.get(number)
        ends: list[tuple[float, bool]] = []
        for child in element[:]:
            if child.tag == "layer":
                layer = child.get("n") or str(len(ends) + 1)
                ends.append(self._layers.read(child, layer, staff, self._time))
            elif child.tag == "staffDef":
                self._staves.apply(child, staff, self._time)
        return ends


def _add_sounding_notes(bars: list[list[LayerNote]], builder: ScoreBuilder) -> None:
    """A note without an accidental takes it from a tie, an earlier note of the bar, or the key."""
    tied: dict[tuple[int, str, int], dict[float, int]] = {}
    """For each part, letter and octave: the alteration of its tied notes, by their ends."""
    for bar in bars:
        in_force = {}
        for note in bar:
            values = note.values
            letter, accidental, alter = values.letter, values.accidental, values.sounding_accidental
            part, semitones, transposed = note.player
            onset, octave, marks = note.onset, note.octave, note.marks
            if accidental is not None:
                in_force[note.staff, letter, octave] = accidental
            held = None
            if tied and (ends := tied.get((part, letter, octave))):
                held = ends.get(onset, ends[next(reversed(ends))] if marks & TIE_STOP else None)
                marks |= 0 if held is None else TIE_STOP
            if alter is None:
                alter = held if accidental is None else accidental
            if alter is None:
                alter = note.key_accidental
                if in_force:
                    alter = in_force.get((note.staff, letter, octave), alter)
            if marks & TIE_START:
                tied.setdefault((part, letter, octave), {})[note.end] = alter
            if marks & DRUM or letter not in LETTER_FIFTHS:
                pitch, fifths = SNARE_DRUM, UNSPELLED
            else:
                pitch = 12 * octave + 12 + LETTER_SEMITONES[letter] + alter + semitones
                fifths = LETTER_FIFTHS[letter] + 7 * alter + transposed
            builder.notes.append(
                (onset, note.end - onset, pitch, fifths, part, note.voice, DEFAULT_VELOCITY, marks)
            )
