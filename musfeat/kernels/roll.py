"""A score as a sparse array of (beat, pitch class, octave)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from musfeat.notes import Notes

Values = Literal["on-off", "duration"]

PITCHES = 128
LONGEST = 4.0
"""In quarter notes. A longer note counts as this long, or it would outweigh all around it."""


@dataclass(frozen=True)
class Roll:
    """The cells at which notes start: parallel arrays, sorted by step and then by pitch.

    Octave and pitch class are held as one number, so that a shift carries from B over to C.
    """

    step: np.ndarray
    pitch: np.ndarray
    value: np.ndarray
    stop: np.ndarray
    """The first step at which the note no longer sounds."""

    def merged(self) -> "Roll":
        """The roll sorted, with cells at the same step and pitch merged into one."""
        places, which = np.unique(self.places, return_inverse=True)
        value, stop = np.zeros(len(places), np.float32), places // PITCHES + 1
        np.maximum.at(value, which, self.value.astype(np.float32))
        np.maximum.at(stop, which, self.stop)
        return Roll(places // PITCHES, places % PITCHES, value, stop)

    def __len__(self) -> int:
        return len(self.step)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Roll":
        return Roll(*(column[chosen].copy() for column in vars(self).values()))

    @property
    def coordinates(self) -> np.ndarray:
        """Rows of step, pitch class and octave, as `scipy.sparse.coo_array` takes them."""
        return np.stack([self.step, self.pitch % 12, self.pitch // 12])

    @property
    def places(self) -> np.ndarray:
        """One number for each cell's step and pitch."""
        return self.step * PITCHES + self.pitch

    def passages(self, cells: int) -> Iterator["Roll"]:
        """Split the roll into equal passages of up to about `cells` cells, between onsets."""
        ideal = np.linspace(0, len(self), -(-len(self) // cells), endpoint=False).astype(int)
        starts = np.unique(self.step.searchsorted(self.step[ideal])).tolist()
        for start, stop in zip(starts, [*starts[1:], len(self)], strict=False):
            yield self[start:stop]


@dataclass(frozen=True)
class Grid:
    """How notes become cells. A cell holds 1, or the square root of its note's duration."""

    resolution: int = 12
    """Steps per quarter note."""
    values: Values = "on-off"

    def steps(self, quarters: np.ndarray) -> np.ndarray:
        # Halves are rounded up. Rounding them to even would give equal rhythms different steps.
        return np.floor(quarters * self.resolution + 0.5 + 1e-6).astype(np.int64)

    def roll(self, notes: Notes) -> Roll:
        value = np.ones(len(notes))
        if self.values == "duration":
            value = np.sqrt(notes.duration.clip(1 / self.resolution, LONGEST))
        return Roll(self.steps(notes.onset), notes.pitch, value, self.steps(notes.end)).merged()

    @property
    def least_value(self) -> float:
        return self.resolution**-0.5 if self.values == "duration" else 1.0
