"""What a regression is fitted to: a column for each class, or the standardised number."""

from typing import NamedTuple

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.models import steps


class Targets(NamedTuple):
    mean: float = 0.0
    deviation: float = 1.0

    @classmethod
    def of(cls, data: Dataset) -> "Targets":
        if data.targets is None:
            return cls()
        return cls(float(data.targets.mean()), float(data.targets.std()) or 1.0)

    def __call__(self, data: Dataset) -> np.ndarray:
        if data.targets is None:
            return np.eye(len(data.classes), dtype=np.float32)[data.labels]
        return ((data.targets[:, None] - self.mean) / self.deviation).astype(np.float32)

    def restoring(self) -> steps.Step:
        """From standardised numbers back to the target's unit, in double precision."""
        return steps.chain(steps.times(np.array([self.deviation])), steps.plus(self.mean))
