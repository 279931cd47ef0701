"""`evaluate` without models: dealing the rows into folds, and running the learners in them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from musfeat.learning.audit.groups import find_forgotten_group, grouped_by
from musfeat.learning.dataset import Dataset, for_training
from musfeat.learning.learners.choice import Learner, for_target
from musfeat.learning.learners.cost import check_affordable
from musfeat.learning.scoring import evaluation
from musfeat.learning.scoring.assessment import scored_units, truth_of
from musfeat.learning.scoring.folding import Folds
from musfeat.learning.scoring.results import Caution, ForgottenGroup
from musfeat.learning.scoring.trial import Trial
from musfeat.learning.scoring.validation import given_folds, outer_folds
from musfeat.progress import Progress
from musfeat.tables.fields import field_words
from musfeat.tables.folds import merged_groups


@dataclass(frozen=True)
class Folding:
    """The options of `evaluate` that only cross-validation has, under their own names."""

    folds: int | None = None
    fold_column: str | None = None
    ignore_groups: bool = False
    rounds: int | None = None
    compare: Sequence[str] = ()

    def arguments(self) -> dict[str, object]:
        """Those that were given, as the command line spells them."""
        values = vars(self) | {"compare": ",".join(self.compare)}
        return {f"--{name.replace('_', '-')}": value for name, value in values.items() if value}


def cross_validated(
    everything: Dataset,
    learners: Sequence[Learner],
    folding: Folding,
    per: str | None,
    jobs: int,
    progress: Progress,
) -> Trial:
    data = for_training(everything)
    learners, seed = for_target(learners, data), learners[0].seed
    feature_sets = {name: evaluation.in_sets(data, name) for name in folding.compare}
    units = scored_units(data, per)
    if units.column:
        data = replace(data, groups=merged_groups(data.groups, units.of_row.tolist()))
    as_in_table, forgotten = data, None
    if folding.ignore_groups:
        data = replace(data, groups=np.arange(len(data)))
    elif folding.fold_column is None:
        usual_folds = outer_folds(data, folding.folds, seed)
        if forgotten := find_forgotten_group(data, seed):
            data = grouped_by(data, forgotten.fields)

    rounds = [_folds(data, folding, seed + n, bool(forgotten)) for n in range(folding.rounds or 1)]
    count = len(np.unique(rounds[0]))
    check_affordable(data, learners, count * len(rounds))
    fits = count * (len(rounds) * len(learners) + len(feature_sets))
    done = evaluation.counter(progress, fits + (usual_folds.max() + 1 if forgotten else 0))
    method = _method(data, count, folding.fold_column, forgotten)
    trial = evaluation.cross_validate(
        data, units, learners, Folds(rounds[0], jobs), method, feature_sets, done
    )
    trial.cautions += _divided_group_cautions(as_in_table, rounds[0])
    trial.rounds = [
        evaluation.in_other_folds(trial, learners[1:] or learners, Folds(folds, jobs), data, done)
        for folds in rounds[1:]
    ]
    if forgotten:
        first = evaluation.leading_learner(learners)
        mixed = evaluation.in_other_folds(
            trial, [first], Folds(usual_folds, jobs), as_in_table, done
        )
        trial.forgotten = _measured(trial, forgotten, first.name, mixed[first.name])
    return trial


def _folds(data: Dataset, folding: Folding, seed: int, regrouped: bool) -> np.ndarray:
    if folding.fold_column:
        return given_folds(data, folding.fold_column)
    count = folding.folds
    if count and regrouped:
        count = min(count, len(np.unique(data.groups)))
    return outer_folds(data, count, seed)


def _method(data: Dataset, count: int, column: str | None, forgotten: ForgottenGroup | None) -> str:
    groups = len(np.unique(data.groups))
    if column:
        return f"{count} folds given by {column}"
    if forgotten:
        return f"{count} folds that keep each {field_words(forgotten.fields)} together"
    return f"{count} folds" + (f" that keep {groups:,} groups together" * (groups < len(data)))


def _measured(
    trial: Trial, found: ForgottenGroup, learner: str, mixed: np.ndarray
) -> ForgottenGroup:
    """With the learner's own two scores, unless the luck of the folds hides their difference."""
    truth = truth_of(trial.data, trial.units)
    held_out, mixed = map(trial.units.pooled, (trial.learners[learner], mixed))
    if truth.merits(held_out).mean() >= truth.merits(mixed).mean():
        return found
    return ForgottenGroup(
        found.fields, truth.main_score(held_out), truth.main_score(mixed), quick=False
    )


def _divided_group_cautions(data: Dataset, folds: np.ndarray) -> list[Caution]:
    pairs = np.unique(np.column_stack([data.groups, folds]), axis=0)
    divided = int((np.bincount(pairs[:, 0])[data.groups] > 1).sum())
    message = (
        f"{divided:,} of {len(data):,} pieces have a twin or a piece of their group in another "
        "fold, which can flatter the scores."
    )
    return [Caution("twins", message)] if divided else []
