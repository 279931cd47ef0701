"""The key of a piece and of its passages, found from pitch classes alone.

Key signatures are ignored: they are often wrong in MIDI files, and modal in early music.
"""

from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.piece import view
from musfeat.score import Score

# The share of each pitch class above the tonic, in major and minor (Albrecht and Shanahan 2013).
_PROFILES = np.array(
    [
        [0.238, 0.006, 0.111, 0.006, 0.137, 0.094, 0.016, 0.214, 0.009, 0.080, 0.008, 0.081],
        [0.220, 0.006, 0.104, 0.123, 0.019, 0.103, 0.012, 0.214, 0.062, 0.022, 0.061, 0.052],
    ]
)
# One row for each key. The number of a key is 12 * mode + tonic.
_KEYS = np.array([np.roll(profile, tonic) for profile in _PROFILES for tonic in range(12)])
_CENTRED = _KEYS - _KEYS.mean(axis=1, keepdims=True)
_UNIT_KEYS = _CENTRED / np.linalg.norm(_CENTRED, axis=1, keepdims=True)
_LOG_KEYS = np.log(_KEYS).T

_FINAL_BONUS = 0.15 * (np.arange(24) % 12 == 0)
"""Added to the correlation of the two keys whose tonic is the last bass note."""

_BLOCK_NOTES = 8
_CHANGE_COST = 5.0
"""A change of key is accepted if it raises the notes' summed log likelihood by this much."""

MAJOR, MINOR = 0, 1


class Key(NamedTuple):
    tonic: int
    """A pitch class."""
    fifths: int
    """The tonic on the line of fifths. Without spelling, the key has at most six accidentals."""
    mode: int
    """MAJOR or MINOR, by the third above the tonic."""
    clarity: float
    """The correlation of the piece's pitch classes with this key's profile."""
    margin: float
    """How much better this key fits than the second best."""


class LocalKeys(NamedTuple):
    """Parallel arrays with one entry for each passage that stays in one key."""

    start: np.ndarray
    """The index of its first note."""
    size: np.ndarray
    """How many notes it has."""
    tonic: np.ndarray
    """Semitones above the tonic of the piece."""
    mode: np.ndarray


@view
def note_weight(score: Score) -> np.ndarray:
    """Each note's share of the summed durations; equal shares if no note has any length."""
    duration = score.notes.duration
    if not len(duration):
        raise Undefined("no pitched notes")
    total = duration.sum()
    return duration / total if total > 0 else np.full(len(duration), 1 / len(duration))


@view
def final_bass(score: Score) -> int:
    """The lowest pitch that is sounding halfway through the last note."""
    notes = score.notes
    if not len(notes):
        raise Undefined("no pitched notes")
    sounding = notes.end >= (notes.onset[-1] + notes.end[-1]) / 2
    return int(notes.pitch[sounding].min(initial=notes.pitch[-1]))


@view
def key(score: Score) -> Key:
    """The key whose profile correlates best with the durations of the pitch classes."""
    # Pitch classes are counted from the last bass note, so that a tie between two keys is
    # broken in the same way in every transposition.
    final = final_bass(score)
    shares = np.bincount((score.notes.pitch - final) % 12, note_weight(score), 12) - 1 / 12
    correlations = _UNIT_KEYS @ shares / max(float(shares @ shares) ** 0.5, 1e-9)
    fits = (correlations + _FINAL_BONUS).round(9)
    best, second = (-fits).argsort(kind="stable")[:2].tolist()
    mode, tonic = best // 12, (best + final) % 12
    # The notes of a major key centre two fifths above its tonic, those of a minor key on it.
    centre = float(score.notes.fifths @ note_weight(score)) if score.spelled else 2.5 + mode / 2
    fifths = 7 * tonic % 12
    fifths += 12 * round((centre - (0 if mode else 2) - fifths) / 12 + 1e-6)
    return Key(tonic, fifths, mode, float(correlations[best]), float(fits[best] - fits[second]))


@view
def above_tonic(score: Score) -> np.ndarray:
    """For each note, its pitch class in semitones above the tonic."""
    return (score.notes.pitch - key(score).tonic) % 12


@view
def local_keys(score: Score) -> LocalKeys:
    """The likeliest succession of keys, by Viterbi's method on blocks of about eight notes."""
    classes, onset = above_tonic(score), score.notes.onset
    starts = onset.searchsorted(onset[::_BLOCK_NOTES])
    block = starts.searchsorted(np.arange(len(onset)), "right") - 1
    # The square root keeps one long note from outweighing the notes around it.
    weight = np.sqrt(note_weight(score))
    weight *= len(weight) / weight.sum()
    chroma = np.bincount(block * 12 + classes, weight, 12 * len(starts))
    likelihoods = (chroma.reshape(-1, 12) @ _LOG_KEYS).round(6)
    changes = _likeliest_keys(likelihoods, home=12 * key(score).mode)
    blocks, keys = np.array(changes).T
    bounds = np.concatenate((starts[blocks], [len(onset)]))
    return LocalKeys(bounds[:-1], bounds[1:] - bounds[:-1], keys % 12, keys // 12)


def _likeliest_keys(totals: np.ndarray, home: int) -> list[tuple[int, int]]:
    """The first block and the key of each passage. Starting and ending in `home` is preferred."""
    totals[0, home] += _CHANGE_COST / 2
    totals[-1, home] += _CHANGE_COST / 2
    best_by_block, previous = [], totals[0]
    floor, best = np.empty((2, 24))
    for row in totals[1:]:
        best_key = int(previous.argmax())
        after_change = previous.item(best_key) - _CHANGE_COST
        best_by_block.append((best_key, after_change))
        # Filling a row first is faster than broadcasting a Python number.
        floor.fill(after_change)
        row += np.maximum(previous, floor, out=best)
        previous = row
    state, changes = int(previous.argmax()), []
    for block in range(len(best_by_block), 0, -1):
        before, after_change = best_by_block[block - 1]
        if totals.item(block - 1, state) < after_change:
            changes.append((block, state))
            state = before
    return [(0, state), *reversed(changes)]
