"""Pitches and keys on the line of fifths, where F is -1, C 0, G 1, F sharp 6 and B flat -2."""

LETTER_SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
LETTER_FIFTHS = {"F": -1, "C": 0, "G": 1, "D": 2, "A": 3, "E": 4, "B": 5}

ACCIDENTALS = {
    name: semitones
    for semitones, names in {
        -3: "triple-flat",
        -2: "flat-flat double-slash-flat flat-flat-up flat-flat-down",
        -1: "flat natural-flat three-quarters-flat flat-down slash-flat flat-3 flat-4",
        0: "natural quarter-flat natural-down flat-up koron flat-1 flat-2 sharp-1 sharp-2"
        " quarter-sharp",
        1: "sharp natural-sharp natural-up sharp-down sori slash-quarter-sharp sharp-3 sharp-5",
        2: "double-sharp sharp-sharp three-quarters-sharp sharp-up slash-sharp double-sharp-down",
        3: "triple-sharp double-sharp-up",
    }.items()
    for name in names.split()
}
"""The nearest semitone for each of MusicXML's accidentals. Quarter tones are rounded upward,
except "quarter-sharp": in Turkish scores, which give no <alter>, it is a ninth of a tone."""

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
