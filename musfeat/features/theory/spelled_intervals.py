"""Intervals by their spelling, which tells an augmented second from a minor third."""

import numpy as np

from musfeat.features.declaration import feature, fraction
from musfeat.features.statistics import Bins, shares, with_other
from musfeat.piece import view
from musfeat.score import Score
from musfeat.theory.names import interval_name
from musfeat.theory.slices import slices
from musfeat.theory.spelling import spelling, staff_steps

# From the diminished third to the augmented sixth, in order of size.
_FIFTHS = sorted(range(-10, 11), key=lambda fifths: (4 * fifths % 7, fifths))
_NAMES = with_other(map(interval_name, _FIFTHS))
_BINS = Bins(_FIFTHS)

_SIZES = ("2nd", "3rd", "4th", "5th", "6th", "7th", "octave", "wider")
_STEPS = [*(f"down_{size}" for size in _SIZES[::-1]), "unison", *(f"up_{size}" for size in _SIZES)]
_STEP_BINS = np.arange(len(_STEPS))


@view
def _melodic(score: Score) -> tuple[np.ndarray, np.ndarray]:
    """Each melodic interval in staff steps, and in fifths from its lower note to its upper."""
    semitones, spelled = score.melodic_intervals, spelling(score)
    before, after = score.successions
    fifths = spelled[after] - spelled[before]
    steps = staff_steps(semitones, fifths)
    return steps, np.where(2 * steps + np.sign(semitones) < 0, -fifths, fifths)


@feature(columns=_NAMES, notation=True)
def spelled_melodic_intervals(score: Score) -> np.ndarray:
    """Fraction of melodic intervals of each spelled kind, in all voices and either direction.

    Compound intervals count as simple ones.
    """
    return _BINS.shares(_melodic(score)[1])


@feature(columns=_STEPS, notation=True)
def melodic_staff_steps(score: Score) -> np.ndarray:
    """Fraction of melodic intervals in all voices by direction and size on the staff."""
    return shares(_STEP_BINS.take(_melodic(score)[0] + len(_SIZES), mode="clip"), len(_STEPS))


@feature(columns=("augmented", "diminished"), notation=True)
def altered_melodic_intervals(score: Score) -> tuple[float, float]:
    """Fraction of melodic intervals in all voices that are augmented, and diminished."""
    fifths = _melodic(score)[1]
    return fraction(fifths > 5), fraction(fifths < -5)


@feature(columns=_NAMES, notation=True)
def spelled_harmonic_intervals(score: Score) -> np.ndarray:
    """Fraction of the intervals above the lowest note that are of each spelled kind, by duration.

    Compound intervals count as simple ones.
    """
    cut, fifths = slices(score), spelling(score)
    weights = cut.duration[cut.slice]
    weights[cut.first] = 0
    return _BINS.shares(fifths[cut.note] - fifths[cut.bass][cut.slice], weights)


@feature(columns=_NAMES, notation=True)
def outer_voice_intervals(score: Score) -> np.ndarray:
    """Fraction of the time with each spelled interval between the lowest and the highest note.

    Compound intervals count as simple ones.
    """
    cut, fifths = slices(score), spelling(score)
    return _BINS.shares(fifths[cut.top] - fifths[cut.bass], cut.duration * (cut.size > 1))
