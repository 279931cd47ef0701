"""How a piece is played: pedal, asynchrony, articulation, dynamics and tempo.

These are undefined unless the piece is a performance. None of them needs the score or its bars.
"""

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature, fraction
from musfeat.features.statistics import deviation, mean, median, shares
from musfeat.piece import view
from musfeat.runs import run_lengths
from musfeat.score import Pedal, Score
from musfeat.skyline import outermost

_PEDAL_DOWN = 64
_HALF_PEDAL = (32, 96)
_SECTIONS = 5
_EVEN = np.log(1.4)
"""Successive gaps that differ by less than this ratio are taken for the same note value."""
_STRETCH = 4
"""The tempo over this many gaps is compared with that over the next as many."""
_NOTICEABLE = 0.05


@view
def _times(score: Score) -> tuple[np.ndarray, np.ndarray]:
    """The seconds at which each note starts and ends."""
    if not score.played:
        raise Undefined("not a performance")
    return score.seconds(score.notes.onset), score.seconds(score.notes.end)


def _length(score: Score) -> float:
    start, end = _times(score)
    return float(end.max() - start[0])


def _held(score: Score, pedal: Pedal) -> tuple[np.ndarray, np.ndarray]:
    """The pedal's values, and the seconds for which each is held during the piece."""
    start, end = _times(score)
    if not len(pedal.onset):
        raise Undefined("this pedal is not recorded")
    moves = score.seconds(pedal.onset)
    in_time = moves < end.max()
    times = np.concatenate(([start[0]], np.maximum(moves[in_time], start[0]), [end.max()]))
    return np.concatenate(([0], pedal.value[in_time])), np.diff(times)


@feature(columns=("down", "half"), notation=True)
def sustain_pedal_time(score: Score) -> tuple[float, float]:
    """Fraction of the time with the sustain pedal down, and in the middle half of its travel."""
    value, seconds = _held(score, score.sustain_pedal)
    half = (value >= _HALF_PEDAL[0]) & (value < _HALF_PEDAL[1])
    return mean(value >= _PEDAL_DOWN, seconds), mean(half, seconds)


@feature(notation=True)
def sustain_pedal_rate(score: Score) -> float:
    """Number of times a minute that the sustain pedal goes down."""
    down = _held(score, score.sustain_pedal)[0] >= _PEDAL_DOWN
    return 60 * np.count_nonzero(down[1:] > down[:-1]) / _length(score)


@feature(notation=True)
def soft_pedal_time(score: Score) -> float:
    """Fraction of the time with the soft pedal down."""
    value, seconds = _held(score, score.soft_pedal)
    return mean(value >= _PEDAL_DOWN, seconds)


@view
def _chords(score: Score) -> tuple[np.ndarray, np.ndarray]:
    """The number of notes at each onset, and which onsets have several notes."""
    _times(score)
    sizes = run_lengths(score.chord_starts, len(score.notes))
    if sizes.max() < 2:
        raise Undefined("no chords")
    return sizes, sizes > 1


def _top_against_rest(score: Score, values: np.ndarray) -> float:
    """How far the value of a chord's top note exceeds the mean of its other notes, on average."""
    sizes, several = _chords(score)
    top = values[score.onset_notes]
    others = np.add.reduceat(values, score.chord_starts) - top
    return mean(top[several] - others[several] / (sizes[several] - 1))


@feature(columns=("mean", "deviation"), notation=True)
def chord_asynchrony(score: Score) -> tuple[float, float]:
    """Milliseconds from the first note of a chord to its last: mean and standard deviation."""
    (sizes, several), start, first = _chords(score), _times(score)[0], score.chord_starts
    spread = 1000 * (start[first + sizes - 1] - start[first])[several]
    return mean(spread), deviation(spread)


@feature(notation=True)
def melody_lead(score: Score) -> float:
    """Mean milliseconds by which the top note of a chord comes before its other notes."""
    return -1000 * _top_against_rest(score, _times(score)[0])


@feature(notation=True)
def bass_lead(score: Score) -> float:
    """Mean milliseconds by which the lowest note of a chord comes before its top note."""
    several, start = _chords(score)[1], _times(score)[0]
    lowest = outermost(score.notes, score.chord_starts, -1)
    return 1000 * mean((start[score.onset_notes] - start[lowest])[several])


@view
def _held_shares(score: Score) -> np.ndarray:
    """For each melody note but the last, its duration divided by the time to the next."""
    start, end = (times[score.melody] for times in _times(score))
    if len(start) < 2:
        raise Undefined("fewer than two notes in a line")
    return (end - start)[:-1] / np.diff(start)


@feature(notation=True)
def played_articulation(score: Score) -> float:
    """Median share of the time to the next melody note for which a key is held; 1 is legato."""
    return median(_held_shares(score))


@feature(columns=("staccato", "detached", "legato", "overlapping"), notation=True)
def played_touch(score: Score) -> np.ndarray:
    """Fraction of melody notes held for under 50%, 90% or 110% of their time, or for longer."""
    return shares(np.searchsorted((0.5, 0.9, 1.1), _held_shares(score), "right"), 4)


@view
def _velocities(score: Score) -> np.ndarray:
    _times(score)
    return score.notes.velocity.astype(float)


@feature(columns=("soft", "median", "loud"), notation=True)
def played_dynamics(score: Score) -> np.ndarray:
    """The MIDI velocity at the 5th, 50th and 95th percentiles of the notes."""
    velocity = np.sort(_velocities(score))
    return velocity[[len(velocity) * share // 100 for share in (5, 50, 95)]]


@feature(columns=range(1, _SECTIONS + 1), notation=True)
def dynamic_course(score: Score) -> list[float]:
    """Mean velocity in each fifth of the notes, above that of all the notes."""
    velocity = _velocities(score)
    return [mean(section) - mean(velocity) for section in np.array_split(velocity, _SECTIONS)]


@feature(columns=("note", "phrase"), notation=True, if_missing="the melody is too short")
def dynamic_shaping(score: Score) -> list[float]:
    """Mean change of the melody's velocity: from note to note, and from eight notes to the next."""
    totals = np.concatenate(([0], _velocities(score)[score.melody].cumsum()))
    changes = (totals[2 * n :] - 2 * totals[n:-n] + totals[: -2 * n] for n in (1, 8))
    return [mean(abs(c)) / n if len(c) else np.nan for c, n in zip(changes, (1, 8), strict=True)]


@feature(notation=True)
def melody_emphasis(score: Score) -> float:
    """Mean velocity by which the top note of a chord is louder than its other notes."""
    return _top_against_rest(score, _velocities(score))


@view
def _log_gaps(score: Score) -> np.ndarray:
    return np.log(np.diff(_times(score)[0][score.chord_starts]))


@feature(notation=True)
def onsets_per_second(score: Score) -> float:
    """Number of onsets a second; a chord is one onset."""
    return len(score.chord_starts) / _length(score)


@feature(notation=True)
def timing_unevenness(score: Score) -> float:
    """Mean difference in percent between successive notes of about the same length."""
    change = abs(np.diff(_log_gaps(score)))
    return 100 * mean(change[change < _EVEN])


@view
def _tempo_changes(score: Score) -> np.ndarray:
    """In each run of eight even notes, the logarithm of the ratio of its halves' tempi."""
    gaps = _log_gaps(score)
    if len(gaps) < 2 * _STRETCH:
        raise Undefined("no run of eight notes of about the same length")
    uneven = np.convolve(abs(np.diff(gaps)) >= _EVEN, np.ones(2 * _STRETCH - 1), "valid")
    if uneven.all():
        raise Undefined("no run of eight notes of about the same length")
    return np.convolve(gaps, np.repeat([-1, 1], _STRETCH) / _STRETCH, "valid")[uneven == 0]


@feature(notation=True)
def local_tempo_change(score: Score) -> float:
    """Mean change of tempo in percent from four notes to the next four, in runs of even notes."""
    return 100 * mean(abs(_tempo_changes(score)))


@feature(columns=("slowing", "quickening"), notation=True)
def tempo_direction(score: Score) -> tuple[float, float]:
    """Fraction of runs of eight even notes in which the tempo falls, and rises, by more than 5%."""
    change = _tempo_changes(score)
    return fraction(change < -_NOTICEABLE), fraction(change > _NOTICEABLE)
