"""The analysis of a score as views: the best one, and the one that features use."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from musfeat.errors import Undefined
from musfeat.piece import view
from musfeat.score import Score
from musfeat.theory.harmony import networks
from musfeat.theory.harmony import qualities as q
from musfeat.theory.harmony.analysis import Harmony, analyse
from musfeat.theory.harmony.hearing import heard_notes
from musfeat.theory.slices import is_single_line

WEIGHTS = Path(__file__).with_name("weights.npz")
VERSION = 6
"""Raise it when the weights, or any step from the notes to the harmonies, change."""

_LEAST_CONFIDENCE = 0.45
_LEAST_CONFIDENCE_IN_A_TUNE = 0.2
"""A single line fits several chords at most places, so the model is never very sure of one."""
_LEAST_TONAL_EVIDENCE = 1.1
_FEWEST_CHANGES = 12
"""A piece with fewer changes of root is too short to be called modal."""


@view(many=True, version=VERSION)
def harmony(scores: Sequence[Score]) -> list[Harmony | Undefined]:
    """The best analysis, which uses the spelling and the metre where the file has them."""
    return _analyses(scores, lambda score: True)


@view(many=True, version=VERSION)
def feature_harmony(scores: Sequence[Score]) -> list[Harmony | Undefined]:
    """An analysis without spelling or metre, which therefore holds across encodings.

    A single line says too little without its bars, so it gets the same analysis as in `harmony`.
    """
    return _analyses(scores, is_single_line)


@view
def tonal_harmony(score: Score) -> Harmony:
    """`feature_harmony`, if the piece has chords and the analysis can be trusted."""
    if is_single_line(score):
        raise Undefined("no notes sound together")
    return implied_harmony(score)


@view
def implied_harmony(score: Score) -> Harmony:
    """`feature_harmony` of any texture, if the analysis can be trusted."""
    found = feature_harmony(score)
    if reason := doubt(score, found):
        raise Undefined(reason)
    return found


def doubt(score: Score, found: Harmony) -> str:
    """Why an analysis in major and minor keys does not suit the piece; empty if it does."""
    single_line = is_single_line(score)
    if found.confidence < (_LEAST_CONFIDENCE_IN_A_TUNE if single_line else _LEAST_CONFIDENCE):
        return "the harmonic analysis is unsure"
    return "the harmony is modal, not tonal" if not single_line and _is_modal(found) else ""


def _is_modal(found: Harmony) -> bool:
    """Whether the evidence for tonal harmony is weak.

    The model's confidence alone cannot tell, since the triads of modal music are perfectly clear.
    So two shares are added to it: that of the time on seventh and diminished chords, and that of
    the changes of root in which a dominant resolves.
    """
    quality, rise = found.quality, (found.root[1:] - found.root[:-1]) % 12
    if (root_changes := np.count_nonzero(rise)) < _FEWEST_CHANGES:
        return False
    dissonant = (quality == q.DIMINISHED_TRIAD) | (quality >= q.DOMINANT_SEVENTH)
    is_dominant = dissonant | (quality == q.MAJOR_TRIAD) & (found.degree != 0) & (found.degree != 5)
    resolutions = np.count_nonzero(is_dominant[:-1] & ((rise == 5) | (rise == 1)))
    shares = found.duration @ dissonant / found.duration.sum() + resolutions / root_changes
    return found.confidence + shares < _LEAST_TONAL_EVIDENCE


def _analyses(
    scores: Sequence[Score], uses_notation: Callable[[Score], bool]
) -> list[Harmony | Undefined]:
    pieces = [heard_notes(score, uses_notation(score)) for score in scores if score.notes]
    found = analyse(pieces, shipped_weights())
    return [next(found) if score.notes else Undefined("no pitched notes") for score in scores]


@cache
def shipped_weights() -> networks.Weights:
    with np.load(WEIGHTS) as stored:
        return networks.expanded(dict(stored))
