"""The harmonic analysis: Roman numerals, progressions, harmonic rhythm and non-chord notes.

These features are missing for a single line, and where the music is not tonal enough to analyse.
"""

import numpy as np

from musfeat.features.declaration import feature, fraction
from musfeat.features.progressions import (
    FUNCTIONS,
    NUMERAL_COLUMNS,
    RISES,
    function_shares,
    numeral_shares,
    rise_shares,
)
from musfeat.features.statistics import deviation, mean, shares
from musfeat.piece import view
from musfeat.score import Score
from musfeat.theory.harmony.note_roles import ROLES
from musfeat.theory.harmony.qualities import DOMINANT_SEVENTH, QUALITIES
from musfeat.theory.harmony.views import tonal_harmony
from musfeat.theory.metre import WEIGHT_NAMES, metric_weight, whole_bar_index

_POSITIONS = (
    *("triad_root", "triad_first", "triad_second"),
    *("seventh_root", "seventh_first", "seventh_second", "seventh_third"),
)


@view
def _numeral_shares(score: Score) -> np.ndarray:
    chords = tonal_harmony(score)
    return numeral_shares(chords.mode, chords.degree, chords.quality, chords.duration)


@feature(columns=NUMERAL_COLUMNS)
def roman_numerals(score: Score) -> np.ndarray:
    """Fraction of the time on each Roman numeral, in major and in minor local keys.

    Accidentals are relative to the major scale; `o` is diminished and `h` half-diminished.
    """
    return _numeral_shares(score)


@feature(columns=FUNCTIONS)
def harmonic_functions(score: Score) -> np.ndarray:
    """Fraction of the time on chords of each function in the local key.

    Borrowed chords are from the parallel key, as ii° in major. Applied chords are dominants and
    leading-note chords of other degrees. Altered chords are Neapolitan or augmented.
    """
    return function_shares(_numeral_shares(score))


@feature(columns=QUALITIES)
def harmony_qualities(score: Score) -> np.ndarray:
    """Fraction of the time on harmonies of each quality, with non-chord notes left out."""
    chords = tonal_harmony(score)
    return shares(chords.quality, len(QUALITIES), chords.duration)


@feature(columns=_POSITIONS)
def harmony_positions(score: Score) -> np.ndarray:
    """Fraction of the time on triads and seventh chords in root position and in each inversion."""
    chords = tonal_harmony(score)
    position = chords.inversion + 3 * (chords.quality >= DOMINANT_SEVENTH)
    return shares(position, len(_POSITIONS), chords.duration)


@feature(columns=RISES)
def root_progressions(score: Score) -> np.ndarray:
    """Fraction of the changes of root that rise by each interval; a falling fifth is P4."""
    return rise_shares(tonal_harmony(score).root)


@feature(columns=RISES)
def chord_bass_progressions(score: Score) -> np.ndarray:
    """Fraction of the changes of bass between harmonies that rise by each interval."""
    return rise_shares(tonal_harmony(score).bass)


@feature
def root_change_rate(score: Score) -> float:
    """Changes of root per onset."""
    root = tonal_harmony(score).root
    return np.count_nonzero(root[1:] != root[:-1]) / len(score.chord_starts)


@feature
def harmonic_rhythm_variability(score: Score) -> float:
    """Standard deviation of the harmonies' durations, divided by their mean."""
    duration = tonal_harmony(score).duration
    return deviation(duration) / max(mean(duration), 1e-9)


@feature(notation=True)
def harmonies_per_bar(score: Score) -> float:
    """Mean number of harmonies in a bar."""
    return len(tonal_harmony(score).onset) / max(whole_bar_index(score)[-1], 1)


@feature(columns=WEIGHT_NAMES, notation=True)
def harmony_change_weights(score: Score) -> np.ndarray:
    """Fraction of the harmonies that start on each metric level."""
    first_notes = score.notes.onset.searchsorted(tonal_harmony(score).onset)
    return shares(metric_weight(score)[first_notes], len(WEIGHT_NAMES))


@feature
def non_chord_note_fraction(score: Score) -> float:
    """Fraction of notes that do not belong to their harmony."""
    return fraction(tonal_harmony(score).note_role > 0)


@feature(columns=ROLES[1:], notation=True)
def non_chord_notes(score: Score) -> np.ndarray:
    """Fraction of all notes that are each kind of non-chord note."""
    return shares(tonal_harmony(score).note_role, len(ROLES))[1:]
