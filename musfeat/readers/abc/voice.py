"""One voice of a tune: its tokens turned into timed, sounding notes."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf, isclose, prod
from typing import Any

from musfeat.notes import DEFAULT_VELOCITY, SLUR_STOP
from musfeat.readers.abc import tokens
from musfeat.readers.abc.fields import NO_KEY, Key
from musfeat.readers.abc.repeats import RepeatSigns
from musfeat.readers.abc.ties import DURATION, MARKS, ONSET, Row, Ties
from musfeat.readers.abc.tokens import BAR, BROKEN, MARK, SOUND, Head, Token
from musfeat.readers.bars import check_length
from musfeat.readers.builder import ScoreBuilder
from musfeat.readers.chord_symbols import transposed_chord
from musfeat.readers.marks import CUE, DRUM, GRACE, TIE_START
from musfeat.score import ChordSymbol, Dynamic

_MAX_NESTED_TUPLETS = 4

_TOLERANCE = 1e-6


@dataclass(slots=True)
class Settings:
    """What fields and directives set. Each voice starts with a copy of the header's."""

    key: Key | None = None
    metre: tuple[int, int] | None = None
    unit: float = 0.0
    name: str = ""
    program: int | None = None
    percussion: bool = False
    slashes: bool = False
    clef_octave: int = 0
    octave: int = 0
    transposition: tuple[int, int] = (0, 0)
    midi_transposition: tuple[int, int] = (0, 0)
    propagation: str = "pitch"
    """Where an accidental holds to the bar line: all octaves ("pitch"), its "octave", or "not"."""
    symbols: dict[str, int] = field(default_factory=lambda: tokens.SYMBOLS)

    def shift(self) -> tuple[int, int]:
        """From written to sounding pitch, in semitones and in fifths."""
        semitones = self.transposition[0] + self.midi_transposition[0]
        fifths = self.transposition[1] + self.midi_transposition[1]
        return semitones + 12 * (self.octave + self.clef_octave), fifths

    def bar_length(self) -> float | None:
        return 4 * self.metre[0] / self.metre[1] if self.metre else None


class Voice:
    def __init__(self, part: int, settings: Settings, score: ScoreBuilder) -> None:
        self.part = part
        self.settings = settings
        self.score = score
        self.rows: list[Row] = []
        self.grace_rows: list[Row] = []
        self.time = 0.0
        self.bar_starts = [0.0]
        self.section_starts: list[float] = []
        self.signs = RepeatSigns()
        self._accidentals: dict[str | int, int] = {}
        self._marks = 0
        self._graces: list[Row] = []
        self._tuplets: list[tuple[int, float]] = []
        """The notes still to come in each open tuplet, and its factor."""
        self._broken: tuple[float, float] | None = None
        self._last: tuple[int, float, tuple[Head, ...]] = 0, 0.0, ()
        """The latest note, chord or rest: its first row, duration and heads."""
        self._ties = Ties()
        self._ties_by_layer: dict[int, Ties] = {}
        self._layer = 0
        self._overlay_start: float | None = None
        self._overlay_end = 0.0
        self._overlay_bars = 0.0

    def read_tokens(self, line: Iterator[Token], number: int) -> tuple[str, str] | None:
        """Read tokens to the end of the line, or up to an inline field, which is returned."""
        settings, rows, accidentals = self.settings, self.rows, self._accidentals
        key, unit, part = (settings.key or NO_KEY).alters, settings.unit, self.part
        semitones, transposed = settings.shift()
        by_octave, carried = settings.propagation == "octave", settings.propagation != "not"
        velocity = DEFAULT_VELOCITY
        staff_marks = DRUM * settings.percussion | CUE * settings.slashes
        for kind, value in line:
            if kind == SOUND or kind == tokens.GRACES:
                length, heads = value if kind == SOUND else (0.0, value)
                duration = length * unit
                if length and (self._tuplets or self._broken):
                    duration *= self._duration_factor(duration, number)
                time, layer, first, inner_marks = self.time, self._layer, len(rows), 0
                marks = self._marks | staff_marks if length else GRACE | staff_marks
                for letter, natural, fifths, alter, own_marks in heads:
                    if alter is None:
                        alter = key[letter]
                        if accidentals:
                            alter = accidentals.get(natural if by_octave else letter, alter)
                    elif carried:
                        accidentals[natural if by_octave else letter] = alter
                    pitch, fifths = natural + alter + semitones, fifths + 7 * alter + transposed
                    bits = marks | own_marks
                    inner_marks |= own_marks
                    rows.append([time, duration, pitch, fifths, part, layer, velocity, bits])
                if not length:
                    self._graces += rows[first:]
                    del rows[first:]
                    continue
                if self._graces:
                    self._place_graces()
                if self._ties.open:
                    self._ties.end(heads, rows[first:])
                self.time = time + duration
                self._marks = 0
                self._last = first, duration, heads
                if inner_marks & TIE_START:
                    self._ties.start(heads, rows[first:])
            elif kind == BAR:
                self._bar_line(value)
            elif kind == MARK:
                self._marks |= value
            elif kind == BROKEN:
                self._broken = value
            elif kind == tokens.CHORD_SYMBOL:
                chord = transposed_chord(value, transposed) if transposed else value
                self.score.chord_symbols.append(ChordSymbol(self.time, *chord))
            elif kind == tokens.FIELD:
                return value
            elif kind != tokens.SILENT:
                self._read_rare_token(kind, value, number)
        return None

    def end_line(self) -> None:
        """Supply the missing bar line if the line ends with a full bar."""
        length = self.settings.bar_length()
        filled = self.time - self.bar_starts[-1]
        if length and not self._layer and abs(filled - length) < _TOLERANCE:
            self.bar_starts.append(self.time)
        if self.signs.waiting and self.time == self.bar_starts[-1]:
            self.signs.end_bar(self.time)

    def finish(self) -> None:
        self._place_graces()
        self._end_overlay()
        self.signs.end_bar(self.time)
        self.signs.close_ending(self.time)

    def change_key(self, key: Key) -> None:
        self.settings.key = key
        self._accidentals.clear()

    def _read_rare_token(self, kind: int, value: Any, number: int) -> None:
        if kind == tokens.SLUR_END:
            self._mark_last(SLUR_STOP)
        elif kind == tokens.TIE:
            if self._mark_last(TIE_START):
                first, _, heads = self._last
                self._ties.start(heads, self.rows[first:])
        elif kind == tokens.SYMBOL:
            self._marks |= self.settings.symbols.get(value, 0)
            if value in tokens.PROSE_LETTERS and value not in self.settings.symbols:
                self.score.notice(f"passed over {value!r}, which no U: field defines", number)
            elif value in tokens.MARKER_SYMBOLS and value not in self.settings.symbols:
                self.signs.add(tokens.MARKER_SYMBOLS[value], self.time)
        elif kind == tokens.ENDING:
            self.signs.open_ending(value, self.time)
        elif kind == tokens.JUMP:
            self.signs.add(value, self.time)
        elif kind == tokens.COLON:
            opens = self.time == self.bar_starts[-1]
            self._bar_line(tokens.BarLine(True, 0 if opens else 2, opens, ()))
        elif kind == tokens.TUPLET:
            self._open_tuplet(*value)
        elif kind == tokens.DYNAMIC:
            self.score.dynamics.append(Dynamic(self.time, self.part, value))
        elif kind == tokens.BARS_REST:
            self._rest_bars(value)
        elif kind == tokens.OVERLAY:
            self._overlay(value)
        else:
            self.score.notice(f"passed over {value[:20]!r}, which is not ABC", number)

    def _mark_last(self, mark: int) -> bool:
        first = self._last[0]
        # Return early for a repeated ")" or "-", which would be slow after a large chord.
        if first == len(self.rows) or self.rows[first][MARKS] & self.rows[-1][MARKS] & mark:
            return False
        for row in self.rows[first:]:
            row[MARKS] |= mark
        return True

    def _duration_factor(self, duration: float, number: int) -> float:
        """The factor by which tuplets and broken rhythm change the next note's duration."""
        stretch = 1.0
        if self._tuplets:
            stretch = prod([factor for _, factor in self._tuplets])
            self._tuplets = [(left - 1, factor) for left, factor in self._tuplets if left > 1]
        if self._broken:
            stretch *= self._break_rhythm(duration * stretch, number, *self._broken)
        return stretch

    def _open_tuplet(self, notes: int, in_time_of: int, count: int) -> None:
        if not in_time_of:
            beats = self.settings.metre[0] if self.settings.metre else 0
            compound = beats > 3 and beats % 3 == 0
            in_time_of = 3 if notes in (2, 4, 8) or (compound and notes not in (3, 6)) else 2
        plain, count = not count, count or notes
        # Tuplets nest only if the outer one has enough notes left: "(3A2B (3cde" is two in a row.
        outer = [(left, factor) for left, factor in self._tuplets if left >= count + plain]
        self._tuplets = [*outer, (count, in_time_of / notes)][-_MAX_NESTED_TUPLETS:]

    def _break_rhythm(self, following: float, number: int, before: float, after: float) -> float:
        first, duration, _ = self._last
        self._broken = None
        if not isclose(duration, following):
            # The standard leaves this undefined, and obeying it would shift every later note.
            self.score.notice("passed over a > or < between notes of unequal length", number)
            return 1.0
        for row in self.rows[first:]:
            row[DURATION] = duration * before
        chords, moved = self.score.chord_symbols, self.time + duration * (before - 1)
        if chords and chords[-1].onset == self.time:
            chords[-1] = chords[-1]._replace(onset=moved)
        self.time = moved
        return after

    def _place_graces(self) -> None:
        for row in self._graces:
            row[ONSET] = self.time
        self.grace_rows += self._graces
        self._graces = []

    def _bar_line(self, line: tokens.BarLine | None) -> None:
        self._accidentals.clear()
        if self._layer:
            self._overlay_bars -= 1
            if self._overlay_bars:
                return
            self._end_overlay()
        if self.time > self.bar_starts[-1]:
            self.bar_starts.append(self.time)
        if self.signs.waiting:
            self.signs.end_bar(self.time)
        if line:
            self.signs.read_bar_line(line, self.time)
            if line.ends_section:
                self.section_starts.append(self.time)

    def _rest_bars(self, count: int) -> None:
        starts = self.bar_starts
        length = self.settings.bar_length() or (starts[-1] - starts[-2] if len(starts) > 1 else 4.0)
        check_length(self.time + count * length, len(starts) + count)
        starts += [self.time + bar * length for bar in range(1, count)]
        self.time += count * length
        self._last, self._ties = (len(self.rows), 0.0, ()), Ties()

    def _overlay(self, sign: str) -> None:
        if sign == "(&":
            self._overlay_start = self.time
        elif sign == "&)":
            self._end_overlay()
        else:
            if not self._layer:
                self._overlay_end = self.time
            if self._overlay_start is None:
                begun = bisect_left(self.bar_starts, self.time - _TOLERANCE)
                self.time, self._overlay_bars = (
                    self.bar_starts[max(begun - len(sign), 0)],
                    len(sign),
                )
            else:
                self.time, self._overlay_bars = self._overlay_start, inf
            self._enter_layer(self._layer + 1)

    def _end_overlay(self) -> None:
        if self._layer:
            self.time = self._overlay_end
            self._enter_layer(0)
        self._overlay_start = None

    def _enter_layer(self, layer: int) -> None:
        """A tie waits for the next note of its own layer."""
        self._ties_by_layer[self._layer] = self._ties
        self._layer, self._ties = layer, self._ties_by_layer.pop(layer, Ties())
        self._last = len(self.rows), 0.0, ()
