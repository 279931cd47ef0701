"""What sounds together: the piece cut wherever a pitched note starts or stops, without rests."""

from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.jsymbolic.playing import with_pitch
from musfeat.piece import view
from musfeat.runs import changes, expand, run_lengths, stable_order
from musfeat.score import Score


class Slices(NamedTuple):
    """Arrays for the slices and for their tones (distinct pitches), by slice and then pitch."""

    start: np.ndarray
    duration: np.ndarray
    size: np.ndarray
    """How many tones it has."""
    first_tone: np.ndarray
    tone_slice: np.ndarray
    tone_pitch: np.ndarray
    tone_velocity: np.ndarray
    """The summed velocity of the notes that sound the tone."""
    tone_doubled: np.ndarray

    @property
    def has_chords(self) -> bool:
        return len(self.tone_pitch) > len(self.size)


@view
def slices(score: Score) -> Slices:
    notes = with_pitch(score)
    count = notes.pitched
    pitch, velocity = notes.pitch[:count], notes.velocity[:count]
    onset, stop = notes.onset[:count], notes.stop[:count]
    if np.count_nonzero(stop > onset) == count and not np.count_nonzero(stop[:-1] > onset[1:]):
        # In a bare melody, the commonest kind of piece, each note is a slice.
        index, size, doubled = np.arange(count), np.ones(count, int), np.zeros(count, bool)
        return Slices(onset, stop - onset, size, index, index, pitch, velocity, doubled)

    # Running totals over each pitch's starts and stops, so that the cost does not grow with
    # the number of notes that hold one pitch.
    time = np.concatenate((onset, stop))
    order = time.argsort(kind="stable")
    time = time[order]
    is_new = changes(time)
    cuts, cut = time[is_new], is_new.cumsum() - 1
    pitch = np.concatenate((pitch, pitch))[order]
    by_pitch = stable_order(pitch)
    order, cut, pitch = order[by_pitch], cut[by_pitch], pitch[by_pitch]
    holding = np.where(order < count, 1, -1).cumsum()
    velocity = np.concatenate((velocity, -velocity))[order].cumsum()
    held = ((holding[:-1] > 0) & (cut[1:] > cut[:-1])).nonzero()[0]
    if not len(held):
        raise Undefined("no note has a duration")

    width = cut[held + 1] - cut[held]
    cut, held = expand(cut[held], width), held.repeat(width)
    order = stable_order(cut)
    cut, held = cut[order], held[order]
    opens = changes(cut)
    first_tone = opens.nonzero()[0]
    cut = cut[first_tone]
    return Slices(
        start=cuts[cut],
        duration=cuts[cut + 1] - cuts[cut],
        size=run_lengths(first_tone, len(held)),
        first_tone=first_tone,
        tone_slice=opens.cumsum() - 1,
        tone_pitch=pitch[held],
        tone_velocity=velocity[held],
        tone_doubled=holding[held] > 1,
    )
