"""The density and the values of notes, in quarter notes (R-9 to R-40)."""

from typing import NamedTuple

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.histogram import Histogram, density_spread
from musfeat.features.jsymbolic.playing import (
    onsets,
    played,
)
from musfeat.features.statistics import group_deviations, normalised
from musfeat.runs import changes, run_lengths
from musfeat.score import Score
from musfeat.scores import ByPiece, Scores, batch_view

VALUE_NAMES = (
    *("thirty_second", "sixteenth", "eighth", "dotted_eighth", "quarter", "dotted_quarter"),
    *("half", "dotted_half", "whole", "dotted_whole", "breve", "dotted_breve"),
)
QUARTERS = np.array([0.125, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 12])
_HALFWAY = (QUARTERS[1:] + QUARTERS[:-1]) / 2


class Rounded(NamedTuple):
    """For each note, the nearest rhythmic value and how many quarter notes it lies from it."""

    value: ByPiece
    offset: ByPiece


class Runs(NamedTuple):
    kind: np.ndarray
    """Its rhythmic value, plus 12 for each earlier piece."""
    notes: ByPiece


@batch_view
def rounded(scores: Scores) -> Rounded:
    notes = played(scores)
    quarters = notes.duration / notes.pieces.each(notes.resolution)
    value = _HALFWAY.searchsorted(quarters, "right")
    return Rounded(notes.pieces(value), notes.pieces(abs(quarters - QUARTERS[value])))


@batch_view
def values(scores: Scores) -> Histogram:
    return Histogram(rounded(scores).value.tally(12), QUARTERS)


@batch_view
def runs(scores: Scores) -> Runs:
    notes, value = played(scores), rounded(scores).value.values
    starts = (changes(value) | notes.opens_line).nonzero()[0]
    pieces = notes.pieces.where(starts)
    return Runs(12 * pieces.index + value[starts], pieces(run_lengths(starts, len(value))))


def _density(scores: Scores) -> np.ndarray:
    notes = played(scores)
    return notes.pieces.count * notes.resolution / notes.length


@feature(jsymbolic="R-9", notation=True)
def total_number_of_notes(score: Score) -> float:
    """Number of notes, drums included."""
    return len(score.notes) + len(score.drums)


@feature(jsymbolic="R-10", notation=True)
def note_density_per_quarter_note(scores: Scores) -> np.ndarray:
    """Notes per quarter note."""
    return _density(scores)


@feature(jsymbolic="R-11", notation=True)
def note_density_per_quarter_note_per_voice(scores: Scores) -> np.ndarray:
    """Notes per quarter note, divided by the number of channels."""
    return _density(scores) / played(scores).channel_pieces.count


@feature(jsymbolic="R-12", notation=True)
def note_density_per_quarter_note_variability(scores: Scores) -> np.ndarray:
    """Standard deviation of the notes per quarter note, over windows of eight quarter notes.

    Differs from jSymbolic: here each note counts once, in the window where it starts, and a
    last window that is not whole is left out. jSymbolic appears to keep that window, and to
    count a note in every window that it touches.
    """
    notes, (order, _) = played(scores), onsets(scores)
    quarters = notes.onset[order] / notes.pieces.each(notes.resolution)
    return density_spread(notes.pieces(quarters), notes.length / notes.resolution, 8)


@feature(jsymbolic="R-13", columns=VALUE_NAMES, notation=True)
def rhythmic_value_histogram(scores: Scores) -> np.ndarray:
    """Fraction of the notes of each rhythmic value, from a thirty-second to a dotted breve.

    A note has the nearest of these twelve values, and the longer of two that are as near.
    """
    return values(scores).shares


@feature(jsymbolic="R-14", notation=True)
def range_of_rhythmic_values(scores: Scores) -> np.ndarray:
    """Steps in `rhythmic_value_histogram` from the shortest value present to the longest."""
    found = values(scores)
    return found.highest - found.lowest


@feature(jsymbolic="R-15", notation=True)
def number_of_different_rhythmic_values_present(scores: Scores) -> np.ndarray:
    """Number of the twelve rhythmic values that occur."""
    return values(scores).used


@feature(jsymbolic="R-16", notation=True)
def number_of_common_rhythmic_values_present(scores: Scores) -> np.ndarray:
    """Number of rhythmic values that each have at least 15% of the notes."""
    return values(scores).common(0.15)


@feature(jsymbolic="R-17", notation=True)
def prevalence_of_very_short_rhythmic_values(scores: Scores) -> np.ndarray:
    """Fraction of the notes whose rhythmic value is a sixteenth or shorter."""
    return values(scores).share_between(0, 1)


@feature(jsymbolic="R-18", notation=True)
def prevalence_of_short_rhythmic_values(scores: Scores) -> np.ndarray:
    """Fraction of the notes whose rhythmic value is an eighth or shorter."""
    return values(scores).share_between(0, 2)


@feature(jsymbolic="R-19", notation=True)
def prevalence_of_medium_rhythmic_values(scores: Scores) -> np.ndarray:
    """Fraction of the notes whose rhythmic value is from an eighth to a half."""
    return values(scores).share_between(2, 6)


@feature(jsymbolic="R-20", notation=True)
def prevalence_of_long_rhythmic_values(scores: Scores) -> np.ndarray:
    """Fraction of the notes whose rhythmic value is a half or longer."""
    return values(scores).share_between(6, 11)


@feature(jsymbolic="R-21", notation=True)
def prevalence_of_very_long_rhythmic_values(scores: Scores) -> np.ndarray:
    """Fraction of the notes whose rhythmic value is longer than a whole note."""
    return values(scores).share_between(9, 11)


@feature(jsymbolic="R-22", notation=True)
def prevalence_of_dotted_notes(scores: Scores) -> np.ndarray:
    """Fraction of the notes whose rhythmic value is dotted."""
    return values(scores).share(3, 5, 7, 9, 11)


@feature(jsymbolic="R-23", notation=True)
def shortest_rhythmic_value(scores: Scores) -> np.ndarray:
    """The shortest rhythmic value, in quarter notes."""
    return QUARTERS[values(scores).lowest]


@feature(jsymbolic="R-24", notation=True)
def longest_rhythmic_value(scores: Scores) -> np.ndarray:
    """The longest rhythmic value, in quarter notes."""
    return QUARTERS[values(scores).highest]


@feature(jsymbolic="R-25", notation=True)
def mean_rhythmic_value(scores: Scores) -> np.ndarray:
    """Mean rhythmic value, in quarter notes."""
    return values(scores).mean


@feature(jsymbolic="R-26", notation=True)
def most_common_rhythmic_value(scores: Scores) -> np.ndarray:
    """The commonest rhythmic value, in quarter notes."""
    return QUARTERS[values(scores).top]


@feature(jsymbolic="R-27", notation=True)
def prevalence_of_most_common_rhythmic_value(scores: Scores) -> np.ndarray:
    """Fraction of the notes that have the commonest rhythmic value."""
    return values(scores).top_share


@feature(jsymbolic="R-28", notation=True)
def relative_prevalence_of_most_common_rhythmic_values(scores: Scores) -> np.ndarray:
    """Notes of the second commonest rhythmic value, divided by those of the commonest.

    Differs from jSymbolic: where thirty-second notes are the commonest, it takes them for the
    second commonest too, and gives 1.
    """
    return values(scores).second_to_top


@feature(jsymbolic="R-29", notation=True)
def difference_between_most_common_rhythmic_values(scores: Scores) -> np.ndarray:
    """Steps in `rhythmic_value_histogram` between the two commonest values.

    Differs from jSymbolic: where thirty-second notes are the commonest, it takes them for the
    second commonest too, and gives 0. With only one value it gives the distance to the thirty-
    second note.
    """
    return values(scores).top_distance


@feature(jsymbolic="R-30", notation=True)
def rhythmic_value_variability(scores: Scores) -> np.ndarray:
    """Standard deviation of the rhythmic values, in quarter notes."""
    return values(scores).spread


@feature(jsymbolic="R-31", notation=True)
def rhythmic_value_skewness(scores: Scores) -> np.ndarray:
    """Skewness, as in `pitch_skewness`, of the rhythmic values in quarter notes."""
    return values(scores).skewness


@feature(jsymbolic="R-32", notation=True)
def rhythmic_value_kurtosis(scores: Scores) -> np.ndarray:
    """Kurtosis, as in `pitch_kurtosis`, of the rhythmic values in quarter notes."""
    return values(scores).kurtosis


@feature(jsymbolic="R-33", columns=VALUE_NAMES, notation=True)
def rhythmic_value_median_run_lengths_histogram(scores: Scores) -> np.ndarray:
    """Median length of the runs of each rhythmic value, scaled so that the twelve sum to 1.

    A run is notes of one value that follow each other or are struck together in a line.
    """
    kind, notes = runs(scores)
    count, limit = np.bincount(kind, minlength=12 * len(scores)), len(played(scores).onset) + 1
    ordered = np.sort(kind * limit + notes.values)
    middles = ordered.take(count.cumsum() - (count + 1) // 2, mode="clip") % limit
    return normalised((middles * (count > 0)).reshape(-1, 12), "no notes")


@feature(jsymbolic="R-34", notation=True)
def mean_rhythmic_value_run_length(scores: Scores) -> np.ndarray:
    """Mean number of notes in a run of one rhythmic value."""
    return runs(scores).notes.mean()


@feature(jsymbolic="R-35", notation=True)
def median_rhythmic_value_run_length(scores: Scores) -> np.ndarray:
    """Median number of notes in a run of one rhythmic value."""
    return runs(scores).notes.median()


@feature(jsymbolic="R-36", notation=True)
def variability_in_rhythmic_value_run_lengths(scores: Scores) -> np.ndarray:
    """Standard deviation of the number of notes in a run of one rhythmic value."""
    return runs(scores).notes.sample_deviation()


@feature(jsymbolic="R-37", columns=VALUE_NAMES, notation=True)
def rhythmic_value_variability_in_run_lengths_histogram(scores: Scores) -> np.ndarray:
    """Standard deviation of each rhythmic value's run lengths, scaled so that they sum to 1."""
    kind, notes = runs(scores)
    deviations = group_deviations(kind, notes.values, 12 * len(scores))
    return normalised(deviations.reshape(-1, 12), "no run lengths vary")


@feature(jsymbolic="R-38", notation=True)
def mean_rhythmic_value_offset(scores: Scores) -> np.ndarray:
    """Mean distance of the notes' durations from their rhythmic values, in quarter notes."""
    return rounded(scores).offset.mean()


@feature(jsymbolic="R-39", notation=True)
def median_rhythmic_value_offset(scores: Scores) -> np.ndarray:
    """Median distance of the notes' durations from their rhythmic values, in quarter notes."""
    return rounded(scores).offset.median()


@feature(jsymbolic="R-40", notation=True)
def variability_of_rhythmic_value_offsets(scores: Scores) -> np.ndarray:
    """Standard deviation of the distances of durations from rhythmic values, in quarter notes."""
    return rounded(scores).offset.sample_deviation()
