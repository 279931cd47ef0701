"""How pairs of voices move from one chord to the next (T-19 to T-24)."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.slices import Slices, slices
from musfeat.features.statistics import ratio
from musfeat.piece import view
from musfeat.runs import expand, pairs
from musfeat.score import Score

LOOKAHEAD_TICKS = 150
PARALLEL, SIMILAR, CONTRARY, OBLIQUE, FIFTHS, OCTAVES = range(6)


@view
def motions(score: Score) -> list[int]:
    """How many pairs of voices move in each way."""
    cut = slices(score)
    counts = np.zeros(6, int)
    before, after = _progressions(cut)
    if before:
        size = cut.size[before]
        pitch = cut.tone_pitch[expand(cut.first_tone[before], size)]
        move = cut.tone_pitch[expand(cut.first_tone[after], size)] - pitch
        for lower, upper in pairs(size.cumsum().repeat(size)):
            below, above = move[lower], move[upper]
            agreement, equal = below * above, below == above
            parallel = equal & (agreement > 0)
            interval = (pitch[upper] - pitch[lower])[parallel]
            kinds = parallel, (agreement > 0) & ~equal, agreement < 0, (agreement == 0) & ~equal
            counts += [np.count_nonzero(k) for k in (*kinds, interval == 7, interval == 12)]
    return counts.tolist()


def _progressions(cut: Slices) -> tuple[list[int], list[int]]:
    """Pairs of slices that follow each other closely and have the same number of pitches."""
    before: list[int] = []
    after: list[int] = []
    if not cut.has_chords:
        return before, after
    sizes, ends = cut.size.tolist(), cut.duration.cumsum().tolist()
    here, last = 0, len(sizes) - 1
    while here < last:
        there, size, limit = here + 1, sizes[here], ends[here] + LOOKAHEAD_TICKS
        while sizes[there] != size and there < last and ends[there] < limit:
            there += 1
        if sizes[there] == size:
            before.append(here)
            after.append(there)
            here = there
        else:
            here += 1
    return before, after


def _share(score: Score, kind: int) -> float:
    counts = motions(score)
    return ratio(counts[kind], sum(counts[:FIFTHS]), "no voices move together")


@feature(jsymbolic="T-19", notation=True)
def parallel_motion(score: Score) -> float:
    """Fraction of the motions of two voices in which both move by the same interval.

    Voices are the distinct pitches that sound, from the bass up, whatever their channels. A
    chord moves to the next of as many pitches, if that starts less than 150 ticks after it
    ends, not counting rests. Each pair of voices in which either moves is one motion.
    """
    return _share(score, PARALLEL)


@feature(jsymbolic="T-20", notation=True)
def similar_motion(score: Score) -> float:
    """Fraction of the motions of two voices that go one way by different intervals."""
    return _share(score, SIMILAR)


@feature(jsymbolic="T-21", notation=True)
def contrary_motion(score: Score) -> float:
    """Fraction of the motions of two voices in which one rises and one falls."""
    return _share(score, CONTRARY)


@feature(jsymbolic="T-22", notation=True)
def oblique_motion(score: Score) -> float:
    """Fraction of the motions of two voices in which one stays."""
    return _share(score, OBLIQUE)


@feature(jsymbolic="T-23", notation=True)
def parallel_fifths(score: Score) -> float:
    """Fraction of the motions of two voices that are parallel at exactly seven semitones."""
    return _share(score, FIFTHS)


@feature(jsymbolic="T-24", notation=True)
def parallel_octaves(score: Score) -> float:
    """Fraction of the motions of two voices that are parallel at exactly one octave."""
    return _share(score, OCTAVES)
