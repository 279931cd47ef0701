"""Where notes fall in the metre."""

from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.piece import view
from musfeat.score import Score

TICKS_PER_BEAT = 24

WEIGHT_NAMES = ("off_grid", "subdivision", "division", "beat", "mid_bar", "downbeat")
OFF_GRID, SUBDIVISION, DIVISION, BEAT, MID_BAR, DOWNBEAT = range(6)

# The weight of each tick of a simple beat, then of a compound one.
_WITHIN_BEAT = np.zeros((2, TICKS_PER_BEAT), np.int64)
_WITHIN_BEAT[0, ::6] = _WITHIN_BEAT[1, ::4] = SUBDIVISION
_WITHIN_BEAT[0, ::12] = _WITHIN_BEAT[1, ::8] = DIVISION
_WITHIN_BEAT[:, 0] = BEAT


class Grid(NamedTuple):
    """Parallel arrays, one entry a note."""

    tick: np.ndarray
    """The nearest 24th of a beat, from the downbeat."""
    bar_ticks: np.ndarray
    compound: np.ndarray
    """1 where the beat divides in three, else 0."""
    beat_length: np.ndarray
    """In quarter notes."""


@view
def grid(score: Score) -> Grid:
    """Each note's place in its bar, and the metre in force; the first holds from the start."""
    if not score.metres:
        raise Undefined("no time signature")
    if not len(score.notes):
        raise Undefined("no pitched notes")
    changes, beat_lengths, bar_ticks, compound = zip(
        *(
            (
                metre.onset,
                metre.beat_length,
                max(round(TICKS_PER_BEAT * metre.bar_length / metre.beat_length), 1),
                int(metre.beat_length * metre.denominator > 8),
            )
            for metre in score.metres
        ),
        strict=True,
    )
    in_force = np.array(changes[1:]).searchsorted(score.notes.onset, "right")
    beat_length, bar = np.array(beat_lengths)[in_force], np.array(bar_ticks)[in_force]
    tick = np.rint(score.position_in_bar * TICKS_PER_BEAT / beat_length).astype(np.int64)
    return Grid(tick % bar, bar, np.array(compound)[in_force], beat_length)


@view
def metric_weight(score: Score) -> np.ndarray:
    """For each note, an index into WEIGHT_NAMES: from 0, off the grid, to 5, the downbeat."""
    tick, bar_ticks, compound, _ = grid(score)
    weight = _WITHIN_BEAT[compound, tick % TICKS_PER_BEAT]
    weight[(2 * tick == bar_ticks) & (bar_ticks % (4 * TICKS_PER_BEAT) == 0)] = MID_BAR
    weight[tick == 0] = DOWNBEAT
    return weight


@view
def whole_bar_index(score: Score) -> np.ndarray:
    """For each note, its bar from 1, with split bars joined; an opening upbeat is 0."""
    grid(score)  # Bars mean nothing without a metre.
    return (score.bars.downbeat == score.bars.onset).cumsum()[score.bar_index]


@view
def beat_index(score: Score) -> np.ndarray:
    """For each note, a number that is the same for the notes of one beat."""
    tick, bar_ticks, *_ = grid(score)
    return score.bar_index * bar_ticks[bar_ticks.argmax()] + tick // TICKS_PER_BEAT
