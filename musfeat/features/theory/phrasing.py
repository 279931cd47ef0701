"""Cadences, from the harmonic analysis, and the phrases of the melody.

A phrase of the melody ends at a long note, a rest or a fermata, so a bare tune has phrases too.
"""

from itertools import pairwise

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.statistics import DEGREES, normalised
from musfeat.runs import changes
from musfeat.score import Score
from musfeat.scores import ByPiece, Scores, batch_view, require
from musfeat.theory.cadences import Candidates, accepted, candidates
from musfeat.theory.harmony.joined import tonal_harmonies
from musfeat.theory.joined_lines import melodies
from musfeat.theory.key import MINOR, above_tonic, key
from musfeat.theory.lines import MOVES, moves
from musfeat.theory.metre import DOWNBEAT, metric_weight
from musfeat.theory.phrases import phrase_ends
from musfeat.theory.slices import slices

_KINDS = {"PAC": "perfect_authentic", "HC": "half"}
"""The cadences that can be found reliably enough to be columns."""
_RELATIVE_KEYS = np.array([9, 3])
"""Semitones above a major and a minor tonic."""


@batch_view
def _candidates(scores: Scores) -> dict[str, Candidates]:
    return candidates(scores, tonal_harmonies(scores))


@batch_view
def _cadences(scores: Scores) -> list[ByPiece]:
    """The harmonies on which perfect authentic cadences arrive, and those of half cadences."""
    found, pieces = accepted(_candidates(scores)), tonal_harmonies(scores).pieces
    return [pieces.where(found[kind])(found[kind]) for kind in _KINDS]


def _cadence_counts(scores: Scores) -> np.ndarray:
    return np.column_stack([found.count for found in _cadences(scores)])


def _at_phrase_ends(scores: Scores, of_notes: np.ndarray) -> ByPiece:
    ends = phrase_ends(scores)
    return ends.pieces(of_notes[melodies(scores).notes[ends.values]])


def _last(values: ByPiece, count: int) -> np.ndarray:
    return np.column_stack([values.at(values.count - back) for back in range(count, 0, -1)])


@feature(values=(*_KINDS.values(), "other"), notation=True)
def final_cadence(scores: Scores) -> np.ndarray:
    """Whether the last two roots make a perfect authentic cadence, a half cadence or neither."""
    roots = tonal_harmonies(scores).roots
    passage = (changes(roots.values) | changes(roots.pieces.index)).cumsum()
    is_closing = passage == roots.pieces.each(roots.pieces(passage).last())
    endings = []
    for kind in _KINDS:
        arrivals = _candidates(scores)[kind].harmony
        endings.append(roots.pieces(is_closing).where(arrivals).max())
    return np.select(endings, list(_KINDS.values()), "other")


@feature(columns=_KINDS.values(), notation=True)
def cadence_kinds(scores: Scores) -> np.ndarray:
    """Fraction of the cadences found that are perfect authentic, and that are half cadences."""
    return normalised(_cadence_counts(scores), "no cadences")


@feature(columns=_KINDS.values(), notation=True)
def cadence_rate(scores: Scores) -> np.ndarray:
    """Perfect authentic cadences and half cadences per 100 harmonies."""
    return 100 * _cadence_counts(scores) / tonal_harmonies(scores).pieces.count[:, None]


@feature(columns=("tonic", "dominant", "relative", "other"), notation=True)
def cadence_goals(scores: Scores) -> np.ndarray:
    """Fraction of perfect authentic cadences on the main key's tonic, dominant and relative key."""
    tonic = scores.numbers(lambda score: key(score).tonic)
    relative = _RELATIVE_KEYS[scores.numbers(lambda score: key(score).mode)]
    arrivals = _cadences(scores)[0]
    pieces, root = arrivals.pieces, tonal_harmonies(scores).all.root[arrivals.values]
    degree = (root - pieces.each(tonic)) % 12
    goal = np.select([degree == 0, degree == 7, degree == pieces.each(relative)], range(3), 3)
    return pieces(goal).shares(4)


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
def phrase_length(scores: Scores) -> np.ndarray:
    """The mean number of notes in a phrase, and its standard deviation over that mean."""
    ends, line = phrase_ends(scores), melodies(scores).pieces
    starts = np.maximum(np.append(0, ends.values[:-1] + 1), ends.pieces.each(line.start))
    lengths = ends.pieces(ends.values + 1 - starts)
    return np.column_stack((lengths.mean(), lengths.deviation() / lengths.mean()))


@feature(columns=DEGREES, notation=True)
def phrase_end_degrees(scores: Scores) -> np.ndarray:
    """Fraction of phrases that end on each degree of the main key."""
    return _at_phrase_ends(scores, scores.of_notes(above_tonic)).shares(12)


@feature(columns=MOVES, notation=True)
def phrase_end_approach(scores: Scores) -> np.ndarray:
    """Fraction of phrases whose last note is reached by each kind of move."""
    ends, pitch = phrase_ends(scores), melodies(scores).pitch.values
    return ends.pieces(moves(pitch[ends.values] - pitch[ends.values - 1])).shares(len(MOVES))


@feature(notation=True)
def downbeat_ending_fraction(scores: Scores) -> np.ndarray:
    """Fraction of phrases whose last note starts on a downbeat."""
    return _at_phrase_ends(scores, scores.of_notes(metric_weight) == DOWNBEAT).fraction()


@feature(columns=(4, 3, 2, 1), notation=True)
def closing_rhythm(scores: Scores) -> np.ndarray:
    """The melody's last four gaps between onsets, in doublings of its mean gap."""
    gap = melodies(scores).gap
    require(gap.count >= 4, "fewer than five notes in the melody")
    return np.log2(_last(gap, 4) / gap.mean()[:, None])


@feature(columns=(3, 2, 1), notation=True)
def closing_intervals(scores: Scores) -> np.ndarray:
    """The melody's last three intervals, in semitones."""
    interval = melodies(scores).interval
    require(interval.count >= 3, "fewer than four notes in the melody")
    return _last(interval, 3)
