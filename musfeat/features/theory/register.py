"""Where an accompanied piece's notes lie on the keyboard, and how thick its chords are."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.scores import ByPiece, Scores
from musfeat.theory.joined_chords import joined_onsets
from musfeat.theory.joined_lines import JoinedLines, melody_lines
from musfeat.theory.lines import bass_line

# Quarter octaves from C1 up to C7. Notes beyond them count in the first or the last.
_BANDS = [f"{note}{octave}" for octave in range(1, 7) for note in ("C", "Ds", "Fs", "A")]
_PERCENTILES = (5, 25, 50, 75, 95)


def _by_band(pitch: ByPiece) -> np.ndarray:
    band = (pitch.values // 3 - 8).clip(0, len(_BANDS) - 1)
    return pitch.pieces(band).shares(len(_BANDS))


def _percentiles(values: ByPiece) -> np.ndarray:
    ordered = values.sorted()
    return np.column_stack([ordered.at(values.count * share // 100) for share in _PERCENTILES])


@feature(columns=_BANDS, version=2)
def chord_bottom_register(scores: Scores) -> np.ndarray:
    """Fraction of struck chords whose lowest note is in each quarter octave."""
    onsets = joined_onsets(scores)
    return _by_band(onsets.lowest.where(onsets.size.values > 1))


@feature(columns=_BANDS, version=2)
def chord_top_register(scores: Scores) -> np.ndarray:
    """Fraction of struck chords whose highest note is in each quarter octave."""
    onsets = joined_onsets(scores)
    return _by_band(onsets.highest.where(onsets.size.values > 1))


@feature(columns=_BANDS, version=2)
def lone_note_register(scores: Scores) -> np.ndarray:
    """Fraction of the notes struck alone that are in each quarter octave."""
    onsets = joined_onsets(scores)
    return _by_band(onsets.lowest.where(onsets.size.values == 1))


@feature(columns=_PERCENTILES, family="layout")
def melody_register(scores: Scores) -> np.ndarray:
    """The MIDI pitch at five percentiles of an accompanied melody."""
    joined_onsets(scores)
    return _percentiles(melody_lines(scores).pitch)


@feature(columns=_PERCENTILES, family="layout")
def bass_register(scores: Scores) -> np.ndarray:
    """The MIDI pitch at five percentiles of the bass line."""
    joined_onsets(scores)
    return _percentiles(JoinedLines(scores, bass_line).pitch)


@feature(columns=_PERCENTILES, family="layout")
def struck_span(scores: Scores) -> np.ndarray:
    """Semitones from the lowest to the highest note of an onset, at five percentiles."""
    lowest, highest, _ = joined_onsets(scores)
    return _percentiles(lowest.pieces(highest.values - lowest.values))


@feature(
    columns=[f"{what}_{count}" for count in (1, 12) for what in ("low", "high", "size")],
    family="layout",
)
def opening_texture(scores: Scores) -> np.ndarray:
    """Mean lowest pitch, highest pitch and number of notes of the first onset and the first 12."""
    onsets = joined_onsets(scores)
    place = onsets.size.pieces.places()
    return np.column_stack([of.where(place < count).mean() for count in (1, 12) for of in onsets])


@feature(
    columns=[f"{what}_{count}" for count in (4, 16) for what in ("low", "high", "size")],
    family="layout",
)
def closing_texture(scores: Scores) -> np.ndarray:
    """Mean lowest pitch, highest pitch and number of notes of the last 4 and 16 onsets."""
    onsets = joined_onsets(scores)
    left = onsets.size.pieces.each(onsets.size.count) - onsets.size.pieces.places()
    return np.column_stack([of.where(left <= count).mean() for count in (4, 16) for of in onsets])
