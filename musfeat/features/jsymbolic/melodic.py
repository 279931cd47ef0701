"""Melodic intervals and contour (M-1 to M-25)."""

from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.channels import steps
from musfeat.features.jsymbolic.histogram import Histogram, tally
from musfeat.features.jsymbolic.playing import MIDI_PITCHES, attacks, played, with_pitch
from musfeat.features.statistics import mean, ratio
from musfeat.piece import view
from musfeat.runs import changes
from musfeat.score import Score

LONGEST_RETURN = 16


class Arcs(NamedTuple):
    moves: int
    """How many intervals are not repeated notes."""
    turns: int
    semitones: int
    """The semitones covered by the arcs that end in a change of direction."""


@view
def intervals(score: Score) -> Histogram:
    size = steps(score).size
    if not len(size):
        raise Undefined("no melodic intervals")
    return tally(size, 17)


@view
def arcs(score: Score) -> Arcs:
    semitones, size, note = steps(score)
    moves = size.nonzero()[0]
    line = played(score).opens_line.cumsum()[note[moves]]
    starts = changes(2 * line + (semitones[moves] > 0)).nonzero()[0]
    line = line[starts]
    turns = line[1:] == line[:-1]
    covered = np.add.reduceat(size[moves], starts)[:-1].dot(turns)
    return Arcs(len(moves), int(np.count_nonzero(turns)), covered)


@feature(jsymbolic="M-1", columns=range(MIDI_PITCHES))
def melodic_interval_histogram(score: Score) -> np.ndarray:
    """Fraction of the melodic intervals of each size in semitones, rising or falling.

    An interval runs from one onset of a line to its next: from the last note of a chord to the
    first note of the next, in a MIDI file's order, and from top to bottom in notation.
    """
    return intervals(score).shares(MIDI_PITCHES)


@feature(jsymbolic="M-2")
def most_common_melodic_interval(score: Score) -> float:
    """Semitones in the commonest melodic interval."""
    return intervals(score).top


@feature(jsymbolic="M-3")
def mean_melodic_interval(score: Score) -> float:
    """Mean size of the melodic intervals, in semitones."""
    return intervals(score).mean


@feature(jsymbolic="M-4")
def number_of_common_melodic_intervals(score: Score) -> float:
    """Number of sizes that each have at least 9% of the melodic intervals."""
    return len(intervals(score).common(0.09))


@feature(jsymbolic="M-5")
def distance_between_most_prevalent_melodic_intervals(score: Score) -> float:
    """Difference in semitones between the two commonest melodic intervals."""
    return intervals(score).top_distance


@feature(jsymbolic="M-6")
def prevalence_of_most_common_melodic_interval(score: Score) -> float:
    """Fraction of melodic intervals that are of the commonest size."""
    return intervals(score).top_share


@feature(jsymbolic="M-7")
def relative_prevalence_of_most_common_melodic_intervals(score: Score) -> float:
    """Melodic intervals of the second commonest size, divided by those of the commonest."""
    return intervals(score).second_to_top


@feature(jsymbolic="M-8")
def amount_of_arpeggiation(score: Score) -> float:
    """Fraction of melodic intervals that are unisons, thirds, perfect fifths, sevenths, octaves
    or tenths.
    """
    return intervals(score).share(0, 3, 4, 7, 10, 11, 12, 15, 16)


@feature(jsymbolic="M-9")
def repeated_notes(score: Score) -> float:
    """Fraction of melodic intervals that repeat a pitch."""
    return intervals(score).share(0)


@feature(jsymbolic="M-10")
def chromatic_motion(score: Score) -> float:
    """Fraction of melodic intervals that are one semitone."""
    return intervals(score).share(1)


@feature(jsymbolic="M-11")
def stepwise_motion(score: Score) -> float:
    """Fraction of melodic intervals that are one or two semitones."""
    return intervals(score).share(1, 2)


@feature(jsymbolic="M-12")
def melodic_thirds(score: Score) -> float:
    """Fraction of melodic intervals that are three or four semitones."""
    return intervals(score).share(3, 4)


@feature(jsymbolic="M-13")
def melodic_perfect_fourths(score: Score) -> float:
    """Fraction of melodic intervals that are five semitones."""
    return intervals(score).share(5)


@feature(jsymbolic="M-14")
def melodic_tritones(score: Score) -> float:
    """Fraction of melodic intervals that are six semitones."""
    return intervals(score).share(6)


@feature(jsymbolic="M-15")
def melodic_perfect_fifths(score: Score) -> float:
    """Fraction of melodic intervals that are seven semitones."""
    return intervals(score).share(7)


@feature(jsymbolic="M-16")
def melodic_sixths(score: Score) -> float:
    """Fraction of melodic intervals that are eight or nine semitones."""
    return intervals(score).share(8, 9)


@feature(jsymbolic="M-17")
def melodic_sevenths(score: Score) -> float:
    """Fraction of melodic intervals that are ten or eleven semitones."""
    return intervals(score).share(10, 11)


@feature(jsymbolic="M-18")
def melodic_octaves(score: Score) -> float:
    """Fraction of melodic intervals that are an octave."""
    return intervals(score).share(12)


@feature(jsymbolic="M-19")
def melodic_large_intervals(score: Score) -> float:
    """Fraction of melodic intervals that are wider than an octave."""
    return intervals(score).share_between(13, 127)


@feature(jsymbolic="M-20")
def minor_major_melodic_third_ratio(score: Score) -> float:
    """Melodic minor thirds, divided by melodic major thirds."""
    counts = intervals(score).counts
    return ratio(counts[3], counts[4], "no melodic major thirds")


@feature(jsymbolic="M-21")
def melodic_embellishments(score: Score) -> float:
    """Fraction of all notes that are pitched and lie between notes three times as long or more.

    The neighbours are the longest notes at the onsets before and after, in the same channel.
    """
    notes, (order, attack, starts) = with_pitch(score), attacks(score)
    duration = notes.duration[order]
    # An empty place before and after each channel keeps channels apart.
    place = attack + notes.channel
    longest = np.full(place[-1] + 3, -1)
    longest[place[starts] + 1] = np.maximum.reduceat(duration, starts)
    between = np.minimum(longest[:-2], longest[2:])[place] >= 3 * duration
    return np.count_nonzero(between[: notes.pitched]) / len(order)


@feature(jsymbolic="M-22")
def direction_of_melodic_motion(score: Score) -> float:
    """Fraction of the rising and falling melodic intervals that rise."""
    rising = int(np.count_nonzero(steps(score).semitones > 0))
    return ratio(rising, arcs(score).moves, "no melodic motion")


@feature(jsymbolic="M-23")
def average_length_of_melodic_arcs(score: Score) -> float:
    """Rising and falling melodic intervals, divided by the changes of direction."""
    found = arcs(score)
    return ratio(found.moves, found.turns, "no melody changes direction")


@feature(jsymbolic="M-24")
def average_interval_spanned_by_melodic_arcs(score: Score) -> float:
    """Mean semitones that a line covers in one direction before it turns."""
    found = arcs(score)
    return ratio(found.semitones, found.turns, "no melody changes direction")


@feature(jsymbolic="M-25")
def melodic_pitch_variety(score: Score) -> float:
    """Mean number of onsets until a note's pitch returns in its channel, if it does within 16."""
    notes, (order, attack, _) = with_pitch(score), attacks(score)
    key = notes.channel * MIDI_PITCHES + notes.pitch[order]
    places = np.sort((key * (len(order) + LONGEST_RETURN) + attack)[: notes.pitched])
    waits = places.take(places.searchsorted(places, "right"), mode="clip") - places
    waits = waits[(waits > 0) & (waits <= LONGEST_RETURN)]
    if not len(waits):
        raise Undefined("no pitch returns")
    return mean(waits)
