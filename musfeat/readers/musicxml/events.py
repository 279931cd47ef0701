"""The contents of MusicXML measures as a flat list of events, each parsed without its context.

Durations are in the file's divisions. So is a sign's onset: its offset from where it stands.
"""

from typing import Any, NamedTuple

# The kinds of event, each with the value that comes with it. Enum members would be slower.
NOTE = 0  # a `ParsedNote`; rests too
LYRIC = 1  # the verse, the text, and whether the word goes on, for the note before
BAR_START = 2  # the printed number, or None
BAR_END = 3
MOVE = 4  # the divisions of a <forward>, or minus those of a <backup>
SIGN = 5  # a dynamic, tempo, chord symbol, marker or jump
NOTE_DYNAMIC = 6  # a dynamic's name, for the note before
DIVISIONS = 7  # their number in a quarter note, or 0 if it is unusable
METRE = 8  # a `Metre`, or None for unmeasured music
SETTING = 9  # a `Clef`, `StaffType`, `Slashes`, `Transposition` or `Key`
BAR_LINE = 10  # a `BarLine`
NOTICE = 11  # its text
LINE = 12  # the line of the file that the following events come from
PART_START = 13  # the part's id
PART_END = 14
SCORE_END = 15

Event = tuple[int, Any]


class Clef(NamedTuple):
    staff: str
    tablature: bool
    octave: int


class StaffType(NamedTuple):
    staff: str
    name: str


class Slashes(NamedTuple):
    """The start or end of a passage whose notes are printed as slashes."""

    staff: str
    """Empty for all staves of the part."""
    start: bool


class Transposition(NamedTuple):
    staff: str
    """Empty for all staves of the part."""
    semitones: int
    fifths: int
    octaves: int
    doubling: int
    """The interval at which every note sounds a second time, or 0."""


class Key(NamedTuple):
    staff: str
    sharps: int
    mode: str


class BarLine(NamedTuple):
    location: str
    ends_section: bool
    starts_repeat: bool
    repeat_times: int
    """0 unless it ends a repeat."""
    starts_ending: tuple[int, ...]
    """The passes of an ending that starts here."""
    stops_ending: bool
