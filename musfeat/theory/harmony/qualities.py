"""The kinds of chord that the analysis tells apart."""

import numpy as np

# The root, third, fifth and seventh of each quality, in fifths above the root. Augmented sixths
# are stacked in thirds too: in C, the Italian and German sixths have the root F#, the French D.
MEMBERS: dict[str, tuple[int, ...]] = {
    "major": (0, 4, 1),
    "minor": (0, -3, 1),
    "diminished": (0, -3, -6),
    "augmented": (0, 4, 8),
    "dominant_seventh": (0, 4, 1, -2),
    "major_seventh": (0, 4, 1, 5),
    "minor_seventh": (0, -3, 1, -2),
    "half_diminished_seventh": (0, -3, -6, -2),
    "diminished_seventh": (0, -3, -6, -9),
    "italian_sixth": (0, -10, -6),
    "french_sixth": (0, 4, -6, -2),
    "german_sixth": (0, -10, -6, -9),
}
QUALITIES = tuple(MEMBERS)
(
    MAJOR_TRIAD,
    MINOR_TRIAD,
    DIMINISHED_TRIAD,
    AUGMENTED_TRIAD,
    DOMINANT_SEVENTH,
    MAJOR_SEVENTH,
    MINOR_SEVENTH,
    HALF_DIMINISHED_SEVENTH,
    DIMINISHED_SEVENTH,
    ITALIAN_SIXTH,
    FRENCH_SIXTH,
    GERMAN_SIXTH,
) = range(len(QUALITIES))

BASS_ABOVE_ROOT = np.array([[7 * m[n % len(m)] % 12 for n in range(4)] for m in MEMBERS.values()])
"""Semitones from the root to the bass, by quality and inversion. A triad's fourth is its root."""

PITCH_CLASS_SETS = np.array(
    [np.bitwise_or.reduce(1 << (root + BASS_ABOVE_ROOT) % 12, axis=1) for root in range(12)]
)
"""The notes of each chord, by root and quality, as a number with one bit for each pitch class."""
