"""What MEI's score and staff definitions set: parts, metres, key signatures, transpositions."""

import re
from dataclasses import dataclass, field

from musfeat.readers.builder import ScoreBuilder
from musfeat.readers.instruments import general_midi_program, program_of
from musfeat.readers.marks import DRUM, TABLATURE
from musfeat.readers.markup import Element, child_named, text_of
from musfeat.readers.signs import combined_metre, transposed_key, transposition_fifths, whole_number
from musfeat.readers.spelling import MODES, signature
from musfeat.score import KeySignature, Metre, Part

ALTERATIONS = {"n": 0, "s": 1, "f": -1, "ss": 2, "x": 2, "ff": -2, "ns": 1, "nf": -1, "tf": -3}
ALTERATIONS |= {"xs": 3, "sx": 3, "ts": 3}
# Microtones go to the nearest semitone, and quarter tones upward.
ALTERATIONS |= {"1qs": 1, "3qs": 2, "1qf": 0, "3qf": -1, "su": 2, "sd": 1, "fu": 0, "fd": -1}
ALTERATIONS |= {"nu": 1, "nd": 0, "xu": 3, "xd": 2, "ffu": -1, "ffd": -2, "sori": 1, "koron": 0}
# The Turkish accidentals of one, four, five and eight commas.
ALTERATIONS |= {"ks": 0, "bs": 1, "kms": 1, "bms": 2, "kf": 0, "bf": -1, "kmf": -1, "bmf": -2}

_SIGNATURE = re.compile(r"(\d{1,2})([sf]?)")
_CLEF_MARKS = {"perc": DRUM, "TAB": TABLATURE}
_METRE_SYMBOLS = {"common": ("4", "4"), "cut": ("2", "2")}


@dataclass(eq=False)
class Staff:
    part: int = 0
    key: dict[str, int] = field(default_factory=lambda: signature(0))
    metre: Metre | None = None
    fifths: int = 0
    player: tuple[int, int, int] = (0, 0, 0)
    """The part, and its transposition in semitones and in fifths."""
    marks: int = 0
    """The bits that its clef gives to every note."""
    default_duration: str = ""
    default_octave: str = ""
    keys: list[KeySignature] = field(default_factory=list)
    score_sharps: int | None = None
    """The last signature given for the whole score, which the staff's own may have replaced."""


class Staves:
    """The staves by number, as the definitions read so far leave them."""

    def __init__(self, builder: ScoreBuilder) -> None:
        self._builder = builder
        self.by_number: dict[str, Staff] = {}
        self._score_definitions: dict[str, tuple[Element, float]] = {}
        self._group_parts: dict[Element, int] = {}

    def get(self, number: str, definition: Element | None = None) -> Staff:
        if number not in self.by_number:
            part = self._new_part(definition)
            staff = self.by_number[number] = Staff(part, player=(part, 0, 0))
            for shared, onset in self._score_definitions.values():
                self.apply(shared, staff, onset)
        return self.by_number[number]

    def define(self, element: Element, onset: float) -> None:
        """Read a <scoreDef>, <staffGrp> or <staffDef>."""
        if element.tag == "staffDef":
            self.apply(element, self.get(element.get("n", "1"), element), onset)
            return
        if element.tag == "scoreDef":
            # For staves that appear later, the last definition to set each thing is kept.
            for name in (*element.attrib, *(child.tag for child in element)):
                self._score_definitions.pop(name, None)
                self._score_definitions[name] = element, onset
            for staff in self.by_number.values():
                self.apply(element, staff, onset)
        for child in element[:]:
            if child.tag in ("staffGrp", "staffDef"):
                self.define(child, onset)

    def apply(self, element: Element, staff: Staff, onset: float) -> None:
        """Read a definition, or a <keySig> or <meterSig>, for one staff."""
        get, tag = element.get, element.tag
        if tag in ("meterSig", "meterSigGrp"):
            pairs = [_fraction(each, "") for each in element.iter("meterSig")]
            self._set_metre(pairs, staff, onset)
        elif tag == "keySig":
            for_all = element.getparent().tag == "scoreDef"
            self._set_key(get("sig"), get("mode"), staff, onset, for_all)
            for accidental in element.iter("keyAccid"):
                letter = accidental.get("pname", "").upper()
                staff.key = staff.key | {letter: ALTERATIONS.get(accidental.get("accid"), 0)}
        elif tag == "clef":
            staff.marks = _CLEF_MARKS.get(get("shape"), 0)
        else:
            if (semitones := whole_number(get("trans.semi", ""))) is not None:
                steps = whole_number(get("trans.diat", "")) or 0
                staff.fifths = transposition_fifths(semitones, steps)
                staff.player = staff.part, semitones, staff.fifths
            if shape := get("clef.shape"):
                staff.marks = _CLEF_MARKS.get(shape, 0)
            if get("notationtype", "").startswith("tab"):
                staff.marks = TABLATURE
            staff.default_duration = get("dur.default", staff.default_duration)
            staff.default_octave = get("oct.default", get("octave.default", staff.default_octave))
            self._set_metre([_fraction(element, "meter.")], staff, onset)
            written = get("keysig", get("key.sig"))
            self._set_key(written, get("key.mode"), staff, onset, tag == "scoreDef")
            for child in element[:]:
                if child.tag in ("meterSig", "meterSigGrp", "keySig", "clef"):
                    self.apply(child, staff, onset)

    def _set_metre(self, pairs: list[tuple[str, str]], staff: Staff, onset: float) -> None:
        unit = str(staff.metre.denominator) if staff.metre else ""
        if any(count for count, _ in pairs) and (
            metre := combined_metre(onset, [(count, given or unit) for count, given in pairs])
        ):
            staff.metre = metre

    def _set_key(
        self, text: str | None, mode: str | None, staff: Staff, onset: float, for_all: bool
    ) -> None:
        if found := text and _SIGNATURE.fullmatch(text.strip()):
            sharps = -int(found[1]) if found[2] == "f" else int(found[1])
            if for_all:
                before, staff.score_sharps = staff.score_sharps, sharps
                # A transposing instrument that was in the score's key follows its change of key.
                if staff.keys and staff.keys[-1].sharps == before:
                    sharps = transposed_key(sharps, -staff.fifths)
            staff.key = signature(sharps)
            if staff.keys and staff.keys[-1].onset == onset:
                mode = mode or staff.keys[-1].mode
                staff.keys.pop()
            sounding = transposed_key(sharps, staff.fifths)
            staff.keys.append(KeySignature(onset, sounding, mode if mode in MODES else ""))

    def _new_part(self, definition: Element | None) -> int:
        parts = self._builder.parts
        if definition is None:
            parts.append(Part())
            return len(parts) - 1
        group = definition.getparent()
        # A brace, or one name for several staves, makes them one instrument.
        braced = group.get("symbol") == "brace" or group.find("grpSym[@symbol='brace']") is not None
        shared = group.tag == "staffGrp" and not _label(definition) and (braced or _label(group))
        if shared and group in self._group_parts:
            return self._group_parts[group]
        if shared:
            self._group_parts[group] = len(parts)
        named = group if shared else definition
        parts.append(Part(_label(named), _program(named)))
        return len(parts) - 1


def _program(definition: Element) -> int | None:
    for instrument in definition.iter("instrDef"):
        program = whole_number(instrument.get("midi.instrnum", ""))
        if program not in range(128):
            program = general_midi_program(instrument.get("midi.instrname", ""))
        if program is not None:
            return program
    return program_of(_label(definition))


def _fraction(element: Element, prefix: str) -> tuple[str, str]:
    count, unit = _METRE_SYMBOLS.get(element.get(prefix + "sym"), ("", ""))
    return element.get(prefix + "count", count), element.get(prefix + "unit", unit)


def _label(element: Element) -> str:
    return text_of(child_named(element, "label")) or element.get("label", "")
