"""The time grid, and bars from bar lines or from metres."""

from typing import TypeVar

import numpy as np

from musfeat.errors import ReadError
from musfeat.score import Bars, Metre

MAX_BARS = 1_000_000

# Divisible by every usual tuplet and MIDI resolution, and far coarser than rounding errors.
_GRID = 2**10 * 3**3 * 5**2 * 7 * 11 * 13

Time = TypeVar("Time", float, np.ndarray)


def snap(time: Time) -> Time:
    """Round away what adding floats has got wrong, so that equal times compare equal."""
    if isinstance(time, np.ndarray):
        return np.rint(time * _GRID) / _GRID
    return round(time * _GRID) / _GRID


def lay_out_bars(starts: dict[float, int | None], metres: list[Metre], length: float) -> Bars:
    """Bars from their onsets and printed numbers or, where there are none, from the metres."""
    printed = {0.0: None} | {snap(onset): number for onset, number in starts.items()}
    onsets = sorted(onset for onset in printed if onset < length or onset == 0)
    if not starts:
        onsets = _regular_onsets(metres, length)
    downbeats, numbers = [], []
    number, shortfall, metre = 0, 0.0, 0
    for onset, end in zip(onsets, [*onsets[1:], length], strict=True):
        while metre + 1 < len(metres) and metres[metre + 1].onset <= onset:
            metre += 1
        span = end - onset
        missing = snap(metres[metre].bar_length - span) if metres and starts else 0.0
        # A short bar is an upbeat if it opens the piece or completes the short bar before it.
        upbeat = missing > 0 and (end < length if onset == 0 else snap(span) == shortfall)
        shortfall = 0.0 if upbeat else missing
        given = printed.get(onset)
        number = given if given is not None else number + (not upbeat)
        downbeats.append(onset - missing if upbeat else onset)
        numbers.append(number)
    return Bars(np.array(onsets), snap(np.array(downbeats)), np.array(numbers))


def _regular_onsets(metres: list[Metre], length: float) -> list[float]:
    ends = [*(metre.onset for metre in metres[1:]), length]
    spans = [(metre, min(end, length)) for metre, end in zip(metres, ends, strict=False)]
    if sum(max(end - metre.onset, 0) / metre.bar_length for metre, end in spans) > MAX_BARS:
        raise ReadError(f"more than {MAX_BARS:,} bars; split the file")
    onsets = [snap(np.arange(metre.onset, end, metre.bar_length)) for metre, end in spans]
    return np.unique(np.concatenate([[0.0], *onsets])).tolist()
