"""What the analysis uses of a score."""

import numpy as np

from musfeat.notes import UNSPELLED
from musfeat.score import Score
from musfeat.theory.harmony.frames import NO_METRE, HeardNotes
from musfeat.theory.metre import grid, metric_weight
from musfeat.theory.slices import is_single_line


def heard_notes(score: Score, notation: bool = True) -> HeardNotes:
    """Without `notation`, the spelling and the metre are left out, as a performance lacks them."""
    notes, onset = score.notes, score.notes.onset
    if score.looseness:
        onset = onset[score.chord_starts][score.chord_index]
    if notation and score.barred:
        weight, beat_length = metric_weight(score), grid(score).beat_length
    else:
        weight, beat_length = np.full(len(notes), NO_METRE), np.ones(len(notes))
    fifths = notes.fifths if notation else np.full(len(notes), UNSPELLED)
    return HeardNotes(
        onset, notes.end, notes.pitch, fifths, weight, beat_length, is_single_line(score)
    )
