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
_GRID = 2.0**10 * 3**3 * 5**2 * 7 * 11 * 13
_GRID_ARRAY = np.array(_GRID)
"""Converted once: on a short tune, converting the number takes longer than multiplying by it."""
_ROUNDER = 1.5 * 2**52
"""Adding and subtracting it rounds a float to a whole number, several times faster than `round`."""

Time = TypeVar("Time", float, np.ndarray)


def snap(time: Time) -> Time:
    """Remove floating-point error from times, so that equal times compare equal."""
    if isinstance(time, np.ndarray):
        return np.rint(time * _GRID_ARRAY) / _GRID_ARRAY
    return (time * _GRID + _ROUNDER - _ROUNDER) / _GRID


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
    printed = dict(zip(map(_steps, starts), starts.values(), strict=True))
    printed.setdefault(0.0, None)
    sections = set(map(_steps, section_starts))
    changes = [(_steps(metre.onset), _steps(metre.bar_length)) for metre in reversed(metres)]
    last = _steps(length)
    onsets = sorted([onset for onset in printed if 0 < onset < last or not onset])
    full_bar = changes[-1][1] if changes else 0.0
    downbeats, numbers = [], []
    number, shortfall = 0, 0.0
    for onset, end in zip(onsets, [*onsets[1:], last], strict=True):
        while changes and changes[-1][0] <= onset:
            full_bar = changes.pop()[1]
        missing = full_bar - (end - onset)
        # A short bar is an upbeat if it completes the short bar before it, or opens a section.
        upbeat = missing > 0 and (
            end - onset == shortfall
            or (end < last and (onset == 0 or (onset in sections and end not in sections)))
        )
        shortfall = 0.0 if upbeat else missing
        given = printed[onset]
        number = given if given is not None else number + (not upbeat)
        downbeats.append(onset - missing if upbeat else onset)
        numbers.append(number)
    times = np.array([onsets, downbeats]) / _GRID_ARRAY
    return Bars(times[0], times[1], np.array(numbers))


def _steps(time: float) -> float:
    return time * _GRID + _ROUNDER - _ROUNDER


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
        onsets += [_steps(start + step * bar) / _GRID for step in steps]
    return np.array(onsets)
