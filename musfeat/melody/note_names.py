"""Notes by name, with their octave."""

from musfeat.notes import UNSPELLED
from musfeat.theory.names import pitch_name, simplest_fifths


def note_name(pitch: int, fifths: int) -> str:
    """The octave goes with the letter: B#3 is MIDI 60. An unspelled note gets the usual name."""
    if fifths == UNSPELLED:
        fifths = simplest_fifths(pitch % 12)
    return f"{pitch_name(fifths)}{(pitch - (fifths + 1) // 7) // 12 - 1}"
