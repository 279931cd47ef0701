"""Where notes fall in the metre."""

from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.piece import view
from musfeat.score import Score

TICKS_PER_BEAT = 24

WEIGHT_NAMES = ("off_grid", "subdivision", "division", "beat", "mid_bar", "downbeat")
OFF_GRID, SUBDIVISION, DIVISION, BEAT, MID_BAR, DOWNBEAT = range(6)

# The metric weight of each tick within a beat: row 0 for simple metres, row 1 for compound.
_WITHIN_BEAT = np.zeros((2, TICKS_PER_BEAT), np.int64)
_WITHIN_BEAT[0, ::6] = _WITHIN_BEAT[1, ::4] = SUBDIVISION
_WITHIN_BEAT[0, ::12] = _WITHIN_BEAT[1, ::8] = DIVISION
_WITHIN_BEAT[:, 0] = BEAT


class Grid(NamedTuple):
    """Parallel arrays with one entry for each note."""

    tick: np.ndarray
    """The time since the downbeat, rounded to 24ths of a beat."""
    bar_ticks: np.ndarray
    compound: np.ndarray
    """1 where the beat divides in three, else 0."""
    beat_length: np.ndarray
    """In quarter notes."""


def check_not_played(score: Score) -> None:
    """Raise `Undefined` for a performance, whose bars and note values are the sequencer's."""
    if score.played:
        raise Undefined("a performance has no bars or note values")


@view
def grid(score: Score) -> Grid:
    """Each note's place in its bar, and its metre. The first metre applies from time 0."""
    check_not_played(score)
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
    """For each note, its bar counted from 1. A pickup is 0, and a split bar counts once."""
    grid(score)  # Raises Undefined if there is no time signature.
    return (score.bars.downbeat == score.bars.onset).cumsum()[score.bar_index]


def bar_count(score: Score) -> int:
    """The number of whole bars up to that of the last note, and at least 1."""
    return max(whole_bar_index(score)[-1], 1)


@view
def beat_index(score: Score) -> np.ndarray:
    """For each note, a number that identifies the beat in which it starts."""
    tick, bar_ticks, *_ = grid(score)
    return score.bar_index * bar_ticks[bar_ticks.argmax()] + tick // TICKS_PER_BEAT
