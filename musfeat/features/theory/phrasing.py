"""Phrases and their cadences. Long notes, rests and fermatas in the melody end phrases."""

from itertools import pairwise

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature, fraction
from musfeat.features.statistics import DEGREES, deviation, mean, shares
from musfeat.score import Score
from musfeat.theory.cadences import CADENCES, cadences
from musfeat.theory.key import MINOR, above_tonic, key
from musfeat.theory.lines import MOVES, melody, moves
from musfeat.theory.metre import DOWNBEAT, metric_weight
from musfeat.theory.phrases import phrase_ends
from musfeat.theory.slices import slices


@feature(values=CADENCES)
def final_cadence(score: Score) -> str:
    """The kind of cadence that the last two roots make in the main key."""
    return cadences(score)[-1]


@feature(columns=CADENCES, notation=True)
def cadence_kinds(score: Score) -> list[float]:
    """Fraction of phrases that end with each kind of cadence in their local key."""
    kinds = cadences(score)
    return [kinds.count(kind) / len(kinds) for kind in CADENCES]


@feature
def picardy_third(score: Score) -> bool:
    """1 if the piece is in minor and its last slice has the major third of the key, else 0."""
    cut = slices(score)
    return key(score).mode == MINOR and 4 in above_tonic(score)[cut.note[cut.first[-1] :]].tolist()


@feature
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


@feature(columns=(4, 3, 2, 1))
def closing_rhythm(score: Score) -> np.ndarray:
    """The melody's last four gaps between onsets, in doublings of its mean gap."""
    gap = melody(score).gap
    if len(gap) < 4:
        raise Undefined("fewer than five notes in the melody")
    return np.log2(gap[-4:] / mean(gap))


@feature(columns=(3, 2, 1))
def closing_intervals(score: Score) -> np.ndarray:
    """The melody's last three intervals, in semitones."""
    interval = melody(score).interval
    if len(interval) < 3:
        raise Undefined("fewer than four notes in the melody")
    return interval[-3:]
