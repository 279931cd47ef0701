"""The melodies of a batch of scores as one array, for features that take `Scores`."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from musfeat.score import Score
from musfeat.scores import ByPiece, Scores, batch_view
from musfeat.theory.lines import Line, bass, melody, melody_line


class JoinedLines:
    """A `Line` of each score, one after another."""

    def __init__(self, scores: Scores, line_of: Callable[[Score], Line]) -> None:
        self.scores, self.line_of = scores, line_of
        own = scores.chosen_notes(lambda score: line_of(score).notes)
        self.pieces = own.pieces
        self.notes = own.values
        """Indices into `scores.notes`."""
        self.pitch = self.of(scores.notes.pitch)
        self.onset = self.of(scores.notes.onset)
        self.aspects: dict[str, np.ndarray] = {}
        """Symbols that viewpoints have worked out, as on a `Line`."""

    def of(self, of_all_notes: np.ndarray) -> ByPiece:
        """The lines' entries in an array that has one for each of `scores.notes`."""
        return self.pieces(of_all_notes[self.notes])

    @cached_property
    def interval(self) -> ByPiece:
        return self.pitch.differences()

    @cached_property
    def gap(self) -> ByPiece:
        return self.onset.differences()

    @cached_property
    def duration(self) -> ByPiece:
        duration = self.of(self.scores.notes.duration)
        duration.values[self.pieces.runs(2).values] = self.gap.values
        return duration


@batch_view
def melodies(scores: Scores) -> JoinedLines:
    """`melody` for each score."""
    scores.each(melody)
    return melody_lines(scores)


@batch_view
def basses(scores: Scores) -> JoinedLines:
    """`bass` for each score."""
    return JoinedLines(scores, bass)


@batch_view
def melody_lines(scores: Scores) -> JoinedLines:
    """`melody_line` for each score."""
    return JoinedLines(scores, melody_line)
