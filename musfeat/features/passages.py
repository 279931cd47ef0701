"""Overlapping windows of a piece, from which `explain` learns where the piece leans which way."""

from dataclasses import dataclass, replace

import numpy as np

from musfeat.features.rows import Rows, quarters_at, score_window
from musfeat.piece import Kind, Piece
from musfeat.recording import MIN_SECONDS, Recording
from musfeat.score import Score

_STEP_SECONDS = 2.0
"""About a bar."""
_FEWEST_STEPS = 20
_WINDOW_STEPS = 12
_MOST_WINDOWS_END_TO_END = 20
_WINDOW_SCALES = (1, 2, 4)
_OVERLAP = 4


@dataclass(frozen=True, eq=False)
class Steps:
    """A piece cut into bars, equal times or lines of text."""

    unit: str
    """ "bars", "seconds" or "lines"."""
    edges: np.ndarray
    """Where each step starts, and where the last ends: in quarter notes, seconds or lines."""
    firsts: np.ndarray
    """What a reader calls the start of each step: its bar number, its second or its line."""
    lasts: np.ndarray
    """The same for its end."""

    @classmethod
    def of(cls, piece: Piece) -> "Steps":
        if isinstance(piece, Recording):
            seconds = _even_seconds(piece.seconds)
            return cls("seconds", seconds, seconds[:-1].round(2), seconds[1:].round(2))
        if not isinstance(piece, Score):
            edges = np.arange(len(sung_lines(piece)) + 1)
            return cls("lines", edges, edges[1:], edges[1:])
        if piece.barred:
            edges = np.append(piece.bars.onset, max(piece.length, piece.bars.onset[-1]))
            return cls("bars", edges, piece.bars.number, piece.bars.number)
        end = max([piece.length, *(tempo.onset for tempo in piece.tempi)])
        seconds = _even_seconds(float(piece.seconds(np.array(end))))
        edges = quarters_at(piece, seconds)
        return cls("seconds", edges, seconds[:-1].round(2), seconds[1:].round(2))

    def __len__(self) -> int:
        return len(self.firsts)

    @property
    def shortest_window(self) -> int:
        return max(min(len(self) // 5, _WINDOW_STEPS), len(self) // _MOST_WINDOWS_END_TO_END, 1)

    def windows(self) -> list[tuple[int, int]]:
        """The first step of each, and the step after its last. They shrink towards both ends."""
        sizes = [self.shortest_window * scale for scale in _WINDOW_SCALES]
        spans = [
            (max(start, 0), min(start + size, len(self)))
            for size in sizes
            for start in range(-(size // 2), len(self) - size // 2 + 1, max(size // _OVERLAP, 1))
        ]
        return [span for span in dict.fromkeys(spans) if span[0] < span[1]]


@dataclass(frozen=True)
class Windows(Rows):
    """Rows for `Steps.windows`. The id of each ends in "@steps", its start and its stop."""

    unit: str = "window"

    def check(self, kind: Kind) -> None:
        """Every kind of piece can be cut so."""

    def of(self, piece: Piece) -> dict[str, Piece]:
        steps = Steps.of(piece)
        cut = {
            f"@steps{start}-{stop}": _excerpt(piece, steps.edges[start], steps.edges[stop])
            for start, stop in steps.windows()
        }
        return {name: excerpt for name, excerpt in cut.items() if excerpt} or {"": piece}


def span_of(id: str) -> tuple[int, int]:
    """The start and the stop in the id of a row from `Windows`; both 0 if it is no window."""
    _, found, span = id.rpartition("@steps")
    start, _, stop = span.partition("-")
    return (int(start), int(stop)) if found and (start + stop).isdigit() else (0, 0)


def _excerpt(piece: Piece, start: float, end: float) -> Piece | None:
    """None if there is nothing in it."""
    if isinstance(piece, Recording):
        sound = piece.excerpt(start, end)
        return sound if sound.has_sound else None
    if isinstance(piece, Score):
        score = score_window(piece, float(start), float(end))
        return score if score.notes or score.drums else None
    return replace(piece, text="\n".join(sung_lines(piece)[int(start) : int(end)]))


def sung_lines(piece: Piece) -> list[str]:
    return [line for line in piece.text.splitlines() if line.strip()]


def _even_seconds(length: float) -> np.ndarray:
    step = max(min(length / _FEWEST_STEPS, _STEP_SECONDS), MIN_SECONDS)
    return np.linspace(0, length, max(round(length / step), 1) + 1)
