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
from musfeat.score import Bars, Score

MAX_ROWS = 10_000
"""Of one piece."""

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

    def of(self, piece: Piece) -> dict[str, Piece]:
        """The excerpts with notes or sound, by what their ids end in. The last may be shorter."""
        if self.unit == "piece":
            return {"": piece}
        if isinstance(piece, Recording):
            starts = self._starts(piece.seconds).tolist()
            windows = {self._seconds(at): piece.excerpt(at, at + self.size) for at in starts}
            return {name: each for name, each in windows.items() if each.has_sound} or {"": piece}
        assert isinstance(piece, Score)
        if self.unit == "part":
            cut = {f"@part{n + 1}": _part(piece, n) for n in range(len(piece.parts))}
        else:
            names, starts = self._windows(piece)
            spans = zip(names, starts, [*starts[1:], max(piece.length, starts[-1])], strict=True)
            cut = {name: score_window(piece, start, end) for name, start, end in spans}
        sounding: dict[str, Piece] = {n: s for n, s in cut.items() if s.notes or s.drums}
        return sounding or {"": piece}

    def _windows(self, score: Score) -> tuple[list[str], list[float]]:
        if self.unit == "second":
            marks = np.array([0.0, *(tempo.onset for tempo in score.tempi), score.length])
            elapsed = score.seconds(np.sort(marks))
            seconds = self._starts(elapsed[-1])
            starts = snap(np.interp(seconds, elapsed, np.sort(marks)))
            return [self._seconds(start) for start in seconds.tolist()], starts.tolist()
        # An upbeat is no bar of its own; the one that opens the piece joins the first window.
        whole = score.bars.onset[score.bars.onset == score.bars.downbeat]
        firsts = self._starts(len(whole)).astype(int).tolist()
        names = [f"@bars{n + 1}-{min(n + int(self.size), len(whole))}" for n in firsts]
        return names, [0.0, *whole[firsts[1:]].tolist()]

    def _starts(self, length: float) -> np.ndarray:
        count = max(1, math.ceil(round(length / self.size, 6)))
        if count > MAX_ROWS:
            raise ReadError(f"more than {MAX_ROWS:,} windows; make --rows longer")
        return np.arange(count) * self.size

    def _seconds(self, start: float) -> str:
        return f"@{start:.10g}-{start + self.size:.10g}s"


def _part(score: Score, part: int) -> Score:
    changes: dict = {}
    for name, value in vars(replace(score)).items():
        if isinstance(value, Notes):
            notes = changes[name] = value[value.part == part]
            notes.part = np.zeros_like(notes.part)
            notes.voice = np.unique(notes.voice, return_inverse=True)[1]
        elif _are_events(value) and "part" in value[0]._fields:
            changes[name] = [event._replace(part=0) for event in value if event.part == part]
    return _with(score, changes | {"parts": [score.parts[part]]})


def score_window(score: Score, start: float, end: float) -> Score:
    """The notes that start in the window, whole, with times counted from its start."""
    changes: dict = {}
    for name, value in vars(replace(score)).items():
        if isinstance(value, Notes):
            notes = changes[name] = value[slice(*value.onset.searchsorted([start, end]))]
            notes.onset, notes.end = snap(notes.onset - start), snap(notes.end - start)
        elif _are_events(value):
            changes[name] = _events_between(value, start, end, name in _IN_FORCE)
    bars = slice(score.bars.onset.searchsorted(start, "right") - 1, None)
    bars = slice(bars.start, max(score.bars.onset.searchsorted(end), bars.start + 1))
    changes["bars"] = Bars(
        np.maximum(snap(score.bars.onset[bars] - start), 0),
        snap(score.bars.downbeat[bars] - start),
        score.bars.number[bars],
    )
    ends = [changes[name].end.max(initial=0.0) for name in _NOTE_TABLES]
    return _with(score, changes | {"length": float(max(snap(end - start), *ends))})


def _are_events(value: object) -> bool:
    return isinstance(value, list) and bool(value) and hasattr(value[0], "onset")


def _events_between(events: Sequence, start: float, end: float, in_force: bool) -> list:
    first, last = (bisect_left(events, time, key=lambda e: e.onset) for time in (start, end))
    if in_force and first and (first == len(events) or events[first].onset > start):
        first -= 1
    return [e._replace(onset=max(snap(e.onset - start), 0.0)) for e in events[first:last]]


def _with(score: Score, changes: dict) -> Score:
    return replace(score, **changes, text="\n".join(sung_verses(changes.get("syllables", []))))
