"""How many channels there are, and how they differ (T-1 to T-18)."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.channels import channels, steps
from musfeat.features.jsymbolic.playing import (
    MIDI_PITCHES,
    channels_sounding,
    performed_levels,
    played,
    seconds_between,
    spans,
)
from musfeat.features.statistics import ratios
from musfeat.scores import ByPiece, Groups, Scores, batch_view, require


@batch_view
def seconds_sounding(scores: Scores) -> np.ndarray:
    """For each channel."""
    pieces, channel, start, stop = spans(scores)
    seconds = seconds_between(scores, pieces, start, stop)
    return np.bincount(channel, seconds, len(played(scores).channels))


@batch_view
def mean_levels(scores: Scores) -> ByPiece:
    """The mean loudness of each channel, rounded down."""
    levels, notes = performed_levels(scores), played(scores)
    return notes.channel_pieces(notes.channels(levels.values).sum() // notes.channels.count)


@batch_view
def mean_leaps(scores: Scores) -> ByPiece:
    """The mean size of each channel's melodic intervals, rounded down; -1 if it has none."""
    notes, found = played(scores), steps(scores)
    require(found.pieces.count, "no melodic intervals")
    sizes = notes.channels.where(found.note)(found.size)
    return notes.channel_pieces(
        np.where(sizes.count, sizes.sum() // np.maximum(sizes.count, 1), -1)
    )


@batch_view
def overlapping(scores: Scores) -> ByPiece:
    """For each pitched note, whether it lies in the range of another channel."""
    notes, found = played(scores), channels(scores)
    entering = found.pieces(found.lowest).tally(MIDI_PITCHES + 1)
    ranges = (entering - found.pieces(found.highest + 1).tally(MIDI_PITCHES + 1)).cumsum(axis=1)
    pieces = notes.pitched_pieces
    return pieces(ranges[pieces.index, notes.pitch[notes.pitched]] > 1)


def _require_several(channels: Groups) -> Groups:
    require(channels.count > 1, "only one channel")
    return channels


def _separations(scores: Scores) -> ByPiece:
    found = channels(scores)
    return _require_several(found.pieces)(found.mean_pitch).sorted().differences()


def _highest(scores: Scores) -> np.ndarray:
    """For each piece, an index into `channels`, as from `_lowest` and `_loudest_pitched`."""
    found = channels(scores)
    return found.pieces(found.mean_pitch).argmax()


def _lowest(scores: Scores) -> np.ndarray:
    found = channels(scores)
    return found.pieces(-found.mean_pitch).argmax()


def _loudest_pitched(scores: Scores) -> np.ndarray:
    levels, found = mean_levels(scores), channels(scores)
    return found.pieces(levels.values[found.number]).argmax()


def _relative_range(scores: Scores, index: np.ndarray) -> np.ndarray:
    found = channels(scores)
    whole = found.pieces(found.highest).max() - found.pieces(found.lowest).min()
    return ratios(found.range[index], whole, "only one pitch")


@feature(jsymbolic="T-1", notation=True)
def maximum_number_of_independent_voices(scores: Scores) -> np.ndarray:
    """The most channels that sound at once."""
    return channels_sounding(scores).values.max()


@feature(jsymbolic="T-2", notation=True)
def average_number_of_independent_voices(scores: Scores) -> np.ndarray:
    """Mean number of channels that sound, over the time in which any does."""
    return channels_sounding(scores).mean


@feature(jsymbolic="T-3", notation=True)
def variability_of_number_of_independent_voices(scores: Scores) -> np.ndarray:
    """Standard deviation of the number of channels that sound, over the time in which any does."""
    return channels_sounding(scores).spread


@feature(jsymbolic="T-4", notation=True)
def voice_equality_number_of_notes(scores: Scores) -> np.ndarray:
    """Standard deviation over the channels of their numbers of notes."""
    notes = played(scores)
    return _require_several(notes.channel_pieces)(notes.channels.count).sample_deviation()


@feature(jsymbolic="T-5", notation=True)
def voice_equality_note_duration(scores: Scores) -> np.ndarray:
    """Standard deviation over the channels of the seconds in which they sound."""
    pieces = _require_several(played(scores).channel_pieces)
    return pieces(seconds_sounding(scores)).sample_deviation()


@feature(jsymbolic="T-6", notation=True)
def voice_equality_dynamics(scores: Scores) -> np.ndarray:
    """Standard deviation over the channels of their mean loudness, rounded down."""
    _require_several(played(scores).channel_pieces)
    return mean_levels(scores).sample_deviation()


@feature(jsymbolic="T-7", notation=True)
def voice_equality_melodic_leaps(scores: Scores) -> np.ndarray:
    """Standard deviation over the channels of their mean melodic interval, rounded down."""
    leaps = mean_leaps(scores)
    leaps = leaps.where(leaps.values >= 0)
    _require_several(leaps.pieces)
    return leaps.sample_deviation()


@feature(jsymbolic="T-8", notation=True)
def voice_equality_range(scores: Scores) -> np.ndarray:
    """Standard deviation over the channels of their ranges, in semitones."""
    found = channels(scores)
    return _require_several(found.pieces)(found.range).sample_deviation()


@feature(jsymbolic="T-9", notation=True)
def importance_of_loudest_voice(scores: Scores) -> np.ndarray:
    """Mean loudness of the loudest channel, less the mean of the other channels' means.

    Each channel's mean is rounded down.
    """
    _require_several(played(scores).channel_pieces)
    levels = mean_levels(scores)
    return levels.max() - (levels.sum() - levels.max()) / (levels.count - 1)


@feature(jsymbolic="T-10", notation=True)
def relative_range_of_loudest_voice(scores: Scores) -> np.ndarray:
    """Range of the pitched channel that is loudest on average, divided by that of the piece."""
    return _relative_range(scores, _loudest_pitched(scores))


@feature(jsymbolic="T-11", notation=True)
def relative_range_isolation_of_loudest_voice(scores: Scores) -> np.ndarray:
    """Fraction of the loudest pitched channel's notes that lie in no other channel's range."""
    notes, found = played(scores), channels(scores)
    _require_several(found.pieces)
    loudest = notes.pitched_pieces.each(found.number[_loudest_pitched(scores)])
    return 1 - overlapping(scores).where(notes.channels.index[notes.pitched] == loudest).mean()


@feature(jsymbolic="T-12", notation=True)
def relative_range_of_highest_line(scores: Scores) -> np.ndarray:
    """Range of the channel with the highest mean pitch, divided by that of the piece."""
    return _relative_range(scores, _highest(scores))


@feature(jsymbolic="T-13", notation=True)
def relative_note_density_of_highest_line(scores: Scores) -> np.ndarray:
    """Notes in the channel with the highest mean pitch, divided by the mean over pitched
    channels.

    Differs from jSymbolic: this is its manual's definition. The program divides that channel's
    mean pitch instead of its number of notes.
    """
    found = channels(scores)
    return found.notes[_highest(scores)] * found.pieces.count / scores.notes.pieces.count


@feature(jsymbolic="T-14", notation=True)
def relative_note_durations_of_lowest_line(scores: Scores) -> np.ndarray:
    """Sounding seconds per note in the channel with the lowest mean pitch, divided by the same
    over all pitched channels.
    """
    found, lowest = channels(scores), _lowest(scores)
    seconds = seconds_sounding(scores)[found.number]
    overall = found.pieces(seconds).sum() / scores.notes.pieces.count
    return ratios(seconds[lowest] / found.notes[lowest], overall, "no note has a duration")


@feature(jsymbolic="T-15", notation=True)
def relative_size_of_melodic_intervals_in_lowest_line(scores: Scores) -> np.ndarray:
    """Mean melodic interval in the channel with the lowest mean pitch, divided by the mean of
    all channels' means. Each channel's mean is rounded down.
    """
    leaps = mean_leaps(scores)
    lowest = leaps.values[channels(scores).number[_lowest(scores)]]
    require(lowest >= 0, "no melodic intervals in the lowest channel")
    leaps = leaps.where(leaps.values >= 0)
    return ratios(lowest * leaps.count, leaps.sum(), "too little melodic motion")


@feature(jsymbolic="T-16", notation=True)
def voice_overlap(scores: Scores) -> np.ndarray:
    """Fraction of the pitched notes that lie within the range of another channel."""
    return overlapping(scores).mean()


@feature(jsymbolic="T-17", notation=True)
def voice_separation(scores: Scores) -> np.ndarray:
    """Mean semitones between neighbouring channels' mean pitches, which are rounded down."""
    return _separations(scores).mean()


@feature(jsymbolic="T-18", notation=True)
def variability_of_voice_separation(scores: Scores) -> np.ndarray:
    """Standard deviation of the distances that `voice_separation` averages."""
    return _separations(scores).sample_deviation()
