"""The melodic intervals of each line, and a summary of each channel that has pitches."""

from typing import NamedTuple

import numpy as np

from musfeat.features.jsymbolic.playing import with_pitch
from musfeat.scores import Groups, Scores, batch_view


class Steps(NamedTuple):
    """One entry a melodic interval, in the order of `Played`."""

    pieces: Groups
    semitones: np.ndarray
    size: np.ndarray
    note: np.ndarray
    """The index into `Played` of the interval's first note."""


class Channels(NamedTuple):
    """One entry a channel that has pitches. Its mean is rounded down, as in jSymbolic."""

    pieces: Groups
    number: np.ndarray
    """Its place among all channels, those of drums included."""
    notes: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    mean_pitch: np.ndarray

    @property
    def range(self) -> np.ndarray:
        return self.highest - self.lowest


@batch_view
def steps(scores: Scores) -> Steps:
    notes = with_pitch(scores)
    goes_on = notes.is_pitched[1:] & ~notes.opens_line[1:]
    note = ((notes.onset[1:] != notes.onset[:-1]) & goes_on).nonzero()[0]
    semitones = notes.pitch[note + 1] - notes.pitch[note]
    return Steps(notes.pieces.where(note), semitones, abs(semitones), note)


@batch_view
def channels(scores: Scores) -> Channels:
    notes = with_pitch(scores)
    pitch, number = notes.channels(notes.pitch), notes.is_pitched[notes.channels.start].nonzero()[0]
    columns = pitch.count, pitch.min(), pitch.max(), pitch.sum() // pitch.count
    return Channels(notes.channel_pieces.where(number), number, *(c[number] for c in columns))
