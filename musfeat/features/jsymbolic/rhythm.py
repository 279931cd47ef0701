"""The density and the values of notes, in quarter notes (R-9 to R-40)."""

from typing import NamedTuple

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.histogram import Histogram, density_spread
from musfeat.features.jsymbolic.playing import onsets, played
from musfeat.features.statistics import group_deviations, mean, median, normalised, sample_deviation
from musfeat.piece import view
from musfeat.runs import changes, run_lengths
from musfeat.score import Score

VALUE_NAMES = (
    *("thirty_second", "sixteenth", "eighth", "dotted_eighth", "quarter", "dotted_quarter"),
    *("half", "dotted_half", "whole", "dotted_whole", "breve", "dotted_breve"),
)
QUARTERS = (0.125, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 12)
_QUARTERS = np.array(QUARTERS)
_HALFWAY = (_QUARTERS[1:] + _QUARTERS[:-1]) / 2


class Rounded(NamedTuple):
    """For each note, the nearest rhythmic value and how many quarter notes it lies from it."""

    value: np.ndarray
    offset: np.ndarray


class Runs(NamedTuple):
    value: np.ndarray
    notes: np.ndarray


@view
def rounded(score: Score) -> Rounded:
    quarters = played(score).duration / score.resolution
    value = _HALFWAY.searchsorted(quarters, "right")
    return Rounded(value, abs(quarters - _QUARTERS[value]))


@view
def values(score: Score) -> Histogram:
    return Histogram(np.bincount(rounded(score).value, minlength=12).tolist(), QUARTERS)


@view
def runs(score: Score) -> Runs:
    value = rounded(score).value
    starts = (changes(value) | played(score).opens_line).nonzero()[0]
    return Runs(value[starts], run_lengths(starts, len(value)))


def _density(score: Score) -> float:
    notes = played(score)
    return len(notes.onset) * score.resolution / notes.length


@feature(jsymbolic="R-9")
def total_number_of_notes(score: Score) -> float:
    """Number of notes, drums included."""
    return len(score.notes) + len(score.drums)


@feature(jsymbolic="R-10", notation=True)
def note_density_per_quarter_note(score: Score) -> float:
    """Notes per quarter note."""
    return _density(score)


@feature(jsymbolic="R-11", notation=True)
def note_density_per_quarter_note_per_voice(score: Score) -> float:
    """Notes per quarter note, divided by the number of channels."""
    return _density(score) / played(score).channels


@feature(jsymbolic="R-12", notation=True)
def note_density_per_quarter_note_variability(score: Score) -> float:
    """Standard deviation of the notes per quarter note, over windows of eight quarter notes.

    Differs from jSymbolic: here each note counts once, in the window where it starts, and a
    last window that is not whole is left out. jSymbolic appears to keep that window, and to
    count a note in every window that it touches.
    """
    notes, (order, _) = played(score), onsets(score)
    return density_spread(notes.onset[order] / score.resolution, notes.length / score.resolution, 8)


@feature(jsymbolic="R-13", columns=VALUE_NAMES, notation=True)
def rhythmic_value_histogram(score: Score) -> np.ndarray:
    """Fraction of the notes of each rhythmic value, from a thirty-second to a dotted breve.

    A note has the nearest of these twelve values, and the longer of two that are as near.
    """
    return values(score).shares(12)


@feature(jsymbolic="R-14", notation=True)
def range_of_rhythmic_values(score: Score) -> float:
    """Steps in `rhythmic_value_histogram` from the shortest value present to the longest."""
    used = values(score).used
    return used[-1] - used[0]


@feature(jsymbolic="R-15", notation=True)
def number_of_different_rhythmic_values_present(score: Score) -> float:
    """Number of the twelve rhythmic values that occur."""
    return len(values(score).used)


@feature(jsymbolic="R-16", notation=True)
def number_of_common_rhythmic_values_present(score: Score) -> float:
    """Number of rhythmic values that each have at least 15% of the notes."""
    return len(values(score).common(0.15))


@feature(jsymbolic="R-17", notation=True)
def prevalence_of_very_short_rhythmic_values(score: Score) -> float:
    """Fraction of the notes whose rhythmic value is a sixteenth or shorter."""
    return values(score).share_between(0, 1)


@feature(jsymbolic="R-18", notation=True)
def prevalence_of_short_rhythmic_values(score: Score) -> float:
    """Fraction of the notes whose rhythmic value is an eighth or shorter."""
    return values(score).share_between(0, 2)


@feature(jsymbolic="R-19", notation=True)
def prevalence_of_medium_rhythmic_values(score: Score) -> float:
    """Fraction of the notes whose rhythmic value is from an eighth to a half."""
    return values(score).share_between(2, 6)


@feature(jsymbolic="R-20", notation=True)
def prevalence_of_long_rhythmic_values(score: Score) -> float:
    """Fraction of the notes whose rhythmic value is a half or longer."""
    return values(score).share_between(6, 11)


@feature(jsymbolic="R-21", notation=True)
def prevalence_of_very_long_rhythmic_values(score: Score) -> float:
    """Fraction of the notes whose rhythmic value is longer than a whole note."""
    return values(score).share_between(9, 11)


@feature(jsymbolic="R-22", notation=True)
def prevalence_of_dotted_notes(score: Score) -> float:
    """Fraction of the notes whose rhythmic value is dotted."""
    return values(score).share(3, 5, 7, 9, 11)


@feature(jsymbolic="R-23", notation=True)
def shortest_rhythmic_value(score: Score) -> float:
    """The shortest rhythmic value, in quarter notes."""
    return QUARTERS[values(score).used[0]]


@feature(jsymbolic="R-24", notation=True)
def longest_rhythmic_value(score: Score) -> float:
    """The longest rhythmic value, in quarter notes."""
    return QUARTERS[values(score).used[-1]]


@feature(jsymbolic="R-25", notation=True)
def mean_rhythmic_value(score: Score) -> float:
    """Mean rhythmic value, in quarter notes."""
    return values(score).mean


@feature(jsymbolic="R-26", notation=True)
def most_common_rhythmic_value(score: Score) -> float:
    """The commonest rhythmic value, in quarter notes."""
    return QUARTERS[values(score).top]


@feature(jsymbolic="R-27", notation=True)
def prevalence_of_most_common_rhythmic_value(score: Score) -> float:
    """Fraction of the notes that have the commonest rhythmic value."""
    return values(score).top_share


@feature(jsymbolic="R-28", notation=True)
def relative_prevalence_of_most_common_rhythmic_values(score: Score) -> float:
    """Notes of the second commonest rhythmic value, divided by those of the commonest.

    Differs from jSymbolic: where thirty-second notes are the commonest, it takes them for the
    second commonest too, and gives 1.
    """
    return values(score).second_to_top


@feature(jsymbolic="R-29", notation=True)
def difference_between_most_common_rhythmic_values(score: Score) -> float:
    """Steps in `rhythmic_value_histogram` between the two commonest values.

    Differs from jSymbolic: where thirty-second notes are the commonest, it takes them for the
    second commonest too, and gives 0. With only one value it gives the distance to the thirty-
    second note.
    """
    return values(score).top_distance


@feature(jsymbolic="R-30", notation=True)
def rhythmic_value_variability(score: Score) -> float:
    """Standard deviation of the rhythmic values, in quarter notes."""
    return values(score).spread


@feature(jsymbolic="R-31", notation=True)
def rhythmic_value_skewness(score: Score) -> float:
    """Skewness, as in `pitch_skewness`, of the rhythmic values in quarter notes."""
    return values(score).skewness


@feature(jsymbolic="R-32", notation=True)
def rhythmic_value_kurtosis(score: Score) -> float:
    """Kurtosis, as in `pitch_kurtosis`, of the rhythmic values in quarter notes."""
    return values(score).kurtosis


@feature(jsymbolic="R-33", columns=VALUE_NAMES, notation=True)
def rhythmic_value_median_run_lengths_histogram(score: Score) -> list[float]:
    """Median length of the runs of each rhythmic value, scaled so that the twelve sum to 1.

    A run is notes of one value that follow each other or are struck together in a line.
    """
    value, notes = runs(score)
    count = np.bincount(value, minlength=12)
    middles = notes[np.lexsort((notes, value))].take(count.cumsum() - (count + 1) // 2, mode="clip")
    return normalised((middles * (count > 0)).tolist(), "no notes")


@feature(jsymbolic="R-34", notation=True)
def mean_rhythmic_value_run_length(score: Score) -> float:
    """Mean number of notes in a run of one rhythmic value."""
    return mean(runs(score).notes)


@feature(jsymbolic="R-35", notation=True)
def median_rhythmic_value_run_length(score: Score) -> float:
    """Median number of notes in a run of one rhythmic value."""
    return median(runs(score).notes)


@feature(jsymbolic="R-36", notation=True)
def variability_in_rhythmic_value_run_lengths(score: Score) -> float:
    """Standard deviation of the number of notes in a run of one rhythmic value."""
    return sample_deviation(runs(score).notes)


@feature(jsymbolic="R-37", columns=VALUE_NAMES, notation=True)
def rhythmic_value_variability_in_run_lengths_histogram(score: Score) -> list[float]:
    """Standard deviation of each rhythmic value's run lengths, scaled so that they sum to 1."""
    return normalised(group_deviations(*runs(score), 12).tolist(), "no run lengths vary")


@feature(jsymbolic="R-38", notation=True)
def mean_rhythmic_value_offset(score: Score) -> float:
    """Mean distance of the notes' durations from their rhythmic values, in quarter notes."""
    return mean(rounded(score).offset)


@feature(jsymbolic="R-39", notation=True)
def median_rhythmic_value_offset(score: Score) -> float:
    """Median distance of the notes' durations from their rhythmic values, in quarter notes."""
    return median(rounded(score).offset)


@feature(jsymbolic="R-40", notation=True)
def variability_of_rhythmic_value_offsets(score: Score) -> float:
    """Standard deviation of the distances of durations from rhythmic values, in quarter notes."""
    return sample_deviation(rounded(score).offset)
