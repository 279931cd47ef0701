"""Where the melody's phrases end."""

import numpy as np

from musfeat.notes import FERMATA
from musfeat.scores import ByPiece, Scores, batch_view
from musfeat.theory.joined_lines import melodies

_PHRASE_END_LENGTH = 1.75
"""How many times the mean gap between onsets makes a note end a phrase."""


@batch_view
def phrase_ends(scores: Scores) -> ByPiece:
    """Indices into `melodies` of last notes, fermatas, and long notes after shorter ones.

    A note's length runs to the next onset, so a rest can end a phrase too.
    """
    line = melodies(scores)
    pieces, onset = line.pieces, line.onset
    long = pieces.each(_PHRASE_END_LENGTH * (onset.last() - onset.first()) / (pieces.count - 1))
    gap, place = np.diff(onset.values), pieces.places()
    ends = (scores.notes.marks[line.notes] & FERMATA) > 0
    ends[1:-1] |= (gap[1:] >= long[1:-1]) & (gap[1:] > 1.1 * gap[:-1])
    chosen = ((ends | (place == pieces.each(pieces.count - 1))) & (place > 0)).nonzero()[0]
    return pieces.where(chosen)(chosen)
