"""Melodic intervals and contour (M-1 to M-25)."""

from typing import NamedTuple

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.channels import steps
from musfeat.features.jsymbolic.histogram import Histogram
from musfeat.features.jsymbolic.playing import (
    MIDI_PITCHES,
    attacks,
    played,
    with_pitch,
)
from musfeat.features.statistics import ratios
from musfeat.runs import changes, run_lengths
from musfeat.scores import Scores, batch_view

LONGEST_RETURN = 16


class Arcs(NamedTuple):
    moves: np.ndarray
    """How many intervals are not repeated notes."""
    turns: np.ndarray
    semitones: np.ndarray
    """The semitones covered by the arcs that end in a change of direction."""


@batch_view
def intervals(scores: Scores) -> Histogram:
    found = steps(scores)
    return Histogram(found.pieces(found.size).required("no melodic intervals").tally(MIDI_PITCHES))


@batch_view
def arcs(scores: Scores) -> Arcs:
    pieces, semitones, size, note = steps(scores)
    moves = size.nonzero()[0]
    line = played(scores).opens_line.cumsum()[note[moves]]
    starts = changes(2 * line + (semitones[moves] > 0)).nonzero()[0]
    line = line[starts]
    turning = (line[1:] == line[:-1]).nonzero()[0]
    covered = pieces.where(moves[starts[turning]])(np.add.reduceat(size[moves], starts)[turning])
    return Arcs(pieces.where(moves).count, covered.count, covered.sum())


@feature(jsymbolic="M-1", columns=range(MIDI_PITCHES), notation=True)
def melodic_interval_histogram(scores: Scores) -> np.ndarray:
    """Fraction of the melodic intervals of each size in semitones, rising or falling.

    An interval runs from one onset of a line to its next: from the last note of a chord to the
    first note of the next, in a MIDI file's order, and from top to bottom in notation.
    """
    return intervals(scores).shares


@feature(jsymbolic="M-2", notation=True)
def most_common_melodic_interval(scores: Scores) -> np.ndarray:
    """Semitones in the commonest melodic interval."""
    return intervals(scores).top


@feature(jsymbolic="M-3", notation=True)
def mean_melodic_interval(scores: Scores) -> np.ndarray:
    """Mean size of the melodic intervals, in semitones."""
    return intervals(scores).mean


@feature(jsymbolic="M-4", notation=True)
def number_of_common_melodic_intervals(scores: Scores) -> np.ndarray:
    """Number of sizes that each have at least 9% of the melodic intervals."""
    return intervals(scores).common(0.09)


@feature(jsymbolic="M-5", notation=True)
def distance_between_most_prevalent_melodic_intervals(scores: Scores) -> np.ndarray:
    """Difference in semitones between the two commonest melodic intervals."""
    return intervals(scores).top_distance


@feature(jsymbolic="M-6", notation=True)
def prevalence_of_most_common_melodic_interval(scores: Scores) -> np.ndarray:
    """Fraction of melodic intervals that are of the commonest size."""
    return intervals(scores).top_share


@feature(jsymbolic="M-7", notation=True)
def relative_prevalence_of_most_common_melodic_intervals(scores: Scores) -> np.ndarray:
    """Melodic intervals of the second commonest size, divided by those of the commonest."""
    return intervals(scores).second_to_top


@feature(jsymbolic="M-8", notation=True)
def amount_of_arpeggiation(scores: Scores) -> np.ndarray:
    """Fraction of melodic intervals that are unisons, thirds, perfect fifths, sevenths, octaves
    or tenths.
    """
    return intervals(scores).share(0, 3, 4, 7, 10, 11, 12, 15, 16)


@feature(jsymbolic="M-9", notation=True)
def repeated_notes(scores: Scores) -> np.ndarray:
    """Fraction of melodic intervals that repeat a pitch."""
    return intervals(scores).share(0)


@feature(jsymbolic="M-10", notation=True)
def chromatic_motion(scores: Scores) -> np.ndarray:
    """Fraction of melodic intervals that are one semitone."""
    return intervals(scores).share(1)


@feature(jsymbolic="M-11", notation=True)
def stepwise_motion(scores: Scores) -> np.ndarray:
    """Fraction of melodic intervals that are one or two semitones."""
    return intervals(scores).share(1, 2)


@feature(jsymbolic="M-12", notation=True)
def melodic_thirds(scores: Scores) -> np.ndarray:
    """Fraction of melodic intervals that are three or four semitones."""
    return intervals(scores).share(3, 4)


@feature(jsymbolic="M-13", notation=True)
def melodic_perfect_fourths(scores: Scores) -> np.ndarray:
    """Fraction of melodic intervals that are five semitones."""
    return intervals(scores).share(5)


@feature(jsymbolic="M-14", notation=True)
def melodic_tritones(scores: Scores) -> np.ndarray:
    """Fraction of melodic intervals that are six semitones."""
    return intervals(scores).share(6)


@feature(jsymbolic="M-15", notation=True)
def melodic_perfect_fifths(scores: Scores) -> np.ndarray:
    """Fraction of melodic intervals that are seven semitones."""
    return intervals(scores).share(7)


@feature(jsymbolic="M-16", notation=True)
def melodic_sixths(scores: Scores) -> np.ndarray:
    """Fraction of melodic intervals that are eight or nine semitones."""
    return intervals(scores).share(8, 9)


@feature(jsymbolic="M-17", notation=True)
def melodic_sevenths(scores: Scores) -> np.ndarray:
    """Fraction of melodic intervals that are ten or eleven semitones."""
    return intervals(scores).share(10, 11)


@feature(jsymbolic="M-18", notation=True)
def melodic_octaves(scores: Scores) -> np.ndarray:
    """Fraction of melodic intervals that are an octave."""
    return intervals(scores).share(12)


@feature(jsymbolic="M-19", notation=True)
def melodic_large_intervals(scores: Scores) -> np.ndarray:
    """Fraction of melodic intervals that are wider than an octave."""
    return intervals(scores).share_between(13, 127)


@feature(jsymbolic="M-20", notation=True)
def minor_major_melodic_third_ratio(scores: Scores) -> np.ndarray:
    """Melodic minor thirds, divided by melodic major thirds."""
    counts = intervals(scores).counts
    return ratios(counts[:, 3], counts[:, 4], "no melodic major thirds")


@feature(jsymbolic="M-21", notation=True)
def melodic_embellishments(scores: Scores) -> np.ndarray:
    """Fraction of all notes that are pitched and lie between notes three times as long or more.

    The neighbours are the longest notes at the onsets before and after, in the same channel.
    """
    notes, (order, attack, starts) = with_pitch(scores), attacks(scores)
    duration = notes.duration[order]
    # An empty place before and after each channel keeps channels apart.
    place = attack + notes.channels.index
    longest = np.full(place[-1] + 3, -1)
    longest[place[starts] + 1] = np.maximum.reduceat(duration, starts)
    between = np.minimum(longest[:-2], longest[2:])[place] >= 3 * duration
    return notes.pieces(between & notes.is_pitched).mean()


@feature(jsymbolic="M-22", notation=True)
def direction_of_melodic_motion(scores: Scores) -> np.ndarray:
    """Fraction of the rising and falling melodic intervals that rise."""
    found = steps(scores)
    return ratios(found.pieces(found.semitones > 0).sum(), arcs(scores).moves, "no melodic motion")


@feature(jsymbolic="M-23", notation=True)
def average_length_of_melodic_arcs(scores: Scores) -> np.ndarray:
    """Rising and falling melodic intervals, divided by the changes of direction."""
    found = arcs(scores)
    return ratios(found.moves, found.turns, "no melody changes direction")


@feature(jsymbolic="M-24", notation=True)
def average_interval_spanned_by_melodic_arcs(scores: Scores) -> np.ndarray:
    """Mean semitones that a line covers in one direction before it turns."""
    found = arcs(scores)
    return ratios(found.semitones, found.turns, "no melody changes direction")


@feature(jsymbolic="M-25", notation=True)
def melodic_pitch_variety(scores: Scores) -> np.ndarray:
    """Mean number of onsets until a note's pitch returns in its channel, if it does within 16."""
    notes, (order, attack, _) = with_pitch(scores), attacks(scores)
    key = notes.channels.index * MIDI_PITCHES + notes.pitch[order]
    places = np.sort((key * (len(order) + LONGEST_RETURN) + attack)[notes.pitched])
    starts = changes(places).nonzero()[0]
    waits = np.diff(places[starts], append=0).repeat(run_lengths(starts, len(places)))
    returns = notes.pitched_pieces(waits).where((waits > 0) & (waits <= LONGEST_RETURN))
    return returns.required("no pitch returns").mean()
