"""The notes of many pieces, cut into frames: one frame from each onset to the next.

All pieces of a batch share one set of arrays, so that each step is one NumPy call for all of
them. No window reaches from one piece into another. Times are whole numbers of ticks, which keeps
sums exact and so keeps a piece's result independent of the others.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from musfeat.runs import changes, expand

TICKS_PER_QUARTER = 322_560
NO_METRE = -1

# The bits that say how a note is reached or left, within two semitones.
BELOW, SAME, ABOVE = 1, 2, 4

_MOST_FRAMES = 32
"""A held note is counted in at most this many frames, so that the work stays linear."""
_LEAST_OVERLAP = 0.4
"""A held note that covers less of a frame than this is only overlapping it, as in legato."""
_LOG_STEPS = 256
_ROLL_MARGIN = 2


class HeardNotes(NamedTuple):
    """What the analysis uses of a piece. The notes of a spread chord have one onset."""

    onset: np.ndarray
    end: np.ndarray
    pitch: np.ndarray
    fifths: np.ndarray
    """The spelling, or UNSPELLED."""
    metric_weight: np.ndarray
    """As in `theory.metre`, or NO_METRE."""
    beat_length: np.ndarray
    single_line: bool


class Timeline:
    """Rows (frames or spans) of several pieces in order, and the neighbours of each row."""

    def __init__(self, piece: np.ndarray) -> None:
        self.piece = piece
        sizes = np.bincount(piece)
        self.bounds = np.concatenate(([0], sizes.cumsum()))
        """Piece n has the rows from `bounds[n]` up to `bounds[n + 1]`."""
        self.first, self.last = self.bounds[:-1][piece], self.bounds[1:][piece] - 1
        self.rows = np.arange(len(piece))

    def __len__(self) -> int:
        return len(self.rows)

    def earlier(self, steps: int) -> np.ndarray:
        """For each row, the one `steps` before it, or the first of its piece."""
        return np.maximum(self.rows - steps, self.first)

    def later(self, steps: int) -> np.ndarray:
        """For each row, the one `steps` after it, or the last of its piece."""
        return np.minimum(self.rows + steps, self.last)

    def mean_around(self, whole_numbers: np.ndarray, reach: int) -> np.ndarray:
        """The mean over the rows that are at most `reach` away."""
        sums = np.concatenate(([0], whole_numbers.cumsum()))
        start, stop = self.earlier(reach), self.later(reach) + 1
        return (sums[stop] - sums[start]) / (stop - start)

    def usual(self, lengths: np.ndarray, reach: int) -> np.ndarray:
        """The geometric mean of the lengths around each row."""
        logs = np.rint(np.log2(lengths) * _LOG_STEPS).astype(np.int64)
        return np.exp2(self.mean_around(logs, reach) / _LOG_STEPS)


class Frames:
    """Arrays with an entry for each note, for each frame, or for each note in each frame."""

    def __init__(self, pieces: Sequence[HeardNotes]) -> None:
        *columns, single_line = zip(*pieces, strict=True)
        onset, end, pitch, self.fifths, weight, beat_length = map(np.concatenate, columns)
        sizes = np.array([len(piece.pitch) for piece in pieces])
        self.note_bounds = np.concatenate(([0], sizes.cumsum()))
        first_notes = self.note_bounds[:-1]
        self.piece_end = np.maximum.reduceat(end, first_notes)
        self.pitch = pitch = pitch.astype(np.int64)
        # Counting from each piece's first note makes even ties fall alike in every transposition.
        self.reference = pitch[first_notes] % 12
        self.pitch_class = (pitch - self.reference.repeat(sizes)) % 12

        start, stop = _ticks(onset), _ticks(end)
        np.maximum(stop, start + 1, out=stop)
        lengths = np.maximum.reduceat(stop, first_notes)
        offsets = (lengths.cumsum() - lengths).repeat(sizes)
        start += offsets
        stop += offsets
        self.duration = stop - start

        opens = changes(start)
        self.first_note = heads = opens.nonzero()[0]
        self.onset, self.time = onset[heads], start[heads]
        self.metric_weight, self.beat_ticks = weight[heads], beat_length[heads] * TICKS_PER_QUARTER
        self.timeline = Timeline(np.arange(len(pieces)).repeat(sizes)[heads])
        self.single_line = np.array(single_line)[self.timeline.piece]
        self.gap = self.time[self.timeline.later(1)] - self.time
        closing = self.timeline.bounds[1:] - 1
        self.gap[closing] = lengths.cumsum() - self.time[closing]
        self.usual_gap = self.timeline.usual(self.gap, 8)

        self.first_frame = first = opens.cumsum() - 1
        last = self.time.searchsorted(stop) - 1
        last -= stop - self.time[last] < _LEAST_OVERLAP * self.gap[last]
        self.last_frame = last = last.clip(first, first + _MOST_FRAMES - 1)
        self.entry_note = np.arange(len(pitch)).repeat(last - first + 1)
        self.entry_frame = expand(first, last - first + 1)
        self.entry_pitch = pitch[self.entry_note]

        self.lowest, self.highest = np.full(len(heads), 127), np.zeros(len(heads), np.int64)
        np.minimum.at(self.lowest, self.entry_frame, self.entry_pitch)
        np.maximum.at(self.highest, self.entry_frame, self.entry_pitch)
        self.sounds_until = np.zeros(len(heads), np.int64)
        np.maximum.at(self.sounds_until, self.entry_frame, stop[self.entry_note])

        opening, ending = first == self.timeline.first[first], last == self.timeline.last[last]
        self.reached_from = self._near(last, np.where(opening, len(heads), first - 1))
        """For each note, the bits of the notes near it that end where it starts."""
        self.left_to = self._near(first, np.where(ending, len(heads), last + 1))
        """For each note, the bits of the notes near it that start where it ends."""

    def __len__(self) -> int:
        return len(self.time)

    def _near(self, marked: np.ndarray, asked: np.ndarray) -> np.ndarray:
        """Mark each note in one frame, and look for marks near its pitch in another."""
        width = 128 + 2 * _ROLL_MARGIN
        roll = np.zeros((len(self) + 1) * width, np.uint8)
        roll[marked * width + self.pitch + _ROLL_MARGIN] = 1
        at = asked * width + self.pitch
        two_below, one_below, same, one_above, two_above = (roll[n:].take(at) for n in range(5))
        return (two_below | one_below) * BELOW + same * SAME + (one_above | two_above) * ABOVE


def _ticks(quarters: np.ndarray) -> np.ndarray:
    return np.rint(quarters * TICKS_PER_QUARTER).astype(np.int64)
