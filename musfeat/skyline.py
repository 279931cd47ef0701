"""How the melody and the bass are picked from the notes, whatever voices the file has."""

import numpy as np

from musfeat.notes import Notes


def outer_notes(notes: Notes, candidates: np.ndarray, upward: int, looseness: float) -> np.ndarray:
    """The candidates that are not hidden by a held note further out.

    Args:
        candidates: Indices into `notes` of the outermost note at each onset.
        upward: 1 for a melody, where further out is higher, and -1 for a bass.
        looseness: Notes that start within this time and overlap are one spread chord.
    """
    onsets, ends = notes.onset[candidates], notes.end[candidates]
    if not np.count_nonzero(ends[:-1] > onsets[1:]):
        return candidates
    kept: list[int] = []
    held_onset = held_end = held_height = -np.inf
    for index, onset, end, height in zip(
        candidates.tolist(),
        onsets.tolist(),
        ends.tolist(),
        (notes.pitch[candidates] * upward).tolist(),
        strict=True,
    ):
        if held_end > onset:
            lag, overlap = onset - held_onset, held_end - onset
            if lag < looseness and overlap > lag:
                if height <= held_height:
                    continue
                kept.pop()
            elif height < held_height and (overlap >= lag or 2 * overlap >= end - onset):
                # An overlap of less than half of either note is only legato.
                continue
        kept.append(index)
        held_onset, held_end, held_height = onset, end, height
    return np.array(kept, np.intp)
