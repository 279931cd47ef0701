"""The three settings of `auto`'s kernel ridge regression, and the search for good ones."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.learners import ridge, space
from musfeat.learning.learners.calibration import calibrate
from musfeat.learning.scoring.validation import inner_groups

_CHOICES = {
    "counts": (0.02, 0.15, 0.4, 0.7, 0.9, 0.98),
    "gamma": (0.06, 0.25, 1.0, 4.0, 16.0),
    "penalty": (0.01, 0.1, 0.3, 0.8, 2.0, 6.0),
}
_ROWS = 600
_CLEARLY_BETTER = 2.0
"""A setting is changed only if that lowers the loss of all rows together by this much."""


class Settings(NamedTuple):
    counts: float = space.USUAL_SHARE_OF_COUNTS
    """The share of the count columns in the distance between two pieces."""
    gamma: float = 0.25
    """How fast similarity falls with distance. The lowest makes the regression nearly linear."""
    penalty: float = 0.3

    @property
    def ridge(self) -> float:
        """A wide kernel varies less, and the penalty shrinks with it to keep its meaning."""
        return self.penalty * float(1 - np.exp(-2 * self.gamma))

    def kernel(self, distances: dict[str, np.ndarray]) -> np.ndarray:
        """From the squared distances in each block of the space."""
        shares = space.shares(distances, self.counts)
        first, *others = (distances[name] * (-self.gamma * shares[name]) for name in shares)
        return np.exp(sum(others, first))


def choose_settings(
    data: Dataset, targets: np.ndarray, distances: dict[str, np.ndarray], seed: int
) -> Settings:
    """Move one setting after another, for as long as held-out groups are predicted better."""
    if len(data) > _ROWS:
        chosen = np.flatnonzero(np.isin(data.rows, data.sample(_ROWS, seed).rows))
        distances = {name: each[chosen].take(chosen, axis=1) for name, each in distances.items()}
        data, targets = data[chosen], targets[chosen]
    groups = inner_groups(data)

    @cache
    def loss(settings: Settings) -> float:
        fit = ridge.Exact(settings.kernel(distances), targets, settings.ridge)
        return calibrate([fit.held_out(groups)], targets, data).loss

    best = Settings() if len(distances) > 1 else Settings(float("counts" in distances))
    for name in _CHOICES:
        best = improved(best, name, loss)
    return best


def improved(settings: Settings, name: str, loss: Callable[[Settings], float]) -> Settings:
    """Raise one setting for as long as that clearly lowers the loss, or else lower it."""
    choices, best = _CHOICES[name], settings
    if getattr(settings, name) not in choices:
        return settings
    start = choices.index(getattr(settings, name))
    for further in choices[start + 1 :], choices[:start][::-1]:
        for value in further:
            if loss(moved := best._replace(**{name: value})) > loss(best) - _CLEARLY_BETTER:
                break
            best = moved
        if best != settings:
            break
    return best
