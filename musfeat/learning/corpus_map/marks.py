"""The columns that set a cluster or a single piece apart. They describe, and test nothing."""

import numpy as np

from musfeat.learning.contrast.folding import leaders
from musfeat.learning.contrast.measures import Grouping, Measures, centred, trimmed, unit_columns
from musfeat.learning.corpus_map.results import Mark

_CANDIDATES = 60


def cluster_marks(measures: Measures, labels: np.ndarray, count: int) -> list[list[Mark]]:
    """For each cluster, the columns that correlate most with being in it, a vote for each group."""
    members = labels[:, None] == np.arange(labels.max() + 1)
    cells = Grouping(measures.data.groups * members.shape[1] + labels)
    targets = unit_columns(cells.means(members))
    links = np.hstack(
        [
            targets.T @ unit_columns(cells.means(measures.comparable(chosen)))
            for chosen in measures.chunks()
        ]
    )
    return [
        _marks(measures, abs(own), inside, count)
        for own, inside in zip(links, members.T, strict=True)
    ]


def piece_marks(measures: Measures, rows: np.ndarray, count: int) -> list[list[Mark]]:
    """For each of some pieces, the columns in which it lies furthest from the mean."""
    distances = []
    for chosen in measures.chunks():
        cells = centred(measures.cells(chosen))
        # Every piece has some figure that is nearly its own, so columns that are mostly 0 lose.
        usual = np.median(abs(cells - np.median(cells, axis=0)), axis=0) > 0
        distances.append(abs(unit_columns(cells)[rows]) * np.where(usual, 1, 0.25))
    everyone = np.arange(len(measures.data))
    return [
        _marks(measures, own, everyone == row, count)
        for own, row in zip(np.hstack(distances), rows, strict=True)
    ]


def _marks(measures: Measures, strength: np.ndarray, inside: np.ndarray, count: int) -> list[Mark]:
    best = np.argsort(-strength, kind="stable")[:_CANDIDATES]
    best = best[strength[best] > 0]
    cells = measures.cells(best)
    first = leaders(trimmed(cells), inside[:, None].astype(float)) == np.arange(len(best))
    marks: dict[str, Mark] = {}
    for measure, own in zip(best[first], cells.T[first], strict=True):
        column, known = measures.data.columns[measures.sources[measure]], np.isfinite(own)
        if (known & inside).any() and (known & ~inside).any():
            means = (float(own[known & side].mean()) for side in (inside, ~inside))
            marks.setdefault(column.name, Mark(column.name, measures.category(measure), *means))
    return list(marks.values())[:count]
