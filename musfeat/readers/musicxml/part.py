"""The measures of one MusicXML part, timed from their own bar lines."""

import math
import re
from collections.abc import Callable
from functools import lru_cache

from musfeat.errors import ReadError
from musfeat.notes import ACCENT, FERMATA, SNARE_DRUM, STACCATO, TENUTO, UNSPELLED
from musfeat.readers.builder import DRUM, GRACE, TIE_START, TIE_STOP
from musfeat.readers.markup import Element, words_of
from musfeat.readers.musicxml import signs
from musfeat.readers.signs import transposed_key, transposition_fifths
from musfeat.readers.spelling import MODES, spell
from musfeat.score import Dynamic, KeySignature, Metre, Syllable, Tempo

Sign = Metre | KeySignature | Tempo | Dynamic | Syllable

_WHOLE_CHORD = STACCATO | ACCENT | TENUTO | FERMATA
_MAX_BAR_LENGTH = 1_000_000


class PartReader:
    """Collects a part. Onsets count from the bar line: only all parts together fix the bars."""

    def __init__(self, index: int, notice: Callable[[str, int], None]) -> None:
        self.index = index
        self._notice = notice
        self.drum_keys: dict[str | None, int] = {}
        self.notes: list[tuple[int, float, float, int, int, int, int]] = []
        """Bar index, onset, duration, pitch, fifths, voice, marks."""
        self.signs: list[tuple[int, Sign]] = []
        """Each with its bar index."""
        self.bars: list[tuple[float, float, float]] = []
        """How far the notes reach, how far anything reaches, and the metre's length or else 0."""
        self.numbers: list[int | None] = []
        self.section_starts: list[int] = []
        """Indices of the bars that follow a double bar or a repeat sign."""
        self.transposes = False
        self._divisions = 1.0
        self._bar_length = 0.0
        self._transposition = (0, 0)
        self._staff_transpositions: dict[str | None, tuple[int, int]] = {}
        self._voices: dict[tuple[str | None, str | None], int] = {}

    def read_measure(self, measure: Element, number: str) -> None:
        try:
            self._read_contents(measure)
        except (ValueError, TypeError, LookupError, ArithmeticError, AttributeError):
            raise ReadError(
                f"bar {number[:20]} has a pitch, duration or signature that is missing or invalid",
                measure.sourceline,
            ) from None
        printed = re.match(r"\s*(\d{1,9})", number)
        self.numbers.append(int(printed[1]) if printed else None)

    def _read_contents(self, measure: Element) -> None:
        bar, notes = len(self.bars), self.notes
        position = onset = notes_end = end = 0.0
        chord_marks = 0
        voice = staff = None
        first_staves: dict[str | None, str | None] = {}
        voices: dict[str | None, int] = {}
        for element in measure:
            tag = element.tag
            if tag == "note":
                duration, marks, sound = 0.0, 0, None
                in_chord = silent = sung = False
                # The commonest tags come first: this loop is most of the reader's time.
                for child in element:
                    tag = child.tag
                    if tag == "pitch":
                        sound = _pitch(child)
                    elif tag == "duration":
                        duration = float(child.text) / self._divisions
                    elif tag == "voice":
                        voice = child.text
                    elif tag in _LAYOUT:
                        pass
                    elif tag == "staff":
                        staff = child.text
                    elif tag == "notations":
                        marks |= self._read_notations(child, onset if in_chord else position)
                    elif tag == "chord":
                        in_chord = True
                    elif tag == "rest" or tag == "cue":
                        silent = True
                    elif tag == "tie":
                        marks |= TIE_STOP if child.get("type") == "stop" else TIE_START
                    elif tag == "lyric":
                        sung = True
                    elif tag == "grace":
                        marks |= GRACE
                    elif tag == "unpitched":
                        marks |= DRUM
                if marks & GRACE:
                    duration = 0.0
                elif not 0 <= duration < _MAX_BAR_LENGTH:
                    raise ValueError
                if in_chord:
                    marks |= chord_marks
                else:
                    onset, chord_marks = position, marks & _WHOLE_CHORD
                    position += duration
                if sung:
                    for syllable in signs.syllables(element, onset, self.index):
                        self.signs.append((bar, syllable))
                if silent:
                    continue
                if marks & DRUM:
                    pitch, fifths = self._drum_key(element), UNSPELLED
                elif sound is None:
                    self._notice("passed over a note without a pitch", element.sourceline)
                    continue
                else:
                    semitones, steps = self._staff_transpositions.get(staff, self._transposition)
                    pitch, fifths = sound[0] + semitones, sound[1] + steps
                if not (duration or marks & GRACE):
                    self._notice("passed over a note without a duration", element.sourceline)
                    continue
                if voice not in voices:
                    # A voice may cross staves, but some programs number each staff's from 1.
                    other = first_staves.setdefault(voice, staff) != staff and onset < notes_end
                    name = (voice, staff if other or voice is None else None)
                    voices[voice] = self._voices.setdefault(name, len(self._voices))
                notes.append((bar, onset, duration, pitch, fifths, voices[voice], marks))
                if position > notes_end:
                    notes_end = position
            elif tag == "backup" or tag == "forward":
                step = float(element.findtext("duration")) / self._divisions
                if not abs(step) < _MAX_BAR_LENGTH:
                    raise ValueError
                end = max(end, position)
                position = max(position + (step if tag == "forward" else -step), 0.0)
                if tag == "backup":
                    voices.clear()
            elif tag == "direction" or tag == "sound":
                for sign in signs.directions(element, position, self.index, self._divisions):
                    self.signs.append((bar, sign))
            elif tag == "attributes":
                self._read_attributes(element, position)
            elif tag == "barline" and signs.divides_sections(element):
                self.section_starts.append(bar + (element.get("location") != "left"))
        self.bars.append((notes_end, max(end, position), self._bar_length))

    def _read_notations(self, notations: Element, onset: float) -> int:
        marks = 0
        for element in notations:
            if element.tag == "dynamics":
                for mark in signs.dynamic_marks(element):
                    self.signs.append((len(self.bars), Dynamic(onset, self.index, mark)))
            else:
                marks |= signs.note_marks(element)
        return marks

    def _read_attributes(self, attributes: Element, onset: float) -> None:
        bar, key = len(self.bars), None
        for element in attributes:
            tag = element.tag
            if tag == "divisions":
                self._divisions = float(element.text)
                if not 0 < self._divisions < math.inf:
                    raise ValueError
            elif tag == "time":
                metre = signs.metre(element, onset)
                self._bar_length = metre.bar_length if metre else 0.0
                if metre:
                    self.signs.append((bar, metre))
            elif tag == "transpose":
                self._read_transposition(element)
            elif tag == "key" and key is None and element.find("fifths") is not None:
                key = element
        if key is not None:
            sharps = transposed_key(int(key.findtext("fifths")), self._transposition[1])
            mode = words_of(key.find("mode")).lower()
            self.signs.append((bar, KeySignature(onset, sharps, mode if mode in MODES else "")))

    def _read_transposition(self, element: Element) -> None:
        semitones = round(float(element.findtext("chromatic") or 0))
        fifths = transposition_fifths(semitones, int(element.findtext("diatonic") or 0))
        shift = semitones + 12 * int(element.findtext("octave-change") or 0), fifths
        self.transposes |= fifths != 0
        if staff := element.get("number"):
            self._staff_transpositions[staff] = shift
        else:
            self._transposition, self._staff_transpositions = shift, {}

    def _drum_key(self, note: Element) -> int:
        instrument = note.find("instrument")
        usual = next(iter(self.drum_keys.values()), SNARE_DRUM)
        return usual if instrument is None else self.drum_keys.get(instrument.get("id"), usual)


_LAYOUT = frozenset(("type", "stem", "beam", "accidental", "dot", "time-modification"))


def _pitch(element: Element) -> tuple[int, int]:
    step = octave = alter = None
    for child in element:
        tag = child.tag
        if tag == "step":
            step = child.text
        elif tag == "octave":
            octave = child.text
        elif tag == "alter":
            alter = child.text
    return _spelled(step, alter, octave)


@lru_cache(1024)
def _spelled(step: str, alter: str | None, octave: str) -> tuple[int, int]:
    """Microtones go to the nearest semitone, and quarter tones upward."""
    return spell(step.strip().upper(), math.floor(float(alter or 0) + 0.5), int(octave))
