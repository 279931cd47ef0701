"""Cadences against the DCML analysts', with thresholds chosen on the other composers."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.analyses import Analysed
from musfeat.scores import Scores
from musfeat.theory.cadences import SIGNS_NEEDED, candidates
from musfeat.theory.harmony.analysis import Harmony
from musfeat.theory.harmony.joined import JoinedHarmonies

TOLERANCE = 1.0
"""In quarter notes."""
THRESHOLDS = range(14)

HEADER = ["Cadence", "Analysts'", "Found", "Precision", "Recall", "F1", "F1 by composer", "Signs"]


def matches(found: np.ndarray, marked: list[float]) -> int:
    """How many can be paired within the tolerance, each at most once."""
    count, waiting = 0, sorted(marked)
    for onset in found.tolist():
        while waiting and waiting[0] < onset - TOLERANCE - 1e-6:
            waiting.pop(0)
        if waiting and waiting[0] <= onset + TOLERANCE + 1e-6:
            waiting.pop(0)
            count += 1
    return count


def f1(counts: np.ndarray) -> np.ndarray:
    hits, found, marked = counts.T
    return 2 * hits / np.maximum(found + marked, 1)


def rows(pieces: Sequence[Analysed], analyses: Sequence[Harmony]) -> Iterator[list[object]]:
    """A row for each kind. The last cell has the threshold that is best for all composers."""
    composers = sorted({piece.corpus for piece in pieces})
    counts = {kind: np.zeros((len(composers), len(THRESHOLDS), 3), int) for kind in SIGNS_NEEDED}
    for piece, harmony in zip(pieces, analyses, strict=True):
        places = candidates(Scores([piece.score]), JoinedHarmonies([harmony]))
        for kind, (arrivals, signs) in places.items():
            marked = [onset for onset, theirs in piece.cadences if theirs == kind]
            for needed in THRESHOLDS:
                found = harmony.onset[arrivals[signs >= needed]]
                outcome = matches(found, marked), len(found), len(marked)
                counts[kind][composers.index(piece.corpus), needed] += outcome
    for kind, table in counts.items():
        everyone = table.sum(axis=0)
        held_out = np.array([own[f1(everyone - own).argmax()] for own in table])
        hits, found, marked = total = held_out.sum(axis=0)
        each = ", ".join(f"{c} {x:.2f}" for c, x in zip(composers, f1(held_out), strict=True))
        scores = (f"{x:.2f}" for x in (hits / max(found, 1), hits / marked, f1(total)))
        yield [kind, int(marked), int(found), *scores, each, int(f1(everyone).argmax())]
