"""What the clefs, transpositions and staff types of a MusicXML part do to its notes."""

from typing import NamedTuple

from musfeat.readers.exporters import Habit
from musfeat.readers.marks import CUE, TABLATURE
from musfeat.readers.musicxml.events import Clef, Slashes, StaffType, Transposition

_NOT_PLAYED = ("ossia", "cue", "editorial")


class Effect(NamedTuple):
    semitones: int
    fifths: int
    doubling: int
    marks: int


_NO_TRANSPOSITION = Transposition("", 0, 0, 0, 0)


class Staves:
    def __init__(self, habits: set[Habit], is_first_part: bool, is_sung: bool) -> None:
        self._may_be_shifted = Habit.OCTAVE_SHIFT_APPLIED in habits
        self._already_shifted = self._may_be_shifted and is_sung
        self._is_first_part = is_first_part
        self._clefs: dict[str, Clef] = {}
        self._types: dict[str, str] = {}
        self._slashes: dict[str, bool] = {}
        self._transpositions: dict[str, Transposition] = {}
        self.effects: dict[str, Effect | None] = {}
        """What `effect` has worked out since the last change."""
        self.transposes = False

    def change(self, setting: Clef | StaffType | Slashes | Transposition) -> None:
        self.effects.clear()
        if isinstance(setting, Clef):
            self._clefs[setting.staff] = setting
        elif isinstance(setting, StaffType):
            self._types[setting.staff] = setting.name
        elif isinstance(setting, Slashes):
            self._slashes = (self._slashes if setting.staff else {}) | {
                setting.staff: setting.start
            }
        else:
            if not setting.staff:
                self._transpositions.clear()
            self._transpositions[setting.staff] = setting
            self.transposes |= setting.fifths != 0

    def effect(self, staff: str) -> Effect | None:
        """What happens to the notes of this staff, or None if they sound as they are written."""
        number = staff or "1"
        given = self._transpositions.get(number) or self._transpositions.get("", _NO_TRANSPOSITION)
        clef, kind = self._clefs.get(number), self._types.get(number)
        if self._may_be_shifted and clef and clef.octave == given.octaves != 0:
            self._already_shifted = True
        octaves = 0 if self._already_shifted and not given.semitones else given.octaves
        marks = TABLATURE if clef and clef.tablature else 0
        # An alternate staff shows the music of the staff above it in another way.
        repeats_above = kind == "alternate" and (number != "1" or not self._is_first_part)
        slashes = self._slashes.get(number, self._slashes.get(""))
        if kind in _NOT_PLAYED or repeats_above or slashes:
            marks = CUE
        effect = Effect(given.semitones + 12 * octaves, given.fifths, given.doubling, marks)
        self.effects[staff] = effect if any(effect) else None
        return self.effects[staff]
