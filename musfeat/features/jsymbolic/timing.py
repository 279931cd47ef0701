"""Tempo, and onsets and durations in seconds (RT-1 to RT-15)."""

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature, fraction
from musfeat.features.jsymbolic.histogram import Histogram, density_spread
from musfeat.features.jsymbolic.playing import attacks, clock, is_midi, onsets, played
from musfeat.features.statistics import group_deviations, mean, sample_deviation
from musfeat.piece import view
from musfeat.score import DEFAULT_TEMPO, Score, Tempo


def _marks(score: Score) -> list[Tempo]:
    if not score.tempi and not is_midi(score):
        raise Undefined("no tempo mark")
    return score.tempi or [Tempo(0.0, DEFAULT_TEMPO)]


@view
def tempi(score: Score) -> Histogram:
    """The ticks spent at each tempo."""
    marks, length = [Tempo(0.0, DEFAULT_TEMPO), *_marks(score)], played(score).length
    starts = [min(round(mark.onset * score.resolution), length) for mark in marks]
    ticks = [stop - start for start, stop in zip(starts, [*starts[1:], length], strict=True)]
    return Histogram(ticks, [mark.quarters_per_minute for mark in marks])


@view
def gaps(score: Score) -> np.ndarray:
    order, starts = onsets(score)
    notes = order[starts]
    return _gaps_between(score, notes[:-1], notes[1:])


@view
def channel_gaps(score: Score) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The times between attacks within a channel, each time's channel, and their counts."""
    order, _, starts = attacks(score)
    notes, channel = order[starts], played(score).channel[starts]
    same = (channel[1:] == channel[:-1]).nonzero()[0]
    channel = channel[same]
    return _gaps_between(score, notes[same], notes[same + 1]), channel, np.bincount(channel)


def _gaps_between(score: Score, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    if not len(earlier):
        raise Undefined("only one onset")
    ticks, seconds = played(score).onset, clock(score).onset
    return (seconds[later] - seconds[earlier]) * (1 - 1 / (ticks[later] - ticks[earlier]))


@feature(jsymbolic="RT-1", notation=True)
def initial_tempo(score: Score) -> float:
    """Quarter notes a minute at the first tempo mark. A MIDI file without one has 120."""
    return _marks(score)[0].quarters_per_minute


@feature(jsymbolic="RT-2", notation=True)
def mean_tempo(score: Score) -> float:
    """Mean tempo in quarter notes a minute, each weighing the quarter notes that it lasts."""
    return tempi(score).mean


@feature(jsymbolic="RT-3", notation=True)
def tempo_variability(score: Score) -> float:
    """Standard deviation of the tempo, weighed as in `mean_tempo`."""
    return tempi(score).spread


@feature(jsymbolic="RT-4", notation=True)
def duration_in_seconds(score: Score) -> float:
    """Seconds to the end of the last note, rest or MIDI track."""
    return clock(score).length


@feature(jsymbolic="RT-5", notation=True)
def note_density(score: Score) -> float:
    """Notes per second."""
    seconds = clock(score)
    return len(seconds.onset) / seconds.length


@feature(jsymbolic="RT-6", notation=True)
def note_density_variability(score: Score) -> float:
    """Standard deviation of the notes per second, over windows of five seconds.

    Differs from jSymbolic: the windows are counted as in
    `note_density_per_quarter_note_variability`.
    """
    seconds, (order, _) = clock(score), onsets(score)
    return density_spread(seconds.onset[order], seconds.length, 5)


@feature(jsymbolic="RT-7", notation=True)
def average_time_between_attacks(score: Score) -> float:
    """Mean seconds between one onset and the next in any channel, less one tick."""
    return mean(gaps(score))


@feature(jsymbolic="RT-8", notation=True)
def average_time_between_attacks_for_each_voice(score: Score) -> float:
    """`average_time_between_attacks` within a channel, averaged over the channels."""
    seconds, channel, count = channel_gaps(score)
    return np.add.reduce(seconds / count[channel]) / np.count_nonzero(count)


@feature(jsymbolic="RT-9", notation=True)
def variability_of_time_between_attacks(score: Score) -> float:
    """Standard deviation of the seconds between one onset and the next in any channel."""
    return sample_deviation(gaps(score))


@feature(jsymbolic="RT-10", notation=True)
def average_variability_of_time_between_attacks_for_each_voice(score: Score) -> float:
    """`variability_of_time_between_attacks` within a channel, averaged over the channels."""
    seconds, channel, count = channel_gaps(score)
    return np.add.reduce(group_deviations(channel, seconds)) / np.count_nonzero(count)


@feature(jsymbolic="RT-11", notation=True)
def minimum_note_duration(score: Score) -> float:
    """Seconds in the shortest note."""
    return np.minimum.reduce(clock(score).duration)


@feature(jsymbolic="RT-12", notation=True)
def maximum_note_duration(score: Score) -> float:
    """Seconds in the longest note."""
    return np.maximum.reduce(clock(score).duration)


@feature(jsymbolic="RT-13", notation=True)
def average_note_duration(score: Score) -> float:
    """Mean duration of the notes, in seconds."""
    return mean(clock(score).duration)


@feature(jsymbolic="RT-14", notation=True)
def variability_of_note_durations(score: Score) -> float:
    """Standard deviation of the durations of the notes, in seconds."""
    return sample_deviation(clock(score).duration)


@feature(jsymbolic="RT-15", notation=True)
def amount_of_staccato(score: Score) -> float:
    """Fraction of the notes that last a tenth of a second or less."""
    return fraction(clock(score).duration < 0.1 + 1e-9)
