"""Which notes belong to their chord, and what kind of non-chord note each of the others is.

Voices are not used. A note is reached by step if a note within two semitones of it ends where
it starts, and left by step if one starts where it ends.
"""

import numpy as np

from musfeat.theory.harmony.decoding import Labelled
from musfeat.theory.harmony.frames import ABOVE, BELOW, SAME, Frames
from musfeat.theory.harmony.qualities import PITCH_CLASS_SETS

ROLES = (
    *("chord_note", "suspension", "pedal", "anticipation"),
    *("passing", "neighbour", "appoggiatura", "escape", "other"),
)


def note_roles(frames: Frames, harmonies: Labelled) -> tuple[np.ndarray, np.ndarray]:
    """For each note, the harmony in which it starts and an index into ROLES."""
    opens = np.zeros(len(frames), bool)
    opens[harmonies.first_frame] = True
    of_frame, timeline = opens.cumsum() - 1, frames.timeline
    chord_notes = PITCH_CLASS_SETS[harmonies.root, harmonies.quality][of_frame]
    first, last, bit = frames.first_frame, frames.last_frame, 1 << frames.pitch_class

    def in_chord(frame: np.ndarray) -> np.ndarray:
        return chord_notes[frame] & bit > 0

    reached, left = frames.reached_from, frames.left_to
    from_below, from_above, repeats = reached & BELOW > 0, reached & ABOVE > 0, reached & SAME > 0
    to_below, to_above, is_repeated = left & BELOW > 0, left & ABOVE > 0, left & SAME > 0
    resolves = to_below | to_above
    at_start, at_end = in_chord(first), in_chord(last)
    is_bass = frames.pitch == frames.lowest[last]
    prepared = at_start | repeats & opens[first] & in_chord(timeline.earlier(1)[first])
    rules = [
        at_start & (at_end | ~resolves & ~is_bass),
        prepared & resolves,
        is_bass & (at_start | repeats & is_repeated),
        (at_end | is_repeated & in_chord(timeline.later(1)[last])),
        from_below & to_above | from_above & to_below,
        from_below & to_below | from_above & to_above,
        resolves,
        from_below | from_above,
    ]
    return of_frame[first], np.select(rules, range(len(rules)), len(rules))
