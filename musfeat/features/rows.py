"""Cutting a piece into the excerpts that become its rows: parts, or windows of bars or seconds."""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from musfeat.errors import ReadError, UsageError
from musfeat.notes import Notes
from musfeat.piece import Kind, Piece
from musfeat.readers.bars import snap
from musfeat.readers.builder import sung_verses
from musfeat.recording import MIN_SECONDS, Recording
from musfeat.repeat_signs import Repeats
from musfeat.score import Bars, Pedal, Score
from musfeat.timing import follows_the_beat

MAX_ROWS = 10_000
"""Of one piece."""

_VERSION = 2
"""Raise it when a piece is cut differently, so that checkpoints compute its rows again."""

_LONGEST_JOINED = 0.5
"""A remainder of up to this share of a window says too little to be a row of its own."""

_FORM = re.compile(r"(piece|part)s?|(bar)s?:([1-9]\d*)|(second)s?:(\d*\.?\d+)")
_NOTE_TABLES = ("notes", "graces", "drums")
_IN_FORCE = ("metres", "keys", "tempi")


@dataclass(frozen=True)
class Rows:
    unit: str = "piece"
    size: float = 0

    @classmethod
    def parse(cls, text: str) -> "Rows":
        match = _FORM.fullmatch(text.lower().replace(" ", ""))
        unit, *size = filter(None, match.groups()) if match else ("", "0")
        if size and not float(size[0]):
            raise UsageError(f"--rows {text} is not one of piece, part, bars:N and seconds:N")
        return cls(unit, float(size[0]) if size else 0)

    def check(self, kind: Kind) -> None:
        """Raise `UsageError` unless this kind of piece can be cut so."""
        if self.unit != "piece" and kind != "score" and (kind, self.unit) != ("audio", "second"):
            raise UsageError(f"only scores have rows by {self.unit}; leave out --rows")
        if kind == "audio" and 0 < self.size < MIN_SECONDS:
            raise UsageError(f"a window of sound needs {MIN_SECONDS} seconds; make --rows longer")

    @property
    def settings(self) -> list[object]:
        """What decides the excerpts, for checkpoint keys."""
        return [self.unit, self.size, *([] if self.unit == "piece" else [_VERSION])]

    def of(self, piece: Piece) -> dict[str, Piece]:
        """The excerpts that have notes or sound, by the suffix of their ids."""
        if self.unit == "piece":
            return {"": piece}
        if isinstance(piece, Recording):
            spans = self._spans(piece.seconds)
            windows = {_seconds(*span): piece.excerpt(*span) for span in spans}
            return {name: each for name, each in windows.items() if each.has_sound} or {"": piece}
        assert isinstance(piece, Score)
        if self.unit == "part":
            cut = {f"@part{n + 1}": _part(piece, n) for n in range(len(piece.parts))}
        else:
            names, starts = self._by_bars(piece) if self.unit == "bar" else self._by_seconds(piece)
            ends = [*starts[1:], max(piece.length, starts[-1])]
            cut = {
                n: score_window(piece, *span) for n, *span in zip(names, starts, ends, strict=True)
            }
        sounding: dict[str, Piece] = {n: s for n, s in cut.items() if s.notes or s.drums}
        return sounding or {"": piece}

    def _by_seconds(self, score: Score) -> tuple[list[str], list[float]]:
        spans = self._spans(float(score.seconds(np.array(_last_sound(score)))))
        starts = quarters_at(score, np.array([start for start, _ in spans]))
        return [_seconds(*span) for span in spans], starts.tolist()

    def _by_bars(self, score: Score) -> tuple[list[str], list[float]]:
        if score.played and not follows_the_beat(score.notes.onset):
            raise ReadError("a performance has no bars to count; use --rows seconds:N")
        # An upbeat is no bar of its own; the one that opens the piece joins the first window.
        bars = score.bars
        whole = bars.onset[(bars.onset == bars.downbeat) & (bars.onset < _last_sound(score))]
        spans = [(int(start), int(end)) for start, end in self._spans(len(whole))]
        names = [f"@bars{start + 1}-{min(end, len(whole))}" for start, end in spans]
        return names, [0.0, *whole[[start for start, _ in spans[1:]]].tolist()]

    def _spans(self, length: float) -> list[tuple[float, float]]:
        """The start and end of each window. A short remainder joins the window before it."""
        windows = round(length / self.size, 6)
        if windows > MAX_ROWS:
            raise ReadError(f"more than {MAX_ROWS:,} windows; make --rows longer")
        count = max(1, math.ceil(windows - _LONGEST_JOINED))
        spans = [(n * self.size, (n + 1) * self.size) for n in range(count)]
        if windows > count:
            spans[-1] = (spans[-1][0], math.ceil(round(length * 1000, 3)) / 1000)
        return spans


def _seconds(start: float, end: float) -> str:
    return f"@{start:.10g}-{end:.10g}s"


def _last_sound(score: Score) -> float:
    """When the last note ends. Rests after it make no window."""
    return float(max(score.notes.end.max(initial=0.0), score.drums.end.max(initial=0.0)))


def _part(score: Score, part: int) -> Score:
    changes: dict = {}
    for name, value in vars(replace(score)).items():
        if isinstance(value, Notes):
            notes = changes[name] = value[value.part == part]
            notes.part = np.zeros_like(notes.part)
            notes.voice = np.unique(notes.voice, return_inverse=True)[1]
        elif isinstance(value, Pedal):
            own = value.part == part
            changes[name] = Pedal(value.onset[own], value.part[own] * 0, value.value[own])
        elif _are_events(value) and "part" in value[0]._fields:
            changes[name] = [event._replace(part=0) for event in value if event.part == part]
    return _with(score, changes | {"parts": [score.parts[part]]})


def quarters_at(score: Score, seconds: np.ndarray) -> np.ndarray:
    """Times in seconds as quarter notes: the inverse of `Score.seconds`."""
    marks = np.sort([0.0, *(tempo.onset for tempo in score.tempi), score.length])
    return snap(np.interp(seconds, score.seconds(marks), marks))


def score_window(score: Score, start: float, end: float) -> Score:
    """The notes that start in the window, whole, with times counted from its start."""
    changes: dict = {}
    for name, value in vars(replace(score)).items():
        if isinstance(value, Notes):
            notes = changes[name] = value[slice(*value.onset.searchsorted([start, end]))]
            notes.onset, notes.end = snap(notes.onset - start), snap(notes.end - start)
        elif isinstance(value, Pedal):
            changes[name] = _pedal_between(value, start, end)
        elif _are_events(value):
            changes[name] = _events_between(value, start, end, name in _IN_FORCE)
    bars = slice(score.bars.onset.searchsorted(start, "right") - 1, None)
    bars = slice(bars.start, max(score.bars.onset.searchsorted(end), bars.start + 1))
    changes["bars"] = Bars(
        np.maximum(snap(score.bars.onset[bars] - start), 0),
        snap(score.bars.downbeat[bars] - start),
        score.bars.number[bars],
    )
    changes["repeats"] = Repeats()
    ends = [changes[name].end.max(initial=0.0) for name in _NOTE_TABLES]
    return _with(score, changes | {"length": float(max(snap(end - start), *ends))})


def _pedal_between(pedal: Pedal, start: float, end: float) -> Pedal:
    """The pedal's position at the start, and its movements from then on."""
    first = max(int(pedal.onset.searchsorted(start, "right")) - 1, 0)
    kept = slice(first, max(pedal.onset.searchsorted(end), first + 1))
    onset = np.maximum(snap(pedal.onset[kept] - start), 0)
    return Pedal(onset, pedal.part[kept], pedal.value[kept])


def _are_events(value: object) -> bool:
    return isinstance(value, list) and bool(value) and hasattr(value[0], "onset")


def _events_between(events: Sequence, start: float, end: float, in_force: bool) -> list:
    first, last = (bisect_left(events, time, key=lambda e: e.onset) for time in (start, end))
    if in_force and first and (first == len(events) or events[first].onset > start):
        first -= 1
    return [e._replace(onset=max(snap(e.onset - start), 0.0)) for e in events[first:last]]


def _with(score: Score, changes: dict) -> Score:
    excerpt = replace(score, **changes, text="\n".join(sung_verses(changes.get("syllables", []))))
    # A few notes of a performance may lie on the grid by chance.
    vars(excerpt)["played"] = score.played
    return excerpt
