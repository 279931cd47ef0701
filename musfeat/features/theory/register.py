"""Where an accompanied piece's notes lie on the keyboard, and how thick its chords are."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.statistics import mean, shares
from musfeat.score import Score
from musfeat.theory.struck import struck

# Quarter octaves from C1 up to C7. Notes beyond them count in the first or the last.
_BANDS = [f"{note}{octave}" for octave in range(1, 7) for note in ("C", "Ds", "Fs", "A")]
_PERCENTILES = (5, 25, 50, 75, 95)


def _by_band(pitch: np.ndarray) -> np.ndarray:
    return np.sqrt(shares((pitch // 3 - 8).clip(0, len(_BANDS) - 1), len(_BANDS)))


def _percentiles(values: np.ndarray) -> np.ndarray:
    return np.sort(values)[[len(values) * share // 100 for share in _PERCENTILES]]


@feature(columns=_BANDS)
def chord_bottom_register(score: Score) -> np.ndarray:
    """Square root of the fraction of struck chords whose lowest note is in each quarter octave."""
    keys = struck(score)
    return _by_band(keys.lowest[keys.size > 1])


@feature(columns=_BANDS)
def chord_top_register(score: Score) -> np.ndarray:
    """Square root of the fraction of struck chords whose highest note is in each quarter octave."""
    keys = struck(score)
    return _by_band(keys.highest[keys.size > 1])


@feature(columns=_BANDS)
def lone_note_register(score: Score) -> np.ndarray:
    """Square root of the fraction of the notes struck alone that are in each quarter octave."""
    keys = struck(score)
    return _by_band(keys.lowest[keys.size == 1])


@feature(columns=_PERCENTILES, family="layout")
def melody_register(score: Score) -> np.ndarray:
    """The MIDI pitch at five percentiles of an accompanied melody."""
    struck(score)
    return _percentiles(score.notes.pitch[score.melody])


@feature(columns=_PERCENTILES, family="layout")
def bass_register(score: Score) -> np.ndarray:
    """The MIDI pitch at five percentiles of the bass line."""
    struck(score)
    return _percentiles(score.notes.pitch[score.bass])


@feature(columns=_PERCENTILES, family="layout")
def struck_span(score: Score) -> np.ndarray:
    """Semitones from the lowest to the highest note of an onset, at five percentiles."""
    return _percentiles(struck(score).highest - struck(score).lowest)


@feature(
    columns=[f"{what}_{count}" for count in (1, 12) for what in ("low", "high", "size")],
    family="layout",
)
def opening_texture(score: Score) -> list[float]:
    """Mean lowest pitch, highest pitch and number of notes of the first onset and the first 12."""
    keys = struck(score)
    return [mean(of[:count]) for count in (1, 12) for of in (keys.lowest, keys.highest, keys.size)]


@feature(
    columns=[f"{what}_{count}" for count in (4, 16) for what in ("low", "high", "size")],
    family="layout",
)
def closing_texture(score: Score) -> list[float]:
    """Mean lowest pitch, highest pitch and number of notes of the last 4 and 16 onsets."""
    keys = struck(score)
    return [mean(of[-count:]) for count in (4, 16) for of in (keys.lowest, keys.highest, keys.size)]
