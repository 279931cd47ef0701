"""What sounds together: a piece cut wherever a pitched note starts or stops, without rests."""

from typing import NamedTuple

import numpy as np

from musfeat.features.jsymbolic.playing import played, with_pitch
from musfeat.runs import changes, expand, run_lengths, stable_order
from musfeat.scores import Groups, Scores, batch_view, require


class Slices(NamedTuple):
    """Arrays for the slices and for their tones (distinct pitches), by slice and then pitch."""

    pieces: Groups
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
        """Whether any of the pieces has."""
        return len(self.tone_pitch) > len(self.size)


def slices(scores: Scores) -> Slices:
    """`any_slices`, but undefined for a piece that has none."""
    with_pitch(scores)
    cut = any_slices(scores)
    require(cut.pieces.count, "no note has a duration")
    return cut


@batch_view
def any_slices(scores: Scores) -> Slices:
    notes = played(scores)
    pieces = notes.pitched_pieces
    count, origin = len(pieces.index), pieces.each(notes.origin)
    pitch, velocity = notes.pitch[notes.pitched], notes.velocity[notes.pitched]
    onset, stop = notes.onset[notes.pitched] + origin, notes.stop[notes.pitched] + origin
    if np.count_nonzero(stop > onset) == count and not np.count_nonzero(stop[:-1] > onset[1:]):
        # In bare melodies, the commonest kind of piece, each note is a slice.
        index, size, doubled = np.arange(count), np.ones(count, int), np.zeros(count, bool)
        start, duration = onset - origin, stop - onset
        return Slices(pieces, start, duration, size, index, index, pitch, velocity, doubled)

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

    width = cut[held + 1] - cut[held]
    cut, held = expand(cut[held], width), held.repeat(width)
    order = stable_order(cut)
    cut, held = cut[order], held[order]
    opens = changes(cut)
    first_tone = opens.nonzero()[0]
    cut = cut[first_tone]
    start = cuts[cut]
    pieces = Groups.sized(np.diff(start.searchsorted(notes.origin), append=len(start)))
    return Slices(
        pieces=pieces,
        start=start - pieces.each(notes.origin),
        duration=cuts[cut + 1] - start,
        size=run_lengths(first_tone, len(held)),
        first_tone=first_tone,
        tone_slice=opens.cumsum() - 1,
        tone_pitch=pitch[held],
        tone_velocity=velocity[held],
        tone_doubled=holding[held] > 1,
    )
