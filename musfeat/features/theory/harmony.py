"""The harmonic analysis: Roman numerals, progressions, harmonic rhythm and non-chord notes.

These features are missing for a single line, and where the music is not tonal enough to analyse.
"""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.progressions import (
    FUNCTIONS,
    NUMERAL_COLUMNS,
    RISES,
    function_shares,
    numeral_shares,
    rise_shares,
)
from musfeat.score import Score
from musfeat.scores import Scores, batch_view
from musfeat.theory.harmony.joined import tonal_harmonies
from musfeat.theory.harmony.note_roles import ROLES
from musfeat.theory.harmony.qualities import DOMINANT_SEVENTH, QUALITIES
from musfeat.theory.harmony.views import tonal_harmony
from musfeat.theory.metre import WEIGHT_NAMES, bar_count, metric_weight

_POSITIONS = (
    *("triad_root", "triad_first", "triad_second"),
    *("seventh_root", "seventh_first", "seventh_second", "seventh_third"),
)


@batch_view
def _numeral_shares(scores: Scores) -> np.ndarray:
    found = tonal_harmonies(scores)
    chords = found.all
    return numeral_shares(chords.mode, found.pieces(chords.degree), chords.quality, chords.duration)


def _change_weights(score: Score) -> np.ndarray:
    first_notes = score.notes.onset.searchsorted(tonal_harmony(score).onset)
    return metric_weight(score)[first_notes]


@feature(columns=NUMERAL_COLUMNS)
def roman_numerals(scores: Scores) -> np.ndarray:
    """Fraction of the time on each Roman numeral, in major and in minor local keys.

    Accidentals are relative to the major scale; `o` is diminished and `h` half-diminished.
    """
    return _numeral_shares(scores)


@feature(columns=FUNCTIONS)
def harmonic_functions(scores: Scores) -> np.ndarray:
    """Fraction of the time on chords of each function in the local key.

    Borrowed chords are from the parallel key, as ii° in major. Applied chords are dominants and
    leading-note chords of other degrees. Altered chords are Neapolitan or augmented.
    """
    return function_shares(_numeral_shares(scores))


@feature(columns=QUALITIES)
def harmony_qualities(scores: Scores) -> np.ndarray:
    """Fraction of the time on harmonies of each quality, with non-chord notes left out."""
    chords = tonal_harmonies(scores)
    return chords.time_shares(chords.all.quality, len(QUALITIES))


@feature(columns=_POSITIONS)
def harmony_positions(scores: Scores) -> np.ndarray:
    """Fraction of the time on triads and seventh chords in root position and in each inversion."""
    chords = tonal_harmonies(scores)
    position = chords.all.inversion + 3 * (chords.all.quality >= DOMINANT_SEVENTH)
    return chords.time_shares(position, len(_POSITIONS))


@feature(columns=RISES)
def root_progressions(scores: Scores) -> np.ndarray:
    """Fraction of the changes of root that rise by each interval; a falling fifth is P4."""
    return rise_shares(tonal_harmonies(scores).roots)


@feature(columns=RISES)
def chord_bass_progressions(scores: Scores) -> np.ndarray:
    """Fraction of the changes of bass between harmonies that rise by each interval."""
    chords = tonal_harmonies(scores)
    return rise_shares(chords.pieces(chords.all.bass))


@feature
def root_change_rate(scores: Scores) -> np.ndarray:
    """Changes of root per onset."""
    changes = tonal_harmonies(scores).root_changes
    return changes / scores.numbers(lambda score: len(score.chord_starts))


@feature
def harmonic_rhythm_variability(scores: Scores) -> np.ndarray:
    """Standard deviation of the harmonies' durations, divided by their mean."""
    chords = tonal_harmonies(scores)
    duration = chords.pieces(chords.all.duration)
    return duration.deviation() / np.maximum(duration.mean(), 1e-9)


@feature(notation=True)
def harmonies_per_bar(scores: Scores) -> np.ndarray:
    """Mean number of harmonies in a bar."""
    return tonal_harmonies(scores).pieces.count / scores.numbers(bar_count)


@feature(columns=WEIGHT_NAMES, notation=True)
def harmony_change_weights(scores: Scores) -> np.ndarray:
    """Fraction of the harmonies that start on each metric level."""
    return scores.gather(_change_weights).shares(len(WEIGHT_NAMES))


@feature
def non_chord_note_fraction(scores: Scores) -> np.ndarray:
    """Fraction of notes that do not belong to their harmony."""
    role = tonal_harmonies(scores).note_role
    return role.pieces(role.values > 0).fraction()


@feature(columns=ROLES[1:], notation=True)
def non_chord_notes(scores: Scores) -> np.ndarray:
    """Fraction of all notes that are each kind of non-chord note."""
    return tonal_harmonies(scores).note_role.shares(len(ROLES))[:, 1:]
