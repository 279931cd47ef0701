"""Viewpoints: ways to see a line as a sequence of symbols, with a symbol for each note."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from math import prod

import numpy as np

from musfeat import notes as marks
from musfeat.errors import Undefined, UsageError, suggestion
from musfeat.melody.grid import (
    NOTE_VALUES,
    POINTS_PER_QUARTER,
    RATIOS,
    grid_label,
    grid_points,
    meant_values,
)
from musfeat.theory.key import above_tonic
from musfeat.theory.lines import Line
from musfeat.theory.names import degree_name, pitch_name, simplest_fifths

NO_SYMBOL = -1
"""Where a viewpoint has no value: the first note has no interval."""

_PITCH_CLASSES = [pitch_name(simplest_fifths(semitones)) for semitones in range(12)]
_DEGREES = [degree_name(simplest_fifths(semitones)) for semitones in range(12)]
_CONTOURS = ("leap-down", "step-down", "same", "step-up", "leap-up")
_CONTOUR_BOUNDS = np.array([-2.5, -0.5, 0.5, 2.5])
_ARTICULATIONS = {
    "plain": 0,
    "staccato": marks.STACCATO,
    "slur": marks.SLUR_START,
    "slur-end": marks.SLUR_STOP,
    "accent": marks.ACCENT | marks.TENUTO,
    "ornament": marks.TRILL | marks.ORNAMENT,
    "fermata": marks.FERMATA,
}
"""A note with several marks counts under the first."""
_ARTICULATION_OF_MARKS = (np.arange(256)[:, None] & list(_ARTICULATIONS.values()) > 0).argmax(1)
_WIDEST_INTERVAL = 127
_WIDEST_STEPS = 74
_POSITIONS = 64 * POINTS_PER_QUARTER
_ONSETS = 1 << 18
_ON_THE_BEAT = 0.1
"""How far from a beat, in beats, a performed note may be."""


@dataclass(frozen=True)
class Aspect:
    """One property of a note, as a symbol from 0 up to `size`."""

    symbols: Callable[[Line], np.ndarray]
    size: int
    label: Callable[[int], str]
    relative: bool = False
    """Whether it compares a note with the one before."""


def _pitch(line: Line) -> np.ndarray:
    return line.pitch.clip(0, 127)


def _pitch_class(line: Line) -> np.ndarray:
    return line.pitch % 12


def _degree(line: Line) -> np.ndarray:
    return above_tonic(line.score)[line.notes]


def _interval(line: Line) -> np.ndarray:
    semitones = line.pitch[1:] - line.pitch[:-1]
    return np.minimum(np.maximum(semitones + _WIDEST_INTERVAL, 0), 2 * _WIDEST_INTERVAL)


def _steps(line: Line) -> np.ndarray:
    """Intervals in scale steps. Spelling is not used, so a tritone is always a fourth."""
    semitones = _interval(line) - _WIDEST_INTERVAL
    return np.sign(semitones) * ((abs(semitones) * 7 + 5) // 12) + _WIDEST_STEPS


def _contour(line: Line) -> np.ndarray:
    return _CONTOUR_BOUNDS.searchsorted(line.pitch[1:] - line.pitch[:-1])


def _duration(line: Line) -> np.ndarray:
    return NOTE_VALUES.nearest(line.duration)


def _inter_onset(line: Line) -> np.ndarray:
    return meant_values(line.duration[:-1])


def _duration_ratio(line: Line) -> np.ndarray:
    # Only the last note can have no duration, so nothing is divided by zero.
    return RATIOS.nearest(line.duration[1:] / line.duration[:-1])


def _onset(line: Line) -> np.ndarray:
    return np.minimum(grid_points(line.onset - line.onset[:1]), _ONSETS - 1)


def _position(line: Line) -> np.ndarray:
    _require_bars(line)
    return np.minimum(grid_points(np.maximum(line.position, 0)), _POSITIONS - 1)


def _articulation(line: Line) -> np.ndarray:
    return _ARTICULATION_OF_MARKS[line.score.notes.marks[line.notes] & 255]


def _require_bars(line: Line) -> None:
    if not line.score.metres and len(line.score.bars.onset) < 2:
        raise Undefined("no time signature and no bar lines")


def _signed(symbols: Callable[[Line], np.ndarray], widest: int) -> Aspect:
    def label(symbol: int) -> str:
        return "0" if symbol == widest else f"{symbol - widest:+}"

    return Aspect(symbols, 2 * widest + 1, label, relative=True)


ASPECTS = {
    "pitch": Aspect(_pitch, 128, str),
    "pitch-class": Aspect(_pitch_class, 12, _PITCH_CLASSES.__getitem__),
    "interval": _signed(_interval, _WIDEST_INTERVAL),
    "steps": _signed(_steps, _WIDEST_STEPS),
    "degree": Aspect(_degree, 12, _DEGREES.__getitem__),
    "contour": Aspect(_contour, len(_CONTOURS), _CONTOURS.__getitem__, relative=True),
    "duration": Aspect(_duration, len(NOTE_VALUES.labels), NOTE_VALUES.labels.__getitem__),
    "inter-onset": Aspect(
        _inter_onset, len(NOTE_VALUES.labels), NOTE_VALUES.labels.__getitem__, relative=True
    ),
    "duration-ratio": Aspect(
        _duration_ratio, len(RATIOS.labels), RATIOS.labels.__getitem__, relative=True
    ),
    "onset": Aspect(_onset, _ONSETS, grid_label),
    "position": Aspect(_position, _POSITIONS, grid_label),
    "articulation": Aspect(_articulation, len(_ARTICULATIONS), list(_ARTICULATIONS).__getitem__),
}


def _turning_points(line: Line) -> Line:
    """The first note, the last new pitch, and those where the line changes direction."""
    line = line[np.diff(line.pitch, prepend=-np.inf) != 0]
    rising = line.pitch[1:] > line.pitch[:-1]
    turns = np.ones(len(line), bool)
    turns[1:-1] = rising[1:] != rising[:-1]
    return line[turns]


def _on_beats(line: Line) -> Line:
    _require_bars(line)
    return line[abs(line.beat - line.beat.round()) < _ON_THE_BEAT]


SELECTIONS = {"beats": _on_beats, "turning-points": _turning_points}

_OTHER_NAMES = {
    "scale-degree": "degree",
    "position-in-bar": "position",
    "notes-on-beats": "beats",
}


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """Linked aspects of some notes of a line. Two notes match if all their aspects do."""

    aspects: tuple[str, ...]
    selections: tuple[str, ...] = ()

    @cached_property
    def name(self) -> str:
        return "+".join((*self.selections, *self.aspects))

    @cached_property
    def size(self) -> int:
        """Symbols are below this number."""
        return prod(ASPECTS[name].size for name in self.aspects)

    @cached_property
    def relative(self) -> bool:
        """Whether a symbol involves the note before, so that n symbols span n + 1 notes."""
        return any(ASPECTS[name].relative for name in self.aspects)

    def select(self, line: Line) -> Line:
        """The notes that it looks at: all, unless it is of beats or turning points."""
        for name in self.selections:
            line = SELECTIONS[name](line)
        return line

    def symbols(self, selected: Line) -> np.ndarray:
        """For a line from `select`, a symbol for each note; `NO_SYMBOL` first if relative."""
        symbols = np.zeros(len(selected), np.int64)
        for name in self.aspects:
            aspect = ASPECTS[name]
            if name not in selected.aspects:
                selected.aspects[name] = aspect.symbols(selected)
            if name == self.aspects[0]:
                symbols[aspect.relative :] = selected.aspects[name]
            else:
                symbols *= aspect.size
                symbols[aspect.relative :] += selected.aspects[name]
        if self.relative:
            symbols[:1] = NO_SYMBOL
        return symbols

    def label(self, symbol: int) -> str:
        """A symbol as text without spaces, with "@" between linked values: "+2@1/2"."""
        labels = []
        for name in reversed(self.aspects):
            symbol, own = divmod(symbol, ASPECTS[name].size)
            labels.append(ASPECTS[name].label(own))
        return "@".join(reversed(labels))

    def all_labels(self) -> list[str]:
        """The label of every symbol, in order, much sooner than one at a time."""
        aspects = [ASPECTS[name] for name in self.aspects]
        return list(map("@".join, product(*(map(a.label, range(a.size)) for a in aspects))))


@cache
def viewpoint(text: str) -> Viewpoint:
    """The viewpoint that a user names, such as "interval+duration" or "beats+degree".

    Alone, `beats` and `turning-points` stand for the intervals between those notes.
    """
    names = [re.sub(r"[\s_]+", "-", name.strip()) for name in re.split("[+,]", text.lower())]
    names = list(dict.fromkeys(_OTHER_NAMES.get(name, name) for name in names))
    for name in names:
        if name not in ASPECTS and name not in SELECTIONS:
            raise UsageError(f"no viewpoint '{name}'; {suggestion(name, [*ASPECTS, *SELECTIONS])}")
    aspects = tuple(name for name in names if name in ASPECTS)
    return Viewpoint(aspects or ("interval",), tuple(name for name in SELECTIONS if name in names))
