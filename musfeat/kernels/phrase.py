"""Generate a phrase, beat by beat, with a Markov chain over the activations of a corpus.

Each new beat copies the activations of a beat in the corpus. That beat must have the same place
in its bar, and must follow a beat that resembles the last one in harmony, register and density.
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
"""The next beat is drawn from this many best candidates."""
_MOST_BEATS = 40_000
_CLOSING_BARS = 2
_CLOSING_PENALTY = 4.0
"""The penalty for a closing beat in mid-phrase, or for another beat at the close."""
_COPYING_PENALTY = 100.0
"""The penalty for a beat that was already used, or that follows a used beat in its own piece."""
_DESCRIPTORS = 28


class Phrase(NamedTuple):
    roll: Roll
    metre: Metre
    tonality: str
    activations: int
    pieces: int
    """How many pieces the activations came from."""


class _Beat(NamedTuple):
    piece: int
    bar: int
    bars_left: int
    place: int
    before: np.ndarray
    """The descriptors of the last earlier beat that has notes."""
    descriptors: np.ndarray
    roll: Roll
    """In C major or A minor, with steps counted from the beat."""


def draw_phrase(
    scores: Sequence[Score], kernels: Kernels, grid: Grid, bars: int, random: np.random.Generator
) -> Phrase:
    """A phrase in the metre and mode of a random score, made from the scores that share both."""
    metre, mode = style = _style(scores[int(random.integers(len(scores)))])
    beats: list[_Beat] = []
    for n in random.permutation(len(scores)).tolist():
        if len(beats) < _MOST_BEATS and _style(scores[n]) == style:
            beats += _beats(n, scores[n], metre, grid)
    parts, pieces = [], set()
    for number, beat in enumerate(_chain(beats, bars, _beats_per_bar(metre), random)):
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
    """The metre that lasts longest in the score, and its mode."""
    metres = score.metres or [Metre(0.0, 4, 4)]
    lengths = np.diff([*(metre.onset for metre in metres), score.length])
    return metres[lengths.argmax()]._replace(onset=0.0), key(score).mode


def _beats_per_bar(metre: Metre) -> int:
    return round(metre.bar_length / metre.beat_length)


def _beats(piece: int, score: Score, metre: Metre, grid: Grid) -> Iterator[_Beat]:
    """The beats of all bars that have notes, including the silent beats of those bars."""
    count, found = _beats_per_bar(metre), key(score)
    notes = score.notes[:]
    notes.pitch = (
        notes.pitch + ((9 if found.mode == MINOR else 0) - found.tonic + 6) % 12 - 6
    ).clip(0, 127)
    place, notes.onset = np.divmod(score.position_in_bar % metre.bar_length, metre.beat_length)
    bar = np.unique(score.bars.downbeat[score.bar_index], return_inverse=True)[1]
    number = bar * count + place.astype(int).clip(0, count - 1)
    order, total = number.argsort(kind="stable"), (int(bar.max()) + 1) * count
    bounds = number[order].searchsorted(np.arange(min(total, _MOST_BEATS) + 1))
    before = np.zeros(_DESCRIPTORS)
    for n, (start, stop) in enumerate(pairwise(bounds)):
        roll = grid.roll(notes[order[start:stop]])
        descriptors = _descriptors(roll) if roll else before
        if descriptors.any():
            yield _Beat(
                piece, n // count, (total - 1 - n) // count, n % count, before, descriptors, roll
            )
        before = descriptors


def _descriptors(roll: Roll) -> np.ndarray:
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
        distance = ((before - beats[chosen].descriptors) ** 2).sum(axis=1)
        closing = bars_left.clip(0, _CLOSING_BARS) != min(left, _CLOSING_BARS)
        distance += _CLOSING_PENALTY * closing + _COPYING_PENALTY * (used | np.roll(used, 1))
        fitting = np.flatnonzero(
            _where_possible(np.ones(len(beats), bool), place == number % count)
        )
        best = fitting[distance[fitting].argsort(kind="stable")[:_CHOICES]]
        chosen = random.choice(best[distance[best] <= distance[best[0]] + 1])


def _where_possible(allowed: np.ndarray, *conditions: np.ndarray) -> np.ndarray:
    """Narrow `allowed` by each condition in turn, skipping any that would leave nothing."""
    for condition in conditions:
        if (allowed & condition).any():
            allowed = allowed & condition
    return allowed
