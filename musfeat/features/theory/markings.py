"""Written dynamics, articulation and ornaments. MIDI has none, so they are undefined there."""

import numpy as np

from musfeat import notes as marks
from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.statistics import mean, shares
from musfeat.piece import view
from musfeat.score import Score
from musfeat.scores import Scores

_LEVELS = ("ppp", "pp", "p", "mp", "mf", "f", "ff", "fff")
_KINDS = ("level", "accent", "crescendo", "diminuendo")

_ARTICULATIONS = {
    "staccato": marks.STACCATO,
    "accent": marks.ACCENT,
    "tenuto": marks.TENUTO,
    "fermata": marks.FERMATA,
    "trill": marks.TRILL,
    "other_ornament": marks.ORNAMENT,
    "slur_start": marks.SLUR_START,
    "tied": marks.TIED,
}


def _written_notes(score: Score) -> int:
    if not len(score.notes):
        raise Undefined("no pitched notes")
    if not score.spelled:
        raise Undefined("the format has no written marks")
    return len(score.notes)


def _level(mark: str) -> int | None:
    """The place of a mark in _LEVELS; pppp counts as ppp."""
    name = mark[:3] if len(set(mark)) == 1 else mark
    return _LEVELS.index(name) if name in _LEVELS else None


@view
def _dynamics(score: Score) -> list[tuple[float, str]]:
    """The dynamic marks in order. A mark written in several parts at once counts once."""
    return sorted({(dynamic.onset, dynamic.mark) for dynamic in score.dynamics})


@view
def _levels(score: Score) -> tuple[list[float], list[int]]:
    marked = [(onset, _level(mark)) for onset, mark in _dynamics(score)]
    levels = [(onset, level) for onset, level in marked if level is not None]
    if not levels:
        raise Undefined("no dynamic marks")
    return [onset for onset, _ in levels], [level for _, level in levels]


@feature(columns=_KINDS, notation=True)
def dynamic_mark_rate(score: Score) -> list[float]:
    """Dynamic marks per 100 notes: levels such as p, accents such as sfz, and the two hairpins."""
    notes = _written_notes(score)
    kinds = [
        mark if mark in _KINDS else "accent" if _level(mark) is None else "level"
        for _, mark in _dynamics(score)
    ]
    return [100 * kinds.count(kind) / notes for kind in _KINDS]


@feature(columns=_LEVELS, notation=True)
def dynamic_levels(score: Score) -> np.ndarray:
    """Fraction of notes at each dynamic level, from ppp to fff.

    A mark in one part applies to all parts. Notes before the first mark are left out.
    """
    onsets, levels = _levels(score)
    in_force = np.array(onsets).searchsorted(score.notes.onset, "right") - 1
    return shares(np.array(levels)[in_force[in_force >= 0]], len(_LEVELS))


@feature(notation=True)
def dynamic_mark_range(score: Score) -> int:
    """Steps from the softest to the loudest level marked, on the scale from ppp to fff."""
    levels = _levels(score)[1]
    return max(levels) - min(levels)


@feature(notation=True)
def dynamic_contrast(score: Score) -> float:
    """Mean size of the change between successive dynamic marks, in steps from ppp to fff."""
    levels = np.array(_levels(score)[1])
    return mean(abs(levels[1:] - levels[:-1]))


@feature(columns=_ARTICULATIONS, notation=True)
def articulation_marks(scores: Scores) -> np.ndarray:
    """Fraction of notes with each articulation mark or ornament."""
    counts, notes = scores.numbers(_written_notes), scores.notes
    marked = [notes.pieces(notes.marks & bit > 0).sum() for bit in _ARTICULATIONS.values()]
    return np.column_stack(marked) / counts[:, None]


@feature(notation=True)
def grace_note_rate(score: Score) -> float:
    """Grace notes per main note."""
    return len(score.graces) / _written_notes(score)
