"""Lines of one note at a time, with their pitches and rhythm: melody, bass, or each voice."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from musfeat.errors import Undefined, UsageError, suggestion
from musfeat.piece import view
from musfeat.score import Score
from musfeat.skyline import without_hidden
from musfeat.theory.slices import is_single_line

LINE_CHOICES = ("top", "parts")

MOVES = ("leap_down", "step_down", "repeat", "step_up", "leap_up")
_MOVE_OF_SEMITONES = np.array([0, 1, 1, 2, 3, 3, 4])

_SPREAD = 0.1
"""A note that is played up to this many quarter notes ahead of a bar belongs to it."""


@dataclass(eq=False)
class Line:
    """Some notes of a score, in order of onset. Arrays have one entry a note."""

    score: Score
    notes: np.ndarray
    """Indices into `score.notes`."""
    aspects: dict[str, np.ndarray] = field(default_factory=dict, repr=False)
    """Symbols that viewpoints have worked out, since several link the same ones."""

    def __len__(self) -> int:
        return len(self.notes)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Line":
        return Line(self.score, self.notes[chosen])

    @cached_property
    def pitch(self) -> np.ndarray:
        return self.score.notes.pitch[self.notes]

    @cached_property
    def onset(self) -> np.ndarray:
        return self.score.notes.onset[self.notes]

    @cached_property
    def interval(self) -> np.ndarray:
        """Semitones from each note to the next, so there is one entry fewer than notes."""
        return self.pitch[1:] - self.pitch[:-1]

    @cached_property
    def gap(self) -> np.ndarray:
        """Quarter notes from each onset to the next, so there is one entry fewer than notes."""
        return self.onset[1:] - self.onset[:-1]

    @cached_property
    def duration(self) -> np.ndarray:
        """The time to the next note, so that neither rests nor a player's touch change it."""
        duration = self.score.notes.duration[self.notes]
        duration[:-1] = self.gap
        return duration

    @cached_property
    def bar_index(self) -> np.ndarray:
        """Indices into `score.bars`. A note played just ahead of a bar belongs to it."""
        return self.score.bars.onset.searchsorted(self.onset + _SPREAD, "right") - 1

    @cached_property
    def position(self) -> np.ndarray:
        """Quarter notes since the downbeat; slightly negative for a note played early."""
        return self.onset - self.score.bars.downbeat[self.bar_index]

    @cached_property
    def beat(self) -> np.ndarray:
        """The position counted in felt beats from 1; in quarter notes where there is no metre."""
        metres = self.score.metres
        if not metres:
            return self.position + 1
        starts, beat_lengths = np.array([(m.onset, m.beat_length) for m in metres]).T
        in_force = starts[1:].searchsorted(self.onset + _SPREAD, "right")
        return self.position / beat_lengths[in_force] + 1


@view
def melody_line(score: Score) -> Line:
    """`Score.melody`, however few notes it has."""
    return Line(score, score.melody)


@view
def bass_line(score: Score) -> Line:
    """`Score.bass`, however few notes it has."""
    return Line(score, score.bass)


@view
def melody(score: Score) -> Line:
    """`melody_line` for features, which are undefined unless it has two notes."""
    if not len(score.notes):
        raise Undefined("no pitched notes")
    return _with_two_notes(melody_line(score))


@view
def bass(score: Score) -> Line:
    """`bass_line` for features, which are undefined unless it has two notes and accompanies."""
    if is_single_line(score):
        raise Undefined("no notes sound together")
    return _with_two_notes(bass_line(score))


@view(version=3)
def voice_lines(score: Score) -> list[Line]:
    """The melody of each voice of each part."""
    if len(score.lines) == 1:
        return [melody_line(score)]
    notes = score.held_notes
    return [Line(score, without_hidden(notes, own, 1, score.played)) for own in score.lines]


def moves(intervals: np.ndarray) -> np.ndarray:
    """For intervals in semitones, indices into MOVES."""
    return _MOVE_OF_SEMITONES.take(intervals + 3, mode="clip")


def check_line_choice(choice: str) -> None:
    if choice not in LINE_CHOICES:
        raise UsageError(f"no line {choice}; {suggestion(choice, LINE_CHOICES)}")


def chosen_lines(score: Score, choice: str) -> list[Line]:
    """The lines that one of `LINE_CHOICES` stands for; none if the score has no notes."""
    if not score.notes:
        return []
    return voice_lines(score) if choice == "parts" else [melody_line(score)]


def _with_two_notes(line: Line) -> Line:
    if len(line) < 2:
        raise Undefined("fewer than two notes in a line")
    return line
