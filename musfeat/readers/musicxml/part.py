"""The measures of one MusicXML part, timed from their own bar lines."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from musfeat.errors import ReadError
from musfeat.notes import ACCENT, DEFAULT_VELOCITY, FERMATA, SNARE_DRUM, STACCATO, TENUTO, UNSPELLED
from musfeat.readers.builder import WrittenNote
from musfeat.readers.chord_symbols import transposed_chord
from musfeat.readers.exporters import Habit
from musfeat.readers.jumps import acts_at_end_of_bar
from musfeat.readers.marks import CUE, DRUM, GRACE, HIDDEN
from musfeat.readers.musicxml import events, rounding
from musfeat.readers.musicxml.events import BAR_END, BAR_START, LYRIC, MOVE, NOTE, Event
from musfeat.readers.musicxml.note import SLASH, WRITTEN_AS_CUE
from musfeat.readers.musicxml.staves import Staves
from musfeat.readers.signs import transposed_key
from musfeat.repeat_signs import Jump, Marker, RepeatEnd
from musfeat.score import ChordSymbol, Dynamic, KeySignature, Metre, Part, Tempo

Sign = Metre | KeySignature | Tempo | Dynamic | ChordSymbol | RepeatEnd | Marker | Jump

_CHORD_MARKS = STACCATO | ACCENT | TENUTO | FERMATA
_UNUSUAL = DRUM | WRITTEN_AS_CUE | SLASH
_LONGEST_NOTE = 2000
"""In quarter notes. A longer duration is a mistake."""


class Listing(NamedTuple):
    """What the <part-list> says about a part."""

    part: Part
    drum_keys: dict[str | None, int]
    """The General MIDI keys of its unpitched instruments, by their ids."""
    is_sung: bool


class PartReader:
    """Reads one part. Onsets count from the bar line, since bar lengths depend on all parts."""

    def __init__(
        self, index: int, listing: Listing, habits: set[Habit], notice: Callable[[str, int], None]
    ) -> None:
        self.index = index
        self._notice = notice
        self._drum_keys = listing.drum_keys
        self._printed_cue = 0 if Habit.SMALL_NOTES_AS_CUES in habits else CUE
        self.staves = Staves(habits, index == 0, listing.is_sung)
        self.notes: list[WrittenNote] = []
        """These rows hold the index of the bar where `WrittenNote` has the part."""
        self.signs: list[tuple[int, float, Sign]] = []
        """The index of the bar, the onset in it, and a sign whose own onset is not yet set."""
        self.syllables: list[tuple[int, float, tuple[int, str, bool]]] = []
        self.bars: list[tuple[float, float, float]] = []
        """For each bar: the end of its notes, the end with rests, and its metre's length or 0."""
        self.numbers: list[int | None] = []
        self.section_starts: list[int] = []
        """Indices of the bars that follow a double bar or a repeat sign."""
        self.repeat_starts: list[tuple[int, float]] = []
        self.endings: list[tuple[int, int, tuple[int, ...]]] = []
        """The first bar, the bar after the last, and the passes."""
        self._divisions = 1.0
        self._divisions_known = True
        self._inexact = self._rounded = False
        """Whether any duration may be rounded or wrong, and whether one has been found rounded."""
        self._bar_length = 0.0
        self._voices: dict[tuple[str, str], int] = {}
        self._line = 0

    def read(self, stream: Iterable[Event]) -> None:
        """Read whole measures, until the events or the part end."""
        bar, add_note, effects = len(self.bars), self.notes.append, self.staves.effects
        divisions, inexact = self._divisions, self._inexact
        position = onset = notes_end = end = 0.0
        chord_marks, velocity, line = 0, DEFAULT_VELOCITY, -1
        voice = staff = ""
        place = effect = None
        first_staves: dict[str, str] = {}
        voices: dict[str, int] = {}
        for kind, value in stream:
            if kind == NOTE:
                pitch, fifths, length, marks, in_chord, where, tuplet, notated, instrument = value
                duration = length / divisions
                if (
                    inexact or (tuplet and divisions % tuplet) or not 0 < duration < _LONGEST_NOTE
                ) and not marks & GRACE:
                    duration = self._checked_duration(length, notated, pitch is None)
                    divisions, inexact = self._divisions, self._inexact
                    pitch = pitch if duration else None
                if where != place:
                    place, line = where, -1
                    voice, staff = where[0] or voice, where[1] or staff
                    effect = effects[staff] if staff in effects else self.staves.effect(staff)
                if in_chord:
                    marks |= chord_marks
                else:
                    onset, chord_marks = position, marks & _CHORD_MARKS
                    position += duration
                if pitch is None:
                    continue
                if line < 0:
                    if voice not in voices:
                        # A voice may cross staves, but some programs number each staff's from 1.
                        other = first_staves.setdefault(voice, staff) != staff and onset < notes_end
                        name = (voice, staff if other or not voice else "")
                        voices[voice] = self._voices.setdefault(name, len(self._voices))
                    line = voices[voice]
                if effect or marks & _UNUSUAL:
                    if effect:
                        pitch, fifths, marks = (
                            pitch + effect[0],
                            fifths + effect[1],
                            marks | effect[3],
                        )
                    if marks & _UNUSUAL:
                        pitch, fifths, marks = self._unusual_note(pitch, fifths, marks, instrument)
                    if effect and effect[2] and not marks & DRUM:
                        double = pitch + effect[2]
                        add_note((onset, duration, double, fifths, bar, line, velocity, marks))
                    if marks & CUE:
                        add_note((onset, duration, pitch, fifths, bar, line, velocity, marks))
                        continue
                add_note((onset, duration, pitch, fifths, bar, line, velocity, marks))
                if position > notes_end:
                    notes_end = position
            elif kind == BAR_END:
                self.bars.append((notes_end, end if end > position else position, self._bar_length))
                bar += 1
                position = onset = notes_end = end = 0.0
                chord_marks, voice, staff, place = 0, "", "", None
                first_staves, voices = {}, {}
            elif kind == BAR_START:
                self.numbers.append(value)
            elif kind == LYRIC:
                self.syllables.append((bar, onset, value))
            elif kind == MOVE:
                end = max(end, position)
                position = self._moved(position, value / divisions)
                if value < 0:
                    voices, place = {}, None
            elif kind == events.SIGN:
                self._add_sign(value, position)
            elif kind == events.NOTE_DYNAMIC:
                self.signs.append((bar, onset, Dynamic(0.0, self.index, value)))
            elif kind == events.PART_END:
                break
            else:
                self._read_rare_event(kind, value, position)
                divisions, inexact, place = self._divisions, self._inexact, None
        if len(self.numbers) != bar:
            raise ReadError("a measure is not closed")

    def _checked_duration(self, length: float, notated: float, is_rest: bool) -> float:
        """In quarters, for a duration that may be rounded or wrong. 0 passes over the note."""
        if not self._divisions_known and length > 0 and notated:
            self._set_divisions(length / notated)
        duration = length / self._divisions
        if 0 < duration < _LONGEST_NOTE:
            exact = rounding.exact_duration(duration, notated, self._divisions)
            self._rounded |= exact != duration
            return exact
        if length and 0 < notated < _LONGEST_NOTE:
            self._notice("a duration is unusable, so the note's type was taken", self._line)
            return notated
        if not is_rest:
            self._notice("passed over a note without a duration", self._line)
        return 0.0

    def _unusual_note(
        self, pitch: int, fifths: int, marks: int, instrument: str | None
    ) -> tuple[int, int, int]:
        """The pitch, fifths and marks of a drum note, a cue note or a slash."""
        if marks & DRUM:
            usual = next(iter(self._drum_keys.values()), SNARE_DRUM)
            pitch, fifths = self._drum_keys.get(instrument, usual), UNSPELLED
        if marks & WRITTEN_AS_CUE:
            marks |= CUE if marks & HIDDEN else self._printed_cue
        if marks & SLASH and not (marks & DRUM and self._drum_keys):
            marks |= CUE
        return pitch, fifths, marks & ~(WRITTEN_AS_CUE | SLASH)

    def _moved(self, position: float, move: float) -> float:
        if move <= -_LONGEST_NOTE:
            return 0.0
        if move >= _LONGEST_NOTE:
            self._notice("a <forward> has no usable duration", self._line)
            return position
        reached = rounding.position_after_move(position, move) if self._rounded else position + move
        return max(reached, 0.0)

    def _add_sign(self, sign: Sign, position: float) -> None:
        bar = len(self.bars)
        if sign[0]:
            position = max(position + sign[0] / self._divisions, 0.0)
        if type(sign) is ChordSymbol and (effect := self.staves.effect("")):
            sign = ChordSymbol(0.0, *transposed_chord(sign[1:], effect.fifths))
        elif isinstance(sign, (Jump, Marker)) and acts_at_end_of_bar(sign):
            bar, position = bar + 1, 0.0
        self.signs.append((bar, position, sign))

    def _read_rare_event(self, kind: int, value: Any, position: float) -> None:
        if kind == events.LINE:
            self._line = value
        elif kind == events.NOTICE:
            self._notice(value, self._line)
        elif kind == events.BAR_LINE:
            self._read_bar_line(value, position)
        elif kind == events.DIVISIONS and value:
            self._set_divisions(value)
        elif kind == events.DIVISIONS:
            self._notice("<divisions> is unusable, so the next note's type was taken", self._line)
            self._divisions_known, self._inexact = False, True
        elif kind == events.METRE:
            self._bar_length = value.bar_length if value else 0.0
            if value:
                self._add_sign(value, position)
        elif kind != events.SETTING:
            raise ReadError("a part is not closed")
        elif isinstance(value, events.Key):
            effect = self.staves.effect(value.staff)
            sharps = transposed_key(value.sharps, effect.fifths if effect else 0)
            self._add_sign(KeySignature(0.0, sharps, value.mode), position)
        else:
            self.staves.change(value)

    def _set_divisions(self, divisions: float) -> None:
        self._divisions, self._divisions_known = divisions, True
        self._inexact = divisions > 1 and divisions % 2 == 1

    def _read_bar_line(self, line: events.BarLine, position: float) -> None:
        bar = len(self.bars)
        # Files that leave out the location, which then means "right", also open bars that way.
        opens = not position and (line.starts_repeat or line.starts_ending)
        if line.location == "middle":
            place = bar, position
        else:
            place = bar + (line.location != "left" and not opens), 0.0
        if line.ends_section:
            self.section_starts.append(place[0] + (line.location == "middle"))
        if line.starts_repeat:
            self.repeat_starts.append(place)
        if line.repeat_times:
            self.signs.append((*place, RepeatEnd(0.0, line.repeat_times)))
        if line.starts_ending:
            self.endings.append((bar, bar + 1, line.starts_ending))
        elif line.stops_ending and self.endings:
            first, _, passes = self.endings[-1]
            self.endings[-1] = first, max(place[0], first + 1), passes
