"""What an evaluation finds. The field names are the keys of `evaluate --json`."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from musfeat.learning.explain.explanation import Branch
from musfeat.learning.scoring.scores import Scores


@dataclass(frozen=True)
class Caution:
    """A reason not to take the scores at face value."""

    kind: str
    """confound, twins, learned-from, unseen-class, one-group-class or failures."""
    message: str


@dataclass(frozen=True)
class Confound:
    """A property of the files, and not of the music, that predicts the class."""

    cause: str
    """Such as "file format", "encoder" or "pattern of missing values"."""
    accuracy: float
    """The cross-validated accuracy of predicting the class from this property alone."""
    classes: list[str]
    """The classes that it tells from the others."""
    serious: bool
    """Whether it could explain a good score, or a whole class. That leads to a warning."""
    features: list[str] = field(default_factory=list)
    """For missing values, a few features in which they differ most between the classes."""


@dataclass(frozen=True)
class Gaps:
    """What is missing in one class."""

    pieces: int
    failed: int
    missing_share: float
    """The share of feature cells that are missing, among the pieces that were read."""


@dataclass(frozen=True)
class Mistake:
    id: str
    title: str
    label: str
    predicted: str
    probability: float


@dataclass(frozen=True)
class Audit:
    rule: Branch
    """The best rule on one column, fitted on all training rows."""
    rule_scores: Scores
    confounds: list[Confound]
    notation_free: Scores | None
    """After a confound warning, the leading learner's score on the notation-free columns."""
    gaps: dict[str, Gaps]
    confident_errors: list[Mistake]
    feature_sets: dict[str, Scores]
    """The leading learner on some of the columns, in the same folds."""


@dataclass(frozen=True)
class Provenance:
    """What is needed to repeat a run."""

    command: str
    seed: int
    data_hash: str
    """SHA-256 of the table's file."""
    versions: dict[str, str]
    sources: list[dict[str, str]]


@dataclass(frozen=True, eq=False)
class Predictions:
    """A row for each scored piece."""

    ids: list[str]
    titles: list[str]
    labels: np.ndarray
    folds: np.ndarray | None
    probabilities: dict[str, np.ndarray]
    """By learner, with a column for each class."""
    similarities: dict[str, np.ndarray]
    """Each piece's similarity to its nearest training piece, for learners that give one."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    table: str
    method: str
    pieces: int
    groups: int
    classes: tuple[str, ...]
    left_out: dict[str, int]
    """The rows that were not scored: "failed" and "unlabelled"."""
    learners: dict[str, Scores]
    """`majority` comes first."""
    leading: str
    """The first learner asked for, which the audit is about. It is not picked by its score."""
    settings: dict[str, list[dict[str, Any]]]
    """What each learner was given or chose, for each model fitted."""
    warnings: list[Caution]
    audit: Audit
    provenance: Provenance
    predictions: Predictions = field(repr=False)

    def as_json(self) -> dict[str, Any]:
        """Everything but the predictions, as plain data."""
        document = asdict(self)
        del document["predictions"]
        return document
