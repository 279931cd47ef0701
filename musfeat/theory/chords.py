"""The spelled root, quality and inversion of what sounds together at each onset.

This takes every note literally. `theory.harmony` finds the chords that an analyst would write.
"""

from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from musfeat.piece import view
from musfeat.runs import distinct
from musfeat.score import Score
from musfeat.scores import ByPiece, Groups
from musfeat.theory.slices import slices
from musfeat.theory.spelling import spelling

# Each quality's notes above the root, in fifths: 4 is a major third, -3 a minor, -2 a seventh.
_SHAPES: dict[str, list[tuple[int, ...]]] = {
    "major": [(4, 1)],
    "minor": [(-3, 1)],
    "diminished": [(-3, -6)],
    "augmented": [(4, 8)],
    "dominant_seventh": [(4, 1, -2), (4, -2)],
    "major_seventh": [(4, 1, 5), (4, 5)],
    "minor_seventh": [(-3, 1, -2), (-3, -2)],
    "half_diminished_seventh": [(-3, -6, -2)],
    "diminished_seventh": [(-3, -6, -9)],
    "dominant_ninth": [(4, 1, -2, 2), (4, 1, -2, -5)],
    "augmented_sixth": [(-10, -6), (-10, -6, -9), (4, -6, -2)],
    "major_third": [(4,)],
    "minor_third": [(-3,)],
    "open_fifth": [(1,)],
    "unison": [()],
}
QUALITIES = (*_SHAPES, "other")
DOMINANT_SEVENTH, DOMINANT_NINTH = map(QUALITIES.index, ("dominant_seventh", "dominant_ninth"))
MAJOR_THIRD, UNISON, OTHER = map(QUALITIES.index, ("major_third", "unison", "other"))
"""Qualities below MAJOR_THIRD are whole chords: triads, sevenths, ninths, augmented sixths."""

_BY_SPELLING = {
    frozenset((0, *shape)): quality
    for quality, shapes in enumerate(_SHAPES.values())
    for shape in shapes
}
# By ear a German sixth is a dominant seventh, so the earlier quality has to win.
_BY_SOUND = {
    frozenset(fifths % 12 for fifths in shape): (quality, shape)
    for shape, quality in reversed(_BY_SPELLING.items())
}

_REACH = 31
"""Spellings are bits of one integer, from this many fifths below the bass to as many above."""

Fifths = TypeVar("Fifths", int, np.ndarray)


class Chords(NamedTuple):
    """Parallel arrays, with one entry for each slice."""

    onset: np.ndarray
    duration: np.ndarray
    root: np.ndarray
    """A pitch class."""
    root_fifths: np.ndarray
    quality: np.ndarray
    """An index into QUALITIES."""
    bass: np.ndarray
    """A pitch class."""
    inversion: np.ndarray
    """0 with the root in the bass, 1 with the third, 2 with the fifth, up to 6."""


@view
def slice_chords(score: Score) -> Chords:
    """The chord of every slice, single notes included."""
    cut = slices(score)
    fifths = ByPiece(spelling(score)[cut.note], Groups(cut.slice, cut.size))
    return spelled_chords(cut.onset, cut.duration, fifths, score.spelled)


def spelled_chords(
    onset: np.ndarray, duration: np.ndarray, fifths: ByPiece, spelled: np.ndarray | bool
) -> Chords:
    """The chords of slices, from their notes' spellings, grouped by slice and from the bass up."""
    bass = fifths.first()
    bits = (fifths.values - fifths.pieces.each(bass)).clip(-_REACH, _REACH) + _REACH
    sets = np.bitwise_or.reduceat(1 << bits, fifths.pieces.start)
    # Each different set is identified once. A minus sign marks an estimated spelling.
    kinds = distinct(signed := np.where(spelled, sets, -sets))
    found = np.array([_identify(abs(kind), kind > 0) for kind in kinds.tolist()])
    root, quality = found[kinds.searchsorted(signed)].T
    root_fifths = bass + root
    return Chords(
        onset,
        duration,
        7 * root_fifths % 12,
        root_fifths,
        quality,
        7 * bass % 12,
        _thirds_above(-root),
    )


@lru_cache(maxsize=1 << 14)
def _identify(bits: int, spelled: bool) -> tuple[int, int]:
    """The root, in fifths from the bass, and the quality of a set of spellings."""
    notes = [bit - _REACH for bit in range(bits.bit_length()) if bits >> bit & 1]
    root = min(notes, key=lambda root: _stack_height(notes, root))
    quality = _BY_SPELLING.get(frozenset(note - root for note in notes), OTHER)
    if quality == OTHER and not spelled:
        # An estimated spelling can be wrong, so the sound has the last word.
        for candidate in sorted(notes, key=abs):
            if found := _BY_SOUND.get(frozenset((note - candidate) % 12 for note in notes)):
                return -next(n for n in found[1] if (n + candidate) % 12 == 0), found[0]
    return root, quality


def _stack_height(notes: list[int], root: int) -> tuple[int, int, int]:
    """The root is the note from which the fewest thirds reach all others; on a tie, the bass."""
    thirds = [_thirds_above(note - root) for note in notes]
    return max(thirds), sum(thirds), abs(root)


def _thirds_above(fifths: Fifths) -> Fifths:
    return 2 * fifths % 7
