"""Melodic lines, one note at a time, drawn from any texture: top line, bass, or each voice."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from musfeat.errors import UsageError, suggestion
from musfeat.piece import view
from musfeat.score import Score

LINE_CHOICES = ("top", "parts")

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
    def duration(self) -> np.ndarray:
        """The time to the next note, so that neither rests nor a player's touch change it."""
        duration = self.score.notes.duration[self.notes]
        np.subtract(self.onset[1:], self.onset[:-1], out=duration[:-1])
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
def top_line(score: Score) -> Line:
    """The highest sounding notes, without those that move under a held one."""
    return _outer_line(score, score.top_line, upward=1)


@view
def bass_line(score: Score) -> Line:
    """The lowest sounding notes, without those that move above a held one."""
    lowest_at_onset = np.concatenate(([0], score.top_line + 1))[:-1]
    return _outer_line(score, lowest_at_onset, upward=-1)


@view
def voice_lines(score: Score) -> list[Line]:
    """The top line of each voice of each part."""
    if len(score.lines) == 1:
        return [top_line(score)]
    return [_outer_line(score, notes, upward=1) for notes in score.lines]


def check_line_choice(choice: str) -> None:
    if choice not in LINE_CHOICES:
        raise UsageError(f"no line {choice}; {suggestion(choice, LINE_CHOICES)}")


def chosen_lines(score: Score, choice: str) -> list[Line]:
    """The lines that one of `LINE_CHOICES` stands for; none if the score has no notes."""
    if not score.notes:
        return []
    return voice_lines(score) if choice == "parts" else [top_line(score)]


def _outer_line(score: Score, candidates: np.ndarray, upward: int) -> Line:
    notes = score.notes
    onsets, ends = notes.onset[candidates], notes.end[candidates]
    if not np.count_nonzero(ends[:-1] > onsets[1:]):
        return Line(score, candidates)
    kept: list[int] = []
    held_onset = held_end = held_height = -np.inf
    for index, onset, end, height in zip(
        candidates.tolist(),
        onsets.tolist(),
        ends.tolist(),
        (notes.pitch[candidates] * upward).tolist(),
        strict=True,
    ):
        if held_end > onset:
            lag, overlap = onset - held_onset, held_end - onset
            if lag < score.looseness and overlap > lag:
                if height <= held_height:
                    continue
                kept.pop()
            elif height < held_height and (overlap >= lag or 2 * overlap >= end - onset):
                # A shorter overlap than half of either note is only legato.
                continue
        kept.append(index)
        held_onset, held_end, held_height = onset, end, height
    return Line(score, np.array(kept, np.intp))
