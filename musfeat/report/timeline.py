"""A piece drawn along its length, coloured by how each passage leans, above the model's vote."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from musfeat.features.passages import Steps, sung_lines
from musfeat.learning.explain.results import PieceExplanation
from musfeat.piece import Piece
from musfeat.recording import RATE, Recording
from musfeat.score import Score

NO_LEAN = "#8a94a0"
_WIDTH, _ROLL, _GAP, _VOTE = 960, 190, 8, 56
_TICKS = 12


@dataclass
class Timeline:
    """Shapes in the coordinates of an SVG."""

    strokes: list[tuple[str, str]] = field(default_factory=list)
    """For each passage, the path of its notes or its waveform, and its colour."""
    stroke_width: float = 1
    areas: list[tuple[str, str]] = field(default_factory=list)
    """Closed paths with their colours."""
    seams: list[float] = field(default_factory=list)
    ticks: list[tuple[float, str]] = field(default_factory=list)
    unit: str = ""
    width: int = _WIDTH
    height: int = _ROLL + _GAP + _VOTE


def timeline(piece: Piece, found: PieceExplanation, colours: dict[str, str]) -> Timeline | None:
    """None for a text, which `lines_of_text` shows."""
    if not isinstance(piece, Score | Recording):
        return None
    steps = Steps.of(piece)
    # Bars get equal widths, and so do the seconds of a performance.
    places = np.linspace(0, _WIDTH, len(steps) + 1)
    drawing = Timeline(unit=steps.unit)
    if isinstance(piece, Score):
        notes = piece.notes or piece.drums
        lefts, rights = (
            np.interp(times, steps.edges, places) for times in (notes.onset, notes.end)
        )
        pitches = int(np.ptp(notes.pitch)) + 4
        heights = (notes.pitch.max() + 2 - notes.pitch) * _ROLL / pitches
        lengths = np.maximum(rights - lefts - 0.5, 0.8)
        shapes = [
            f"M{x:.1f} {y:.1f}h{length:.1f}"
            for x, y, length in zip(lefts, heights, lengths, strict=True)
        ]
        drawing.stroke_width = round(min(_ROLL / pitches, 6), 1)
    else:
        ends = np.linspace(0, piece.seconds * RATE, _WIDTH + 1).astype(int).tolist()
        peaks = np.array([abs(piece.samples.between(a, b + 1)).max() for a, b in pairwise(ends)])
        lefts, halves = np.arange(_WIDTH) + 0.5, peaks / peaks.max() * _ROLL / 2 + 0.3
        shapes = [
            f"M{x} {_ROLL / 2 - half:.1f}v{2 * half:.1f}"
            for x, half in zip(lefts, halves, strict=True)
        ]
    for passage in found.passages:
        start, stop = lefts.searchsorted(places[list(passage.steps)] - 1e-6)
        drawing.strokes.append(("".join(shapes[start:stop]), colours.get(passage.leans, NO_LEAN)))
    drawing.seams = [float(places[passage.steps[0]]) for passage in found.passages[1:]]
    drawing.areas = _vote(np.array(found.course), list(colours.values()))
    every = -(-len(steps) // _TICKS)
    drawing.ticks = [(places[n], f"{steps.firsts[n]:.4g}") for n in range(0, len(steps) - 1, every)]
    return drawing


def lines_of_text(
    piece: Piece, found: PieceExplanation, colours: dict[str, str]
) -> list[tuple[list[str], str]]:
    """For a text, the lines of each passage with its colour."""
    if isinstance(piece, Score | Recording):
        return []
    lines = sung_lines(piece)
    return [
        (lines[slice(*each.steps)], colours.get(each.leans, NO_LEAN)) for each in found.passages
    ]


def _vote(course: np.ndarray, colours: list[str]) -> list[tuple[str, str]]:
    """The classes' shares, stacked. A number is shown by how far it is from its lowest."""
    if course.shape[1] == 1:
        height = (course - course.min()) / (np.ptp(course) or 1)
        course = np.hstack([1 - height, height])
    xs = np.concatenate([[0], (np.arange(len(course)) + 0.5) * _WIDTH / len(course), [_WIDTH]])
    tops = np.pad(course.cumsum(axis=1) - course, ((1, 1), (0, 0)), "edge") * _VOTE + _ROLL + _GAP
    floor = f"V{_ROLL + _GAP + _VOTE}H0Z"
    return [
        ("M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in zip(xs, top, strict=True)) + floor, colour)
        for top, colour in zip(tops.T, colours, strict=True)
    ]
