"""How many channels there are, and how they differ (T-1 to T-18)."""

from itertools import pairwise

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature, fraction
from musfeat.features.jsymbolic.channels import channels, steps
from musfeat.features.jsymbolic.histogram import Histogram
from musfeat.features.jsymbolic.playing import (
    MIDI_PITCHES,
    channels_sounding,
    performed_levels,
    played,
    seconds_between,
    spans,
)
from musfeat.features.statistics import mean, ratio, sample_deviation
from musfeat.piece import view
from musfeat.score import Score


@view
def sounding(score: Score) -> Histogram:
    return Histogram([0, *channels_sounding(score)[1:]])


@view
def note_counts(score: Score) -> np.ndarray:
    return np.bincount(played(score).channel)


@view
def seconds_sounding(score: Score) -> np.ndarray:
    channel, start, stop = spans(score)
    return np.bincount(channel, seconds_between(score, start, stop), played(score).channels)


@view
def mean_levels(score: Score) -> np.ndarray:
    levels = performed_levels(score)
    return np.bincount(played(score).channel, levels) // note_counts(score)


@view
def mean_leaps(score: Score) -> dict[int, float]:
    """The mean size of the melodic intervals of each channel that has any."""
    found = steps(score)
    if not len(found.note):
        raise Undefined("no melodic intervals")
    channel = played(score).channel[found.note]
    totals = zip(
        np.bincount(channel, found.size).tolist(), np.bincount(channel).tolist(), strict=True
    )
    return {index: total // count for index, (total, count) in enumerate(totals) if count}


@view
def overlapping(score: Score) -> np.ndarray:
    """For each pitched note, whether it lies in the range of another channel."""
    ranges = np.zeros(MIDI_PITCHES, int)
    for channel in channels(score):
        ranges[channel.lowest : channel.highest + 1] += 1
    notes = played(score)
    return ranges[notes.pitch[: notes.pitched]] > 1


def _require_several(count: int) -> None:
    if count < 2:
        raise Undefined("only one channel")


def _separations(score: Score) -> np.ndarray:
    means = sorted(channel.mean_pitch for channel in channels(score))
    _require_several(len(means))
    return np.array([upper - lower for lower, upper in pairwise(means)])


def _highest(score: Score) -> int:
    means = [channel.mean_pitch for channel in channels(score)]
    return means.index(max(means))


def _lowest(score: Score) -> int:
    means = [channel.mean_pitch for channel in channels(score)]
    return means.index(min(means))


def _loudest_pitched(score: Score) -> int:
    return int(mean_levels(score)[: len(channels(score))].argmax())


def _relative_range(score: Score, index: int) -> float:
    found = channels(score)
    whole = max(channel.highest for channel in found) - min(channel.lowest for channel in found)
    return ratio(found[index].range, whole, "only one pitch")


@feature(jsymbolic="T-1")
def maximum_number_of_independent_voices(score: Score) -> float:
    """The most channels that sound at once."""
    return sounding(score).used[-1]


@feature(jsymbolic="T-2")
def average_number_of_independent_voices(score: Score) -> float:
    """Mean number of channels that sound, over the time in which any does."""
    return sounding(score).mean


@feature(jsymbolic="T-3")
def variability_of_number_of_independent_voices(score: Score) -> float:
    """Standard deviation of the number of channels that sound, over the time in which any does."""
    return sounding(score).spread


@feature(jsymbolic="T-4")
def voice_equality_number_of_notes(score: Score) -> float:
    """Standard deviation over the channels of their numbers of notes."""
    _require_several(played(score).channels)
    return sample_deviation(note_counts(score))


@feature(jsymbolic="T-5", notation=True)
def voice_equality_note_duration(score: Score) -> float:
    """Standard deviation over the channels of the seconds in which they sound."""
    _require_several(played(score).channels)
    return sample_deviation(seconds_sounding(score))


@feature(jsymbolic="T-6", notation=True)
def voice_equality_dynamics(score: Score) -> float:
    """Standard deviation over the channels of their mean loudness, rounded down."""
    _require_several(played(score).channels)
    return sample_deviation(mean_levels(score))


@feature(jsymbolic="T-7")
def voice_equality_melodic_leaps(score: Score) -> float:
    """Standard deviation over the channels of their mean melodic interval, rounded down."""
    leaps = mean_leaps(score)
    _require_several(len(leaps))
    return sample_deviation(np.array(list(leaps.values())))


@feature(jsymbolic="T-8")
def voice_equality_range(score: Score) -> float:
    """Standard deviation over the channels of their ranges, in semitones."""
    found = channels(score)
    _require_several(len(found))
    return sample_deviation(np.array([channel.range for channel in found]))


@feature(jsymbolic="T-9", notation=True)
def importance_of_loudest_voice(score: Score) -> float:
    """Mean loudness of the loudest channel, less the mean of the other channels' means.

    Each channel's mean is rounded down.
    """
    _require_several(played(score).channels)
    levels = np.sort(mean_levels(score))
    return levels[-1] - mean(levels[:-1])


@feature(jsymbolic="T-10", notation=True)
def relative_range_of_loudest_voice(score: Score) -> float:
    """Range of the pitched channel that is loudest on average, divided by that of the piece."""
    return _relative_range(score, _loudest_pitched(score))


@feature(jsymbolic="T-11", notation=True)
def relative_range_isolation_of_loudest_voice(score: Score) -> float:
    """Fraction of the loudest pitched channel's notes that lie in no other channel's range."""
    _require_several(len(channels(score)))
    notes = played(score)
    return 1 - fraction(
        overlapping(score)[notes.channel[: notes.pitched] == _loudest_pitched(score)]
    )


@feature(jsymbolic="T-12")
def relative_range_of_highest_line(score: Score) -> float:
    """Range of the channel with the highest mean pitch, divided by that of the piece."""
    return _relative_range(score, _highest(score))


@feature(jsymbolic="T-13")
def relative_note_density_of_highest_line(score: Score) -> float:
    """Notes in the channel with the highest mean pitch, divided by the mean over pitched
    channels.

    Differs from jSymbolic: this is its manual's definition. The program divides that channel's
    mean pitch instead of its number of notes.
    """
    found = channels(score)
    return found[_highest(score)].notes * len(found) / len(score.notes)


@feature(jsymbolic="T-14", notation=True)
def relative_note_durations_of_lowest_line(score: Score) -> float:
    """Sounding seconds per note in the channel with the lowest mean pitch, divided by the same
    over all pitched channels.
    """
    found, lowest = channels(score), _lowest(score)
    seconds = seconds_sounding(score).tolist()[: len(found)]
    overall = sum(seconds) / len(score.notes)
    return ratio(seconds[lowest] / found[lowest].notes, overall, "no note has a duration")


@feature(jsymbolic="T-15")
def relative_size_of_melodic_intervals_in_lowest_line(score: Score) -> float:
    """Mean melodic interval in the channel with the lowest mean pitch, divided by the mean of
    all channels' means. Each channel's mean is rounded down.
    """
    leaps, lowest = mean_leaps(score), _lowest(score)
    if lowest not in leaps:
        raise Undefined("no melodic intervals in the lowest channel")
    return ratio(leaps[lowest] * len(leaps), sum(leaps.values()), "too little melodic motion")


@feature(jsymbolic="T-16")
def voice_overlap(score: Score) -> float:
    """Fraction of the pitched notes that lie within the range of another channel."""
    return fraction(overlapping(score))


@feature(jsymbolic="T-17")
def voice_separation(score: Score) -> float:
    """Mean semitones between neighbouring channels' mean pitches, which are rounded down."""
    return mean(_separations(score))


@feature(jsymbolic="T-18")
def variability_of_voice_separation(score: Score) -> float:
    """Standard deviation of the distances that `voice_separation` averages."""
    return sample_deviation(_separations(score))
