"""From a trial's answers to scores, a verdict and an audit."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from musfeat.errors import MusfeatError
from musfeat.learning.audit import labels as audit
from musfeat.learning.audit.confounds import confound_cautions, serious
from musfeat.learning.audit.groups import group_cautions
from musfeat.learning.audit.overlap import learned_from_cautions
from musfeat.learning.dataset import UNLABELLED, Dataset
from musfeat.learning.models.model import leading
from musfeat.learning.scoring.pooling import Units
from musfeat.learning.scoring.results import (
    ALL_COLUMNS,
    Audit,
    Comparison,
    Evaluation,
    Predictions,
    Provenance,
)
from musfeat.learning.scoring.scores import AnyScores, Truth
from musfeat.learning.scoring.trial import Outputs, Trial
from musfeat.learning.scoring.verdict import Verdict, judge
from musfeat.progress import examples
from musfeat.tables.folds import merged_groups

_CONFIDENT_ERRORS = 5
_FEWEST_NEW_PIECES = 5


def scored_units(data: Dataset, per: str | None) -> Units:
    """The things that each get one verdict. The rows of one must agree in their class."""
    units = Units.of(data, per)
    # The movements of a work may have several dates, and then their mean is to be predicted.
    answers = data.labels if data.targets is None or per else data.targets
    differing = np.flatnonzero(answers != answers[units.first_rows][units.of_row])
    if not len(differing):
        return units
    if not per:
        return Units.rows(data)  # such as parts that are labelled by their instrument
    unit = units.of_row[differing[0]]
    raise MusfeatError(
        f"{data.name}: the {units.column} {units.names[unit]} has pieces of several classes "
        f"({examples(data[units.of_row == unit].present_classes())}), so it cannot get one "
        "verdict; if they are different things, give them different names"
    )


def truth_of(data: Dataset, units: Units) -> Truth:
    groups = data.groups
    if units.column:
        groups = merged_groups(groups, units.of_row.tolist())
    values = data.labels[units.first_rows] if data.targets is None else units.pooled(data.targets)
    return Truth(values, groups[units.first_rows], data.classes)


def assess(trial: Trial, everything: Dataset, provenance: Provenance) -> Evaluation:
    """Scores and audit. `everything` is the table with the rows that were left out."""
    data, units, first = trial.data, trial.units, leading(list(trial.learners))
    truth = truth_of(data, units)

    def pooled(results: Outputs) -> Outputs:
        return {name: units.pooled(outputs) for name, outputs in results.items()}

    def scored(results: Outputs) -> dict[str, AnyScores]:
        return {name: truth.score(outputs) for name, outputs in results.items()}

    learners, checks, sets = map(pooled, (trial.learners, trial.checks, trial.feature_sets))
    rounds = [learners, *map(pooled, trial.rounds)]
    check_scores = scored(checks)
    gaps = audit.gaps_by_class(everything, data)
    predictions = Predictions(
        ids=units.names,
        titles=units.titles(data),
        labels=truth.values,
        folds=None if trial.folds is None else trial.folds[units.first_rows],
        probabilities=learners,
        similarities=pooled(trial.similarities),
        of_row=units.of_row,
        classes=truth.classes,
    )
    cautions = confound_cautions(trial.confounds, first, check_scores.get("notation_free"))
    cautions += group_cautions(trial.forgotten, first, data.numeric) + trial.cautions
    cautions += learned_from_cautions(data) + audit.failure_cautions(gaps)
    cautions += audit.number_cautions(data)
    failed = everything.failed()
    verdict = _verdict(trial, truth, learners[first], checks)
    if verdict.outcome == "better" and serious(trial.confounds):
        # Traces of an encoding remain even in the notation-free columns.
        verdict = replace(verdict, outcome="confounded")
    return Evaluation(
        table=data.name,
        method=trial.method,
        pieces=len(units),
        rows=len(data),
        per=units.column,
        groups=len(np.unique(truth.groups)),
        target=data.target_name,
        classes=data.classes,
        left_out={
            "failed": int(failed.sum()),
            "unlabelled": int((~failed & (everything.labels == UNLABELLED)).sum()),
        },
        learners=scored(learners),
        leading=first,
        verdict=verdict,
        rounds={
            name: [truth.main_score(outputs[name]) for outputs in rounds]
            for name in (trial.rounds[0] if trial.rounds else ())
        },
        settings=trial.settings,
        warnings=cautions,
        audit=Audit(
            rule=trial.rule,
            rule_edition=any(
                column.name == trial.rule.column and column.attributes.get("notation") == "yes"
                for column in data.columns
            ),
            rule_scores=check_scores["rule"],
            confounds=trial.confounds,
            notation_free=check_scores.get("notation_free"),
            forgotten_group=trial.forgotten,
            gaps=gaps,
            confident_errors=audit.mistakes(predictions, first, data.classes)[:_CONFIDENT_ERRORS],
            feature_sets=scored(sets),
            comparisons=_comparisons(truth, {ALL_COLUMNS: learners[first]} | sets),
        ),
        provenance=provenance,
        predictions=predictions,
    )


def _verdict(trial: Trial, truth: Truth, outputs: np.ndarray, checks: Outputs) -> Verdict:
    """The verdict rests on the score that the audit has the least against."""
    if "notation_free" in checks:
        whole = judge(truth, outputs := checks["notation_free"], None, "notation-free")
    else:
        whole = judge(truth, outputs, checks["rule"], "all")
    if trial.related is None or not trial.related.any():
        return whole
    new = trial.units.pooled(trial.related) == 0
    if new.sum() < _FEWEST_NEW_PIECES:
        return replace(whole, outcome="no-new-pieces", rule_score=None)
    if whole.basis == "notation-free":
        return judge(truth[new], outputs[new], None, "notation-free")
    return judge(truth[new], outputs[new], checks["rule"][new], "new-pieces")


def _comparisons(truth: Truth, sets: Outputs) -> list[Comparison]:
    """Each pair of feature sets, the better one first."""
    merits = {name: truth.merits(outputs).mean() for name, outputs in sets.items()}
    pairs = list(combinations(sorted(sets, key=lambda name: -merits[name]), 2))
    p_values = np.array([truth.p_value(sets[a], sets[b]) for a, b in pairs])
    # Holm's correction, since among many pairs one would differ by chance.
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(pairs))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(pairs), 0, -1))
    return [
        Comparison(a, b, float(merits[a] - merits[b]), float(min(1, p)))
        for (a, b), p in zip(pairs, corrected, strict=True)
    ]
