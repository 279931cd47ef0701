"""Random melodies with a motif planted in them, transposed and edited, and how much is found."""

from typing import Any

import numpy as np

from benchmarks.pattern_labels import melody_of
from musfeat.melody.patterns.mining import mine
from musfeat.melody.patterns.repertoire import voices_of
from musfeat.melody.patterns.search import Search
from musfeat.score import Score

COPIES = 4
_SAME = 0.7
"""Two passages are the same if they share so much of the longer one."""


def planted(seed: int, size: int, edits: int, gap: int = 60) -> tuple[Score, list[range]]:
    """A melody, and the notes of each copy. In every copy notes are changed, added or dropped."""
    random = np.random.default_rng(seed)

    def wander(count: int) -> np.ndarray:
        steps = random.choice([-7, -5, -4, -3, -2, -2, -1, 0, 1, 2, 2, 3, 4, 5, 7], count)
        # Folded back into two octaves.
        pitches = 55 + abs((steps.cumsum() + random.integers(48)) % 48 - 24)
        return np.column_stack((random.choice([0.25, 0.5, 0.5, 1], count), pitches))

    motif, passages, copies = wander(size), [wander(gap)], []
    for _ in range(COPIES):
        copy = motif + np.array([0, random.integers(-6, 7)])
        for _ in range(edits):
            at = random.integers(1, len(copy) - 1)
            other = copy[at] + (0, random.choice([-4, -3, 3, 4]))
            instead = ([], [other], [copy[at], other])[random.integers(3)]
            copy = np.vstack((copy[:at], *instead, copy[at + 1 :]))
        first = sum(map(len, passages))
        copies.append(range(first, first + len(copy)))
        passages += [copy, wander(gap)]
    lengths, pitches = np.vstack(passages).T
    return melody_of(np.column_stack((lengths.cumsum() - lengths, lengths, pitches))), copies


def found_in(score: Score, exhaustive: bool = False, **limits: Any) -> list[list[range]]:
    """For each pattern of a melody, the notes of each occurrence."""
    search = Search(**limits)
    found = mine([""], [voices_of(score, search.view, search.line)], search, None, exhaustive)
    return [
        [range(o.notes.notes[0], o.notes.notes[-1] + 1) for o in pattern.occurrences]
        for pattern in found
    ]


def share_found(trials: int, size: int, edits: int, **limits: Any) -> float:
    """The share of the copies that are occurrences of one listed pattern."""
    found = 0
    for seed in range(trials):
        score, copies = planted(seed, size, edits)
        found += max(
            (
                sum(any(_same(copy, occurrence) for occurrence in pattern) for copy in copies)
                for pattern in found_in(score, **limits)
            ),
            default=0,
        )
    return found / (trials * COPIES)


def _same(one: range, other: range) -> bool:
    return len(set(one) & set(other)) >= _SAME * max(len(one), len(other))
