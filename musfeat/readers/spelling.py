"""Pitches and keys on the line of fifths, where F is -1, C 0, G 1, F sharp 6 and B flat -2."""

LETTER_SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
LETTER_FIFTHS = {"F": -1, "C": 0, "G": 1, "D": 2, "A": 3, "E": 4, "B": 5}

MODES = {
    "major": 0,
    "ionian": 0,
    "dorian": -2,
    "phrygian": -4,
    "lydian": 1,
    "mixolydian": -1,
    "minor": -3,
    "aeolian": -3,
    "locrian": -5,
}
"""The sharps that each mode has beyond the major key on the same tonic."""

MODE_BY_ABBREVIATION = {mode[:3]: mode for mode in MODES}


def spell(letter: str, alter: int, octave: int) -> tuple[int, int]:
    """The MIDI number and the fifths of a note; middle C is ("C", 0, 4)."""
    return 12 * (octave + 1) + LETTER_SEMITONES[letter] + alter, LETTER_FIFTHS[letter] + 7 * alter


def signature(sharps: int) -> dict[str, int]:
    """How a key signature alters each letter, in semitones. Flats count as negative."""
    return {letter: (sharps + 5 - fifths) // 7 for letter, fifths in LETTER_FIFTHS.items()}


def interval_fifths(semitones: int) -> int:
    """How far the usual spelling of an interval moves a note: -2 for a major second down."""
    return (7 * semitones + 5) % 12 - 5
