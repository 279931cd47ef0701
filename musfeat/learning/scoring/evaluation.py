"""Training with what the audit needs, and scoring: on a test table, or in folds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from musfeat.errors import UsageError, suggestion
from musfeat.learning.audit import labels as audit
from musfeat.learning.audit.confounds import (
    confound_cautions,
    find_confounds,
    notation_free,
    serious,
)
from musfeat.learning.audit.overlap import learned_from_cautions
from musfeat.learning.dataset import UNLABELLED, Dataset
from musfeat.learning.explain.explanation import Branch, one_column_rule
from musfeat.learning.learners.choice import Learner
from musfeat.learning.learners.cost import check_affordable
from musfeat.learning.learners.named import majority
from musfeat.learning.models.model import AuditModels, Model, leading
from musfeat.learning.scoring.results import (
    Audit,
    Caution,
    Confound,
    Evaluation,
    Predictions,
    Provenance,
)
from musfeat.learning.scoring.scores import Scores, score
from musfeat.progress import Progress
from musfeat.tables.table import Column

Fit = Callable[[Dataset], Model]

_CONFIDENT_ERRORS = 5


@dataclass(eq=False)
class Trial:
    """The probabilities that models gave to rows which they had not seen."""

    data: Dataset
    method: str
    rule: Branch
    confounds: list[Confound]
    cautions: list[Caution]
    folds: np.ndarray | None = None
    learners: dict[str, np.ndarray] = field(default_factory=dict)
    checks: dict[str, np.ndarray] = field(default_factory=dict)
    """Under "rule" and "notation_free"."""
    feature_sets: dict[str, np.ndarray] = field(default_factory=dict)
    settings: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    similarities: dict[str, np.ndarray] = field(default_factory=dict)

    def predict(self, models: Mapping[str, Model], checks: AuditModels, rows: np.ndarray) -> None:
        for name, model in models.items():
            self.add(self.learners, name, model, rows)
            self.settings.setdefault(name, []).append(model.settings)
            if model.neighbours:
                found = [similarity for _, similarity in model.nearest(self.data[rows])]
                self.similarities.setdefault(name, np.zeros(len(self.data)))[rows] = found
        for name, model in vars(checks).items():
            if model:
                self.add(self.checks, name, model, rows)

    def add(
        self, results: dict[str, np.ndarray], name: str, model: Model, rows: np.ndarray
    ) -> None:
        table = results.setdefault(name, np.zeros((len(self.data), len(self.data.classes))))
        table[rows] = model.probabilities(self.data[rows], self.data.classes)


def fit_all(
    data: Dataset, learners: Sequence[Learner], confounds: list[Confound], done: Callable[[], None]
) -> tuple[dict[str, Model], AuditModels, Branch]:
    """The learners' models, the audit's models, and the rule on one column."""
    models = {}
    for learner in learners:
        models[learner.name] = learner(data)
        done()
    first = _leading_learner(learners)
    rule_model, rule = one_column_rule(data, first.seed)
    plain = None
    if serious(confounds):
        free = notation_free(data)
        if 0 < len(free.columns) < len(data.columns):
            plain = _fitted_on_part(first, free, data)
    return models, AuditModels(rule_model, plain), rule


def cross_validate(
    data: Dataset,
    learners: Sequence[Learner],
    folds: np.ndarray,
    method: str,
    compare: Sequence[str],
    progress: Progress,
) -> Trial:
    first = _leading_learner(learners)
    wanted = {name: _in_sets(data, name) for name in compare}
    numbers = np.unique(folds)
    check_affordable(data, learners, len(numbers))
    confounds = find_confounds(data, first.seed)
    rule = one_column_rule(data, first.seed)[1]
    trial = Trial(data, method, rule, confounds, audit.lone_group_cautions(data), folds)
    done = counter(progress, len(numbers) * (len(learners) + len(wanted)))
    for held_out in (folds == number for number in numbers):
        training = data[~held_out]
        models, checks, _ = fit_all(training, learners, confounds, done)
        trial.predict(models, checks, held_out)
        for name, in_set in wanted.items():
            model = _fitted_on_part(first, training.with_columns(in_set), training)
            trial.add(trial.feature_sets, name, model, held_out)
            done()
    # Holding out a piece makes its class rarer. Among even classes a majority fitted in each fold
    # would always be wrong, and guessing would beat it.
    trial.add(trial.learners, "majority", majority(data, first.seed), np.arange(len(data)))
    if "notation_free" in trial.checks and not trial.checks["notation_free"].any(axis=1).all():
        del trial.checks["notation_free"]  # some folds had no such columns
    return trial


def counter(progress: Progress, total: int) -> Callable[[], None]:
    """A function to call after each of `total` models."""
    steps = iter(range(1, total + 1))
    progress("models", 0, total)
    return lambda: progress("models", next(steps), total)


def assess(trial: Trial, everything: Dataset, provenance: Provenance) -> Evaluation:
    """Scores and audit. `everything` is the table with the rows that were left out."""
    data, first = trial.data, leading(list(trial.learners))

    def scored(results: Mapping[str, np.ndarray]) -> dict[str, Scores]:
        return {
            name: score(data.labels, data.groups, data.classes, given, trial.learners["majority"])
            for name, given in results.items()
        }

    checks = scored(trial.checks)
    gaps = audit.gaps_by_class(everything, data)
    predictions = Predictions(
        data.ids(), data.titles(), data.labels, trial.folds, trial.learners, trial.similarities
    )
    cautions = confound_cautions(trial.confounds, first, checks.get("notation_free"))
    cautions += trial.cautions + learned_from_cautions(data) + audit.failure_cautions(gaps)
    failed = everything.failed()
    return Evaluation(
        table=data.name,
        method=trial.method,
        pieces=len(data),
        groups=len(np.unique(data.groups)),
        classes=data.classes,
        left_out={
            "failed": int(failed.sum()),
            "unlabelled": int((~failed & (everything.labels == UNLABELLED)).sum()),
        },
        learners=scored(trial.learners),
        leading=first,
        settings=trial.settings,
        warnings=cautions,
        audit=Audit(
            rule=trial.rule,
            rule_scores=checks["rule"],
            confounds=trial.confounds,
            notation_free=checks.get("notation_free"),
            gaps=gaps,
            confident_errors=audit.mistakes(predictions, first, data.classes)[:_CONFIDENT_ERRORS],
            feature_sets=scored(trial.feature_sets),
        ),
        provenance=provenance,
        predictions=predictions,
    )


def _leading_learner(learners: Sequence[Learner]) -> Learner:
    by_name = {learner.name: learner for learner in learners}
    return by_name[leading(list(by_name))]


def _fitted_on_part(fit: Fit, part: Dataset, whole: Dataset) -> Model:
    """A model that takes all the columns, and looks at some."""
    return fit(part).on_columns(np.flatnonzero(np.isin(whole.places, part.places)))


def _in_sets(data: Dataset, name: str) -> Callable[[Column], bool]:
    """The test for the columns of some sets or families, as in "theory+ngrams"."""

    def sets_of(column: Column) -> set[str]:
        names = [*column.attributes.get("sets", "").split(","), column.attributes.get("family", "")]
        return {*names} - {""}

    known = sorted({name for column in data.columns for name in sets_of(column)})
    wanted = {word.strip().casefold() for word in name.split("+")}
    for word in sorted(wanted - {*known}):
        remedy = suggestion(word, known) if known else "only tables from extract have sets"
        raise UsageError(f"{data.name} has no feature set or family {word}; {remedy}")
    return lambda column: bool(wanted & sets_of(column))
