"""Intervals between pitches that sound together (C-1, C-2 and C-8 to C-26)."""

from typing import NamedTuple

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.histogram import Histogram
from musfeat.features.jsymbolic.playing import (
    MIDI_PITCHES,
    WRAPPED,
)
from musfeat.features.jsymbolic.slices import slices
from musfeat.features.statistics import ratios
from musfeat.runs import pairs
from musfeat.scores import Scores, batch_view, require

INTERVAL_NAMES = ("P1", "m2", "M2", "m3", "M3", "P4", "tritone", "P5", "m6", "M6", "m7", "M7")


class Sounded(NamedTuple):
    weights: np.ndarray
    """For each piece, the weight of each interval, indexed by its size in semitones."""
    minor_third_time: np.ndarray
    major_third_time: np.ndarray


@batch_view
def sounded(scores: Scores) -> Sounded:
    cut = slices(scores)
    weight = cut.tone_velocity * cut.duration[cut.tone_slice].astype(float)
    row, size = cut.pieces.index[cut.tone_slice] * MIDI_PITCHES, len(scores) * MIDI_PITCHES
    weights = np.bincount(row, weight * cut.tone_doubled, size)
    present = np.zeros((12, len(cut.size)), bool)
    for lower, upper in pairs((cut.first_tone + cut.size)[cut.tone_slice]):
        semitones = cut.tone_pitch[upper] - cut.tone_pitch[lower]
        np.add.at(weights, row[lower] + semitones, weight[lower] + weight[upper])
        present[WRAPPED[semitones], cut.tone_slice[lower]] = True
    ticks = cut.pieces(cut.duration).sum()
    thirds = (cut.pieces(cut.duration * present[n]).sum() / ticks for n in (3, 4))
    return Sounded(weights.reshape(-1, MIDI_PITCHES), *thirds)


@batch_view
def wrapped(scores: Scores) -> Histogram:
    weights = sounded(scores).weights
    require(weights.max(axis=1), "no notes sound together")
    return Histogram(np.stack([weights[:, n::12].sum(axis=1) for n in range(12)], axis=1))


def _unisons(scores: Scores) -> np.ndarray:
    total = wrapped(scores).total
    return sounded(scores).weights[:, 0] / total


@feature(jsymbolic="C-1", columns=range(MIDI_PITCHES), notation=True)
def vertical_interval_histogram(scores: Scores) -> np.ndarray:
    """Share of the vertical intervals of each size in semitones.

    Every two pitches that sound together make an interval, and a pitch that several notes hold
    makes one unison. Each weighs its duration times the sum of its notes' velocities.
    """
    total = wrapped(scores).total
    return sounded(scores).weights / total[:, None]


@feature(jsymbolic="C-2", columns=INTERVAL_NAMES, notation=True)
def wrapped_vertical_interval_histogram(scores: Scores) -> np.ndarray:
    """`vertical_interval_histogram` with octaves taken out: the wrapped intervals."""
    return wrapped(scores).shares


@feature(jsymbolic="C-8", notation=True)
def most_common_vertical_interval(scores: Scores) -> np.ndarray:
    """Semitones in the weightiest wrapped vertical interval."""
    return wrapped(scores).top


@feature(jsymbolic="C-9", notation=True)
def second_most_common_vertical_interval(scores: Scores) -> np.ndarray:
    """Semitones in the second weightiest wrapped vertical interval."""
    return wrapped(scores).second


@feature(jsymbolic="C-10", notation=True)
def distance_between_two_most_common_vertical_intervals(scores: Scores) -> np.ndarray:
    """Difference in semitones between the two weightiest wrapped vertical intervals."""
    return wrapped(scores).top_distance


@feature(jsymbolic="C-11", notation=True)
def prevalence_of_most_common_vertical_interval(scores: Scores) -> np.ndarray:
    """Share of the weightiest wrapped vertical interval."""
    return wrapped(scores).top_share


@feature(jsymbolic="C-12", notation=True)
def prevalence_of_second_most_common_vertical_interval(scores: Scores) -> np.ndarray:
    """Share of the second weightiest wrapped vertical interval."""
    return wrapped(scores).second_share


@feature(jsymbolic="C-13", notation=True)
def prevalence_ratio_of_two_most_common_vertical_intervals(scores: Scores) -> np.ndarray:
    """Share of the second weightiest wrapped vertical interval, divided by that of the first."""
    return wrapped(scores).second_to_top


@feature(jsymbolic="C-14", notation=True)
def vertical_unisons(scores: Scores) -> np.ndarray:
    """Share of the vertical intervals that are unisons."""
    return _unisons(scores)


@feature(jsymbolic="C-15", notation=True)
def vertical_minor_seconds(scores: Scores) -> np.ndarray:
    """Share of the wrapped vertical intervals that are minor seconds."""
    return wrapped(scores).share(1)


@feature(jsymbolic="C-16", notation=True)
def vertical_thirds(scores: Scores) -> np.ndarray:
    """Share of the wrapped vertical intervals that are minor or major thirds."""
    return wrapped(scores).share(3, 4)


@feature(jsymbolic="C-17", notation=True)
def vertical_tritones(scores: Scores) -> np.ndarray:
    """Share of the wrapped vertical intervals that are tritones."""
    return wrapped(scores).share(6)


@feature(jsymbolic="C-18", notation=True)
def vertical_perfect_fourths(scores: Scores) -> np.ndarray:
    """Share of the wrapped vertical intervals that are perfect fourths."""
    return wrapped(scores).share(5)


@feature(jsymbolic="C-19", notation=True)
def vertical_perfect_fifths(scores: Scores) -> np.ndarray:
    """Share of the wrapped vertical intervals that are perfect fifths."""
    return wrapped(scores).share(7)


@feature(jsymbolic="C-20", notation=True)
def vertical_sixths(scores: Scores) -> np.ndarray:
    """Share of the wrapped vertical intervals that are minor or major sixths."""
    return wrapped(scores).share(8, 9)


@feature(jsymbolic="C-21", notation=True)
def vertical_sevenths(scores: Scores) -> np.ndarray:
    """Share of the wrapped vertical intervals that are minor or major sevenths."""
    return wrapped(scores).share(10, 11)


@feature(jsymbolic="C-22", notation=True)
def vertical_octaves(scores: Scores) -> np.ndarray:
    """Share of the vertical intervals that are one octave or several."""
    return wrapped(scores).share(0) - _unisons(scores)


@feature(jsymbolic="C-23", notation=True)
def perfect_vertical_intervals(scores: Scores) -> np.ndarray:
    """Share of the wrapped vertical intervals that are unisons, octaves, fourths or fifths."""
    return wrapped(scores).share(0, 5, 7)


@feature(jsymbolic="C-24", notation=True)
def vertical_dissonance_ratio(scores: Scores) -> np.ndarray:
    """Share of wrapped vertical seconds, tritones and sevenths, divided by that of the rest."""
    found = wrapped(scores)
    return ratios(found.share(1, 2, 6, 10, 11), found.share(0, 3, 4, 5, 7, 8, 9), "no consonances")


@feature(jsymbolic="C-25", notation=True)
def vertical_minor_third_prevalence(scores: Scores) -> np.ndarray:
    """Fraction of the time, without rests, in which a wrapped minor third sounds."""
    return sounded(scores).minor_third_time


@feature(jsymbolic="C-26", notation=True)
def vertical_major_third_prevalence(scores: Scores) -> np.ndarray:
    """Fraction of the time, without rests, in which a wrapped major third sounds."""
    return sounded(scores).major_third_time
