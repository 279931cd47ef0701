"""The main key of a piece, found from pitch classes alone.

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
LOG_PROFILES = np.log(_KEYS).T

_FINAL_BONUS = 0.15 * (np.arange(24) % 12 == 0)
"""Added to the correlation of the two keys whose tonic is the last bass note."""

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


def likeliest_keys(totals: np.ndarray, change_cost: float) -> list[int]:
    """The best of 24 keys for each row of log likelihoods, by Viterbi's method.

    `totals` is overwritten.
    """
    best_by_row, previous = [], totals[0]
    floor, best = np.empty((2, 24))
    for row in totals[1:]:
        best_key = int(previous.argmax())
        after_change = previous.item(best_key) - change_cost
        best_by_row.append((best_key, after_change))
        # Filling a row first is faster than broadcasting a Python number.
        floor.fill(after_change)
        row += np.maximum(previous, floor, out=best)
        previous = row
    keys = [int(previous.argmax())]
    for number in reversed(range(len(best_by_row))):
        best_key, after_change = best_by_row[number]
        keys.append(best_key if totals.item(number, keys[-1]) < after_change else keys[-1])
    return keys[::-1]
