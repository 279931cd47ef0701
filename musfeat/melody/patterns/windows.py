"""Passages that recur, found by joining windows that recur for as long as their support holds."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from musfeat.errors import MusfeatError
from musfeat.melody.patterns.sequence import BREAK, Ends, Symbols
from musfeat.runs import changes

_MOST_WINDOWS = 100_000_000


class Repeats(NamedTuple):
    """Parallel arrays, one entry a passage."""

    start: np.ndarray
    stop: np.ndarray
    support: np.ndarray
    """An upper bound on the number of its occurrences, since some may overlap."""


def exact_repeats(
    symbols: Symbols, lengths: range, support: int, pieces: np.ndarray | None = None
) -> Repeats:
    """The passages that would lose an occurrence, or overlap one, if they were any longer.

    Equal windows are a group. Each round splits the groups by their next symbol. Given the piece
    of each place, support is counted in pieces.
    """
    codes = symbols.codes
    starts = np.flatnonzero(codes != BREAK)
    group = np.zeros(len(starts), np.int64)
    bounded = lengths.stop <= len(symbols)
    found = [np.empty((3, 0), np.int64)]
    windows = 0
    for length in range(1, lengths.stop):
        if (windows := windows + len(starts)) > _MOST_WINDOWS + 20 * len(symbols):
            raise MusfeatError(
                "under this viewpoint the same figure repeats for thousands of notes; link it "
                f"with another --viewpoint, or give a --max-length below {length // 2}"
            )
        key = group * (len(symbols.alphabet) + 1) + codes[starts + length - 1]
        order = key.argsort(kind="stable")
        starts, key = starts[order], key[order]
        if not len(starts):
            break
        new = changes(key)
        heads, group = np.flatnonzero(new), new.cumsum() - 1
        sizes, first = np.bincount(group), starts[heads]
        alive = starts[heads + sizes - 1] - first >= (support - 1) * length
        if pieces is not None:
            sizes = np.bincount(group[new | (np.diff(pieces[starts], prepend=-1) != 0)])
        alive &= sizes >= support
        begins_here = _differ(codes[starts - 1], heads)
        if not bounded:
            # What always follows one symbol is part of a repeat that starts earlier.
            alive &= begins_here
        if length >= lengths.start:
            touching = np.append(False, starts[1:] - starts[:-1] == length) & ~new
            ends_here = _differ(codes[starts + length], heads)
            ends_here[group[touching]] = True
            whole = alive & (begins_here & ends_here | (length == lengths[-1]))
            found.append(np.array([first[whole], first[whole] + length, sizes[whole]]))
        growing = alive[group] & (codes[starts + length] != BREAK)
        starts, group = starts[growing], group[growing]
    return Repeats(*np.concatenate(found, axis=1))


def _differ(codes: np.ndarray, heads: np.ndarray) -> np.ndarray:
    least = np.minimum.reduceat(codes, heads)
    return (least == BREAK) | (least != np.maximum.reduceat(codes, heads))


class _Window(NamedTuple):
    start: int
    ends: Ends
    others: int
    """How many matches it has besides itself."""


def sweep_seconds(symbols: Symbols, lengths: range, distance: int) -> float:
    """About how long `near_repeats` takes, which grows with the square of the number of notes."""
    steps = len(symbols) * (lengths.start + 2 * distance + 4) * (distance + 2)
    return steps * (len(symbols) + 2000) / 4e9


def near_repeats(symbols: Symbols, lengths: range, support: int, distance: int) -> Repeats:
    """The passages that would lose a match within the distance if they were any longer."""
    found = np.array(list(_sweep(symbols, lengths, support, distance)), np.int64)
    return Repeats(*found.reshape(-1, 3).T)


def _sweep(
    symbols: Symbols, lengths: range, support: int, distance: int
) -> Iterator[tuple[int, int, int]]:
    """Go through the places in order, adding each symbol to all the windows that end there."""
    empty = symbols.empty_figure(distance)
    windows: list[_Window] = []
    for place, letter in zip(count(), symbols.text):
        grown: list[_Window] = []
        for window in (*windows, _Window(place, empty, 0)):
            length, others = place + 1 - window.start, 0
            if ord(letter) != BREAK and length < lengths.stop:
                ends = symbols.extended(window.ends, letter)
                if length < lengths.start:
                    grown.append(_Window(window.start, ends, 0))
                    continue
                elsewhere = _not_overlapping(ends[-1], window.start, length, distance)
                if elsewhere.bit_count() >= support - 1:
                    others = ((elsewhere ^ elsewhere << 1).bit_count() + 1) // 2
                    # With the same matches as a longer window, it has the same future too.
                    if not grown or grown[-1].ends != ends or lengths.stop <= len(symbols):
                        grown.append(_Window(window.start, ends, others))
            if others < window.others:
                yield window.start, place, window.others + 1
        windows = grown


def _not_overlapping(ends: int, start: int, length: int, distance: int) -> int:
    own = ((1 << 2 * length - distance - 1) - 1) << start
    return ends ^ ends & own
