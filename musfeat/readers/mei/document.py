"""An MEI document: its header, its movements one after another, and the pitches that sound."""

from musfeat.errors import ReadError
from musfeat.notes import DEFAULT_VELOCITY, SNARE_DRUM, UNSPELLED
from musfeat.piece import Document
from musfeat.readers.bars import check_length, snap
from musfeat.readers.builder import ScoreBuilder
from musfeat.readers.credits import encoder_name
from musfeat.readers.marks import DRUM, TIE_START, TIE_STOP
from musfeat.readers.markup import Element, notice_entities, score_root, text_of, xml_bytes
from musfeat.readers.mei import controls
from musfeat.readers.mei.layers import LayerNote, LayerReader
from musfeat.readers.mei.staves import Staves
from musfeat.readers.mei.tree import Tree
from musfeat.readers.signs import bar_number
from musfeat.readers.spelling import spell
from musfeat.score import Score

_DIVISIONS = frozenset(("music", "group", "body", "mdiv", "score", "section", "ending"))
_SECTION_BAR_LINES = frozenset(("dbl", "end", "rptstart", "rptend", "rptboth"))


def read(document: Document) -> Score:
    xml = xml_bytes(document.data)
    if not score_root(xml, document.suffix).endswith("mei"):
        raise ReadError("this is MusicXML, not MEI; rename it to .musicxml")
    builder = ScoreBuilder("mei")
    notice_entities(xml, builder)
    tree = Tree(xml)
    _read_header(tree.root, builder)
    try:
        _MusicReader(tree, builder).read()
    except RecursionError:
        raise ReadError("an element is a copy of one that holds it; check copyof") from None
    except (ValueError, ArithmeticError) as error:
        raise ReadError(f"an attribute is not a usable number ({error!s:.80})") from None
    return builder.build()


class _MusicReader:
    def __init__(self, tree: Tree, builder: ScoreBuilder) -> None:
        self._tree, self._builder = tree, builder
        self._staves = Staves(tree, builder)
        self._layers = LayerReader(tree, self._staves, builder)
        self._bars: list[controls.Bar] = []
        self._controls: list[controls.Control] = []
        self._time = 0.0

    def read(self) -> None:
        builder = self._builder
        self._read_division(self._tree.root)
        if not self._bars:
            raise ReadError("the MEI file has no measures")
        for bar in self._layers.bars:
            bar.sort(key=lambda note: note.onset)
        controls.apply_controls(self._controls, self._bars, self._layers, builder)
        _add_sounding_notes(self._layers.bars, builder)
        keyed = [staff for staff in self._staves.by_number.values() if staff.keys]
        if keyed:
            builder.keys = min(keyed, key=lambda staff: (staff.percussion, staff.fifths != 0)).keys

    def _read_division(self, division: Element) -> None:
        for element in self._tree.children(division):
            tag = element.tag
            if tag == "measure":
                self._read_measure(element)
            elif tag in ("scoreDef", "staffDef"):
                self._staves.define(element, self._time)
                controls.read_tempo(element, self._time, self._builder)
            elif tag in _DIVISIONS:
                self._read_division(element)
            elif tag == "parts" and division.find("score") is None:
                self._read_separate_parts(element)
            elif tag == "include":
                self._builder.notice("an included file is not read", element.sourceline)
            elif tag == "staff":
                # Unbarred music has its staves directly in the section.
                self._read_measure(division)
                break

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
        for element in self._tree.children(measure):
            if element.tag == "staff":
                place += 1
                ends += self._read_staff(element, element.get("n", str(place)))
            elif element.tag in ("scoreDef", "staffDef"):
                staves.define(element, onset)
            elif element.tag in controls.TAGS:
                signs.append(element)
        for element in signs:
            staff = staves.by_number.get(element.get("staff", "").partition(" ")[0])
            self._controls.append(controls.Control(element, len(self._bars), staff))
        metre = next((staff.metre for staff in staves.by_number.values() if staff.metre), None)
        if metre:
            builder.metres.append(metre)
        self._bars.append(controls.Bar(onset, 4 / metre.denominator if metre else 1.0))
        # A whole-bar rest is as long as the other layers, in a pickup too.
        end = max([end for end, timed in ends if timed] or [end for end, _ in ends] or [onset])
        check_length(end, len(self._bars))
        self._time = snap(end if end > onset or not metre else onset + metre.bar_length)
        printed = bar_number(measure.get("n", "")) if measure.tag == "measure" else None
        builder.bar_starts.setdefault(onset, printed)
        builder.length = max(builder.length, self._time)
        for side, time in (("left", onset), ("right", self._time)):
            if measure.get(side) in _SECTION_BAR_LINES:
                builder.section_starts.append(time)

    def _read_staff(self, element: Element, number: str) -> list[tuple[float, bool]]:
        staff = self._staves.get(number)
        ends: list[tuple[float, bool]] = []
        for child in self._tree.children(element):
            if child.tag == "layer":
                layer = child.get("n", str(len(ends) + 1))
                ends.append(self._layers.read(child, layer, staff, self._time))
            elif child.tag == "staffDef":
                self._staves.apply(child, staff, self._time)
        return ends


def _add_sounding_notes(bars: list[list[LayerNote]], builder: ScoreBuilder) -> None:
    """A note without an accidental takes it from a tie, an earlier note of the bar, or the key."""
    tied: dict[tuple[int, str, int, float], int] = {}
    for bar in bars:
        in_force = {}
        for note in bar:
            line = note.staff, note.letter, note.octave
            if note.accidental is not None:
                in_force[line] = note.accidental
            held = tied.get((note.part, note.letter, note.octave, note.onset))
            choices = (note.sounding_accidental, note.accidental, held, in_force.get(line))
            alter = next((each for each in choices if each is not None), note.key_accidental)
            if note.marks & TIE_START:
                tied[note.part, note.letter, note.octave, note.end] = alter
            if note.marks & DRUM:
                pitch, fifths = SNARE_DRUM, UNSPELLED
            else:
                pitch, fifths = spell(note.letter, alter, note.octave)
                pitch, fifths = pitch + note.transposition[0], fifths + note.transposition[1]
            marks = note.marks | (0 if held is None else TIE_STOP)
            timing = note.onset, note.end - note.onset
            builder.notes.append(
                (*timing, pitch, fifths, note.part, note.voice, DEFAULT_VELOCITY, marks)
            )


def _read_header(root: Element, builder: ScoreBuilder) -> None:
    paths = {
        "title": ".//titleStmt/title | .//work/title",
        "composer": ".//composer | .//persName[@role='composer' or @role='creator']",
        "lyricist": ".//lyricist | .//persName[@role='lyricist']",
        "arranger": ".//arranger | .//persName[@role='arranger']",
        "encoder": ".//persName[@role='encoder']",
        "application": ".//application/name",
        "term": ".//classification//term",
    }
    for head in root.iterchildren("meiHead"):
        for name, path in paths.items():
            # A title's own text comes before that of its subtitles.
            texts = (" ".join((e.text or "").split()) or text_of(e) for e in head.xpath(path))
            if text := next(filter(None, texts), ""):
                builder.fields[name] = text
    fields = builder.fields
    builder.encoder = encoder_name(fields.get("application") or fields.get("encoder", ""))
