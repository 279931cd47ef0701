"""The loudness of MIDI notes (D-1 to D-4)."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.playing import performed_levels, played
from musfeat.features.statistics import group_deviations, mean, sample_deviation
from musfeat.score import Score


@feature(jsymbolic="D-1", notation=True)
def dynamic_range(score: Score) -> float:
    """Loudness of the loudest note, less that of the softest.

    Loudness is a MIDI note's velocity times its channel's volume out of 127, rounded down.
    """
    levels = performed_levels(score)
    return np.maximum.reduce(levels) - np.minimum.reduce(levels)


@feature(jsymbolic="D-2", notation=True)
def variation_of_dynamics(score: Score) -> float:
    """Standard deviation of the loudness of the notes."""
    return sample_deviation(performed_levels(score))


@feature(jsymbolic="D-3", notation=True)
def variation_of_dynamics_in_each_voice(score: Score) -> float:
    """Standard deviation of the loudness within a channel, averaged over the channels."""
    levels = performed_levels(score)
    return mean(group_deviations(played(score).channel, levels))


@feature(jsymbolic="D-4", notation=True)
def average_note_to_note_change_in_dynamics(score: Score) -> float:
    """Sum of the changes in loudness between a channel's notes, divided by the number of notes.

    A channel's notes are taken in the file's order, one track after another.
    """
    levels, channel = performed_levels(score), played(score).channel
    return abs(levels[1:] - levels[:-1]).dot(channel[1:] == channel[:-1]) / len(levels)
