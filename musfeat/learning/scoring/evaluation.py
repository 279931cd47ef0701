"""Fitting the learners and the audit's models: once, or in each fold of a cross-validation."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from musfeat.errors import UsageError, suggestion
from musfeat.learning.audit.confounds import find_confounds, notation_free, serious
from musfeat.learning.audit.labels import lone_group_cautions
from musfeat.learning.audit.one_column import one_column_rule
from musfeat.learning.dataset import Dataset
from musfeat.learning.explain.explanation import Branch
from musfeat.learning.learners.choice import Learner
from musfeat.learning.models.model import AuditModels, Model, leading
from musfeat.learning.scoring.folding import Folds
from musfeat.learning.scoring.pooling import Units
from musfeat.learning.scoring.results import Confound
from musfeat.learning.scoring.trial import Outputs, Trial
from musfeat.progress import Progress
from musfeat.tables.table import Column

Done = Callable[[], None]
"""Called after each model is fitted."""
ColumnTest = Callable[[Column], bool]


def fit_all(
    data: Dataset, learners: Sequence[Learner], confounds: list[Confound], done: Done
) -> tuple[dict[str, Model], AuditModels, Branch]:
    """The learners' models, the audit's models, and the rule on one column."""
    models = {}
    for learner in learners:
        models[learner.name] = learner(data)
        done()
    first = leading_learner(learners)
    rule_model, rule = one_column_rule(data, first.seed)
    plain = None
    if serious(confounds):
        free = notation_free(data)
        if 0 < len(free.columns) < len(data.columns):
            plain = _widened(first(free), free, data)
    return models, AuditModels(rule_model, plain), rule


def cross_validate(
    data: Dataset,
    units: Units,
    learners: Sequence[Learner],
    folds: Folds,
    method: str,
    feature_sets: Mapping[str, ColumnTest],
    done: Done,
) -> Trial:
    """`learners` start with the baseline. The leading one also tries each of `feature_sets`."""
    first = leading_learner(learners)
    confounds = find_confounds(data, first.seed)
    rule = one_column_rule(data, first.seed)[1]
    trial = Trial(data, units, method, rule, confounds, lone_group_cautions(data), folds.numbers)
    for learner in learners:
        for held_out, model in folds.models(learner, data):
            trial.predict({learner.name: model}, None, held_out)
            done()
    for held_out, (model, _) in folds.each(partial(one_column_rule, seed=first.seed), data):
        trial.add(trial.checks, "rule", model, held_out)
    if serious(confounds) and 0 < len((free := notation_free(data)).columns) < len(data.columns):
        for held_out, model in folds.models(first, free):
            trial.add(trial.checks, "notation_free", _widened(model, free, data), held_out)
    for name, in_set in feature_sets.items():
        part = data.with_columns(in_set)
        for held_out, model in folds.models(first, part):
            trial.add(trial.feature_sets, name, _widened(model, part, data), held_out)
            done()
    if not data.numeric:
        # Holding out a piece makes its class rarer. Among even classes, a majority that is fitted
        # in each fold would always be wrong.
        baseline = learners[0](data[units.first_rows])
        trial.add(trial.learners, learners[0].name, baseline, np.arange(len(data)))
    return trial


def in_other_folds(
    trial: Trial, learners: Sequence[Learner], folds: Folds, data: Dataset, done: Done
) -> Outputs:
    """The answers for the trial's rows in other folds, without an audit. `data` has the groups."""
    outputs: Outputs = {}
    for learner in learners:
        for held_out, model in folds.models(learner, data):
            trial.add(outputs, learner.name, model, held_out)
            done()
    return outputs


def counter(progress: Progress, total: int) -> Done:
    """A function to call after each of `total` models."""
    steps = iter(range(1, total + 1))
    progress("models", 0, total)
    return lambda: progress("models", next(steps), total)


def leading_learner(learners: Sequence[Learner]) -> Learner:
    by_name = {learner.name: learner for learner in learners}
    return by_name[leading(list(by_name))]


def in_sets(data: Dataset, name: str) -> ColumnTest:
    """The test for the columns of some sets or families, as in "theory+ngrams"."""

    def sets_of(column: Column) -> set[str]:
        about = column.attributes
        names = {*about.get("sets", "").split(","), about.get("family", "")} - {""}
        return names | {"notation-free"} if names and about.get("notation") != "yes" else names

    known = sorted({name for column in data.columns for name in sets_of(column)})
    wanted = {word.strip().casefold() for word in name.split("+")}
    for word in sorted(wanted - {*known}):
        remedy = suggestion(word, known) if known else "only tables from extract have sets"
        raise UsageError(f"{data.name} has no feature set or family {word}; {remedy}")
    return lambda column: bool(wanted & sets_of(column))


def _widened(model: Model, part: Dataset, whole: Dataset) -> Model:
    """A model of some columns, as one that takes them all."""
    return model.on_columns(np.flatnonzero(np.isin(whole.places, part.places)))
