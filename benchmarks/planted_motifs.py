"""Melodies with a motif planted in them, transposed and edited, and how much is found."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from benchmarks.pattern_labels import melody_of
from musfeat.melody.patterns.mining import mine
from musfeat.melody.patterns.repertoire import voices_of
from musfeat.melody.patterns.search import Search
from musfeat.score import Score
from musfeat.theory.lines import Line

Source = Callable[[np.random.Generator, int], np.ndarray]
"""It gives so many notes, as rows of length and pitch."""

_SAME = 0.75
"""Two passages are the same if they share so much of the longer one."""


def wandering(random: np.random.Generator, count: int) -> np.ndarray:
    steps = random.choice([-7, -5, -4, -3, -2, -2, -1, 0, 1, 2, 2, 3, 4, 5, 7], count)
    # Folded back into two octaves.
    pitches = 55 + abs((steps.cumsum() + random.integers(48)) % 48 - 24)
    return np.column_stack((random.choice([0.25, 0.5, 0.5, 1], count), pitches))


def even(random: np.random.Generator, count: int) -> np.ndarray:
    return wandering(random, count) * (0, 1) + (0.5, 0)


def excerpts(tunes: Sequence[Line]) -> Source:
    def excerpt(random: np.random.Generator, count: int) -> np.ndarray:
        long_enough = [tune for tune in tunes if len(tune) >= count]
        tune = long_enough[random.integers(len(long_enough))]
        return np.column_stack((tune.duration, tune.pitch))[:count]

    return excerpt


def planted(
    seed: int, size: int, edits: int, source: Source = wandering, gap: int = 40
) -> tuple[Score, list[range]]:
    """A melody, and the notes of each of three to five copies, all of which are edited."""
    random = np.random.default_rng((seed, size))
    motif, passages, copies = source(random, size), [source(random, gap)], []
    in_time = source is not even and seed % 2 == 1
    for _ in range(3 + seed % 3):
        copy = motif + np.array([0, random.integers(-6, 7)])
        for _ in range(edits):
            copy = _edited(random, copy, in_time)
        first = sum(map(len, passages))
        copies.append(range(first, first + len(copy)))
        passages += [copy, source(random, gap)]
    lengths, pitches = np.vstack(passages).T
    return melody_of(np.column_stack((lengths.cumsum() - lengths, lengths, pitches))), copies


def _edited(random: np.random.Generator, notes: np.ndarray, in_time: bool) -> np.ndarray:
    """With a note dropped, changed or added. `in_time` leaves the later onsets where they were."""
    at = random.integers(len(notes) - 1)
    before, note = notes[at : at + 2]
    other = note + np.array([0, random.choice([-4, -3, -2, -1, 1, 2, 3, 4])])
    held, half = before + np.array([note[0] * in_time, 0]), np.array([1 - in_time / 2, 1])
    instead = ([held], [before, other], [before, other * half, note * half])[random.integers(3)]
    return np.vstack((notes[:at], *instead, notes[at + 2 :]))


def found_in(score: Score, exhaustive: bool = False, **limits: Any) -> list[list[range]]:
    """For each pattern of a melody, the notes of each occurrence."""
    search = Search(**limits)
    found = mine([""], [voices_of(score, search.view, search.line)], search, None, exhaustive)
    return [
        [range(o.notes.notes[0], o.notes.notes[-1] + 1) for o in pattern.occurrences]
        for pattern in found
    ]


def share_found(
    seeds: range, size: int, edits: int, source: Source = wandering, **limits: Any
) -> float:
    """The share of the copies that are occurrences of one listed pattern."""
    found = total = 0
    for seed in seeds:
        score, copies = planted(seed, size, edits, source)
        total += len(copies)
        found += max(
            (
                sum(any(_same(copy, occurrence) for occurrence in pattern) for copy in copies)
                for pattern in found_in(score, **limits)
            ),
            default=0,
        )
    return found / total


def _same(one: range, other: range) -> bool:
    return len(set(one) & set(other)) >= _SAME * max(len(one), len(other))
