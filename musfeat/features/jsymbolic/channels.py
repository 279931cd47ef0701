"""The melodic intervals of each line, and a summary of each channel that has pitches."""

from typing import NamedTuple

import numpy as np

from musfeat.features.jsymbolic.playing import with_pitch
from musfeat.piece import view
from musfeat.score import Score


class Steps(NamedTuple):
    """One entry a melodic interval, in the order of `Played`."""

    semitones: np.ndarray
    size: np.ndarray
    note: np.ndarray
    """The index into `Played` of the interval's first note."""


class Channel(NamedTuple):
    """The summary of one channel. Its means are rounded down, as in jSymbolic."""

    notes: int
    lowest: int
    highest: int
    mean_pitch: int

    @property
    def range(self) -> int:
        return self.highest - self.lowest


@view
def steps(score: Score) -> Steps:
    notes = with_pitch(score)
    onset, pitch = notes.onset[: notes.pitched], notes.pitch
    note = ((onset[1:] != onset[:-1]) & ~notes.opens_line[1 : notes.pitched]).nonzero()[0]
    semitones = pitch[note + 1] - pitch[note]
    return Steps(semitones, abs(semitones), note)


@view
def channels(score: Score) -> list[Channel]:
    notes = with_pitch(score)
    pitch, count = notes.pitch[: notes.pitched], np.bincount(notes.channel[: notes.pitched])
    starts = count.cumsum() - count
    lowest, highest = np.minimum.reduceat(pitch, starts), np.maximum.reduceat(pitch, starts)
    columns = count, lowest, highest, np.add.reduceat(pitch, starts) // count
    return list(map(Channel, *(column.tolist() for column in columns)))
