"""The note table. Times are in quarter notes from the start, pitches are sounding MIDI numbers."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from musfeat.tabular import Tabular

UNSPELLED = 99
"""In `Notes.fifths`, where the format gives no spelling."""

DEFAULT_VELOCITY = 64
"""The velocity of every note in a format that is notation and not a performance."""

SNARE_DRUM = 38
"""The General MIDI key of an unpitched note whose instrument the file does not number."""

# The bits of `Notes.marks`. They are plain integers because enum members are slow in NumPy.
STACCATO = 1
ACCENT = 2
TENUTO = 4
FERMATA = 8
TRILL = 16
ORNAMENT = 32  # any but a trill: mordent, turn, roll
SLUR_START = 64
SLUR_STOP = 128
TIED = 256  # written as several notes tied together
UNRELEASED = 512  # a MIDI note with no note-off: it lasts to the end of its track


@dataclass(eq=False)
class Notes(Tabular):
    """Parallel arrays, one entry a note, sorted by onset, then pitch, then voice.

    Equal times are equal floats, also across tuplets, so they can be compared with `==`.
    """

    onset: np.ndarray
    duration: np.ndarray
    end: np.ndarray
    pitch: np.ndarray
    fifths: np.ndarray
    """The spelling on the line of fifths: F is -1, C 0, G 1, F sharp 6, B flat -2."""
    part: np.ndarray
    """An index into `Score.parts`."""
    voice: np.ndarray
    """Numbered from 0 through the whole score: no two parts share a voice."""
    velocity: np.ndarray
    marks: np.ndarray
    order: np.ndarray
    """The place in the file, counting graces and drums too; in MIDI, by track and note-on."""

    def __len__(self) -> int:
        return len(self.onset)

    def records(self) -> list[dict[str, Any]]:
        columns = {field.name: getattr(self, field.name).tolist() for field in fields(self)}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def __getitem__(self, chosen: np.ndarray | slice) -> "Notes":
        return Notes(*(column[chosen] for column in vars(self).values()))
