"""What notation programs write differently from the MusicXML standard, by program and version."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple


class Habit(Enum):
    OCTAVE_SHIFT_APPLIED = auto()
    """A singer's part, or one under an octave clef, has an <octave-change> although its pitches
    are already those that sound."""
    SMALL_NOTES_AS_CUES = auto()
    """Every small note is written as <cue/>, although the program plays it."""


class Exporter(NamedTuple):
    program: str
    habit: Habit
    fixed_in: tuple[int, ...] = ()
    """The first version without the habit, if there is one."""
    unless_through: str = ""
    """A plug-in that does its own export, and does not have the habit."""


EXPORTERS = (
    Exporter("Sibelius", Habit.OCTAVE_SHIFT_APPLIED, unless_through="Dolet"),
    Exporter("MuseScore", Habit.SMALL_NOTES_AS_CUES, fixed_in=(3, 5)),
)


def habits_of(software: Iterable[str]) -> set[Habit]:
    """The habits of the program that a file's <software> elements name."""
    names = tuple(software)
    return {each.habit for each in EXPORTERS for name in names if _applies(each, name, names)}


def _applies(exporter: Exporter, name: str, all_names: tuple[str, ...]) -> bool:
    if not name.startswith(exporter.program):
        return False
    if (plug_in := exporter.unless_through) and any(n.startswith(plug_in) for n in all_names):
        return False
    version = re.search(r"(\d{1,4})(?:\.(\d{1,4}))?", name)
    if not exporter.fixed_in:
        return True
    return version is not None and tuple(map(int, version.groups("0"))) < exporter.fixed_in
