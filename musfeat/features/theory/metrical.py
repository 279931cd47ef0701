"""How the rhythm lies in the bar. Notes that start together count once."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.statistics import with_other
from musfeat.runs import changes
from musfeat.scores import ByPiece, Groups, Scores, batch_view, require
from musfeat.theory.joined_lines import melodies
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
_FIGURE_BITS = np.array([sum(1 << tick for tick in ticks) for ticks in _FIGURES.values()])
_FIGURES_IN_ORDER = _FIGURE_BITS.argsort()


@batch_view
def grids(scores: Scores) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`tick`, `bar_ticks` and `beat_length` of `grid`, for each of `scores.notes`."""
    return (
        scores.of_notes(lambda score: grid(score).tick),
        scores.of_notes(lambda score: grid(score).bar_ticks),
        scores.of_notes(lambda score: grid(score).beat_length),
    )


@batch_view
def whole_bars(scores: Scores) -> np.ndarray:
    return scores.of_notes(whole_bar_index)


@batch_view
def _weights(scores: Scores) -> np.ndarray:
    return scores.of_notes(metric_weight)


@batch_view
def _onset_notes(scores: Scores) -> ByPiece:
    """`Score.onset_notes`, as indices into `scores.notes`."""
    return scores.chosen_notes(lambda score: score.onset_notes)


def _at_onsets(scores: Scores, of_notes: np.ndarray) -> ByPiece:
    notes = _onset_notes(scores)
    return notes.pieces(of_notes[notes.values])


@batch_view
def _places(scores: Scores) -> ByPiece:
    """For each onset, the 48th of the bar that it falls in."""
    tick, bar_ticks, _ = grids(scores)
    return _at_onsets(scores, tick % bar_ticks * _PLACES // bar_ticks)


@batch_view
def _onsets_in_bars(scores: Scores) -> ByPiece:
    """How many onsets each bar has, from the first downbeat; split bars are joined."""
    bar = _at_onsets(scores, whole_bars(scores))
    bars = Groups.sized(bar.max())
    index = (bar.pieces.each(bars.start) + bar.values - 1)[bar.values > 0]
    return bars(np.bincount(index, minlength=len(bars.index)))


@feature(columns=range(_PLACES), notation=True)
def onsets_in_bar(scores: Scores) -> np.ndarray:
    """Fraction of onsets in each 48th of the bar."""
    return _places(scores).shares(_PLACES)


@feature(columns=range(12), notation=True)
def onsets_in_beat(scores: Scores) -> np.ndarray:
    """Fraction of onsets in each twelfth of the beat, which is a dotted quarter in 6/8."""
    return _at_onsets(scores, grids(scores)[0] % TICKS_PER_BEAT // 2).shares(12)


@feature(columns=range(16), notation=True)
def onsets_in_closing_bars(scores: Scores) -> np.ndarray:
    """Fraction of onsets in each 16th of the bar, in the sparsest quarter of the bars.

    In dance music these are the bars that close the strains.
    """
    places, whole = _places(scores), scores.gather(lambda s: s.bars.downbeat == s.bars.onset)
    bar = _at_onsets(scores, scores.of_notes(lambda score: score.bar_index)).values
    bar = bar + places.pieces.each(whole.pieces.start)
    counts = np.bincount(bar, minlength=len(whole.values)) * whole.values
    filled = whole.pieces(counts).where(counts > 0).required("no whole bar")
    limit = places.pieces.each(filled.sorted().at((filled.count - 1) // 4))
    sparse = whole.values[bar] & (counts[bar] <= limit)
    return places.pieces(places.values // 3).where(sparse).shares(16)


@feature(columns=WEIGHT_NAMES, notation=True)
def metric_weights(scores: Scores) -> np.ndarray:
    """Fraction of onsets at each level of the metre."""
    return _at_onsets(scores, _weights(scores)).shares(len(WEIGHT_NAMES))


@feature(columns=with_other(_FIGURES), notation=True)
def beat_figures(scores: Scores) -> np.ndarray:
    """Histogram of the rhythmic figures with which the melody fills a beat."""
    line = melodies(scores)
    beat, tick = scores.of_notes(beat_index)[line.notes], grids(scores)[0][line.notes]
    firsts = (changes(beat) | changes(line.pieces.index)).nonzero()[0]
    bits = np.bitwise_or.reduceat(1 << tick % TICKS_PER_BEAT, firsts)
    nearest = _FIGURE_BITS.searchsorted(bits, sorter=_FIGURES_IN_ORDER)
    figure = _FIGURES_IN_ORDER.take(nearest, mode="clip")
    figure[_FIGURE_BITS[figure] != bits] = len(_FIGURES)
    return line.pieces.where(firsts)(figure).shares(len(_FIGURES) + 1)


@feature(columns=("beat", "bar_line"), notation=True)
def syncopation(scores: Scores) -> np.ndarray:
    """Fraction of notes that start off the beat and hold over it, and the same for bar lines."""
    tick, bar_ticks, beat_length = grids(scores)
    # One tick short, since performers hold notes slightly over.
    length = scores.notes.duration * TICKS_PER_BEAT / beat_length - 1.5
    in_beat = tick % TICKS_PER_BEAT
    over_beat = (in_beat > 0) & (in_beat + length > TICKS_PER_BEAT)
    over_bar = (tick > 0) & (tick + length > bar_ticks)
    return np.column_stack([scores.notes.pieces(held).fraction() for held in (over_beat, over_bar)])


@feature(columns=("length", "leap", "height"), notation=True)
def accent_on_beats(scores: Scores) -> np.ndarray:
    """How much longer, more widely leapt to, and higher the melody is on beats than off them.

    Each is a difference of means: of the base-2 logarithm of the length, of the semitones from
    the note before, and of the pitch. The first and last notes are left out.
    """
    line = melodies(scores)
    before = line.pieces.runs(3)
    pieces, inner, pitch, onset = (
        before.pieces,
        before.values + 1,
        line.pitch.values,
        line.onset.values,
    )
    strong = _weights(scores)[line.notes[inner]] >= BEAT
    on, off = pieces(strong).sum(), pieces(~strong).sum()
    require(on * off, "the melody is all on beats or all off them")
    measures = (
        np.log2(onset[inner + 1] - onset[inner]),
        abs(pitch[inner] - pitch[inner - 1]),
        pitch[inner],
    )
    return np.column_stack(
        [pieces(each * strong).sum() / on - pieces(each * ~strong).sum() / off for each in measures]
    )


@feature(notation=True)
def upbeat_length(scores: Scores) -> np.ndarray:
    """The fraction of a bar from the first note to the first downbeat; 0 with no upbeat."""
    tick, bar_ticks = (scores.notes.pieces(each).first() for each in grids(scores)[:2])
    return -tick % bar_ticks / bar_ticks


@feature(notation=True)
def number_of_bars(scores: Scores) -> np.ndarray:
    """Bars from the first downbeat to the last onset, with repeats as written."""
    return _onsets_in_bars(scores).count


@feature(columns=("mean", "deviation"), notation=True)
def onsets_per_bar(scores: Scores) -> np.ndarray:
    """Mean and standard deviation of the number of onsets in a bar."""
    counts = _onsets_in_bars(scores)
    return np.column_stack((counts.average(), counts.deviation()))


@feature(columns=(1, 2, 3, 4), notation=True)
def onsets_in_four_bar_group(scores: Scores) -> np.ndarray:
    """Fraction of onsets in the first to fourth bars of groups of four."""
    counts = _onsets_in_bars(scores)
    bar = counts.pieces.places()
    in_whole_group = bar < counts.pieces.each(counts.count // 4 * 4)
    return counts.pieces(bar % 4).shares(4, counts.values * in_whole_group)
