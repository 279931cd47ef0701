"""Beat histograms at a standard tempo (R-53 to R-66) and the piece's own (RT-16 to RT-29)."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.pulses import RATES, standard_pulses, timed_pulses
from musfeat.scores import Scores


@feature(jsymbolic="RT-16", columns=RATES, notation=True)
def beat_histogram(scores: Scores) -> np.ndarray:
    """How strongly onsets recur at each rate from 40 to 200 a minute; the strengths sum to 1.

    Every two notes add the product of their loudness to the slowest rate whose period, rounded
    down to ticks, is no longer than the time between them. The whole piece is taken at one
    tempo, its length in quarter notes over its length in minutes.
    """
    return timed_pulses(scores).shares


@feature(jsymbolic="RT-17", notation=True)
def number_of_strong_rhythmic_pulses(scores: Scores) -> np.ndarray:
    """Number of peaks of `beat_histogram` that are stronger than 0.1.

    Going up through the rates above the threshold, of two adjacent ones the stronger stays.
    """
    return timed_pulses(scores).peak_count(0.1)


@feature(jsymbolic="RT-18", notation=True)
def number_of_moderate_rhythmic_pulses(scores: Scores) -> np.ndarray:
    """Number of peaks of `beat_histogram` that are stronger than 0.01."""
    return timed_pulses(scores).peak_count(0.01)


@feature(jsymbolic="RT-19", notation=True)
def number_of_relatively_strong_rhythmic_pulses(scores: Scores) -> np.ndarray:
    """Number of peaks of `beat_histogram` with over 30% of the strength of the strongest."""
    return timed_pulses(scores).relatively_strong[0].count


@feature(jsymbolic="RT-20", notation=True)
def strongest_rhythmic_pulse(scores: Scores) -> np.ndarray:
    """The rate a minute of the strongest peak of `beat_histogram`."""
    return timed_pulses(scores).strongest.rate


@feature(jsymbolic="RT-21", notation=True)
def second_strongest_rhythmic_pulse(scores: Scores) -> np.ndarray:
    """The rate a minute of the second strongest peak of `beat_histogram`."""
    return timed_pulses(scores).second.rate


@feature(jsymbolic="RT-22", notation=True)
def harmonicity_of_two_strongest_rhythmic_pulses(scores: Scores) -> np.ndarray:
    """The faster of the two strongest peaks of `beat_histogram`, divided by the slower."""
    return timed_pulses(scores).harmonicity


@feature(jsymbolic="RT-23", notation=True)
def strength_of_strongest_rhythmic_pulse(scores: Scores) -> np.ndarray:
    """Strength of the strongest peak of `beat_histogram`."""
    return timed_pulses(scores).strongest.strength


@feature(jsymbolic="RT-24", notation=True)
def strength_of_second_strongest_rhythmic_pulse(scores: Scores) -> np.ndarray:
    """Strength of the second strongest peak of `beat_histogram`."""
    return timed_pulses(scores).second.strength


@feature(jsymbolic="RT-25", notation=True)
def strength_ratio_of_two_strongest_rhythmic_pulses(scores: Scores) -> np.ndarray:
    """Strength of the strongest peak of `beat_histogram`, divided by that of the second."""
    pulses = timed_pulses(scores)
    return pulses.strongest.strength / pulses.second.strength


@feature(jsymbolic="RT-26", notation=True)
def combined_strength_of_two_strongest_rhythmic_pulses(scores: Scores) -> np.ndarray:
    """Sum of the strengths of the two strongest peaks of `beat_histogram`."""
    pulses = timed_pulses(scores)
    return pulses.strongest.strength + pulses.second.strength


@feature(jsymbolic="RT-27", notation=True)
def rhythmic_variability(scores: Scores) -> np.ndarray:
    """Standard deviation of the 161 strengths of `beat_histogram`."""
    return timed_pulses(scores).spread


@feature(jsymbolic="RT-28", notation=True)
def rhythmic_looseness(scores: Scores) -> np.ndarray:
    """Mean width of the relatively strong peaks of `beat_histogram`, at 30% of their height."""
    return timed_pulses(scores).looseness


@feature(jsymbolic="RT-29", notation=True)
def polyrhythms(scores: Scores) -> np.ndarray:
    """Fraction of the relatively strong peaks of `beat_histogram` that fit the strongest.

    A peak fits if it is within 3 of a whole rate that is the strongest multiplied or divided by
    1, 2, 3, 4, 6 or 8. So, as in jSymbolic's output and despite the name, a low value means
    polyrhythm.
    """
    return timed_pulses(scores).related_share


@feature(jsymbolic="R-53", columns=RATES, notation=True)
def beat_histogram_tempo_standardized(scores: Scores) -> np.ndarray:
    """`beat_histogram` at 120 quarter notes a minute."""
    return standard_pulses(scores).shares


@feature(jsymbolic="R-54", notation=True)
def number_of_strong_rhythmic_pulses_tempo_standardized(scores: Scores) -> np.ndarray:
    """`number_of_strong_rhythmic_pulses` at 120 quarter notes a minute."""
    return standard_pulses(scores).peak_count(0.1)


@feature(jsymbolic="R-55", notation=True)
def number_of_moderate_rhythmic_pulses_tempo_standardized(scores: Scores) -> np.ndarray:
    """`number_of_moderate_rhythmic_pulses` at 120 quarter notes a minute."""
    return standard_pulses(scores).peak_count(0.01)


@feature(jsymbolic="R-56", notation=True)
def number_of_relatively_strong_rhythmic_pulses_tempo_standardized(scores: Scores) -> np.ndarray:
    """`number_of_relatively_strong_rhythmic_pulses` at 120 quarter notes a minute."""
    return standard_pulses(scores).relatively_strong[0].count


@feature(jsymbolic="R-57", notation=True)
def strongest_rhythmic_pulse_tempo_standardized(scores: Scores) -> np.ndarray:
    """`strongest_rhythmic_pulse` at 120 quarter notes a minute."""
    return standard_pulses(scores).strongest.rate


@feature(jsymbolic="R-58", notation=True)
def second_strongest_rhythmic_pulse_tempo_standardized(scores: Scores) -> np.ndarray:
    """`second_strongest_rhythmic_pulse` at 120 quarter notes a minute."""
    return standard_pulses(scores).second.rate


@feature(jsymbolic="R-59", notation=True)
def harmonicity_of_two_strongest_rhythmic_pulses_tempo_standardized(scores: Scores) -> np.ndarray:
    """`harmonicity_of_two_strongest_rhythmic_pulses` at 120 quarter notes a minute."""
    return standard_pulses(scores).harmonicity


@feature(jsymbolic="R-60", notation=True)
def strength_of_strongest_rhythmic_pulse_tempo_standardized(scores: Scores) -> np.ndarray:
    """`strength_of_strongest_rhythmic_pulse` at 120 quarter notes a minute."""
    return standard_pulses(scores).strongest.strength


@feature(jsymbolic="R-61", notation=True)
def strength_of_second_strongest_rhythmic_pulse_tempo_standardized(scores: Scores) -> np.ndarray:
    """`strength_of_second_strongest_rhythmic_pulse` at 120 quarter notes a minute."""
    return standard_pulses(scores).second.strength


@feature(jsymbolic="R-62", notation=True)
def strength_ratio_of_two_strongest_rhythmic_pulses_tempo_standardized(
    scores: Scores,
) -> np.ndarray:
    """`strength_ratio_of_two_strongest_rhythmic_pulses` at 120 quarter notes a minute."""
    pulses = standard_pulses(scores)
    return pulses.strongest.strength / pulses.second.strength


@feature(jsymbolic="R-63", notation=True)
def combined_strength_of_two_strongest_rhythmic_pulses_tempo_standardized(
    scores: Scores,
) -> np.ndarray:
    """`combined_strength_of_two_strongest_rhythmic_pulses` at 120 quarter notes a minute."""
    pulses = standard_pulses(scores)
    return pulses.strongest.strength + pulses.second.strength


@feature(jsymbolic="R-64", notation=True)
def rhythmic_variability_tempo_standardized(scores: Scores) -> np.ndarray:
    """`rhythmic_variability` at 120 quarter notes a minute."""
    return standard_pulses(scores).spread


@feature(jsymbolic="R-65", notation=True)
def rhythmic_looseness_tempo_standardized(scores: Scores) -> np.ndarray:
    """`rhythmic_looseness` at 120 quarter notes a minute."""
    return standard_pulses(scores).looseness


@feature(jsymbolic="R-66", notation=True)
def polyrhythms_tempo_standardized(scores: Scores) -> np.ndarray:
    """`polyrhythms` at 120 quarter notes a minute."""
    return standard_pulses(scores).related_share
