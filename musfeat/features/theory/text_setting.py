"""How syllables are set to notes. Only their times are used, not their words.

A syllable is sung to the notes of its part up to the next syllable or rest.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.statistics import mean, shares
from musfeat.piece import view
from musfeat.runs import run_ends, run_lengths
from musfeat.score import Score

_REST = 0.2
"""In quarter notes. A shorter silence is a performer's breath or articulation."""


class _Setting(NamedTuple):
    counts: np.ndarray
    """For each syllable, how many notes it has."""
    pitch: np.ndarray
    """The sung notes, part after part."""
    intervals: np.ndarray


@view
def _setting(score: Score) -> _Setting:
    # Syllables of all verses are pooled, because files number their verses inconsistently.
    starts: defaultdict[int, set[float]] = defaultdict(set)
    for syllable in score.syllables:
        starts[syllable.part].add(syllable.onset)
    notes, counts, pitches = score.notes, [], []
    for part in sorted(starts):
        own = (notes.part == part).nonzero()[0]
        if not len(own):
            continue
        own = own[run_ends(notes.onset[own])]
        onset = notes.onset[own]
        opens = np.array([time in starts[part] for time in onset.tolist()])
        after_rest = np.concatenate(([True], onset[1:] - notes.end[own[:-1]] > _REST))
        bounds = (opens | after_rest).nonzero()[0]
        lengths = run_lengths(bounds, len(own))
        counts.append(lengths[opens[bounds]])
        pitches.append(notes.pitch[own[opens[bounds].repeat(lengths)]])
    if not any(map(len, counts)):
        raise Undefined("no syllables under notes")
    intervals = [pitch[1:] - pitch[:-1] for pitch in pitches]
    return _Setting(*map(np.concatenate, (counts, pitches, intervals)))


@feature(notation=True)
def notes_per_syllable(score: Score) -> float:
    """Mean number of notes per syllable."""
    return mean(_setting(score).counts)


@feature(columns=(1, 2, 3, 4, "more"), notation=True)
def melisma_lengths(score: Score) -> np.ndarray:
    """Fraction of syllables that have 1 to 4 notes, or more."""
    return shares(np.minimum(_setting(score).counts, 5) - 1, 5)


@feature(notation=True)
def longest_melisma(score: Score) -> int:
    """Number of notes in the longest melisma."""
    return _setting(score).counts.max()


@feature(notation=True)
def sung_note_fraction(score: Score) -> float:
    """Fraction of all notes that belong to a syllable."""
    return len(_setting(score).pitch) / len(score.notes)


@feature(columns=("unison", "semitone", "tone", "third", "fourth_fifth", "wider"), notation=True)
def sung_intervals(score: Score) -> np.ndarray:
    """Fraction of the intervals between sung notes by size."""
    return shares(np.searchsorted((0, 1, 2, 4, 7), abs(_setting(score).intervals)), 6)
