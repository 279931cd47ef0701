"""How pairs of voices move from one chord to the next (T-19 to T-24)."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.slices import Slices, slices
from musfeat.features.statistics import ratios
from musfeat.runs import expand, pairs, stable_order
from musfeat.scores import Scores, batch_view

LOOKAHEAD_TICKS = 150
PARALLEL, SIMILAR, CONTRARY, OBLIQUE, FIFTHS, OCTAVES, STILL = range(7)


@batch_view
def motions(scores: Scores) -> np.ndarray:
    """For each piece, how many pairs of voices move in each way."""
    cut = slices(scores)
    counts = np.zeros((len(scores), STILL + 1), int)
    before, after = _progressions(cut)
    size = cut.size[before]
    pitch = cut.tone_pitch[expand(cut.first_tone[before], size)]
    move = cut.tone_pitch[expand(cut.first_tone[after], size)] - pitch
    row = (cut.pieces.index[before] * counts.shape[1]).repeat(size)
    kinds = np.array([CONTRARY, OBLIQUE, SIMILAR, STILL, STILL, PARALLEL])
    for lower, upper in pairs(size.cumsum().repeat(size)):
        below, above = move[lower], move[upper]
        kind = kinds[np.sign(below * above) + 1 + 3 * (below == above)]
        np.add.at(counts.ravel(), row[lower] + kind, 1)
        lower, upper = lower[kind == PARALLEL], upper[kind == PARALLEL]
        for perfect, semitones in ((FIFTHS, 7), (OCTAVES, 12)):
            rows = row[lower[pitch[upper] - pitch[lower] == semitones]]
            np.add.at(counts.ravel(), rows + perfect, 1)
    return counts


def _progressions(cut: Slices) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of chords that follow each other closely and have the same number of pitches."""
    by_size, ends = stable_order(cut.size), cut.duration.cumsum()
    here, there = by_size[:-1], by_size[1:]
    alike = (cut.size[here] == cut.size[there]) & (
        cut.pieces.index[here] == cut.pieces.index[there]
    )
    close = alike & (ends[there - 1] < ends[here] + LOOKAHEAD_TICKS)
    following = np.zeros(len(ends), int)
    following[here[close]] = there[close]
    # The slices that a progression passes over start none of their own.
    leaps, reached = (following > np.arange(1, len(ends) + 1)).nonzero()[0], 0
    for start, stop in zip(leaps.tolist(), following[leaps].tolist(), strict=True):
        if start >= reached:
            following[start + 1 : stop], reached = 0, stop
    before = ((following > 0) & (cut.size > 1)).nonzero()[0]
    return before, following[before]


def _share(scores: Scores, kind: int) -> np.ndarray:
    counts = motions(scores)
    return ratios(counts[:, kind], counts[:, :FIFTHS].sum(axis=1), "no voices move together")


@feature(jsymbolic="T-19", notation=True)
def parallel_motion(scores: Scores) -> np.ndarray:
    """Fraction of the motions of two voices in which both move by the same interval.

    Voices are the distinct pitches that sound, from the bass up, whatever their channels. A
    chord moves to the next of as many pitches, if that starts less than 150 ticks after it
    ends, not counting rests. Each pair of voices in which either moves is one motion.
    """
    return _share(scores, PARALLEL)


@feature(jsymbolic="T-20", notation=True)
def similar_motion(scores: Scores) -> np.ndarray:
    """Fraction of the motions of two voices that go one way by different intervals."""
    return _share(scores, SIMILAR)


@feature(jsymbolic="T-21", notation=True)
def contrary_motion(scores: Scores) -> np.ndarray:
    """Fraction of the motions of two voices in which one rises and one falls."""
    return _share(scores, CONTRARY)


@feature(jsymbolic="T-22", notation=True)
def oblique_motion(scores: Scores) -> np.ndarray:
    """Fraction of the motions of two voices in which one stays."""
    return _share(scores, OBLIQUE)


@feature(jsymbolic="T-23", notation=True)
def parallel_fifths(scores: Scores) -> np.ndarray:
    """Fraction of the motions of two voices that are parallel at exactly seven semitones."""
    return _share(scores, FIFTHS)


@feature(jsymbolic="T-24", notation=True)
def parallel_octaves(scores: Scores) -> np.ndarray:
    """Fraction of the motions of two voices that are parallel at exactly one octave."""
    return _share(scores, OCTAVES)
