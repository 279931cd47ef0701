"""A fitted model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from musfeat.learning.dataset import Dataset


@dataclass(eq=False)
class Model:
    classes: tuple[str, ...]
    """Those that it was trained on."""
    pipeline: Pipeline
    """From feature cells to probabilities, built of `portable` parts."""
    settings: dict[str, Any] = field(default_factory=dict)
    neighbours: list[str] = field(default_factory=list)
    """The ids of the training pieces, in a model that can name the nearest."""

    def probabilities(self, data: Dataset, classes: Sequence[str] | None = None) -> np.ndarray:
        """A column for each of `classes`, which include the model's own."""
        classes = list(classes or self.classes)
        result = np.zeros((len(data), len(classes)))
        if len(data):
            parts = [self.pipeline.predict_proba(block.values()) for block in data.blocks()]
            result[:, [classes.index(name) for name in self.classes]] = np.concatenate(parts)
        return result

    def nearest(self, data: Dataset) -> list[tuple[str, float]]:
        """For each row the nearest training piece, with its cosine similarity."""
        found = []
        for block in data.blocks():
            encoded = self.pipeline[0].transform(block.values())
            distances, indices = self.pipeline[-1].kneighbors(encoded, 1)
            found += [
                (self.neighbours[n], 1 - float(distance))
                for n, distance in zip(indices[:, 0], distances[:, 0], strict=True)
            ]
        return found
