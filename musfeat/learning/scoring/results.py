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
    """Something other than the music that goes with the class."""

    cause: str
    """"file format", "encoder", "pattern of missing values", or that of undefined ones."""
    accuracy: float
    """Of predicting the class from it alone, in cross-validation."""
    classes: list[str]
    """Those that it picks out."""
    serious: bool
    """Whether it could account for a good score or for a whole class. Only then is it warned of."""
    features: list[str] = field(default_factory=list)
    """For missing values, a few features in which they differ most between the classes."""


@dataclass(frozen=True)
class Gaps:
    """What is missing in one class."""

    pieces: int
    failed: int
    missing_share: float
    """Of the feature cells of the pieces that were read."""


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
    """The leading learner without the columns that reflect the edition, after a warning."""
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
    """To the nearest training piece, for the learners that name one."""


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
