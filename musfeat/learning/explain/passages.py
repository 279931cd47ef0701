"""From the model's answers for overlapping windows to the passages that lean each way."""

from itertools import pairwise

import numpy as np

from musfeat.features.passages import Steps
from musfeat.learning.dataset import Dataset
from musfeat.learning.explain.results import Passage
from musfeat.learning.models.model import Model
from musfeat.learning.models.steps import softmax

_MOST_PASSAGES = 8
_CLEAR_CHANGE = 1.5
"""A seam must explain this many times the variation that one window has by chance."""


def passages(
    model: Model, windows: Dataset, spans: np.ndarray, steps: Steps
) -> tuple[list[Passage], np.ndarray]:
    """The passages, and the model's outputs round each step. `spans` has each window's steps."""
    scores = model.scores(_without_headers(windows)).astype(float)
    if model.classes:
        scores -= scores.mean(axis=1, keepdims=True) * model.log_odds
    sizes = spans[:, 1] - spans[:, 0]
    short = sizes <= steps.shortest_window
    if not short.any():
        return [], np.empty((0, scores.shape[1]))
    course = _by_step(scores[short], spans[short], len(steps))

    def outputs(found: np.ndarray) -> np.ndarray:
        return softmax()(found) if model.log_odds else found

    found = []
    for start, stop in pairwise([0, *_seams(course, steps.shortest_window), len(steps)]):
        # Long windows are more like the training pieces, so they count for more.
        inside = np.minimum(spans[:, 1], stop) - np.maximum(spans[:, 0], start)
        weights = sizes * (inside.clip(0) / sizes) ** 8 + 1e-12
        shares = outputs(np.average(scores, axis=0, weights=weights)[None])[0]
        if model.classes:
            leans = model.classes[shares.argmax()]
        else:
            leans = "higher" if course[start:stop].mean() > course.mean() else "lower"
        named = dict(zip(model.classes or ("estimate",), shares.tolist(), strict=True))
        ends = steps.firsts[start].item(), steps.lasts[stop - 1].item()
        found.append(Passage(steps.unit, *ends, leans, named, (start, stop)))
    return found, outputs(course)


def _without_headers(windows: Dataset) -> np.ndarray:
    """The values, less what the file says once for the whole piece, such as its instrument.

    That would tilt every passage alike, and says nothing of any one of them.
    """
    values, about = windows.values(), [column.attributes for column in windows.columns]
    of_edition = np.array([own.get("notation") == "yes" and "counts" not in own for own in about])
    highest = np.fmax.reduce(values)
    stated = of_edition & (highest == np.fmin.reduce(values)) & (highest != 0)
    values[:, stated | [own.get("family") == "instrumentation" for own in about]] = np.nan
    return values


def _by_step(scores: np.ndarray, spans: np.ndarray, count: int) -> np.ndarray:
    """For each step, the mean of the windows over it. A silent step gets its neighbours'."""
    sums = np.zeros((count, scores.shape[1] + 1))
    for own, (start, stop) in zip(scores, spans.tolist(), strict=True):
        sums[start:stop] += np.append(own, 1) * (stop - start)
    covered = sums[:, -1].nonzero()[0]
    means = sums[covered, :-1] / sums[covered, -1:]
    return np.column_stack([np.interp(np.arange(count), covered, column) for column in means.T])


def _seams(course: np.ndarray, window: int) -> list[int]:
    """The steps at which the scores shift and stay shifted, by halving while that pays."""
    if len(course) <= window:
        return []
    # Windows that lie end to end share no notes, so their usual difference is that of chance.
    by_chance = np.median(((course[window:] - course[:-window]) ** 2).sum(axis=1))
    least = max(_CLEAR_CHANGE * window * by_chance, 0.05 * len(course) * course.var(axis=0).sum())
    shortest = max(2 * window // 3, 1)
    edges = [0, len(course)]
    while len(edges) <= _MOST_PASSAGES:
        cuts = [_best_cut(course, start, stop, shortest) for start, stop in pairwise(edges)]
        gain, seam = max(cuts)
        if gain <= max(least, 1e-9):
            break
        edges = sorted([*edges, seam])
    return edges[1:-1]


def _best_cut(course: np.ndarray, start: int, stop: int, shortest: int) -> tuple[float, int]:
    """How much of the variation of a stretch its best cut explains, and where that cut is."""
    size = stop - start
    before = np.arange(shortest, size - shortest + 1)
    if not len(before):
        return 0.0, start
    stretch = course[start:stop]
    sums = (stretch - stretch.mean(axis=0)).cumsum(axis=0)[before - 1]
    gains = (sums**2).sum(axis=1) * size / (before * (size - before))
    return float(gains.max()), start + int(before[gains.argmax()])
