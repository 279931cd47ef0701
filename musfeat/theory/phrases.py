"""Where the melody's phrases end."""

import numpy as np

from musfeat.notes import FERMATA
from musfeat.piece import view
from musfeat.score import Score
from musfeat.theory.lines import melody

_PHRASE_END_LENGTH = 1.75
"""How many times the mean gap between onsets makes a note end a phrase."""


@view
def phrase_ends(score: Score) -> np.ndarray:
    """Indices into the melody of its last note, its fermatas, and long notes after shorter ones.

    A note's length runs to the next onset, so a rest can end a phrase too.
    """
    line = melody(score)
    gap = line.gap
    long = _PHRASE_END_LENGTH * (line.onset[-1] - line.onset[0]) / len(gap)
    ends = (score.notes.marks[line.notes] & FERMATA) > 0
    ends[1:-1] |= (gap[1:] >= long) & (gap[1:] > 1.1 * gap[:-1])
    ends[0], ends[-1] = False, True
    return ends.nonzero()[0]
