"""The key of a piece, how clear it is, and where the piece modulates."""

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.statistics import DEGREES, weighted_means
from musfeat.score import Score
from musfeat.scores import ByPiece, Scores, batch_view
from musfeat.theory.key import above_tonic, key, note_weight
from musfeat.theory.local_keys import local_keys
from musfeat.theory.names import pitch_name, simplest_fifths

_TONICS = [pitch_name(simplest_fifths(pitch_class)) for pitch_class in range(12)]
_MODES = ("major", "minor")

# If the notes fit two modes equally well, the earlier one is chosen.
_CHURCH_MODES = {
    "ionian": (0, 2, 4, 5, 7, 9, 11),
    "aeolian": (0, 2, 3, 5, 7, 8, 10),
    "mixolydian": (0, 2, 4, 5, 7, 9, 10),
    "dorian": (0, 2, 3, 5, 7, 9, 10),
    "lydian": (0, 2, 4, 6, 7, 9, 11),
    "phrygian": (0, 1, 3, 5, 7, 8, 10),
}
_IN_MODE = np.array([np.isin(range(12), scale) for scale in _CHURCH_MODES.values()], float)


@batch_view
def _passages(scores: Scores) -> tuple[ByPiece, np.ndarray, np.ndarray]:
    """The `tonic`, `mode` and `size` of each score's `local_keys`."""
    return (
        scores.gather(lambda score: local_keys(score).tonic),
        scores.gather(lambda score: local_keys(score).mode).values,
        scores.gather(lambda score: local_keys(score).size).values,
    )


@feature(values=_TONICS)
def key_tonic(score: Score) -> str:
    """The pitch class of the tonic, found from the notes."""
    return _TONICS[key(score).tonic]


@feature(values=_MODES)
def key_mode(score: Score) -> str:
    """Whether the key found from the notes is major or minor."""
    return _MODES[key(score).mode]


@feature(notation=True)
def key_accidentals(score: Score) -> int:
    """Sharps in the usual signature of the key found from the notes; negative for flats."""
    found = key(score)
    return found.fifths - 3 * found.mode


@feature(notation=True)
def key_clarity(score: Score) -> float:
    """Correlation of the durations of the pitch classes with the profile of the key."""
    return key(score).clarity


@feature(notation=True)
def key_margin(score: Score) -> float:
    """How much better the key fits than the second best. Near 0, the key is ambiguous."""
    return key(score).margin


@feature(values=_CHURCH_MODES)
def church_mode(scores: Scores) -> np.ndarray:
    """The church mode on the tonic whose scale contains most of the notes, by duration."""
    durations = scores.notes.pieces(scores.of_notes(above_tonic)).tally(
        12, scores.of_notes(note_weight)
    )
    inside = (durations[:, None] * _IN_MODE).sum(axis=2)
    return np.array(list(_CHURCH_MODES))[inside.round(9).argmax(axis=1)]


@feature(notation=True)
def key_signature_surplus(score: Score) -> int:
    """How many more sharps (or fewer flats) the first key signature has than is usual for the key.

    It is 1 for a piece in G minor that is written with one flat.
    """
    if not score.keys:
        raise Undefined("no key signature")
    return (score.keys[0].sharps - key_accidentals(score) + 6) % 12 - 6


@feature(notation=True)
def key_signature_changes(score: Score) -> int:
    """How often the key signature changes."""
    if not score.keys:
        raise Undefined("no key signature")
    return sum(a.sharps != b.sharps for a, b in zip(score.keys, score.keys[1:], strict=False))


@feature(notation=True)
def modulation_rate(scores: Scores) -> np.ndarray:
    """Changes of local key per 100 notes."""
    return 100 * (_passages(scores)[0].count - 1) / scores.notes.pieces.count


@feature
def number_of_local_keys(scores: Scores) -> np.ndarray:
    """How many different keys the piece passes through."""
    tonic, mode, _ = _passages(scores)
    return tonic.pieces(12 * mode + tonic.values).occurrences().count


@feature(columns=[f"{degree}_{mode}" for mode in _MODES for degree in DEGREES])
def key_regions(scores: Scores) -> np.ndarray:
    """Fraction of notes in each local key, named by its tonic's degree in the main key."""
    tonic, mode, size = _passages(scores)
    return tonic.pieces(12 * mode + tonic.values).shares(24, size)


@feature
def home_key_fraction(scores: Scores) -> np.ndarray:
    """Fraction of notes in passages that are in the main key."""
    tonic, mode, size = _passages(scores)
    main_mode = tonic.pieces.each(scores.numbers(lambda score: key(score).mode))
    return weighted_means(tonic.pieces((tonic.values == 0) & (mode == main_mode)), size)


@feature
def mean_key_distance(scores: Scores) -> np.ndarray:
    """Mean distance of the local key from the main key, in steps round the circle of fifths."""
    tonic, mode, size = _passages(scores)
    main_mode = tonic.pieces.each(scores.numbers(lambda score: key(score).mode))
    sharper = 7 * tonic.values - 3 * (mode - main_mode)
    return weighted_means(tonic.pieces(abs((sharper + 6) % 12 - 6)), size)
