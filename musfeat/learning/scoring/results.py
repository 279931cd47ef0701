"""What an evaluation finds. The field names are the keys of `evaluate --json`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from musfeat.tabular import Tabular

if TYPE_CHECKING:
    from musfeat.learning.explain.explanation import Branch
    from musfeat.learning.scoring.scores import AnyScores
    from musfeat.learning.scoring.verdict import Verdict

ALL_COLUMNS = "all columns"
"""What a comparison of feature sets calls the whole table."""


@dataclass(frozen=True)
class Caution:
    """A reason not to take the scores at face value."""

    kind: str
    """Such as confound, group or twins. docs/audit.md lists them all."""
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
class ForgottenGroup:
    """A field, such as the artist, that nests within the classes but was not given as a group."""

    fields: Sequence[str]
    """There may be several, such as the artist and the album. Sentences name the first."""
    held_out: float
    """The accuracy, or the mean absolute error, when each of its values is held out."""
    mixed: float
    """The same score when its values are on both sides of the test."""
    quick: bool
    """Whether the two scores are a ridge regression's, and not the leading learner's."""
    kept_together: bool = True
    """Whether the evaluation's own scores hold it out."""


@dataclass(frozen=True)
class Comparison:
    """Two feature sets, tested against each other on the same pieces."""

    better: str
    worse: str
    difference: float
    """In accuracy, or in mean absolute error."""
    p_value: float
    """Corrected for the number of pairs by Holm's method."""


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
    label: str | float
    predicted: str | float
    probability: float | None
    """None for a number."""


@dataclass(frozen=True)
class Audit:
    rule: "Branch"
    """The best rule on one column, fitted on all training rows."""
    rule_edition: bool
    """Whether its column depends on how the music was written down or encoded."""
    rule_scores: "AnyScores"
    confounds: list[Confound]
    notation_free: "AnyScores | None"
    """After a confound warning, the leading learner's score on the notation-free columns."""
    forgotten_group: ForgottenGroup | None
    gaps: dict[str, Gaps]
    confident_errors: list[Mistake]
    feature_sets: dict[str, "AnyScores"]
    """The leading learner on some of the columns, in the same folds."""
    comparisons: list[Comparison]


@dataclass(frozen=True)
class Provenance:
    """What is needed to repeat a run."""

    command: str
    """Every command from the sources on, one a line."""
    seed: int
    data_hash: str
    """SHA-256 of the table's file."""
    versions: dict[str, str]
    sources: list[dict[str, str]]
    features: int
    """The number of feature columns."""
    feature_sets: list[str]


@dataclass(frozen=True, eq=False)
class Predictions(Tabular):
    """A row for each scored piece."""

    ids: list[str]
    titles: list[str]
    labels: np.ndarray
    """Indices into the classes, or the true numbers."""
    folds: np.ndarray | None
    probabilities: dict[str, np.ndarray]
    """By learner, a column for each class; or the number and the ends of its interval."""
    similarities: dict[str, np.ndarray]
    """Each piece's similarity to its nearest training piece, for learners that give one."""
    of_row: np.ndarray
    """For each scored row of the table, the piece that it belongs to."""
    classes: tuple[str, ...] = ()

    def records(self) -> list[dict[str, Any]]:
        """A row for each piece, with the truth and each learner's answer."""
        names = np.array(self.classes)
        columns: dict[str, Any] = {"id": self.ids, "title": self.titles}
        columns |= {"class": names[self.labels]} if self.classes else {"target": self.labels}
        for learner, outputs in self.probabilities.items():
            columns[learner] = names[outputs.argmax(axis=1)] if self.classes else outputs[:, 0]
            more = [f"p({name})" for name in self.classes] or ["", "low", "high"]
            pairs = zip(more, outputs.T, strict=False)
            columns |= {f"{learner} {name}": values for name, values in pairs if name}
        cells = [np.asarray(values).tolist() for values in columns.values()]
        return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]


@dataclass(frozen=True, eq=False)
class Evaluation(Tabular):
    table: str
    method: str
    pieces: int
    """How many things were judged: rows, or the values of `per`."""
    rows: int
    per: str
    """The meta column, or "piece", by which the rows' answers were pooled. Empty if none."""
    groups: int
    target: str
    classes: tuple[str, ...]
    """Empty if the target is a number."""
    left_out: dict[str, int]
    """The rows that were not scored: "failed" and "unlabelled"."""
    learners: dict[str, "AnyScores"]
    """The baseline, `majority` or `mean`, comes first."""
    leading: str
    """The first learner asked for, which the audit is about. It is not picked by its score."""
    verdict: "Verdict"
    rounds: dict[str, list[float]]
    """With several rounds, each learner's accuracy or mean absolute error in each of them."""
    settings: dict[str, list[dict[str, Any]]]
    """What each learner was given or chose, for each model fitted."""
    warnings: list[Caution]
    audit: Audit
    provenance: Provenance
    predictions: Predictions = field(repr=False)

    @property
    def baseline(self) -> str:
        return next(iter(self.learners))

    def records(self) -> list[dict[str, Any]]:
        """A row for each learner, with its scores."""
        return [
            {"learner": name}
            | {k: v for k, v in vars(scores).items() if not isinstance(v, dict | list)}
            for name, scores in self.learners.items()
        ]

    def caption(self) -> list[str]:
        from musfeat.pipeline.captions import of_evaluation

        return of_evaluation(self)

    def as_json(self) -> dict[str, Any]:
        """Everything but the predictions, as plain data."""
        document = asdict(self)
        del document["predictions"]
        return document
