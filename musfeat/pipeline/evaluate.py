"""Scoring learners beside a baseline, on a test table or in folds, with an audit."""

import json
from collections.abc import Iterable
from contextlib import suppress

from musfeat.batch.limits import Limits
from musfeat.errors import UsageError
from musfeat.files import StrPath
from musfeat.learning.dataset import Dataset
from musfeat.learning.explain.explanation import Explanation, explain
from musfeat.learning.learners.choice import parse_learners
from musfeat.learning.models.manifest import file_hash, library_versions
from musfeat.learning.models.store import StoredModels
from musfeat.learning.scoring.assessment import assess
from musfeat.learning.scoring.results import Evaluation, Provenance
from musfeat.outputs import writes
from musfeat.pipeline.cross_validated import Folding, cross_validated
from musfeat.pipeline.datasets import load
from musfeat.pipeline.explain import glossary
from musfeat.pipeline.tested import tested
from musfeat.pipeline.train import learner_arguments
from musfeat.progress import Progress, silent
from musfeat.report.predictions import scored_table
from musfeat.tables import history
from musfeat.tables.history import command_line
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
    per: str | None = None,
    rounds: int | None = None,
    report: StrPath | None = None,
    predictions: StrPath | None = None,
    jobs: int | None = None,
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
            alone in the same folds and tested against the others.
        per: A meta column, such as "work", whose values each get one answer: the mean of their
            rows' answers. By default, windows and parts are judged by their piece; "id" judges
            every row.
        rounds: Cross-validate this many times, each time in other folds, and give the spread.
        report: Where to write a self-contained HTML page.
        predictions: Where to write a table with a row for each scored piece.
        jobs: How many folds to fit at once; by default one for each core.
    """
    sets = [compare] if isinstance(compare, str) else compare
    sets = [name.strip() for text in sets for name in text.split(",") if name.strip()]
    folding = Folding(folds, fold_column, ignore_groups, rounds, sets)
    _check_arguments(table, models, folding, tune, report, predictions)
    cores = Limits.of(jobs).jobs
    chosen = parse_learners(learners, seed, tune)
    stored = StoredModels(models) if models is not None else None
    everything, data_hash = load(table), file_hash(table)
    explanation: Explanation | None = None
    pooling = ["--per", per] if per else []
    if stored:
        wanted = [learner.name for learner in chosen[1:]] if learners else []
        names = stored.names([stored.names()[0], *wanted] if learners else ())
        trial = tested(everything, data_hash, stored, names, per)
        training = stored.training()
        explanation, seed = training.explanation, training.seed
        last: list[object] = [
            "--models",
            models,
            *(x for name in wanted for x in ("--learner", name)),
        ]
        commands = [*_commands_for_both(everything, stored), training.command]
    else:
        trial = cross_validated(everything, chosen, folding, per, cores, progress)
        given = [[k] if value is True else [k, value] for k, value in folding.arguments().items()]
        last = [*(word for option in given for word in option), *learner_arguments(chosen)]
        commands = history.commands(everything.table.columns, len(everything), everything.name)
    command = "\n".join([*commands, command_line("evaluate", table, *last, *pooling)])
    evaluation = assess(trial, everything, _provenance(trial.data, command, seed, data_hash))
    if report is not None:
        _write_report(report, evaluation, trial.data, explanation)
    if predictions is not None:
        rows = scored_table(evaluation)
        write_table(predictions, rows.columns, [rows])
    return evaluation


def _check_arguments(
    table: StrPath,
    models: StrPath | None,
    folding: Folding,
    tune: bool,
    report: StrPath | None,
    predictions: StrPath | None,
) -> None:
    given = [*folding.arguments(), *["--tune"] * tune]
    if models is not None and given:
        raise UsageError(f"{given[0]} is for cross-validation; leave out either it or --models")
    for option in ("--folds", "--ignore-groups", "--rounds"):
        if folding.fold_column and option in given:
            raise UsageError(f"--fold-column gives the folds; leave out {option}")
    if folding.folds is not None and folding.folds < 2:
        raise UsageError(f"--folds {folding.folds} leaves nothing to train on; give 2 or more")
    if folding.rounds is not None and folding.rounds < 1:
        raise UsageError(f"--rounds {folding.rounds} scores nothing; give 1 or more")
    if predictions is not None:
        check_output_name(predictions)
    if report is not None:
        from musfeat.report.html import check_page_name

        check_page_name(report)


def _commands_for_both(test: Dataset, stored: StoredModels) -> list[str]:
    """The commands that made the training table and the test table."""
    seen = stored.training().seen
    if seen.split and seen.split == test.attribute("split"):
        return history.commands(test.table.columns, len(test), test.name, seen.table)
    # The models hold only the usable rows, so a half is recognised by being the larger one.
    splits = history.splits(stored.header)
    rows = splits[-1].train_rows if splits and len(seen.ids) > splits[-1].test_rows else 0
    for_training = history.commands(stored.header, rows, seen.table)
    return for_training + history.commands(test.table.columns, len(test), test.name)


def _provenance(data: Dataset, command: str, seed: int, data_hash: str) -> Provenance:
    sets = {column.attributes.get("sets", "").partition(",")[0]: None for column in data.columns}
    return Provenance(
        command,
        seed,
        data_hash,
        library_versions(),
        _sources(data),
        features=len(data.columns),
        feature_sets=[name for name in sets if name],
    )


def _sources(data: Dataset) -> list[dict[str, str]]:
    # The header may have been edited by hand, and credits are no reason to refuse a table.
    with suppress(ValueError, TypeError, AttributeError):
        sources = json.loads(data.attribute("sources"))
        return [{key: str(text or "") for key, text in source.items()} for source in sources]
    return []


def _write_report(
    path: StrPath, evaluation: Evaluation, data: Dataset, explanation: Explanation | None
) -> None:
    from musfeat.report.html import write_page
    from musfeat.report.page import page

    seed = evaluation.provenance.seed
    explanation = explanation or explain(data, seed)
    write_page(path, page(evaluation, explanation, glossary(), data))
