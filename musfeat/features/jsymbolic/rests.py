"""Rests in the whole piece and in single channels (R-41 to R-52)."""

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.playing import channels_sounding, played, spans
from musfeat.features.jsymbolic.slices import slices
from musfeat.features.statistics import mean, median, sample_deviation
from musfeat.piece import view
from musfeat.score import Score

SHORTEST_REST = 0.1


@view
def complete_gaps(score: Score) -> np.ndarray:
    """The silences before, between and after the slices, in ticks. Most are 0."""
    notes = played(score)
    if not notes.pitched:
        return np.array([notes.length])
    cut = slices(score)
    ends = np.concatenate(((0,), cut.start + cut.duration))
    return np.concatenate((cut.start, (notes.length,))) - ends


@view
def complete_rests(score: Score) -> np.ndarray:
    return _long_enough(complete_gaps(score) / score.resolution)


@view
def partial_rests(score: Score) -> np.ndarray:
    length, (channel, start, stop) = played(score).length, spans(score)
    same = channel[1:] == channel[:-1]
    before = start - np.concatenate(((0,), stop[:-1] * same))
    after = length - np.concatenate((stop[:-1][~same], stop[-1:]))
    return _long_enough(np.concatenate((before, after)) / score.resolution)


@view
def silent_ticks(score: Score) -> np.ndarray:
    """How many ticks each channel is silent."""
    notes, (channel, start, stop) = played(score), spans(score)
    return notes.length - np.bincount(channel, stop - start, notes.channels)


def _long_enough(quarters: np.ndarray) -> np.ndarray:
    return quarters[quarters >= SHORTEST_REST]


def _some(rests: np.ndarray) -> np.ndarray:
    if not len(rests):
        raise Undefined("no rests")
    return rests


@feature(jsymbolic="R-41")
def complete_rests_fraction(score: Score) -> float:
    """Fraction of the piece in which no pitched note sounds.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return np.add.reduce(complete_gaps(score)) / played(score).length


@feature(jsymbolic="R-42")
def partial_rests_fraction(score: Score) -> float:
    """Fraction of the piece in which at least one channel is silent.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return 1 - channels_sounding(score)[-1] / played(score).length


@feature(jsymbolic="R-43")
def average_rest_fraction_across_voices(score: Score) -> float:
    """Fraction of the piece in which a channel is silent, averaged over the channels.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return mean(silent_ticks(score)) / played(score).length


@feature(jsymbolic="R-44", notation=True)
def longest_complete_rest(score: Score) -> float:
    """Quarter notes in the longest complete rest, or 0 if there is none.

    A complete rest is a tenth of a quarter note or more in which no pitched note sounds.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return np.maximum.reduce(complete_rests(score), initial=0)


@feature(jsymbolic="R-45", notation=True)
def longest_partial_rest(score: Score) -> float:
    """Quarter notes in the longest partial rest, or 0 if there is none.

    A partial rest is a tenth of a quarter note or more in which one channel is silent.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return np.maximum.reduce(partial_rests(score), initial=0)


@feature(jsymbolic="R-46", notation=True)
def mean_complete_rest_duration(score: Score) -> float:
    """Mean duration of the complete rests, in quarter notes.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return mean(_some(complete_rests(score)))


@feature(jsymbolic="R-47", notation=True)
def mean_partial_rest_duration(score: Score) -> float:
    """Mean duration of the partial rests, in quarter notes.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return mean(_some(partial_rests(score)))


@feature(jsymbolic="R-48", notation=True)
def median_complete_rest_duration(score: Score) -> float:
    """Median duration of the complete rests, in quarter notes.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return median(_some(complete_rests(score)))


@feature(jsymbolic="R-49", notation=True)
def median_partial_rest_duration(score: Score) -> float:
    """Median duration of the partial rests, in quarter notes.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return median(_some(partial_rests(score)))


@feature(jsymbolic="R-50", notation=True)
def variability_of_complete_rest_durations(score: Score) -> float:
    """Standard deviation of the durations of the complete rests, in quarter notes.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return sample_deviation(_some(complete_rests(score)))


@feature(jsymbolic="R-51", notation=True)
def variability_of_partial_rest_durations(score: Score) -> float:
    """Standard deviation of the durations of the partial rests, in quarter notes.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return sample_deviation(_some(partial_rests(score)))


@feature(jsymbolic="R-52", notation=True)
def variability_across_voices_of_combined_rests(score: Score) -> float:
    """Standard deviation over the channels of their silent time, in quarter notes.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return sample_deviation(silent_ticks(score)) / score.resolution
