"""A new phrase: a Markov chain over a corpus's activations, a beat at a time.

Each beat takes the activations of a beat of the corpus that stands at the same place in its bar
and follows a beat like the one just played: in harmony, register and density.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from musfeat.kernels.coding import Canvas, pursue
from musfeat.kernels.roll import Grid, Roll
from musfeat.kernels.shapes import Kernels
from musfeat.kernels.synthesis import Activations, summed
from musfeat.score import Metre, Score
from musfeat.theory.key import MINOR, key

_CHOICES = 6
"""The next beat is drawn from so many that fit best."""
_MOST_BEATS = 40_000
_CLOSING_BARS = 2
_OUT_OF_PLACE = 4.0
"""Added to the distance of a beat from elsewhere when an opening or a close is wanted."""
_COPYING = 100.0
"""Added to that of a beat that has been used or that merely goes on as its piece does."""
_TRAITS = 28


class Phrase(NamedTuple):
    roll: Roll
    metre: Metre
    tonality: str
    activations: int
    pieces: int
    """How many gave some of the activations."""


class _Beat(NamedTuple):
    piece: int
    bar: int
    bars_left: int
    place: int
    before: np.ndarray
    """The traits of the last beat with notes before it."""
    traits: np.ndarray
    roll: Roll
    """In C major or A minor, with steps counted from the beat."""


def draw_phrase(
    scores: Sequence[Score], kernels: Kernels, grid: Grid, bars: int, random: np.random.Generator
) -> Phrase:
    """In the metre and mode of a random score, from all that share them."""
    metre, mode = style = _style(scores[int(random.integers(len(scores)))])
    beats: list[_Beat] = []
    for n in random.permutation(len(scores)).tolist():
        if len(beats) < _MOST_BEATS and _style(scores[n]) == style:
            beats += _beats(n, scores[n], metre, grid)
    parts, pieces = [], set()
    for number, beat in enumerate(_chain(beats, bars, _beats_a_bar(metre), random)):
        if roll := beat.roll:
            (cell, kernel, strength), _ = pursue(Canvas([roll], kernels.box), kernels)
            start = grid.steps(np.array(number * metre.beat_length))
            parts.append((roll.step[cell] + start, roll.pitch[cell], kernel, strength))
            pieces.add(beat.piece)
    activations = Activations(*map(np.concatenate, zip(*parts, strict=True)))
    roll = summed(activations, kernels, grid)
    tonality = "A minor" if mode == MINOR else "C major"
    return Phrase(roll, metre, tonality, len(activations.step), len(pieces))


def _style(score: Score) -> tuple[Metre, int]:
    """The metre in force longest, and the mode."""
    metres = score.metres or [Metre(0.0, 4, 4)]
    lengths = np.diff([*(metre.onset for metre in metres), score.length])
    return metres[lengths.argmax()]._replace(onset=0.0), key(score).mode


def _beats_a_bar(metre: Metre) -> int:
    return round(metre.bar_length / metre.beat_length)


def _beats(piece: int, score: Score, metre: Metre, grid: Grid) -> Iterator[_Beat]:
    """The beats of all bars that have notes, silent beats too."""
    count, found = _beats_a_bar(metre), key(score)
    notes = score.notes[:]
    notes.pitch = (
        notes.pitch + ((9 if found.mode == MINOR else 0) - found.tonic + 6) % 12 - 6
    ).clip(0, 127)
    place, notes.onset = np.divmod(score.position_in_bar % metre.bar_length, metre.beat_length)
    bar = np.unique(score.bars.downbeat[score.bar_index], return_inverse=True)[1]
    number = bar * count + place.astype(int).clip(0, count - 1)
    order, total = number.argsort(kind="stable"), (int(bar.max()) + 1) * count
    bounds = number[order].searchsorted(np.arange(min(total, _MOST_BEATS) + 1))
    before = np.zeros(_TRAITS)
    for n, (start, stop) in enumerate(pairwise(bounds)):
        roll = grid.roll(notes[order[start:stop]])
        traits = _traits(roll) if roll else before
        if traits.any():
            yield _Beat(
                piece, n // count, (total - 1 - n) // count, n % count, before, traits, roll
            )
        before = traits


def _traits(roll: Roll) -> np.ndarray:
    classes = np.bincount(roll.pitch % 12, minlength=12)
    last = roll.pitch[roll.step == roll.step[-1]]
    density = np.log2([len(roll), len(np.unique(roll.step))]) / 2
    bass = np.arange(12) == roll.pitch.min() % 12
    register = [roll.pitch.min() / 12, last.max() / 6]
    return np.concatenate([1.5 * classes / np.linalg.norm(classes), bass / 2, register, density])


def _chain(
    beats: list[_Beat], bars: int, count: int, random: np.random.Generator
) -> Iterator[_Beat]:
    _, bar, bars_left, place, before = (
        np.array(column) for column in list(zip(*beats, strict=True))[:5]
    )
    sounding = np.array([bool(beat.roll) for beat in beats])
    used = np.zeros(len(beats), bool)
    chosen = random.choice(np.flatnonzero(_where_possible(sounding, place == 0, bar <= 1)))
    for number in range(1, bars * count + 1):
        yield beats[chosen]
        used[chosen] = True
        left = bars - 1 - number // count
        distance = ((before - beats[chosen].traits) ** 2).sum(axis=1)
        closing = bars_left.clip(0, _CLOSING_BARS) != min(left, _CLOSING_BARS)
        distance += _OUT_OF_PLACE * closing + _COPYING * (used | np.roll(used, 1))
        fitting = np.flatnonzero(
            _where_possible(np.ones(len(beats), bool), place == number % count)
        )
        best = fitting[distance[fitting].argsort(kind="stable")[:_CHOICES]]
        chosen = random.choice(best[distance[best] <= distance[best[0]] + 1])


def _where_possible(allowed: np.ndarray, *wishes: np.ndarray) -> np.ndarray:
    for wish in wishes:
        if (allowed & wish).any():
            allowed = allowed & wish
    return allowed
