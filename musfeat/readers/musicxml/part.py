"""The measures of one MusicXML part, timed from their own bar lines."""

import math
from collections.abc import Callable

from musfeat.errors import ReadError
from musfeat.notes import ACCENT, DEFAULT_VELOCITY, FERMATA, SNARE_DRUM, STACCATO, TENUTO, UNSPELLED
from musfeat.readers.builder import DRUM, GRACE, WrittenNote
from musfeat.readers.markup import Element, child_named, text_of
from musfeat.readers.musicxml import rounding, signs
from musfeat.readers.musicxml.note import (
    NoteChildren,
    ParsedNote,
    children_of,
    notated_length,
    parse_note,
    small_integer,
)
from musfeat.readers.musicxml.note_cache import NoteRuns
from musfeat.readers.signs import bar_number, transposed_key, transposition_fifths
from musfeat.readers.spelling import MODES
from musfeat.score import Dynamic, KeySignature, Metre, Tempo

Sign = Metre | KeySignature | Tempo | Dynamic

_CHORD_MARKS = STACCATO | ACCENT | TENUTO | FERMATA
_MAX_BAR_LENGTH = 1_000_000


class PartReader:
    """Reads one part. Onsets count from the bar line, since bar lengths depend on all parts."""

    def __init__(
        self,
        index: int,
        drum_keys: dict[str | None, int],
        runs: NoteRuns,
        notice: Callable[[str, int], None],
    ) -> None:
        self.index = index
        self._notice = notice
        self._drum_keys = drum_keys
        self._runs = runs
        self.notes: list[WrittenNote] = []
        """These rows hold the index of the bar where `WrittenNote` has the part."""
        self.signs: list[tuple[int, Sign]] = []
        """Each with its bar index."""
        self.syllables: list[signs.SyllableInBar] = []
        self.bars: list[tuple[float, float, float]] = []
        """For each bar: the end of its notes, the end with rests, and its metre's length or 0."""
        self.numbers: list[int | None] = []
        self.section_starts: list[int] = []
        """Indices of the bars that follow a double bar or a repeat sign."""
        self.transposes = False
        self._divisions = 1.0
        self._odd_divisions = self._rounded = False
        self._bar_length = 0.0
        self._transpositions: dict[str | None, tuple[int, int]] = {}
        """Semitones and fifths by staff, and under None for the whole part."""
        self._tablature: set[str] = set()
        """The staves with a TAB clef."""
        self._voices: dict[tuple[str | None, str | None], int] = {}

    def read_measure(self, measure: Element, number: str) -> None:
        try:
            self._read_contents(measure)
        except (ValueError, TypeError, LookupError, ArithmeticError, AttributeError):
            raise ReadError(
                f"bar {number[:20]} has a pitch, duration or signature that is missing or invalid",
                measure.sourceline,
            ) from None
        self.numbers.append(bar_number(number))

    def _read_contents(self, measure: Element) -> None:
        bar, notes, divisions = len(self.bars), self.notes, self._divisions
        position = onset = notes_end = end = 0.0
        chord_marks, velocity = 0, DEFAULT_VELOCITY
        voice = staff = None
        first_staves: dict[str | None, str | None] = {}
        voices: dict[str | None, int] = {}
        above_tablature: set[tuple[float, int]] = set()
        # In lxml, a slice is faster than an iterator.
        for element in measure[:]:
            tag = element.tag
            if tag == "note":
                run, sung = self._notes_in(element)
                for (
                    duration,
                    spelled,
                    marks,
                    chord,
                    silent,
                    given_voice,
                    given_staff,
                    tuplet,
                    facts,
                ) in run:
                    duration /= divisions
                    if given_voice != "":
                        voice = given_voice
                    if given_staff != "":
                        staff = given_staff
                    if marks & GRACE:
                        duration = 0.0
                    elif not 0 <= duration < _MAX_BAR_LENGTH:
                        raise ValueError
                    elif duration and (
                        self._odd_divisions
                        or (tuplet is not None and not rounding.divides_evenly(tuplet, divisions))
                    ):
                        exact = rounding.exact_duration(duration, notated_length(facts), divisions)
                        self._rounded |= exact != duration
                        duration = exact
                    if chord:
                        marks |= chord_marks
                    else:
                        onset, chord_marks = position, marks & _CHORD_MARKS
                        position += duration
                    if "dynamics" in facts:
                        self._add_dynamics(facts["dynamics"], onset)
                    if silent:
                        continue
                    if marks & DRUM:
                        pitch, fifths = self._drum_key(facts), UNSPELLED
                    elif spelled is None:
                        self._notice("passed over a note without a pitch", element.sourceline)
                        continue
                    else:
                        pitch, fifths = spelled
                        if self._transpositions:
                            semitones, steps = self._transposition(staff)
                            pitch, fifths = pitch + semitones, fifths + steps
                    if not (duration or marks & GRACE):
                        self._notice("passed over a note without a duration", element.sourceline)
                        continue
                    if self._tablature:
                        if (staff or "1") not in self._tablature:
                            above_tablature.add((round(onset, 6), pitch))
                        elif (round(onset, 6), pitch) in above_tablature:
                            continue
                    if voice not in voices:
                        # A voice may cross staves, but some programs number each staff's from 1.
                        other = first_staves.setdefault(voice, staff) != staff and onset < notes_end
                        name = (voice, staff if other or voice is None else None)
                        voices[voice] = self._voices.setdefault(name, len(self._voices))
                    line = voices[voice]
                    notes.append((onset, duration, pitch, fifths, bar, line, velocity, marks))
                    if position > notes_end:
                        notes_end = position
                if sung:
                    signs.add_syllables(sung, bar, onset, self.syllables)
            elif tag == "backup" or tag == "forward":
                move = float(text_of(child_named(element, "duration"))) / divisions
                if not abs(move) < _MAX_BAR_LENGTH:
                    raise ValueError
                end = max(end, position)
                if tag == "backup":
                    move = -move
                    voices.clear()
                position = (
                    rounding.position_after_move(position, move)
                    if self._rounded
                    else position + move
                )
                position = max(position, 0.0)
            elif tag == "direction" or tag == "sound":
                for sign in signs.directions(element, position, self.index, divisions):
                    self.signs.append((bar, sign))
            elif tag == "attributes":
                self._read_attributes(element, position)
                divisions = self._divisions
            elif tag == "barline" and signs.ends_section(element):
                self.section_starts.append(bar + (element.get("location") != "left"))
        self.bars.append((notes_end, max(end, position), self._bar_length))

    def _notes_in(self, note: Element) -> tuple[list[ParsedNote], list[Element]]:
        """The notes that a <note> stands for, and the lyrics of the last."""
        run = self._runs.get(note.text)
        lyrics: list[Element] = []
        others: list[Element] = []
        for child in note[:]:
            (lyrics if child.tag == "lyric" else others).append(child)
        if not run:
            return [parse_note(children_of(others, {}))], lyrics
        if others:
            run[-1] = parse_note(children_of(others, run[-1][-1]))
        return run, lyrics

    def _add_dynamics(self, marks: tuple[str, ...], onset: float) -> None:
        self.signs += [(len(self.bars), Dynamic(onset, self.index, mark)) for mark in marks]

    def _read_attributes(self, attributes: Element, onset: float) -> None:
        bar, key = len(self.bars), None
        for element in attributes:
            tag = element.tag
            if tag == "divisions":
                self._divisions = float(element.text)
                if not 0 < self._divisions < math.inf:
                    raise ValueError
                self._odd_divisions = self._divisions > 1 and self._divisions % 2 == 1
            elif tag == "time":
                metre = signs.metre(element, onset)
                self._bar_length = metre.bar_length if metre else 0.0
                if metre:
                    self.signs.append((bar, metre))
            elif tag == "clef" and text_of(child_named(element, "sign")) == "TAB":
                self._tablature.add(element.get("number", "1"))
            elif tag == "transpose":
                self._read_transposition(element)
            elif tag == "key" and key is None and child_named(element, "fifths") is not None:
                key = element
        if key is not None:
            shift = self._transposition(key.get("number", "1"))[1]
            sharps = transposed_key(small_integer(text_of(child_named(key, "fifths"))), shift)
            mode = text_of(child_named(key, "mode")).lower()
            self.signs.append((bar, KeySignature(onset, sharps, mode if mode in MODES else "")))

    def _read_transposition(self, element: Element) -> None:
        semitones = small_integer(element.findtext("chromatic"))
        fifths = transposition_fifths(semitones, small_integer(element.findtext("diatonic")))
        shift = semitones + 12 * small_integer(element.findtext("octave-change")), fifths
        self.transposes |= fifths != 0
        if staff := element.get("number"):
            self._transpositions[staff] = shift
        else:
            self._transpositions = {None: shift}

    def _transposition(self, staff: str | None) -> tuple[int, int]:
        return self._transpositions.get(staff or "1") or self._transpositions.get(None, (0, 0))

    def _drum_key(self, facts: NoteChildren) -> int:
        usual = next(iter(self._drum_keys.values()), SNARE_DRUM)
        return self._drum_keys.get(facts["instrument"], usual) if "instrument" in facts else usual
