"""The loudness of MIDI notes (D-1 to D-4)."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.playing import performed_levels, played
from musfeat.scores import Scores


@feature(jsymbolic="D-1", notation=True)
def dynamic_range(scores: Scores) -> np.ndarray:
    """Loudness of the loudest note, less that of the softest.

    Loudness is a MIDI note's velocity times its channel's volume out of 127, rounded down.
    """
    levels = performed_levels(scores)
    return levels.max() - levels.min()


@feature(jsymbolic="D-2", notation=True)
def variation_of_dynamics(scores: Scores) -> np.ndarray:
    """Standard deviation of the loudness of the notes."""
    return performed_levels(scores).sample_deviation()


@feature(jsymbolic="D-3", notation=True)
def variation_of_dynamics_in_each_voice(scores: Scores) -> np.ndarray:
    """Standard deviation of the loudness within a channel, averaged over the channels."""
    levels, notes = performed_levels(scores), played(scores)
    return notes.channel_pieces(notes.channels(levels.values).sample_deviation()).mean()


@feature(jsymbolic="D-4", notation=True)
def average_note_to_note_change_in_dynamics(scores: Scores) -> np.ndarray:
    """Sum of the changes in loudness between a channel's notes, divided by the number of notes.

    A channel's notes are taken in the file's order, one track after another.
    """
    levels, notes = performed_levels(scores), played(scores)
    moves = notes.channels(levels.values).differences()
    return notes.channel_pieces(moves.pieces(abs(moves.values)).sum()).sum() / levels.count
