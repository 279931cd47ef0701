"""What the first network is told about each frame, to judge whether a new chord starts there."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from musfeat.theory.harmony.frames import ABOVE, BELOW, NO_METRE, Frames
from musfeat.theory.harmony.qualities import (
    AUGMENTED_TRIAD,
    DIMINISHED_SEVENTH,
    DOMINANT_SEVENTH,
    MINOR_SEVENTH,
    PITCH_CLASS_SETS,
)
from musfeat.theory.metre import DOWNBEAT, SUBDIVISION

_STEP = ABOVE | BELOW


def frame_inputs(frames: Frames) -> np.ndarray:
    """A row for each frame. No value changes when a piece is transposed."""
    values = [*_rhythm(frames), *_voices(frames), *_pitch_class_changes(frames)]
    return np.array(values, np.float32).T


def metric_inputs(weight: np.ndarray) -> Iterator[np.ndarray]:
    """Whether the metre is known, and whether each metric level is reached."""
    yield weight != NO_METRE
    for level in range(SUBDIVISION + 1, DOWNBEAT + 1):
        yield weight >= level


def log_ratio(lengths: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Half the number of doublings from `units` to `lengths`, kept between -2 and 2."""
    return np.log2((lengths / units).astype(np.float32)).clip(-4, 4) / 2


def _rhythm(frames: Frames) -> Iterator[np.ndarray]:
    yield from metric_inputs(frames.metric_weight)
    yield (frames.metric_weight != NO_METRE) * log_ratio(frames.usual_gap, frames.beat_ticks)
    yield log_ratio(frames.gap, frames.usual_gap)
    yield log_ratio(np.maximum.reduceat(frames.duration, frames.first_note), frames.usual_gap)
    yield np.minimum((frames.sounds_until - frames.time) / frames.gap, 1)
    yield frames.timeline.rows == frames.timeline.first
    yield frames.single_line


def _voices(frames: Frames) -> Iterator[np.ndarray]:
    timeline, lowest, heads = frames.timeline, frames.lowest, frames.first_note
    struck, before = np.bincount(frames.first_frame), timeline.earlier(1)
    yield np.sqrt(struck) - 1
    yield np.sqrt(np.bincount(frames.entry_frame) - struck)
    lowest_struck = np.minimum.reduceat(frames.pitch, heads)
    yield lowest_struck == lowest
    yield np.maximum.reduceat(frames.pitch, heads) == frames.highest
    for steps in (frames.reached_from, frames.left_to):
        yield np.bincount(frames.first_frame, steps & _STEP > 0) / struck
    move = lowest - lowest[before]
    yield abs(move) <= 2
    yield (move % 12 == 5) | (move % 12 == 7)
    yield (frames.highest - frames.highest[before]).clip(-6, 6) / 6
    ahead, behind = lowest, lowest[before]
    for width in (1, 2, 4):
        yield (ahead - behind) % 12 == 0
        yield (lowest_struck - behind).clip(-12, 12) / 8
        ahead = np.minimum(ahead, ahead[timeline.later(width)])
        behind = np.minimum(behind, behind[timeline.earlier(width)])
        yield np.minimum(lowest_struck - ahead, 12) / 8


def _pitch_class_changes(frames: Frames) -> Iterator[np.ndarray]:
    """How the pitch classes of the next 1, 2, 4 and 8 frames differ from those before."""
    timeline, (size, misfit, has_triad) = frames.timeline, _set_tables()
    bits = 1 << frames.pitch_class
    struck = np.bitwise_or.reduceat(bits, frames.first_note)
    ahead = np.zeros(len(frames), np.int64)
    np.bitwise_or.at(ahead, frames.entry_frame, bits[frames.entry_note])
    behind = ahead[timeline.earlier(1)]
    for width in (1, 2, 4, 8):
        yield size[struck & ~behind]
        yield size[ahead & ~behind]
        yield size[behind & ~ahead]
        yield size[ahead] - 1
        yield misfit[ahead]
        yield misfit[ahead | behind] - misfit[behind]
        yield has_triad[ahead]
        ahead = ahead | ahead[timeline.later(width)]
        behind = behind | behind[timeline.earlier(width)]


@cache
def _set_tables() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each set of pitch classes: its size, its notes outside the nearest chord (both halved),
    and whether it contains a whole triad."""
    sets = np.arange(4096)
    size = (sets[:, None] >> np.arange(12) & 1).sum(axis=1, dtype=np.float32) / 2
    triads = PITCH_CLASS_SETS[:, :AUGMENTED_TRIAD].reshape(-1, 1)
    sevenths = PITCH_CLASS_SETS[:, [DOMINANT_SEVENTH, MINOR_SEVENTH, DIMINISHED_SEVENTH]]
    outside_triad = size[sets & ~triads].min(axis=0)
    outside_seventh = size[sets & ~sevenths.reshape(-1, 1)].min(axis=0)
    has_triad = (sets & triads == triads).any(axis=0)
    return size, np.minimum(outside_triad, outside_seventh + 0.25), has_triad
