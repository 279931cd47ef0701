"""A score: the note table, what is written around it, and the views that most features share.

Times are in quarter notes from the start of the piece, pickup included.
"""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from musfeat import skyline, timing
from musfeat.errors import Undefined
from musfeat.notes import UNSPELLED, Notes
from musfeat.piece import Piece, view_property
from musfeat.repeat_signs import Repeats
from musfeat.runs import changes, run_ends, run_lengths, stable_order

if TYPE_CHECKING:
    from musfeat.theory.harmony.analysis import Harmony
from typing import Any

from musfeat.tabular import Tabular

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


class ChordSymbol(NamedTuple):
    """Root and bass are on the line of fifths, as in `Notes.fifths`, and at sounding pitch."""

    onset: float
    root: int
    kind: str
    """MusicXML's name for it, such as "minor-seventh". "none" is N.C., which has no real root."""
    bass: int


class Pedal(NamedTuple):
    """The movements of a MIDI pedal as parallel arrays, in order of onset."""

    onset: np.ndarray
    part: np.ndarray
    value: np.ndarray
    """From 0 to 127. The pedal counts as down from 64."""


NO_PEDAL = Pedal(np.empty(0), np.empty(0, np.int64), np.empty(0, np.int64))


class Bars(NamedTuple):
    """Parallel arrays, one entry a bar. A score always has a bar that starts at 0."""

    onset: np.ndarray
    downbeat: np.ndarray
    """Where the bar would start if it were whole: before its onset, in a pickup."""
    number: np.ndarray
    """As printed. Where the file has no numbers, a pickup is bar 0."""


@dataclass(eq=False, kw_only=True)
class Score(Piece, Tabular):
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
    sustain_pedal: Pedal = NO_PEDAL
    soft_pedal: Pedal = NO_PEDAL
    chord_symbols: list[ChordSymbol] = field(default_factory=list)
    repeats: Repeats = field(default_factory=Repeats)
    left_out: int = 0
    """How many of the file's notes were left out as cues or doubles."""
    resolution: int = 480
    """The ticks a quarter of a MIDI file; for notation, those of a usual MIDI export."""

    @property
    def left_out_share(self) -> float:
        """`left_out` as a fraction of all the file's notes."""
        kept = len(self.notes) + len(self.graces) + len(self.drums)
        return self.left_out and self.left_out / (self.left_out + kept)

    @property
    def spelled(self) -> bool:
        """Whether the file tells F sharp from G flat."""
        return bool(len(self.notes)) and self.notes.fifths[0] != UNSPELLED

    @view_property(version=2)
    def played(self) -> bool:
        """Whether this is a performance: a MIDI file whose onsets do not lie on its own grid."""
        onsets = self.notes.onset
        return self.format == "midi" and timing.is_off_grid(onsets[changes(onsets)])

    @property
    def barred(self) -> bool:
        """Whether `bars` and `metres` can be trusted. A performance has only the sequencer's."""
        return bool(self.metres) and not self.played

    @view_property(version=2)
    def looseness(self) -> float:
        """The quarter notes within which events may be meant to fall together; 0 in notation."""
        return timing.looseness(self.notes, self.played) if self.format == "midi" else 0.0

    @view_property(version=2)
    def chord_starts(self) -> np.ndarray:
        """The index into `notes` of the first note of each onset. A spread chord is one onset."""
        return timing.chord_starts(self.notes, self.looseness)

    @view_property
    def chord_index(self) -> np.ndarray:
        """For each note, its index into `chord_starts`."""
        starts = self.chord_starts
        return np.arange(len(starts)).repeat(run_lengths(starts, len(self.notes)))

    @view_property
    def onset_notes(self) -> np.ndarray:
        """Indices into `notes` of one note for each onset: the highest that starts there."""
        return skyline.outermost(self.notes, self.chord_starts, 1)

    @view_property
    def held_notes(self) -> Notes:
        """`notes` as they are heard: in a performance, an early release leaves no gap in a line."""
        if not self.played:
            return self.notes
        return timing.held_to_the_next(self.notes, self.chord_starts, self.chord_index)

    @view_property(version=4)
    def melody(self) -> np.ndarray:
        """Indices into `notes` of the highest notes, without those of the accompaniment."""
        return skyline.outer_line(self.held_notes, self.chord_starts, 1, self.played)

    @view_property(version=4)
    def bass(self) -> np.ndarray:
        """Indices into `notes` of the lowest notes, without those that move above the bass."""
        return skyline.outer_line(self.held_notes, self.chord_starts, -1, self.played)

    @property
    def harmony(self) -> "Harmony":
        """The harmonic analysis: keys, chords and non-chord notes, as `musfeat harmony` prints."""
        from musfeat.theory.harmony.views import harmony

        return harmony(self)

    @property
    def top_line(self) -> np.ndarray:
        """Another name for `melody`."""
        return self.melody

    @view_property
    def line_notes(self) -> np.ndarray:
        """Indices into `notes` of each voice's highest note at each onset, voice after voice."""
        voice = self.notes.voice
        if not np.count_nonzero(voice):
            return self.onset_notes
        chord = self.chord_index
        order = (
            np.lexsort((self.notes.pitch, chord, voice)) if self.looseness else stable_order(voice)
        )
        return order[run_ends(voice[order]) | run_ends(chord[order])]

    @view_property
    def lines(self) -> list[np.ndarray]:
        """`line_notes`, with an array for each voice."""
        notes = self.line_notes
        starts = changes(self.notes.voice[notes]).nonzero()[0].tolist()
        return [notes[start:end] for start, end in pairwise([*starts, len(notes)])]

    @view_property
    def successions(self) -> tuple[np.ndarray, np.ndarray]:
        """Indices into `notes` of each note of `lines` that has a next, and of that next."""
        notes = self.line_notes
        voice = self.notes.voice[notes]
        within = voice[1:] == voice[:-1]
        return notes[:-1][within], notes[1:][within]

    @view_property
    def melodic_intervals(self) -> np.ndarray:
        """Semitones from each note of `lines` to the next, up being positive."""
        before, after = self.successions
        if not len(before):
            raise Undefined("no melodic intervals")
        return self.notes.pitch[after] - self.notes.pitch[before]

    @view_property
    def bar_index(self) -> np.ndarray:
        """For each note, its index into `bars`."""
        return self.bars.onset.searchsorted(self.notes.onset, "right") - 1

    @view_property
    def position_in_bar(self) -> np.ndarray:
        """For each note, the quarter notes since the downbeat."""
        return (self.notes.onset - self.bars.downbeat[self.bar_index]).round(9)

    def records(self) -> list[dict[str, Any]]:
        """A row for each note, with the number of its bar and its position there."""
        bars, positions = self.bars.number[self.bar_index].tolist(), self.position_in_bar.tolist()
        rows = zip(self.notes.records(), bars, positions, strict=True)
        return [note | {"bar": bar, "position": position} for note, bar, position in rows]

    def caption(self) -> list[str]:
        return [self.title] if self.title else []

    def seconds(self, times: np.ndarray) -> np.ndarray:
        """Times in seconds, at 120 quarters a minute until the first tempo mark."""
        if not self.tempi or not self.tempi[-1].onset:
            tempo = self.tempi[-1].quarters_per_minute if self.tempi else DEFAULT_TEMPO
            return times * (60 / tempo)
        onsets, pace, elapsed = self._tempo_map
        mark = onsets.searchsorted(times, "right") - 1
        return elapsed[mark] + (times - onsets[mark]) * pace[mark]

    @view_property
    def _tempo_map(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each tempo: its onset, its seconds a quarter, and the seconds before it."""
        onsets, rates = np.array([(0.0, DEFAULT_TEMPO), *self.tempi]).T
        pace = 60 / rates
        return onsets, pace, np.concatenate(([0.0], (np.diff(onsets) * pace[:-1]).cumsum()))
