"""Scoring learners beside the majority learner, on a test table or in folds, with an audit."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from musfeat.errors import UsageError
from musfeat.files import StrPath, atomic_write
from musfeat.learning.audit.overlap import check_unseen
from musfeat.learning.dataset import Dataset, for_training, labelled
from musfeat.learning.explain.explanation import Explanation, explain
from musfeat.learning.learners.choice import parse_learners
from musfeat.learning.models.manifest import file_hash, library_versions
from musfeat.learning.models.model import leading
from musfeat.learning.models.store import StoredModels
from musfeat.learning.models.training import Training
from musfeat.learning.scoring.evaluation import Trial, assess, cross_validate
from musfeat.learning.scoring.results import Caution, Evaluation, Provenance
from musfeat.learning.scoring.validation import given_folds, outer_folds
from musfeat.outputs import writes
from musfeat.pipeline.datasets import for_models, load
from musfeat.pipeline.explain import glossary
from musfeat.pipeline.train import command_line, learner_arguments
from musfeat.progress import Progress, silent
from musfeat.report.predictions import scored_table
from musfeat.tables.write import check_output_name, write_table


@writes("report", "predictions")
def evaluate(
    table: StrPath,
    *,
    models: StrPath | None = None,
    folds: int | None = None,
    learners: str | Iterable[str] | None = None,
    seed: int = 0,
    tune: bool = False,
    fold_column: str | None = None,
    ignore_groups: bool = False,
    compare: str | Iterable[str] = (),
    report: StrPath | None = None,
    predictions: StrPath | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Score the `models` of `train` on a test table or, without them, cross-validate learners.

    Args:
        folds: How many; ten by default. Groups stay together, and with as many folds as
            groups each group is held out once.
        learners: As for `train`. With `models`, which of them to score.
        tune: Search parameters inside each fold's training rows.
        fold_column: A meta column whose values are the folds.
        ignore_groups: Deal single rows into folds, which can make the scores too high.
        compare: Feature sets or families, or sums such as "theory+ngrams", each to be scored
            alone in the same folds.
        report: Where to write a self-contained HTML page.
        predictions: Where to write a table with a row for each scored piece.
    """
    sets = [compare] if isinstance(compare, str) else compare
    sets = [name.strip() for text in sets for name in text.split(",") if name.strip()]
    for_folds = {
        "--folds": folds,
        "--fold-column": fold_column,
        "--ignore-groups": ignore_groups,
        "--compare": ",".join(sets),
    }
    _check_arguments(table, models, for_folds | {"--tune": tune}, report, predictions)
    chosen = parse_learners(learners, seed, tune)
    stored = StoredModels(models) if models is not None else None
    everything, data_hash = load(table), file_hash(table)
    explanation: Explanation | None = None
    if stored:
        names = stored.names([learner.name for learner in chosen] if learners else ())
        training = stored.training()
        trial = _tested(everything, data_hash, stored, training, names)
        explanation, seed = training.explanation, training.seed
        command = f"{training.command}\n{command_line('evaluate', table, '--models', models)}"
    else:
        data, numbers, method = _with_folds(everything, folds, fold_column, ignore_groups, seed)
        trial = cross_validate(data, chosen, numbers, method, sets, progress)
        trial.cautions += _divided_group_cautions(for_training(everything), numbers)
        given = [[k] if value is True else [k, value] for k, value in for_folds.items() if value]
        words = [word for option in given for word in option]
        command = command_line("evaluate", table, *words, *learner_arguments(chosen))
    provenance = Provenance(command, seed, data_hash, library_versions(), _sources(everything))
    evaluation = assess(trial, everything, provenance)
    if report is not None:
        _write_report(report, evaluation, trial.data, explanation or explain(trial.data, seed))
    if predictions is not None:
        rows = scored_table(evaluation)
        write_table(predictions, rows.columns, [rows])
    return evaluation


def _check_arguments(
    table: StrPath,
    models: StrPath | None,
    for_folds: dict[str, object],
    report: StrPath | None,
    predictions: StrPath | None,
) -> None:
    given = [option for option, value in for_folds.items() if value]
    if models is not None and given:
        raise UsageError(f"{given[0]} is for cross-validation; leave out either it or --models")
    if "--fold-column" in given and {"--folds", "--ignore-groups"} & {*given}:
        raise UsageError("--fold-column gives the folds; leave out --folds and --ignore-groups")
    if isinstance(folds := for_folds["--folds"], int) and folds < 2:
        raise UsageError(f"--folds {folds} leaves nothing to train on; give 2 or more")
    if predictions is not None:
        check_output_name(predictions)
    if report is not None and Path(report).suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{report} is not the name of a web page; end it in .html")


def _tested(
    everything: Dataset, data_hash: str, stored: StoredModels, training: Training, names: list[str]
) -> Trial:
    data = labelled(for_models(everything, stored, training.seen.table))
    cautions = check_unseen(data, data_hash, training.seen)
    models = {name: stored.model(name) for name in names}
    known = models["majority"].classes
    unseen = [name for name in data.present_classes() if name not in known]
    if unseen:
        message = f"The training table lacks {', '.join(unseen)}, so those pieces count as errors."
        cautions.append(Caution("unseen-class", message))
    method = f"models trained on {len(training.seen.ids):,} pieces of {training.seen.table}"
    trial = Trial(
        data.with_classes([*known, *unseen]), method, training.rule, training.confounds, cautions
    )
    checks = stored.audit_models()
    if leading(names) != leading(stored.names()):
        checks = replace(checks, notation_free=None)  # it is another learner's
    trial.predict(models, checks, np.arange(len(data)))
    return trial


def _with_folds(
    everything: Dataset, count: int | None, column: str | None, ignore_groups: bool, seed: int
) -> tuple[Dataset, np.ndarray, str]:
    """The rows to score, the fold of each, and a description of the folds."""
    data = for_training(everything)
    if ignore_groups:
        data = replace(data, groups=np.arange(len(data)))
    folds = given_folds(data, column) if column else outer_folds(data, count, seed)
    method = f"{len(np.unique(folds))} folds"
    if column:
        method += f" given by {column}"
    elif (groups := len(np.unique(data.groups))) < len(data):
        method += f" that keep {groups:,} groups together"
    return data, folds, method


def _divided_group_cautions(data: Dataset, folds: np.ndarray) -> list[Caution]:
    pairs = np.unique(np.column_stack([data.groups, folds]), axis=0)
    divided = int((np.bincount(pairs[:, 0])[data.groups] > 1).sum())
    message = (
        f"{divided:,} of {len(data):,} pieces have a twin or a piece of their group in another "
        "fold, which can flatter the scores."
    )
    return [Caution("twins", message)] if divided else []


def _sources(data: Dataset) -> list[dict[str, str]]:
    # The header may have been edited by hand, and credits are no reason to refuse a table.
    with suppress(ValueError, TypeError, AttributeError):
        sources = json.loads(data.attribute("sources"))
        return [{key: str(text or "") for key, text in source.items()} for source in sources]
    return []


def _write_report(
    path: StrPath, evaluation: Evaluation, data: Dataset, explanation: Explanation
) -> None:
    from musfeat.learning.explain.layout import layout
    from musfeat.report.page import page

    text = page(evaluation, explanation, glossary(), *layout(data, evaluation.provenance.seed))
    with atomic_write(path) as file:
        file.write(text.encode(errors="replace"))
