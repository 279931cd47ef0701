"""Range and density by part. Columns are the first part on the page, the inner ones, the last.

Parts without pitched notes are passed over. How music is laid out in parts is up to its editor.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.theory.tally import mean
from musfeat.piece import view
from musfeat.score import Score

_PLACES = ("first", "inner", "last")


class _Part(NamedTuple):
    notes: int
    onsets: int
    lowest: int
    highest: int
    mean_pitch: float
    mean_move: float
    sounding: float


@view
def _parts(score: Score) -> list[_Part]:
    notes = score.notes
    if not len(notes):
        raise Undefined("no pitched notes")
    order = notes.part.argsort(kind="stable")
    ends = np.bincount(notes.part).cumsum().tolist()
    spans = [order[start:end] for start, end in pairwise([0, *ends]) if end > start]
    return [_summary(notes.onset[own], notes.end[own], notes.pitch[own]) for own in spans]


def _summary(onset: np.ndarray, end: np.ndarray, pitch: np.ndarray) -> _Part:
    top = np.concatenate((pitch[:-1][onset[1:] != onset[:-1]], pitch[-1:]))
    reached = np.maximum.accumulate(end)
    silence = np.add.reduce(np.maximum(onset[1:] - reached[:-1], 0))
    return _Part(
        notes=len(pitch),
        onsets=len(top),
        lowest=int(pitch[pitch.argmin()]),
        highest=int(pitch[pitch.argmax()]),
        mean_pitch=mean(pitch),
        mean_move=mean(abs(top[1:] - top[:-1])) if len(top) > 1 else np.nan,
        sounding=float(reached[-1] - onset[0] - silence),
    )


def _by_place(values: list[float]) -> tuple[float, float, float]:
    """The first part's value, the inner parts' mean and the last's; missing where there is none."""
    inner = values[1:-1]
    last = values[-1] if len(values) > 1 else np.nan
    return values[0], sum(inner) / len(inner) if inner else np.nan, last


@feature(notation=True)
def number_of_parts(score: Score) -> int:
    """How many parts have pitched notes."""
    return len(_parts(score))


@feature(columns=_PLACES, notation=True)
def part_range(score: Score) -> tuple[float, ...]:
    """Semitones from lowest to highest note in the first part, the inner ones and the last."""
    return _by_place([part.highest - part.lowest for part in _parts(score)])


@feature(columns=_PLACES, notation=True)
def part_highest_pitch(score: Score) -> tuple[float, ...]:
    """The highest MIDI pitch of the first part, the inner ones and the last."""
    return _by_place([part.highest for part in _parts(score)])


@feature(columns=_PLACES, notation=True)
def part_mean_pitch(score: Score) -> tuple[float, ...]:
    """The mean MIDI pitch of the first part, the inner ones and the last."""
    return _by_place([part.mean_pitch for part in _parts(score)])


@feature(columns=_PLACES, notation=True)
def part_mean_interval(score: Score) -> tuple[float, ...]:
    """Mean semitones between successive top notes of the first part, inner ones and last."""
    return _by_place([part.mean_move for part in _parts(score)])


@feature(columns=_PLACES, notation=True)
def part_note_share(score: Score) -> tuple[float, ...]:
    """Fraction of all notes that are in the first part, an inner one and the last."""
    return _by_place([part.notes / len(score.notes) for part in _parts(score)])


@feature(columns=_PLACES, notation=True)
def part_density(score: Score) -> tuple[float, ...]:
    """Onsets to a quarter note while the first part, an inner one and the last are sounding."""
    parts = _parts(score)
    return _by_place(
        [part.onsets / part.sounding if part.sounding > 1e-6 else np.nan for part in parts]
    )


@feature(columns=_PLACES, notation=True)
def part_sounding_fraction(score: Score) -> tuple[float, ...]:
    """Fraction of the piece's length in which the first part, an inner one and the last sound."""
    if not score.length:
        raise Undefined("the piece has no length")
    return _by_place([part.sounding / score.length for part in _parts(score)])
