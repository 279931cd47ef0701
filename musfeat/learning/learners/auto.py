"""The default learner: kernel ridge regression and trees, combined on held-out groups."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel

from musfeat.learning.dataset import Dataset
from musfeat.learning.learners import named, ridge, space
from musfeat.learning.learners.calibration import Calibration, calibrate
from musfeat.learning.learners.encoding import Encoding
from musfeat.learning.learners.trees import tree_scorers
from musfeat.learning.models import steps
from musfeat.learning.models.model import Model
from musfeat.learning.models.steps import Step, chain
from musfeat.learning.scoring.validation import inner_folds, inner_groups

_LANDMARKS = 4000
"""New pieces are compared with this many training pieces at most."""
_ROWS_TO_CHOOSE = 1200
_ROWS_TO_JUDGE = 3000
_TREE_FOLDS = 5
_CLEARLY_BETTER = 0.5
"""A setting is changed only if that lowers the log loss of all rows together by this much."""
_COST_OF_A_SCORER = 1.0
"""Trees are used only if they lower the log loss of all rows together by this much."""


class Settings(NamedTuple):
    counts: float = space.USUAL_SHARE_OF_COUNTS
    """The share of the count columns in the distance between two pieces."""
    gamma: float = 0.25
    """How fast similarity falls with distance. The lowest makes the regression nearly linear."""
    penalty: float = 0.1

    @property
    def ridge(self) -> float:
        """A wide kernel varies less, and the penalty shrinks with it to keep its meaning."""
        return self.penalty * float(1 - np.exp(-2 * self.gamma))


class _Scorer(NamedTuple):
    step: Step
    """From the encoded columns to a score for each class."""
    held_out: np.ndarray


_CHOICES = {
    "counts": (0.02, 0.15, 0.4, 0.7, 0.9, 0.98),
    "gamma": (0.06, 0.25, 1.0, 4.0, 16.0),
    "penalty": (0.01, 0.1, 0.3, 0.8, 2.0, 6.0),
}


def auto(data: Dataset, seed: int) -> Model:
    """Kernel ridge regression, with trees where they help, and calibrated probabilities."""
    # A large table reserves rows for calibration. A small one leaves out each group in turn.
    reserved = np.zeros(len(data), bool)
    if len(data) > _LANDMARKS:
        reserved = _rows_for_calibration(data, seed)
    landmarks = data[~reserved].sample(_LANDMARKS, seed)
    values = landmarks.values()
    if not (blocks := space.blocks(data.columns, values)):
        return named.majority(data, seed)
    settings = _chosen(landmarks.sample(_ROWS_TO_CHOOSE, seed), blocks)
    encoded = space.mixed(blocks, settings.counts)
    points = encoded(values)
    compare = chain(steps.squared_distances(points), steps.gaussian(settings.gamma))
    kernel = rbf_kernel(points.astype(float), gamma=settings.gamma)
    if reserved.any():
        judged = data[reserved]
        solution, settings = _streamed(
            data, reserved, chain(encoded.step, compare), kernel, settings
        )
    else:
        judged = data
        solution = ridge.exact(kernel, _targets(data), inner_groups(data), settings.ridge)
    regression = chain(compare, steps.dot(solution.weights), steps.plus(solution.offsets))
    scorers = {"kernel": _Scorer(regression, solution.held_out)}

    # Among thousands of counts, trees are slow and find little. The other columns come last.
    plain = np.arange(points.shape[1])[-len([*blocks.values()][-1].sources) :]
    folds = inner_folds(landmarks, _TREE_FOLDS, seed)
    for name, (trees, votes) in tree_scorers(
        points[:, plain], landmarks.labels, folds, seed
    ).items():
        step = chain(steps.take(plain), trees)
        held_out = step(encoded(judged.values())) if reserved.any() else votes
        scorers[name] = _Scorer(step, held_out)
    kept, blend = _blended(scorers, judged.labels)
    chosen = settings._asdict() | {"uses": kept}
    return Model(data.classes, chain(encoded.step, blend), True, chosen, encoded.step)


def _blended(scorers: dict[str, _Scorer], labels: np.ndarray) -> tuple[list[str], Step]:
    """The first scorer and those others that help it, and their probabilities together."""

    def calibrated(names: list[str]) -> Calibration:
        return calibrate([scorers[name].held_out for name in names], labels)

    first, *others = scorers
    options = [[first, *some] for n in range(len(scorers)) for some in combinations(others, n)]
    kept = min(options, key=lambda names: calibrated(names).loss + _COST_OF_A_SCORER * len(names))
    scores = steps.side_by_side([scorers[name].step for name in kept])
    return kept, chain(scores, calibrated(kept).log_odds())


def _chosen(data: Dataset, blocks: dict[str, Encoding]) -> Settings:
    """From the usual settings, step to a neighbour while that predicts held-out groups better."""
    values, targets, groups = data.values(), _targets(data), inner_groups(data)
    distances = {
        name: euclidean_distances(block(values).astype(float), squared=True)
        for name, block in blocks.items()
    }

    @cache
    def loss(settings: Settings) -> float:
        distance = sum(
            share * distances[name] for name, share in space.shares(blocks, settings.counts).items()
        )
        solution = ridge.exact(np.exp(-settings.gamma * distance), targets, groups, settings.ridge)
        return calibrate([solution.held_out], data.labels).loss

    best = Settings() if len(blocks) > 1 else Settings(float("counts" in blocks))
    while loss(step := min(_neighbours(best), key=loss)) < loss(best) - _CLEARLY_BETTER:
        best = step
    return best


def _neighbours(settings: Settings) -> Iterator[Settings]:
    for name, choices in _CHOICES.items():
        if (own := getattr(settings, name)) in choices:
            place = choices.index(own)
            for value in choices[max(0, place - 1) : place + 2]:
                yield settings._replace(**{name: value})


def _rows_for_calibration(data: Dataset, seed: int) -> np.ndarray:
    """Whole groups, but never all of a class."""
    folds = inner_folds(data, max(5, len(data) // _ROWS_TO_JUDGE), seed)
    return (folds == 0) & np.isin(data.labels, data.labels[folds != 0])


def _streamed(
    data: Dataset, reserved: np.ndarray, compare: Step, kernel: np.ndarray, settings: Settings
) -> tuple[ridge.Solution, Settings]:
    """Fit on a large table. The reserved rows come in last, after choosing the penalty on them."""

    def compared(rows: Dataset) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return ((compare(block.values()), _targets(block)) for block in rows.blocks())

    regression = ridge.Streamed(kernel, len(data.classes))
    regression.add(compared(data[~reserved]))
    last = list(compared(data[reserved]))
    unseen = np.concatenate([rows for rows, _ in last])
    options = [settings._replace(penalty=penalty) for penalty in _CHOICES["penalty"]]
    scores = {option: regression.solve(option.ridge, unseen).held_out for option in options}
    best = min(options, key=lambda option: calibrate([scores[option]], data.labels[reserved]).loss)
    regression.add(last)
    return regression.solve(best.ridge, unseen)._replace(held_out=scores[best]), best


def _targets(data: Dataset) -> np.ndarray:
    return np.eye(len(data.classes))[data.labels]
