"""What sounds or is struck together in a batch of scores, for features that take `Scores`."""

from typing import NamedTuple

import numpy as np

from musfeat.scores import ByPiece, Groups, Scores, batch_view
from musfeat.theory.slices import slices
from musfeat.theory.struck import struck


class JoinedSlices(NamedTuple):
    """The `Slices` of each score, one after another."""

    pieces: Groups
    """The pieces of the slices."""
    slices: Groups
    """The slices of the entries of `pitch` and `struck`."""
    pitch: np.ndarray
    struck: np.ndarray

    @property
    def lowest(self) -> np.ndarray:
        """For each slice, the index of its lowest note in `pitch`."""
        return self.slices.start

    @property
    def highest(self) -> np.ndarray:
        return self.slices.start + self.slices.count - 1

    @property
    def several(self) -> np.ndarray:
        """For each slice, whether it has more than one note."""
        return self.slices.count > 1


class JoinedOnsets(NamedTuple):
    """For each onset of `struck`, its lowest and highest pitch and its number of notes."""

    lowest: ByPiece
    highest: ByPiece
    size: ByPiece


@batch_view
def joined_slices(scores: Scores) -> JoinedSlices:
    size = scores.gather(lambda score: slices(score).size)
    pitch = scores.gather(lambda score: score.notes.pitch[slices(score).note])
    is_struck = scores.gather(lambda score: slices(score).struck)
    return JoinedSlices(size.pieces, Groups.sized(size.values), pitch.values, is_struck.values)


@batch_view
def joined_onsets(scores: Scores) -> JoinedOnsets:
    return JoinedOnsets(
        scores.gather(lambda score: struck(score).lowest),
        scores.gather(lambda score: struck(score).highest),
        scores.gather(lambda score: struck(score).size),
    )
