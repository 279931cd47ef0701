"""The passages of a piece that stay in one key."""

from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.piece import view
from musfeat.runs import changes, run_lengths
from musfeat.score import Score
from musfeat.theory.harmony.views import tonal_harmony
from musfeat.theory.key import LOG_PROFILES, above_tonic, key, likeliest_keys, note_weight

_BLOCK_NOTES = 8
_CHANGE_COST = 5.0
"""A change of key is accepted if it raises the notes' summed log likelihood by this much."""


class LocalKeys(NamedTuple):
    """Parallel arrays with one entry for each passage that stays in one key."""

    start: np.ndarray
    """The index of its first note."""
    size: np.ndarray
    """How many notes it has."""
    tonic: np.ndarray
    """Semitones above the tonic of the piece."""
    mode: np.ndarray


@view(version=2)
def local_keys(score: Score) -> LocalKeys:
    """The keys of the harmonic analysis; for a tune or modal music, those of the key profiles."""
    try:
        chords = tonal_harmony(score)
    except Undefined:
        starts, keys = _by_profiles(score)
    else:
        starts = score.notes.onset.searchsorted(chords.onset)
        keys = 12 * chords.mode + (chords.tonic - key(score).tonic) % 12
    new = changes(keys)
    starts, keys = starts[new], keys[new]
    return LocalKeys(starts, run_lengths(starts, len(score.notes)), keys % 12, keys // 12)


def _by_profiles(score: Score) -> tuple[np.ndarray, np.ndarray]:
    """The first note and the likeliest key of each block of about eight notes."""
    classes, onset = above_tonic(score), score.notes.onset
    starts = onset.searchsorted(onset[::_BLOCK_NOTES])
    block = starts.searchsorted(np.arange(len(onset)), "right") - 1
    # The square root keeps one long note from outweighing the notes around it.
    weight = np.sqrt(note_weight(score))
    weight *= len(weight) / weight.sum()
    chroma = np.bincount(block * 12 + classes, weight, 12 * len(starts))
    likelihoods = (chroma.reshape(-1, 12) @ LOG_PROFILES).round(6)
    # Starting and ending in the main key is preferred.
    home = 12 * key(score).mode
    likelihoods[0, home] += _CHANGE_COST / 2
    likelihoods[-1, home] += _CHANGE_COST / 2
    return starts, np.array(likeliest_keys(likelihoods, _CHANGE_COST))
