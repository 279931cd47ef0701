"""How the rhythm lies in the bar. Notes that start together count once."""

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature, fraction
from musfeat.features.statistics import deviation, mean, shares, with_other
from musfeat.piece import view
from musfeat.runs import changes
from musfeat.score import Score
from musfeat.theory.lines import melody
from musfeat.theory.metre import (
    BEAT,
    TICKS_PER_BEAT,
    WEIGHT_NAMES,
    beat_index,
    grid,
    metric_weight,
    whole_bar_index,
)

_PLACES = 48
"""Enough for the sixteenths of 2/4, 3/4, 4/4, 6/8 and 12/8."""

# The 24ths of a beat at which notes start.
_FIGURES = {
    "whole": (0,),
    "halves": (0, 12),
    "dotted": (0, 18),
    "snap": (0, 6),
    "long_short_short": (0, 12, 18),
    "short_short_long": (0, 6, 12),
    "short_long_short": (0, 6, 18),
    "quarters": (0, 6, 12, 18),
    "two_dotted": (0, 9, 12, 21),
    "thirds": (0, 8, 16),
    "two_thirds_and_one": (0, 16),
    "one_third_and_two": (0, 8),
    "dotted_thirds": (0, 12, 16),
    "half_and_triplet": (0, 12, 16, 20),
    "triplet_and_half": (0, 4, 8, 12),
    "sixths": (0, 4, 8, 12, 16, 20),
    "eighths": (0, 3, 6, 9, 12, 15, 18, 21),
    "after_beat": (12,),
    "last_quarter": (18,),
    "last_third": (16,),
    "three_after_beat": (6, 12, 18),
}
_FIGURE_OF_BITS = {sum(1 << t for t in ticks): i for i, ticks in enumerate(_FIGURES.values())}


@view
def _places(score: Score) -> np.ndarray:
    """For each onset, the 48th of the bar that it falls in."""
    tick, bar_ticks, *_ = grid(score)
    return (tick * _PLACES // bar_ticks)[score.onset_notes]


@view
def _onsets_in_bars(score: Score) -> np.ndarray:
    """How many onsets each bar has, from the first downbeat; split bars are joined."""
    return np.bincount(whole_bar_index(score)[score.onset_notes])[1:]


@feature(columns=range(_PLACES), notation=True)
def onsets_in_bar(score: Score) -> np.ndarray:
    """Fraction of onsets in each 48th of the bar."""
    return shares(_places(score), _PLACES)


@feature(columns=range(12), notation=True)
def onsets_in_beat(score: Score) -> np.ndarray:
    """Fraction of onsets in each twelfth of the beat, which is a dotted quarter in 6/8."""
    return shares(grid(score).tick[score.onset_notes] % TICKS_PER_BEAT // 2, 12)


@feature(columns=range(16), notation=True)
def onsets_in_closing_bars(score: Score) -> np.ndarray:
    """Fraction of onsets in each 16th of the bar, in the sparsest quarter of the bars.

    In dance music these are the bars that close the strains.
    """
    places, bar = _places(score), score.bar_index[score.onset_notes]
    whole = (score.bars.downbeat == score.bars.onset)[bar]
    counts = np.bincount(bar[whole], minlength=len(score.bars.onset))
    filled = np.sort(counts[counts.nonzero()])
    if not len(filled):
        raise Undefined("no whole bar")
    sparse = whole & (counts[bar] <= filled[(len(filled) - 1) // 4])
    return shares(places[sparse] // 3, 16)


@feature(columns=WEIGHT_NAMES, notation=True)
def metric_weights(score: Score) -> np.ndarray:
    """Fraction of onsets at each level of the metre."""
    return shares(metric_weight(score)[score.onset_notes], len(WEIGHT_NAMES))


@feature(columns=with_other(_FIGURES), notation=True)
def beat_figures(score: Score) -> np.ndarray:
    """Histogram of the rhythmic figures with which the melody fills a beat."""
    note = melody(score).notes
    beat, bits = beat_index(score)[note], 1 << grid(score).tick[note] % TICKS_PER_BEAT
    firsts = changes(beat).nonzero()[0]
    figures = np.bitwise_or.reduceat(bits, firsts).tolist()
    other = len(_FIGURES)
    return shares(np.array([_FIGURE_OF_BITS.get(bits, other) for bits in figures]), other + 1)


@feature(columns=("beat", "bar_line"), notation=True)
def syncopation(score: Score) -> tuple[float, float]:
    """Fraction of notes that start off the beat and hold over it, and the same for bar lines."""
    tick, bar_ticks, _, beat_length = grid(score)
    # One tick short, since performers hold notes slightly over.
    length = score.notes.duration * TICKS_PER_BEAT / beat_length - 1.5
    in_beat = tick % TICKS_PER_BEAT
    return (
        fraction((in_beat > 0) & (in_beat + length > TICKS_PER_BEAT)),
        fraction((tick > 0) & (tick + length > bar_ticks)),
    )


@feature(columns=("length", "leap", "height"), notation=True)
def accent_on_beats(score: Score) -> tuple[float, float, float]:
    """How much longer, more widely leapt to, and higher the melody is on beats than off them.

    Each is a difference of means: of the base-2 logarithm of the length, of the semitones from
    the note before, and of the pitch. The first and last notes are left out.
    """
    line = melody(score)
    strong = metric_weight(score)[line.notes[1:-1]] >= BEAT
    on, off = np.count_nonzero(strong), len(strong) - np.count_nonzero(strong)
    if not on or not off:
        raise Undefined("the melody is all on beats or all off them")
    contrast = np.where(strong, 1 / on, -1 / off)
    return (
        contrast @ np.log2(line.gap[1:]),
        contrast @ abs(line.interval[:-1]),
        contrast @ line.pitch[1:-1],
    )


@feature(notation=True)
def upbeat_length(score: Score) -> float:
    """The fraction of a bar from the first note to the first downbeat; 0 with no upbeat."""
    tick, bar_ticks, *_ = grid(score)
    return -tick[0] % bar_ticks[0] / bar_ticks[0]


@feature(notation=True)
def number_of_bars(score: Score) -> int:
    """Bars from the first downbeat to the last onset, with repeats as written."""
    return len(_onsets_in_bars(score))


@feature(columns=("mean", "deviation"), notation=True)
def onsets_per_bar(score: Score) -> tuple[float, float]:
    """Mean and standard deviation of the number of onsets in a bar."""
    counts = _onsets_in_bars(score)
    return mean(counts), deviation(counts)


@feature(columns=(1, 2, 3, 4), notation=True)
def onsets_in_four_bar_group(score: Score) -> np.ndarray:
    """Fraction of onsets in the first to fourth bars of groups of four."""
    counts = _onsets_in_bars(score)
    counts = counts[: len(counts) // 4 * 4]
    return shares(np.arange(len(counts)) % 4, 4, counts)
