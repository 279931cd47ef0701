"""A score: the note table, what is written around it, and the views that most features share.

Times are in quarter notes from the start of the piece, pickup included.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.notes import UNSPELLED, Notes
from musfeat.piece import Piece

DEFAULT_TEMPO = 120.0


class Part(NamedTuple):
    """An instrument or singer; in MIDI, what one track plays on one channel and program."""

    name: str = ""
    program: int | None = None
    """The General MIDI program, from 0, where the file names or numbers an instrument."""
    channel: int | None = None
    """From 0, in MIDI files only."""


class Metre(NamedTuple):
    onset: float
    numerator: int
    denominator: int

    @property
    def bar_length(self) -> float:
        return 4 * self.numerator / self.denominator

    @property
    def beat_length(self) -> float:
        """The felt beat: a dotted quarter in 6/8, a half in 2/2."""
        compound = self.numerator > 3 and self.numerator % 3 == 0
        return (12 if compound else 4) / self.denominator


class KeySignature(NamedTuple):
    onset: float
    sharps: int
    """Negative for flats, at sounding pitch."""
    mode: str = ""
    """ "major", "minor", "dorian" and so on, where the file says so."""


class Tempo(NamedTuple):
    onset: float
    quarters_per_minute: float


class Dynamic(NamedTuple):
    onset: float
    part: int
    mark: str
    """ "p", "mf", "sfz" and so on, "crescendo" or "diminuendo"."""


class Syllable(NamedTuple):
    onset: float
    part: int
    verse: int
    """From 0."""
    text: str
    continues: bool
    """Whether the word goes on in the next syllable."""


class Bend(NamedTuple):
    onset: float
    part: int
    value: int
    """From -8192 to 8191, as in MIDI."""


class Volume(NamedTuple):
    onset: float
    part: int
    value: int
    """From 0 to 127: MIDI's controller 7."""


class Bars(NamedTuple):
    """Parallel arrays, one entry a bar. A score always has a bar that starts at 0."""

    onset: np.ndarray
    downbeat: np.ndarray
    """Where the bar would start if it were whole: before its onset, in a pickup."""
    number: np.ndarray
    """As printed. Where the file has no numbers, a pickup is bar 0."""


@dataclass(eq=False, kw_only=True)
class Score(Piece):
    """Tied notes are one note, every pitch of a chord is a note, and repeats stay as written.

    Lists are in order of onset and hold only what the file says: no metre is an empty list.
    """

    notes: Notes
    graces: Notes
    """Grace notes, with no duration, at the onset of the note that they lead to."""
    drums: Notes
    """Unpitched percussion; `pitch` is the General MIDI key."""
    parts: list[Part]
    """From the top of the page down."""
    bars: Bars
    length: float
    """Up to the end of the last note or written rest; in MIDI, up to the last event."""
    metres: list[Metre] = field(default_factory=list)
    keys: list[KeySignature] = field(default_factory=list)
    tempi: list[Tempo] = field(default_factory=list)
    dynamics: list[Dynamic] = field(default_factory=list)
    syllables: list[Syllable] = field(default_factory=list)
    bends: list[Bend] = field(default_factory=list)
    volumes: list[Volume] = field(default_factory=list)
    resolution: int = 480
    """The ticks a quarter of a MIDI file; for notation, those of a usual MIDI export."""

    @property
    def spelled(self) -> bool:
        """Whether the file tells F sharp from G flat."""
        return bool(len(self.notes)) and self.notes.fifths[0] != UNSPELLED

    @cached_property
    def top_line(self) -> np.ndarray:
        """Indices into `notes` of the highest note at each onset."""
        return _last_of_runs(self.notes.onset)

    @cached_property
    def lines(self) -> list[np.ndarray]:
        """For each voice, the indices into `notes` of its highest note at each onset."""
        voice = self.notes.voice
        if not len(voice):
            return []
        if voice.min() == voice.max():
            return [self.top_line]
        order = voice.argsort(kind="stable")
        voices = np.split(order, _last_of_runs(voice[order])[:-1] + 1)
        return [notes[_last_of_runs(self.notes.onset[notes])] for notes in voices]

    @cached_property
    def melodic_intervals(self) -> np.ndarray:
        """Semitones from each note of `lines` to the next, up being positive."""
        pitches = [self.notes.pitch[line] for line in self.lines]
        intervals = [pitch[1:] - pitch[:-1] for pitch in pitches if len(pitch) > 1]
        if not intervals:
            raise Undefined("no melodic intervals")
        return np.concatenate(intervals)

    @cached_property
    def bar_index(self) -> np.ndarray:
        """For each note, its index into `bars`."""
        return self.bars.onset.searchsorted(self.notes.onset, "right") - 1

    @cached_property
    def position_in_bar(self) -> np.ndarray:
        """For each note, the quarter notes since the downbeat."""
        return (self.notes.onset - self.bars.downbeat[self.bar_index]).round(9)

    def seconds(self, times: np.ndarray) -> np.ndarray:
        """Times in seconds, at 120 quarters a minute until the first tempo mark."""
        onsets, rates = np.array([(0.0, DEFAULT_TEMPO), *self.tempi]).T
        pace = 60 / rates
        elapsed = np.concatenate(([0.0], ((onsets[1:] - onsets[:-1]) * pace[:-1]).cumsum()))
        mark = onsets.searchsorted(times, "right") - 1
        return elapsed[mark] + (times - onsets[mark]) * pace[mark]


def _last_of_runs(values: np.ndarray) -> np.ndarray:
    last = np.ones(len(values), bool)
    np.not_equal(values[:-1], values[1:], out=last[:-1])
    return last.nonzero()[0]
