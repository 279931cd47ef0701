"""The melody and the bass as they are heard, whatever parts and voices the file has."""

from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.notes import FERMATA
from musfeat.piece import view
from musfeat.score import Score
from musfeat.theory.slices import is_single_line, slices

MOVES = ("leap_down", "step_down", "repeat", "step_up", "leap_up")
_MOVE_OF_SEMITONES = np.array([0, 1, 1, 2, 3, 3, 4])

_PHRASE_END_LENGTH = 1.75
"""How many times the mean gap between onsets makes a note end a phrase."""


class Line(NamedTuple):
    """At least two notes. `interval` and `gap` lead from each to the next, so are one fewer."""

    note: np.ndarray
    """Indices into `Score.notes`."""
    pitch: np.ndarray
    onset: np.ndarray
    interval: np.ndarray
    gap: np.ndarray


@view
def melody(score: Score) -> Line:
    """The notes that are the highest sounding when they start."""
    if is_single_line(score):
        return _line(score, score.top_line)
    cut = slices(score)
    return _line(score, cut.top[cut.struck[cut.first + cut.size - 1]])


@view
def bass_line(score: Score) -> Line:
    """The notes that are the lowest sounding when they start; a single line has no bass."""
    cut = slices(score)
    return _line(score, cut.bass[cut.struck[cut.first]])


@view
def phrase_ends(score: Score) -> np.ndarray:
    """Indices into the melody of its last note, its fermatas, and long notes after shorter ones.

    A note's length runs to the next onset, so a rest can end a phrase too.
    """
    line = melody(score)
    gap = line.gap
    long = _PHRASE_END_LENGTH * (line.onset[-1] - line.onset[0]) / len(gap)
    ends = (score.notes.marks[line.note] & FERMATA) > 0
    ends[1:-1] |= (gap[1:] >= long) & (gap[1:] > 1.1 * gap[:-1])
    ends[0], ends[-1] = False, True
    return ends.nonzero()[0]


def moves(intervals: np.ndarray) -> np.ndarray:
    """For intervals in semitones, indices into MOVES."""
    return _MOVE_OF_SEMITONES.take(intervals + 3, mode="clip")


def _line(score: Score, note: np.ndarray) -> Line:
    if len(note) < 2:
        raise Undefined("fewer than two notes in a line")
    pitch, onset = score.notes.pitch[note], score.notes.onset[note]
    return Line(note, pitch, onset, pitch[1:] - pitch[:-1], onset[1:] - onset[:-1])
