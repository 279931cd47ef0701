"""Intervals between pitches that sound together (C-1, C-2 and C-8 to C-26)."""

from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.histogram import Histogram, tally
from musfeat.features.jsymbolic.playing import MIDI_PITCHES, WRAPPED
from musfeat.features.jsymbolic.slices import slices
from musfeat.features.statistics import ratio
from musfeat.piece import view
from musfeat.runs import pairs
from musfeat.score import Score

INTERVAL_NAMES = ("P1", "m2", "M2", "m3", "M3", "P4", "tritone", "P5", "m6", "M6", "m7", "M7")


class Sounded(NamedTuple):
    weights: np.ndarray
    """The weight of each interval, indexed by its size in semitones."""
    minor_third_time: float
    major_third_time: float


@view
def sounded(score: Score) -> Sounded:
    cut = slices(score)
    weight = cut.tone_velocity * cut.duration[cut.tone_slice].astype(float)
    weights = np.zeros(MIDI_PITCHES)
    weights[0] = weight.dot(cut.tone_doubled)
    if not cut.has_chords:
        return Sounded(weights, 0, 0)
    present = np.zeros((12, len(cut.size)), bool)
    for lower, upper in pairs((cut.first_tone + cut.size)[cut.tone_slice]):
        semitones = cut.tone_pitch[upper] - cut.tone_pitch[lower]
        weights += np.bincount(semitones, weight[lower] + weight[upper], MIDI_PITCHES)
        present[WRAPPED[semitones], cut.tone_slice[lower]] = True
    return Sounded(weights, *present[3:5].dot(cut.duration) / np.add.reduce(cut.duration))


@view
def wrapped(score: Score) -> Histogram:
    weights = sounded(score).weights
    if not np.count_nonzero(weights):
        raise Undefined("no notes sound together")
    return tally(WRAPPED, weights=weights)


def _unisons(score: Score) -> float:
    total = wrapped(score).total
    return sounded(score).weights[0] / total


@feature(jsymbolic="C-1", columns=range(MIDI_PITCHES), notation=True)
def vertical_interval_histogram(score: Score) -> np.ndarray:
    """Share of the vertical intervals of each size in semitones.

    Every two pitches that sound together make an interval, and a pitch that several notes hold
    makes one unison. Each weighs its duration times the sum of its notes' velocities.
    """
    total = wrapped(score).total
    return sounded(score).weights / total


@feature(jsymbolic="C-2", columns=INTERVAL_NAMES, notation=True)
def wrapped_vertical_interval_histogram(score: Score) -> np.ndarray:
    """`vertical_interval_histogram` with octaves taken out: the wrapped intervals."""
    return wrapped(score).shares(12)


@feature(jsymbolic="C-8", notation=True)
def most_common_vertical_interval(score: Score) -> float:
    """Semitones in the weightiest wrapped vertical interval."""
    return wrapped(score).top


@feature(jsymbolic="C-9", notation=True)
def second_most_common_vertical_interval(score: Score) -> float:
    """Semitones in the second weightiest wrapped vertical interval."""
    return wrapped(score).second


@feature(jsymbolic="C-10", notation=True)
def distance_between_two_most_common_vertical_intervals(score: Score) -> float:
    """Difference in semitones between the two weightiest wrapped vertical intervals."""
    return wrapped(score).top_distance


@feature(jsymbolic="C-11", notation=True)
def prevalence_of_most_common_vertical_interval(score: Score) -> float:
    """Share of the weightiest wrapped vertical interval."""
    return wrapped(score).top_share


@feature(jsymbolic="C-12", notation=True)
def prevalence_of_second_most_common_vertical_interval(score: Score) -> float:
    """Share of the second weightiest wrapped vertical interval."""
    found = wrapped(score)
    return found.share(found.second)


@feature(jsymbolic="C-13", notation=True)
def prevalence_ratio_of_two_most_common_vertical_intervals(score: Score) -> float:
    """Share of the second weightiest wrapped vertical interval, divided by that of the first."""
    return wrapped(score).second_to_top


@feature(jsymbolic="C-14", notation=True)
def vertical_unisons(score: Score) -> float:
    """Share of the vertical intervals that are unisons."""
    return _unisons(score)


@feature(jsymbolic="C-15", notation=True)
def vertical_minor_seconds(score: Score) -> float:
    """Share of the wrapped vertical intervals that are minor seconds."""
    return wrapped(score).share(1)


@feature(jsymbolic="C-16", notation=True)
def vertical_thirds(score: Score) -> float:
    """Share of the wrapped vertical intervals that are minor or major thirds."""
    return wrapped(score).share(3, 4)


@feature(jsymbolic="C-17", notation=True)
def vertical_tritones(score: Score) -> float:
    """Share of the wrapped vertical intervals that are tritones."""
    return wrapped(score).share(6)


@feature(jsymbolic="C-18", notation=True)
def vertical_perfect_fourths(score: Score) -> float:
    """Share of the wrapped vertical intervals that are perfect fourths."""
    return wrapped(score).share(5)


@feature(jsymbolic="C-19", notation=True)
def vertical_perfect_fifths(score: Score) -> float:
    """Share of the wrapped vertical intervals that are perfect fifths."""
    return wrapped(score).share(7)


@feature(jsymbolic="C-20", notation=True)
def vertical_sixths(score: Score) -> float:
    """Share of the wrapped vertical intervals that are minor or major sixths."""
    return wrapped(score).share(8, 9)


@feature(jsymbolic="C-21", notation=True)
def vertical_sevenths(score: Score) -> float:
    """Share of the wrapped vertical intervals that are minor or major sevenths."""
    return wrapped(score).share(10, 11)


@feature(jsymbolic="C-22", notation=True)
def vertical_octaves(score: Score) -> float:
    """Share of the vertical intervals that are one octave or several."""
    return wrapped(score).share(0) - _unisons(score)


@feature(jsymbolic="C-23", notation=True)
def perfect_vertical_intervals(score: Score) -> float:
    """Share of the wrapped vertical intervals that are unisons, octaves, fourths or fifths."""
    return wrapped(score).share(0, 5, 7)


@feature(jsymbolic="C-24", notation=True)
def vertical_dissonance_ratio(score: Score) -> float:
    """Share of wrapped vertical seconds, tritones and sevenths, divided by that of the rest."""
    found = wrapped(score)
    return ratio(found.share(1, 2, 6, 10, 11), found.share(0, 3, 4, 5, 7, 8, 9), "no consonances")


@feature(jsymbolic="C-25")
def vertical_minor_third_prevalence(score: Score) -> float:
    """Fraction of the time, without rests, in which a wrapped minor third sounds."""
    return sounded(score).minor_third_time


@feature(jsymbolic="C-26")
def vertical_major_third_prevalence(score: Score) -> float:
    """Fraction of the time, without rests, in which a wrapped major third sounds."""
    return sounded(score).major_third_time
