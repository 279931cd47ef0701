"""MIDI pitch bends (P-38 to P-41)."""

from collections import defaultdict
from itertools import groupby, pairwise

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.statistics import ratio
from musfeat.piece import view
from musfeat.score import Score


@view
def bent_notes(score: Score) -> list[list[int]]:
    """The bend values of each bent note, on a scale of 64 steps up or down."""
    if not score.notes:
        raise Undefined("no pitched notes" if score.drums else "no notes")
    by_part = defaultdict(list)
    for bend in score.bends:
        by_part[bend.part].append(bend)
    bent: dict[tuple[int, int], list[int]] = defaultdict(list)
    for part, bends in by_part.items():
        onsets = score.notes.onset[score.notes.part == part]
        if len(onsets):
            latest = onsets.searchsorted([bend.onset for bend in bends], "right") - 1
            for note, bend in zip(np.maximum(latest, 0).tolist(), bends, strict=True):
                bent[part, note].append(bend.value >> 7)
    return list(bent.values())


def _turns(values: list[int]) -> int:
    rising = (after > before for before, after in pairwise(values) if after != before)
    return len(list(groupby(rising))) - 1


@feature(jsymbolic="P-38", notation=True)
def glissando_prevalence(score: Score) -> float:
    """Fraction of the pitched notes that have a pitch bend message, even one of zero.

    A message belongs to the note of its part that was struck last, or else to the first.
    """
    return len(bent_notes(score)) / len(score.notes)


@feature(jsymbolic="P-39", notation=True)
def average_range_of_glissandos(score: Score) -> float:
    """Mean over the bent notes of their furthest bend, from 0 to 64 for the whole range."""
    furthest = [max(map(abs, bends)) for bends in bent_notes(score)]
    return ratio(sum(furthest), len(furthest), "no pitch bends")


@feature(jsymbolic="P-40", notation=True)
def vibrato_prevalence(score: Score) -> float:
    """Fraction of the pitched notes whose bend changes direction three times or more."""
    return sum(_turns(bends) >= 3 for bends in bent_notes(score)) / len(score.notes)


@feature(jsymbolic="P-41", notation=True)
def microtone_prevalence(score: Score) -> float:
    """Fraction of the pitched notes that have exactly one pitch bend message, even of zero."""
    return sum(len(bends) == 1 for bends in bent_notes(score)) / len(score.notes)
