"""Tempo, and onsets and durations in seconds (RT-1 to RT-15)."""

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.histogram import Timed, density_spread
from musfeat.features.jsymbolic.playing import attacks, clock, is_midi, onsets, played
from musfeat.score import DEFAULT_TEMPO, Score, Tempo
from musfeat.scores import ByPiece, Groups, Scores, batch_view


def _marks(score: Score) -> list[Tempo]:
    if not score.tempi and not is_midi(score):
        raise Undefined("no tempo mark")
    return score.tempi or [Tempo(0.0, DEFAULT_TEMPO)]


@batch_view
def tempi(scores: Scores) -> Timed:
    marks = [[Tempo(0.0, DEFAULT_TEMPO), *own] for own in scores.each(_marks, [])]
    notes, pieces = played(scores), Groups.sized(np.array([len(own) for own in marks]))
    onset, tempo = (
        np.array([number for own in marks for mark in own for number in mark]).reshape(-1, 2).T
    )
    start = np.minimum(np.rint(onset * pieces.each(notes.resolution)), pieces.each(notes.length))
    stop = np.roll(start, -1)
    stop[pieces.start + pieces.count - 1] = notes.length
    return Timed(pieces(tempo), stop - start)


@batch_view
def gaps(scores: Scores) -> ByPiece:
    order, starts = onsets(scores)
    found = _gaps_within(scores, order[starts], played(scores).pieces.where(starts))
    return found.required("only one onset")


@batch_view
def channel_gaps(scores: Scores) -> ByPiece:
    """The times between attacks, grouped by channel instead of by piece."""
    order, _, starts = attacks(scores)
    return _gaps_within(scores, order[starts], played(scores).channels.where(starts))


def _gaps_within(scores: Scores, notes: np.ndarray, groups: Groups) -> ByPiece:
    seconds = groups(clock(scores).onset[notes]).differences()
    ticks = groups(played(scores).onset[notes]).differences()
    return seconds.pieces(seconds.values * (1 - 1 / ticks.values))


def _over_channels(scores: Scores, of_channels: np.ndarray) -> np.ndarray:
    """The mean over the channels that have more than one onset."""
    counted = played(scores).channel_pieces(of_channels).where(channel_gaps(scores).count > 0)
    return counted.required("only one onset").mean()


@feature(jsymbolic="RT-1", notation=True)
def initial_tempo(score: Score) -> float:
    """Quarter notes a minute at the first tempo mark. A MIDI file without one has 120."""
    return _marks(score)[0].quarters_per_minute


@feature(jsymbolic="RT-2", notation=True)
def mean_tempo(scores: Scores) -> np.ndarray:
    """Mean tempo in quarter notes a minute, each weighing the quarter notes that it lasts."""
    return tempi(scores).mean


@feature(jsymbolic="RT-3", notation=True)
def tempo_variability(scores: Scores) -> np.ndarray:
    """Standard deviation of the tempo, weighed as in `mean_tempo`."""
    return tempi(scores).spread


@feature(jsymbolic="RT-4", notation=True)
def duration_in_seconds(scores: Scores) -> np.ndarray:
    """Seconds to the end of the last note, rest or MIDI track."""
    return clock(scores).length


@feature(jsymbolic="RT-5", notation=True)
def note_density(scores: Scores) -> np.ndarray:
    """Notes per second."""
    return played(scores).pieces.count / clock(scores).length


@feature(jsymbolic="RT-6", notation=True)
def note_density_variability(scores: Scores) -> np.ndarray:
    """Standard deviation of the notes per second, over windows of five seconds.

    Differs from jSymbolic: the windows are counted as in
    `note_density_per_quarter_note_variability`.
    """
    seconds, (order, _) = clock(scores), onsets(scores)
    return density_spread(played(scores).pieces(seconds.onset[order]), seconds.length, 5)


@feature(jsymbolic="RT-7", notation=True)
def average_time_between_attacks(scores: Scores) -> np.ndarray:
    """Mean seconds between one onset and the next in any channel, less one tick."""
    return gaps(scores).mean()


@feature(jsymbolic="RT-8", notation=True)
def average_time_between_attacks_for_each_voice(scores: Scores) -> np.ndarray:
    """`average_time_between_attacks` within a channel, averaged over the channels."""
    return _over_channels(scores, channel_gaps(scores).mean())


@feature(jsymbolic="RT-9", notation=True)
def variability_of_time_between_attacks(scores: Scores) -> np.ndarray:
    """Standard deviation of the seconds between one onset and the next in any channel."""
    return gaps(scores).sample_deviation()


@feature(jsymbolic="RT-10", notation=True)
def average_variability_of_time_between_attacks_for_each_voice(scores: Scores) -> np.ndarray:
    """`variability_of_time_between_attacks` within a channel, averaged over the channels."""
    return _over_channels(scores, channel_gaps(scores).sample_deviation())


@feature(jsymbolic="RT-11", notation=True)
def minimum_note_duration(scores: Scores) -> np.ndarray:
    """Seconds in the shortest note."""
    return clock(scores).duration.min()


@feature(jsymbolic="RT-12", notation=True)
def maximum_note_duration(scores: Scores) -> np.ndarray:
    """Seconds in the longest note."""
    return clock(scores).duration.max()


@feature(jsymbolic="RT-13", notation=True)
def average_note_duration(scores: Scores) -> np.ndarray:
    """Mean duration of the notes, in seconds."""
    return clock(scores).duration.mean()


@feature(jsymbolic="RT-14", notation=True)
def variability_of_note_durations(scores: Scores) -> np.ndarray:
    """Standard deviation of the durations of the notes, in seconds."""
    return clock(scores).duration.sample_deviation()


@feature(jsymbolic="RT-15", notation=True)
def amount_of_staccato(scores: Scores) -> np.ndarray:
    """Fraction of the notes that last a tenth of a second or less."""
    duration = clock(scores).duration
    return duration.pieces(duration.values < 0.1 + 1e-9).mean()
