"""Rounding times to an exact grid, and laying out bars from bar lines or from metres."""

import math
from collections.abc import Iterable
from itertools import zip_longest
from typing import TypeVar

import numpy as np

from musfeat.errors import ReadError
from musfeat.score import Bars, Metre

MAX_BARS = 1_000_000
MAX_QUARTERS = 200_000
"""Over a day of music at a usual tempo."""

# Divisible by every usual tuplet and MIDI resolution, and far coarser than rounding errors.
_GRID = 2**10 * 3**3 * 5**2 * 7 * 11 * 13
_GRID_ARRAY = np.array(float(_GRID))
"""Converted once: on a short tune, converting the number takes longer than multiplying by it."""

Time = TypeVar("Time", float, np.ndarray)


def snap(time: Time) -> Time:
    """Remove floating-point error from times, so that equal times compare equal."""
    if isinstance(time, np.ndarray):
        return np.rint(time * _GRID_ARRAY) / _GRID_ARRAY
    return round(time * _GRID) / _GRID


def check_length(quarters: float, bars: float) -> None:
    """Refuse a piece that is so long that a number in its file must be wrong."""
    if not quarters <= MAX_QUARTERS:
        raise ReadError(f"longer than {MAX_QUARTERS:,} quarter notes; check its lengths and rests")
    if bars > MAX_BARS:
        raise ReadError(f"more than {MAX_BARS:,} bars; split the file")


def lay_out_bars(
    starts: dict[float, int | None],
    metres: list[Metre],
    length: float,
    section_starts: Iterable[float] = (),
) -> Bars:
    """Bars from their onsets and printed numbers or, where there are none, from the metres."""
    if not starts:
        regular = _regular_onsets(metres, length)
        return Bars(regular, regular.copy(), np.arange(1, len(regular) + 1))
    # In steps of the grid, times are exact integers.
    printed = {0: None} | {round(onset * _GRID): number for onset, number in starts.items()}
    sections = {round(onset * _GRID) for onset in section_starts}
    changes = [(round(m.onset * _GRID), round(m.bar_length * _GRID)) for m in reversed(metres)]
    last = round(length * _GRID)
    onsets = sorted(onset for onset in printed if 0 < onset < last or onset == 0)
    full_bar = changes[-1][1] if changes else 0
    downbeats, numbers = [], []
    number = shortfall = 0
    for onset, end in zip(onsets, [*onsets[1:], last], strict=True):
        while changes and changes[-1][0] <= onset:
            full_bar = changes.pop()[1]
        missing = full_bar - (end - onset)
        # A short bar is an upbeat if it completes the short bar before it, or opens a section.
        upbeat = missing > 0 and (
            end - onset == shortfall
            or (end < last and (onset == 0 or (onset in sections and end not in sections)))
        )
        shortfall = 0 if upbeat else missing
        given = printed[onset]
        number = given if given is not None else number + (not upbeat)
        downbeats.append(onset - missing if upbeat else onset)
        numbers.append(number)
    onset_times, downbeat_times = np.array([onsets, downbeats]) / _GRID
    return Bars(onset_times, downbeat_times, np.array(numbers))


def _regular_onsets(metres: list[Metre], length: float) -> np.ndarray:
    onsets = [0.0]
    for metre, following in zip_longest(metres, metres[1:]):
        start, bar = metre.onset, metre.bar_length
        count = math.ceil(
            (min(following.onset if following else length, length) - start) / bar - 1e-9
        )
        check_length(length, len(onsets) + count)
        # For the few bars of a short tune, plain floats are faster than NumPy.
        steps = range(start == 0, count)
        onsets += [round((start + step * bar) * _GRID) / _GRID for step in steps]
    return np.array(onsets)
