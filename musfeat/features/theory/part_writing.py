"""Range and density of the top part, the inner parts (their mean) and the bottom part.

Parts without pitched notes are left out. The division into parts depends on the edition.
"""

from typing import NamedTuple

import numpy as np

from musfeat.features.declaration import feature
from musfeat.runs import changes, run_ends, stable_order, union
from musfeat.scores import ByPiece, Groups, Scores, batch_view, require
from musfeat.theory.metre import check_not_played

_TICKS = 2**16 * 3**2 * 5 * 7
"""In a quarter note: every usual tuplet is a whole number of them."""

_by_part = feature(
    columns=("first", "inner", "last"), notation=True, if_missing="too few parts or notes"
)


class _Parts(NamedTuple):
    """One entry a part."""

    pieces: Groups
    pitch: ByPiece
    """Grouped by part, as `leaps` is."""
    leaps: ByPiece
    """The semitones between the top notes of successive onsets."""
    sounding: np.ndarray


@batch_view
def _parts(scores: Scores) -> _Parts:
    notes = scores.notes
    require(notes.pieces.count, "no pitched notes")
    number = notes.pieces.index * (notes.part.max() + 1) + notes.part
    order = stable_order(number)
    opens = changes(number[order])
    parts = Groups.of(opens.cumsum() - 1, int(opens.sum()))
    pitch, onset = parts(notes.pitch[order]), notes.onset[order]
    moves = pitch.where(run_ends(parts.index) | run_ends(onset)).differences()
    # In whole numbers, so that no rounding error passes from one piece to the next.
    start, stop = (np.rint(times * _TICKS).astype(int) for times in (onset, notes.end[order]))
    sounding, start, stop = union(parts.index, start, stop, stop.max())
    return _Parts(
        notes.pieces.where(parts.start),
        pitch,
        moves.pieces(abs(moves.values)),
        np.bincount(sounding, stop - start) / _TICKS,
    )


def _by_place(scores: Scores, of_parts: np.ndarray) -> np.ndarray:
    """The first part's value, the inner parts' mean and the last's; missing where there is none."""
    values = _parts(scores).pieces(of_parts)
    place = values.pieces.places()
    inner = values.where((place > 0) & (place < values.pieces.each(values.count - 1)))
    last = np.where(values.count > 1, values.last(), np.nan)
    return np.column_stack((values.first(), inner.mean(), last))


@feature(notation=True)
def number_of_parts(scores: Scores) -> np.ndarray:
    """How many parts have pitched notes."""
    return _parts(scores).pieces.count


@_by_part
def part_range(scores: Scores) -> np.ndarray:
    """Range in semitones of the first part, the inner parts and the last part."""
    pitch = _parts(scores).pitch
    return _by_place(scores, pitch.max() - pitch.min())


@_by_part
def part_highest_pitch(scores: Scores) -> np.ndarray:
    """The highest MIDI pitch of the first part, the inner ones and the last."""
    return _by_place(scores, _parts(scores).pitch.max())


@_by_part
def part_mean_pitch(scores: Scores) -> np.ndarray:
    """The mean MIDI pitch of the first part, the inner ones and the last."""
    return _by_place(scores, _parts(scores).pitch.mean())


@_by_part
def part_mean_interval(scores: Scores) -> np.ndarray:
    """Mean melodic interval in semitones of the first part, the inner parts and the last part.

    Where a part has chords, their top notes are used.
    """
    return _by_place(scores, _parts(scores).leaps.mean())


@_by_part
def part_note_share(scores: Scores) -> np.ndarray:
    """Fraction of all notes that are in the first part, an inner one and the last."""
    parts = _parts(scores)
    return _by_place(scores, parts.pitch.count / parts.pieces.each(scores.notes.pieces.count))


@_by_part
def part_density(scores: Scores) -> np.ndarray:
    """Onsets per quarter note, rests left out, in the first part, the inner parts and the last."""
    scores.each(check_not_played)
    parts = _parts(scores)
    sounding = np.where(parts.sounding > 1e-6, parts.sounding, np.nan)
    return _by_place(scores, (parts.leaps.count + 1) / sounding)


@_by_part
def part_sounding_fraction(scores: Scores) -> np.ndarray:
    """Fraction of the piece's length in which the first part, an inner one and the last sound."""
    require(length := scores.numbers(lambda score: score.length), "the piece has no length")
    parts = _parts(scores)
    return _by_place(scores, parts.sounding / parts.pieces.each(length))
