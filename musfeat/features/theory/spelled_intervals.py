"""Intervals by their spelling, which tells an augmented second from a minor third."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.statistics import Bins, with_other
from musfeat.scores import ByPiece, Scores, batch_view
from musfeat.theory.joined_chords import joined_slices
from musfeat.theory.names import interval_name
from musfeat.theory.spelling import spelling, staff_steps

# From the diminished third to the augmented sixth, in order of size.
_FIFTHS = sorted(range(-10, 11), key=lambda fifths: (4 * fifths % 7, fifths))
_NAMES = with_other(map(interval_name, _FIFTHS))
_BINS = Bins(_FIFTHS)

_SIZES = ("2nd", "3rd", "4th", "5th", "6th", "7th", "octave", "wider")
_STEPS = [*(f"down_{size}" for size in _SIZES[::-1]), "unison", *(f"up_{size}" for size in _SIZES)]
_STEP_BINS = np.arange(len(_STEPS))


@batch_view
def _melodic(scores: Scores) -> tuple[ByPiece, ByPiece]:
    """Each melodic interval in staff steps, and in fifths from its lower note to its upper."""
    before = scores.gather(lambda score: score.successions[0])
    after = scores.gather(lambda score: score.successions[1])
    pieces = before.required("no melodic intervals").pieces
    first, second = (
        each.values + pieces.each(scores.notes.pieces.start) for each in (before, after)
    )
    pitch, spelled = scores.notes.pitch, scores.of_notes(spelling)
    semitones, fifths = pitch[second] - pitch[first], spelled[second] - spelled[first]
    steps = staff_steps(semitones, fifths)
    return pieces(steps), pieces(np.where(2 * steps + np.sign(semitones) < 0, -fifths, fifths))


@feature(columns=_NAMES, notation=True)
def spelled_melodic_intervals(scores: Scores) -> np.ndarray:
    """Fraction of melodic intervals of each spelled kind, in all voices and either direction.

    Compound intervals count as simple ones.
    """
    return _BINS.shares_by_piece(_melodic(scores)[1])


@feature(columns=_STEPS, notation=True)
def melodic_staff_steps(scores: Scores) -> np.ndarray:
    """Fraction of melodic intervals in all voices by direction and size on the staff."""
    steps = _melodic(scores)[0]
    return steps.pieces(_STEP_BINS.take(steps.values + len(_SIZES), mode="clip")).shares(
        len(_STEPS)
    )


@feature(columns=("augmented", "diminished"), notation=True)
def altered_melodic_intervals(scores: Scores) -> np.ndarray:
    """Fraction of melodic intervals in all voices that are augmented, and diminished."""
    fifths = _melodic(scores)[1]
    altered = fifths.values > 5, fifths.values < -5
    return np.column_stack([fifths.pieces(each).fraction() for each in altered])


@feature(columns=_NAMES, notation=True)
def spelled_harmonic_intervals(scores: Scores) -> np.ndarray:
    """Fraction of the intervals above the lowest note that are of each spelled kind, by duration.

    Compound intervals count as simple ones.
    """
    cut = joined_slices(scores)
    fifths, weights = scores.of_notes(spelling)[cut.note], cut.slices.each(cut.duration)
    weights[cut.lowest] = 0
    return _BINS.shares_by_piece(cut.entries(fifths - cut.slices.each(fifths[cut.lowest])), weights)


@feature(columns=_NAMES, notation=True)
def outer_voice_intervals(scores: Scores) -> np.ndarray:
    """Fraction of the time with each spelled interval between the lowest and the highest note.

    Compound intervals count as simple ones.
    """
    cut = joined_slices(scores)
    fifths = scores.of_notes(spelling)[cut.note]
    intervals = cut.pieces(fifths[cut.highest] - fifths[cut.lowest])
    return _BINS.shares_by_piece(intervals, cut.duration * cut.several)
