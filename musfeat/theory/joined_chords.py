"""What sounds or is struck together in a batch of scores, for features that take `Scores`."""

from typing import NamedTuple

import numpy as np

from musfeat.scores import ByPiece, Groups, Scores, batch_view
from musfeat.theory.chords import Chords, spelled_chords
from musfeat.theory.slices import slices
from musfeat.theory.spelling import spelling
from musfeat.theory.struck import struck


class JoinedSlices(NamedTuple):
    """The `Slices` of each score, one after another."""

    pieces: Groups
    """The pieces of the slices."""
    slices: Groups
    """The slices of the entries of `pitch` and `struck`."""
    pitch: np.ndarray
    struck: np.ndarray
    note: np.ndarray
    """For each entry of `pitch`, its index into `Scores.notes`."""
    onset: np.ndarray
    """For each slice, as is `duration`."""
    duration: np.ndarray

    @property
    def entries(self) -> Groups:
        """The pieces of the entries of `pitch`."""
        return Groups.sized(self.pieces(self.slices.count).sum())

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
    note = scores.chosen_notes(lambda score: slices(score).note).values
    return JoinedSlices(
        size.pieces,
        Groups.sized(size.values),
        scores.notes.pitch[note],
        scores.gather(lambda score: slices(score).struck).values,
        note,
        scores.gather(lambda score: slices(score).onset).values,
        scores.gather(lambda score: slices(score).duration).values,
    )


@batch_view
def joined_chords(scores: Scores) -> Chords:
    """`slice_chords` for each score, lined up with `joined_slices`."""
    cut = joined_slices(scores)
    fifths = scores.of_notes(spelling)[cut.note]
    spelled = cut.pieces.each(scores.numbers(lambda score: score.spelled))
    return spelled_chords(cut.onset, cut.duration, cut.slices(fifths), spelled)


@batch_view
def struck_pitches(scores: Scores) -> ByPiece:
    """The `pitch` of `struck` for each score."""
    return scores.gather(lambda score: struck(score).pitch)


@batch_view
def joined_onsets(scores: Scores) -> JoinedOnsets:
    return JoinedOnsets(
        scores.gather(lambda score: struck(score).lowest),
        scores.gather(lambda score: struck(score).highest),
        scores.gather(lambda score: struck(score).size),
    )
