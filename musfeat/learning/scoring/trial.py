"""The answers that models gave for rows which they had not seen, before they are scored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.explain.explanation import Branch
from musfeat.learning.models.model import AuditModels, Model
from musfeat.learning.scoring.pooling import Units
from musfeat.learning.scoring.results import Caution, Confound, ForgottenGroup

Outputs = dict[str, np.ndarray]
"""By name, what `outputs_of` gives for each row. Rows that have no answer yet are NaN."""


@dataclass(eq=False)
class Trial:
    data: Dataset
    units: Units
    method: str
    rule: Branch
    confounds: list[Confound]
    cautions: list[Caution]
    folds: np.ndarray | None = None
    learners: Outputs = field(default_factory=dict)
    """The baseline comes first."""
    checks: Outputs = field(default_factory=dict)
    """Under "rule" and "notation_free"."""
    feature_sets: Outputs = field(default_factory=dict)
    rounds: list[Outputs] = field(default_factory=list)
    """The learners' answers in each further round of cross-validation."""
    related: np.ndarray | None = None
    """The rows that the verdict leaves out, since they have a relative among the training rows."""
    forgotten: ForgottenGroup | None = None
    settings: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    similarities: dict[str, np.ndarray] = field(default_factory=dict)

    def predict(
        self, models: Mapping[str, Model], checks: AuditModels | None, rows: np.ndarray
    ) -> None:
        for name, model in models.items():
            self.add(self.learners, name, model, rows)
            self.settings.setdefault(name, []).append(model.settings)
            if model.neighbours:
                found = [similarity for _, similarity in model.nearest(self.data[rows])]
                self.similarities.setdefault(name, np.zeros(len(self.data)))[rows] = found
        for name, model in vars(checks).items() if checks else ():
            if model:
                self.add(self.checks, name, model, rows)

    def add(self, results: Outputs, name: str, model: Model, rows: np.ndarray) -> None:
        outputs = outputs_of(model, self.data[rows])
        results.setdefault(name, np.full((len(self.data), outputs.shape[1]), np.nan))[rows] = (
            outputs
        )


def outputs_of(model: Model, data: Dataset) -> np.ndarray:
    """The probability of each class; or the number and the two ends of its prediction interval."""
    if not data.numeric:
        return model.probabilities(data, data.classes)
    outputs = np.full((len(data), 3), np.nan)
    outputs[:, 0] = model.numbers(data)
    if (intervals := model.intervals(data)) is not None:
        outputs[:, 1:] = intervals
    return outputs
