"""Range and density of the top part, the inner parts (their mean) and the bottom part.

Parts without pitched notes are left out. The division into parts depends on the edition.
"""

from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.piece import view
from musfeat.runs import changes, run_ends, stable_order, union
from musfeat.score import Score
from musfeat.theory.metre import check_not_played

_by_part = feature(
    columns=("first", "inner", "last"), notation=True, if_missing="too few parts or notes"
)


class _Part(NamedTuple):
    notes: int
    onsets: int
    lowest: int
    highest: int
    mean_pitch: float
    semitones_moved: float
    sounding: float


@view
def _parts(score: Score) -> list[_Part]:
    notes = score.notes
    if not len(notes):
        raise Undefined("no pitched notes")
    order = stable_order(notes.part)
    part, onset, pitch = (
        changes(notes.part[order]).cumsum() - 1,
        notes.onset[order],
        notes.pitch[order],
    )
    count = np.bincount(part)
    starts = count.cumsum() - count
    top = (run_ends(part) | run_ends(onset)).nonzero()[0]
    line, top_pitch = part[top], pitch[top]
    moved = abs(top_pitch[1:] - top_pitch[:-1]) * (line[1:] == line[:-1])
    sounding, start, stop = union(part, onset, notes.end[order], int(score.length) + 1)
    columns = (
        count,
        np.bincount(line),
        np.minimum.reduceat(pitch, starts),
        np.maximum.reduceat(pitch, starts),
        np.add.reduceat(pitch, starts) / count,
        np.bincount(line[1:], moved, len(count)),
        np.bincount(sounding, stop - start),
    )
    return list(map(_Part, *(column.tolist() for column in columns)))


def _by_place(values: list[float]) -> tuple[float, float, float]:
    """The first part's value, the inner parts' mean and the last's; missing where there is none."""
    inner = values[1:-1]
    last = values[-1] if len(values) > 1 else np.nan
    return values[0], sum(inner) / len(inner) if inner else np.nan, last


@feature(notation=True)
def number_of_parts(score: Score) -> int:
    """How many parts have pitched notes."""
    return len(_parts(score))


@_by_part
def part_range(score: Score) -> tuple[float, ...]:
    """Range in semitones of the first part, the inner parts and the last part."""
    return _by_place([part.highest - part.lowest for part in _parts(score)])


@_by_part
def part_highest_pitch(score: Score) -> tuple[float, ...]:
    """The highest MIDI pitch of the first part, the inner ones and the last."""
    return _by_place([part.highest for part in _parts(score)])


@_by_part
def part_mean_pitch(score: Score) -> tuple[float, ...]:
    """The mean MIDI pitch of the first part, the inner ones and the last."""
    return _by_place([part.mean_pitch for part in _parts(score)])


@_by_part
def part_mean_interval(score: Score) -> tuple[float, ...]:
    """Mean melodic interval in semitones of the first part, the inner parts and the last part.

    Where a part has chords, their top notes are used.
    """
    return _by_place([part.semitones_moved / (part.onsets - 1 or np.nan) for part in _parts(score)])


@_by_part
def part_note_share(score: Score) -> tuple[float, ...]:
    """Fraction of all notes that are in the first part, an inner one and the last."""
    return _by_place([part.notes / len(score.notes) for part in _parts(score)])


@_by_part
def part_density(score: Score) -> tuple[float, ...]:
    """Onsets per quarter note, rests left out, in the first part, the inner parts and the last."""
    check_not_played(score)
    parts = _parts(score)
    return _by_place(
        [part.onsets / part.sounding if part.sounding > 1e-6 else np.nan for part in parts]
    )


@_by_part
def part_sounding_fraction(score: Score) -> tuple[float, ...]:
    """Fraction of the piece's length in which the first part, an inner one and the last sound."""
    if not score.length:
        raise Undefined("the piece has no length")
    return _by_place([part.sounding / score.length for part in _parts(score)])
