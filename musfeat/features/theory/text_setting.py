"""How syllables are set to notes. Only their times are used, not their words.

A syllable is sung to the notes of its part up to the next syllable or rest.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.piece import view
from musfeat.runs import run_ends, run_lengths
from musfeat.score import Score
from musfeat.scores import ByPiece, Scores, batch_view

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


@batch_view
def _notes_in_syllables(scores: Scores) -> ByPiece:
    return scores.gather(lambda score: _setting(score).counts)


@feature(notation=True)
def notes_per_syllable(scores: Scores) -> np.ndarray:
    """Mean number of notes per syllable."""
    return _notes_in_syllables(scores).average()


@feature(columns=(1, 2, 3, 4, "more"), notation=True)
def melisma_lengths(scores: Scores) -> np.ndarray:
    """Fraction of syllables that have 1 to 4 notes, or more."""
    counts = _notes_in_syllables(scores)
    return counts.pieces(np.minimum(counts.values, 5) - 1).shares(5)


@feature(notation=True)
def longest_melisma(scores: Scores) -> np.ndarray:
    """Number of notes in the longest melisma."""
    return _notes_in_syllables(scores).max()


@feature(notation=True)
def sung_note_fraction(scores: Scores) -> np.ndarray:
    """Fraction of all notes that belong to a syllable."""
    return _notes_in_syllables(scores).sum() / scores.notes.pieces.count


@feature(columns=("unison", "semitone", "tone", "third", "fourth_fifth", "wider"), notation=True)
def sung_intervals(scores: Scores) -> np.ndarray:
    """Fraction of the intervals between sung notes by size."""
    intervals = scores.gather(lambda score: _setting(score).intervals)
    return intervals.pieces(np.searchsorted((0, 1, 2, 4, 7), abs(intervals.values))).shares(6)
