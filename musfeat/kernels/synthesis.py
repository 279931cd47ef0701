"""Turn activations back into notes."""

from typing import NamedTuple

import numpy as np

from musfeat.kernels.coding import UNEXPLAINED, encode
from musfeat.kernels.roll import PITCHES, Grid, Roll
from musfeat.kernels.shapes import Kernels
from musfeat.notes import Notes

_LONGEST_GUESS = 2.0
"""In quarter notes."""
_SAME_HAND = 9
"""An on-off note lasts until another starts within this many semitones of it."""
_LOOK_AHEAD = 32


class Activations(NamedTuple):
    """Parallel arrays with, for each activation, its place, its kernel and its strength."""

    step: np.ndarray
    pitch: np.ndarray
    kernel: np.ndarray
    strength: np.ndarray


class Rebuilt(NamedTuple):
    """How well a sparse code reproduces its piece. Notes are compared by step and pitch."""

    notes: int
    recovered: int
    added: int
    """Notes that the piece does not have."""
    activations: int

    @property
    def share(self) -> float:
        return self.recovered / self.notes


def rebuild(notes: Notes, kernels: Kernels, grid: Grid) -> tuple[Roll, Rebuilt]:
    """Encode notes, and make a roll from the code alone."""
    roll = grid.roll(notes)
    cell, kernel, strength = encode(roll, kernels)
    made = summed(Activations(roll.step[cell], roll.pitch[cell], kernel, strength), kernels, grid)
    recovered = np.isin(grid.steps(notes.onset) * PITCHES + notes.pitch, made.places)
    added = ~np.isin(made.places, roll.places)
    return made, Rebuilt(len(notes), int(recovered.sum()), int(added.sum()), len(cell))


def summed(activations: Activations, kernels: Kernels, grid: Grid) -> Roll:
    """The sum of the shifted kernels, with a note in each cell that is strong enough."""
    kernel = activations.kernel
    step = activations.step[:, None] + kernels.step[kernel]
    pitch = activations.pitch[:, None] + kernels.pitch[kernel]
    value = activations.strength[:, None] * kernels.weight[kernel]
    playable = (pitch >= 0) & (pitch < PITCHES)
    places, which = np.unique((step * PITCHES + pitch)[playable], return_inverse=True)
    value = np.bincount(which, value[playable])
    strong = value >= (1 - UNEXPLAINED) * grid.least_value
    (step, pitch), value = np.divmod(places[strong], PITCHES), value[strong]
    if grid.values == "duration":
        return Roll(step, pitch, value, step + grid.steps(value**2).clip(1))
    return Roll(step, pitch, value, _legato(step, pitch, round(_LONGEST_GUESS * grid.resolution)))


def _legato(step: np.ndarray, pitch: np.ndarray, longest: int) -> np.ndarray:
    """Estimate where notes end, since on-off values store no durations."""
    stop = step + longest
    for ahead in range(1, _LOOK_AHEAD + 1):
        own, later = slice(None, -ahead), slice(ahead, None)
        ends = (step[later] > step[own]) & (abs(pitch[later] - pitch[own]) <= _SAME_HAND)
        stop[own] = np.where(ends, np.minimum(stop[own], step[later]), stop[own])
    return stop
