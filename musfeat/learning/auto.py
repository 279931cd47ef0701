"""The default learner: kernel ridge regression that chooses its settings on held-out groups."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel

from musfeat.learning import encoding, named, portable, ridge
from musfeat.learning.calibration import calibrate
from musfeat.learning.dataset import Dataset
from musfeat.learning.encoding import Encoding, Kinds
from musfeat.learning.model import Model
from musfeat.learning.portable import Step, chain
from musfeat.learning.validation import inner_folds, inner_groups

_LANDMARKS = 4000
"""New pieces are compared with this many training pieces at most."""
_ROWS_TO_CHOOSE = 1200
_ROWS_TO_CALIBRATE = 3000
_CLIP = 3
_CLEARLY_BETTER = 0.5
"""The fall in the log loss of all rows together for which a setting is changed."""


class Settings(NamedTuple):
    counts: float = 0.4
    """The share of the count columns in the distance between two pieces."""
    gamma: float = 0.25
    """How fast similarity falls with distance. The lowest makes the regression nearly linear."""
    penalty: float = 0.1


_CHOICES = {
    "counts": (0.02, 0.15, 0.4, 0.7, 0.9, 1.0),
    "gamma": (0.06, 0.25, 1.0, 4.0, 16.0),
    "penalty": (0.01, 0.1, 0.4, 1.5, 6.0),
}


def auto(data: Dataset, seed: int) -> Model:
    """Kernel ridge regression with calibrated probabilities, which needs no settings."""
    landmarks = data.sample(_LANDMARKS, seed)
    values = landmarks.values()
    parts = _parts(landmarks, values)
    if not parts:
        return named.majority(data, seed)
    settings = _chosen(landmarks.sample(_ROWS_TO_CHOOSE, seed), parts)
    shares = _shares(parts, settings)
    encoded = encoding.joined(
        [encoding.then(parts[name], portable.times(share**0.5)) for name, share in shares.items()]
    )
    points = encoded(values)
    compare = partial(rbf_kernel, Y=points, gamma=settings.gamma)
    similarity = chain(encoded.step, compare)
    among_landmarks = rbf_kernel(points, gamma=settings.gamma)
    if len(landmarks) == len(data):
        judged = data
        solution = ridge.exact(
            among_landmarks, _targets(data), inner_groups(data), _ridge(settings)
        )
    else:
        judged, solution, settings = _streamed(data, similarity, among_landmarks, settings, seed)
    scores = chain(similarity, portable.dot(solution.weights), portable.plus(solution.offsets))
    calibration = calibrate([solution.held_out], judged.labels)
    return Model(data.classes, chain(scores, calibration.classifier()), settings._asdict())


def _parts(data: Dataset, values: np.ndarray) -> dict[str, Encoding]:
    """The counts and the other columns, each with a total variance of 1 if the table has any."""
    kinds = Kinds.of(data.columns, values)
    groups = {
        "counts": [encoding.tf_idf(values, places) for places in kinds.counts.values()],
        "others": [
            encoding.standardised(values, kinds.amounts, _CLIP),
            encoding.one_hot(values, kinds.categories),
        ],
    }
    parts = {}
    for name, members in groups.items():
        if any(len(member.sources) for member in members):
            part = encoding.joined(members)
            if (variance := float(part(values).var(axis=0).sum())) > 1e-9:
                parts[name] = encoding.then(part, portable.times(variance**-0.5))
    return parts


def _shares(parts: dict[str, Encoding], settings: Settings) -> dict[str, float]:
    if len(parts) == 1:
        return dict.fromkeys(parts, 1.0)
    return {"counts": settings.counts, "others": 1 - settings.counts}


def _chosen(data: Dataset, parts: dict[str, Encoding]) -> Settings:
    """From the usual settings, step to a neighbour while that predicts held-out groups better."""
    values, targets, groups = data.values(), _targets(data), inner_groups(data)
    distances = {
        name: euclidean_distances(part(values), squared=True) for name, part in parts.items()
    }

    @cache
    def loss(settings: Settings) -> float:
        distance = sum(share * distances[name] for name, share in _shares(parts, settings).items())
        solution = ridge.exact(
            np.exp(-settings.gamma * distance), targets, groups, _ridge(settings)
        )
        return calibrate([solution.held_out], data.labels).loss

    best = Settings() if len(parts) > 1 else Settings(float("counts" in parts))
    choices = {name: row for name, row in _CHOICES.items() if name != "counts" or len(parts) > 1}
    while loss(step := min(_neighbours(best, choices), key=loss)) < loss(best) - _CLEARLY_BETTER:
        best = step
    return best


def _neighbours(settings: Settings, choices: dict[str, tuple[float, ...]]) -> Iterator[Settings]:
    for name, row in choices.items():
        place = row.index(getattr(settings, name))
        for value in row[max(0, place - 1) : place + 2]:
            yield settings._replace(**{name: value})


def _streamed(
    data: Dataset, similarity: Step, among_landmarks: np.ndarray, settings: Settings, seed: int
) -> tuple[Dataset, ridge.Solution, Settings]:
    """Fit on a large table. Some groups come in last, after choosing the penalty on them."""

    def compared(rows: Dataset) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return ((similarity.transform(part.values()), _targets(part)) for part in rows.blocks())

    last = inner_folds(data, 10, seed) == 0
    judged = data[last].sample(_ROWS_TO_CALIBRATE, seed)
    unseen = similarity.transform(judged.values())
    regression = ridge.Streamed(among_landmarks, len(data.classes))
    regression.add(compared(data[~last]))
    options = [settings._replace(penalty=penalty) for penalty in _CHOICES["penalty"]]
    scores = {option: regression.solve(_ridge(option), unseen).held_out for option in options}
    best = min(options, key=lambda option: calibrate([scores[option]], judged.labels).loss)
    regression.add(compared(data[last]))
    return judged, regression.solve(_ridge(best), unseen)._replace(held_out=scores[best]), best


def _ridge(settings: Settings) -> float:
    """A wide kernel varies less, and the penalty shrinks with it to keep its meaning."""
    return settings.penalty * float(1 - np.exp(-2 * settings.gamma))


def _targets(data: Dataset) -> np.ndarray:
    return np.eye(len(data.classes))[data.labels]
