"""A fitted model, of classes or of a number."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.models import steps
from musfeat.learning.models.steps import Transform

COVERAGE = 0.9


@dataclass(eq=False)
class Model:
    """Its steps take feature cells as a table has them, with NaN for a missing value."""

    classes: tuple[str, ...]
    """The classes that it was trained on. A model of a number has none."""
    scores: Transform
    """Gives a column for each class, higher for a likelier one; or one column with the number."""
    log_odds: bool = False
    """Whether the scores become probabilities by a softmax. If not, they are the answer itself."""
    settings: dict[str, Any] = field(default_factory=dict)
    space: Transform | None = None
    """Gives the points whose Euclidean distances the model goes by, if it goes by distances."""
    neighbours: list[str] = field(default_factory=list)
    """The ids of the training pieces, in a model that can name the nearest."""
    similarities: Transform | None = None
    """Gives the cosine similarity to each of `neighbours`."""
    margin: float | None = None
    """The true number should lie within this of the predicted one, for `COVERAGE` of the pieces."""

    def __post_init__(self) -> None:
        self.classes = tuple(self.classes)  # JSON gives a list

    @property
    def outputs(self) -> Transform:
        """Gives the probability of each class, or one column with the number."""
        return steps.chain(self.scores, steps.softmax()) if self.log_odds else self.scores

    def probabilities(self, data: Dataset, classes: Sequence[str] | None = None) -> np.ndarray:
        """A column for each of `classes`, which include the model's own."""
        classes = list(classes or self.classes)
        result = np.zeros((len(data), len(classes)))
        if len(data):
            result[:, [classes.index(name) for name in self.classes]] = apply(self.outputs, data)
        return result

    def numbers(self, data: Dataset) -> np.ndarray:
        """The predicted number of each row."""
        return apply(self.scores, data)[:, 0] if len(data) else np.zeros(0)

    def intervals(self, data: Dataset) -> np.ndarray | None:
        """For each row the low and the high end of its prediction interval."""
        if self.margin is None:
            return None
        return self.numbers(data)[:, None] + [-self.margin, self.margin]

    def nearest(self, data: Dataset) -> list[tuple[str, float]]:
        """For each row the nearest training piece, with its cosine similarity."""
        assert self.similarities
        return [
            (self.neighbours[row.argmax()], float(row.max()))
            for block in data.blocks()
            for row in self.similarities(block.values())
        ]

    def on_columns(self, places: np.ndarray | list[int]) -> "Model":
        """The same model for a wider table, which has this model's columns at these places."""
        first = steps.take(np.asarray(places, int))
        own = {name: step for name, step in vars(self).items() if callable(step)}
        changed: dict[str, Any] = {name: steps.chain(first, step) for name, step in own.items()}
        return replace(self, **changed)


@dataclass(frozen=True)
class AuditModels:
    """The models that the audit compares the learners with."""

    rule: Model
    notation_free: Model | None


def apply(step: Transform, data: Dataset) -> np.ndarray:
    """The step's result for one or more rows, computed in blocks to save memory."""
    return np.concatenate([step(block.values()) for block in data.blocks()])


def leading(names: Sequence[str]) -> str:
    """The first learner after the baseline. Taking the best would be choosing on the test rows."""
    return next((name for name in names if name not in ("majority", "mean")), names[0])
