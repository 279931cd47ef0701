"""Cadences, from the harmonic analysis, and the phrases of the melody.

A phrase of the melody ends at a long note, a rest or a fermata, so a bare tune has phrases too.
"""

from itertools import pairwise

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature, fraction
from musfeat.features.statistics import DEGREES, Bins, deviation, mean, shares
from musfeat.piece import view
from musfeat.score import Score
from musfeat.theory.cadences import SIGNS_NEEDED, Candidates, accepted, candidates
from musfeat.theory.harmony.views import tonal_harmony
from musfeat.theory.key import MINOR, above_tonic, key
from musfeat.theory.lines import MOVES, melody, moves
from musfeat.theory.metre import DOWNBEAT, metric_weight
from musfeat.theory.phrases import phrase_ends
from musfeat.theory.slices import slices

_KINDS = {"PAC": "perfect_authentic", "HC": "half"}
"""The cadences that can be found reliably enough to be columns."""
_GOALS = (Bins((0, 7, 9)), Bins((0, 7, 3)))


@view
def _candidates(score: Score) -> dict[str, Candidates]:
    return candidates(score, tonal_harmony(score))


@view
def _cadences(score: Score) -> list[np.ndarray]:
    """The harmonies on which perfect authentic cadences arrive, and those of half cadences."""
    found = accepted(_candidates(score), SIGNS_NEEDED)
    return [found[kind] for kind in _KINDS]


@feature(values=(*_KINDS.values(), "other"), notation=True)
def final_cadence(score: Score) -> str:
    """Whether the last two roots make a perfect authentic cadence, a half cadence or neither."""
    root = tonal_harmony(score).root
    for kind, name in _KINDS.items():
        arrivals = _candidates(score)[kind].harmony
        if len(arrivals) and (root[arrivals[-1] :] == root[-1]).all():
            return name
    return "other"


@feature(columns=_KINDS.values(), notation=True)
def cadence_kinds(score: Score) -> np.ndarray:
    """Fraction of the cadences found that are perfect authentic, and that are half cadences."""
    counts = np.array([len(found) for found in _cadences(score)])
    if not counts.any():
        raise Undefined("no cadences")
    return counts / counts.sum()


@feature(columns=_KINDS.values(), notation=True)
def cadence_rate(score: Score) -> list[float]:
    """Perfect authentic cadences and half cadences per 100 harmonies."""
    return [100 * len(found) / len(tonal_harmony(score).onset) for found in _cadences(score)]


@feature(columns=("tonic", "dominant", "relative", "other"), notation=True)
def cadence_goals(score: Score) -> np.ndarray:
    """Fraction of perfect authentic cadences on the main key's tonic, dominant and relative key."""
    home = key(score)
    degree = (tonal_harmony(score).root[_cadences(score)[0]] - home.tonic) % 12
    return _GOALS[home.mode].shares(degree)


@feature
def picardy_third(score: Score) -> bool:
    """1 if the piece is in minor and its last slice has the major third of the key, else 0."""
    cut = slices(score)
    return key(score).mode == MINOR and 4 in above_tonic(score)[cut.note[cut.first[-1] :]].tolist()


@feature(notation=True)
def landini_cadence(score: Score) -> bool:
    """1 if a voice ends by falling a second and rising a minor third, repeated notes aside."""
    if not score.lines:
        raise Undefined("no pitched notes")
    for line in score.lines:
        pitch = score.notes.pitch[line[-8:]].tolist()
        steps = [b - a for a, b in pairwise(pitch) if a != b]
        if steps[-2:] in ([-2, 3], [-1, 3]):
            return True
    return False


@feature(columns=("mean", "variability"), notation=True)
def phrase_length(score: Score) -> tuple[float, float]:
    """The mean number of notes in a phrase, and its standard deviation over that mean."""
    ends = phrase_ends(score)
    lengths = ends + 1
    lengths[1:] = ends[1:] - ends[:-1]
    average = len(melody(score).notes) / len(ends)
    return average, deviation(lengths) / average


@feature(columns=DEGREES, notation=True)
def phrase_end_degrees(score: Score) -> np.ndarray:
    """Fraction of phrases that end on each degree of the main key."""
    return shares(above_tonic(score)[melody(score).notes[phrase_ends(score)]], 12)


@feature(columns=MOVES, notation=True)
def phrase_end_approach(score: Score) -> np.ndarray:
    """Fraction of phrases whose last note is reached by each kind of move."""
    return shares(moves(melody(score).interval[phrase_ends(score) - 1]), len(MOVES))


@feature(notation=True)
def downbeat_ending_fraction(score: Score) -> float:
    """Fraction of phrases whose last note starts on a downbeat."""
    return fraction(metric_weight(score)[melody(score).notes[phrase_ends(score)]] == DOWNBEAT)


@feature(columns=(4, 3, 2, 1), notation=True)
def closing_rhythm(score: Score) -> np.ndarray:
    """The melody's last four gaps between onsets, in doublings of its mean gap."""
    gap = melody(score).gap
    if len(gap) < 4:
        raise Undefined("fewer than five notes in the melody")
    return np.log2(gap[-4:] / mean(gap))


@feature(columns=(3, 2, 1), notation=True)
def closing_intervals(score: Score) -> np.ndarray:
    """The melody's last three intervals, in semitones."""
    interval = melody(score).interval
    if len(interval) < 3:
        raise Undefined("fewer than four notes in the melody")
    return interval[-3:]
