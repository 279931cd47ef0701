"""Accuracy of the defaults on each task: `python -m benchmarks.accuracy [TASK]...`"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks.baselines import Baselines, Splits, for_scores, for_sounds, for_texts
from benchmarks.measure import DATA, print_table
from musfeat.learning.dataset import Dataset, for_training
from musfeat.learning.scoring.results import Evaluation
from musfeat.pipeline.datasets import load
from musfeat.pipeline.evaluate import evaluate
from musfeat.pipeline.extract import extract
from musfeat.pipeline.split import split
from musfeat.pipeline.train import train


class Task(NamedTuple):
    target: str = ""
    baselines: Callable[[Dataset, Path, Splits], Baselines] = for_scores
    label: str = ""
    """For a folder of MUSFEAT_DATA, a column of its labels.csv. Without one, a named corpus."""
    group: str = ""
    folds: int | None = 10
    """None for the alternate split."""
    others: tuple[str, ...] = ()
    """Learners to show beside auto."""
    fold: str = ""
    """The column of labels.csv that has the corpus's own folds."""


TASKS = {
    "jigs": Task("86.8%", folds=None, others=("knn",)),
    "ryan-types": Task("90%"),
    "lieder": Task("75%", for_scores, "composer", "work"),
    "piano-composers": Task("93%", for_scores, "composer", "work"),
    "essen-china-germany": Task("99.5%"),
    "bach-monteverdi": Task("99%"),
    "oneill-types": Task("none"),
    "hymn-topics": Task("60%", for_texts, "class", others=("cosine-nn",)),
    "esc10": Task("89%", for_sounds, "class", folds=5, fold="fold"),
    "spoken-digits": Task("85%", for_sounds, "digit", "speaker", folds=6),
}


def available(names: list[str]) -> list[str]:
    return [name for name in names if DATA or not TASKS[name].label]


def extracted(name: str, folder: Path, **settings: object) -> Path:
    task, table = TASKS[name], folder / f"{name}.parquet"
    if not task.label:
        extract(name, table, **settings)
        return table
    rule = f"csv:{DATA / name / 'labels.csv'}:"
    group, fold = (rule + column if column else None for column in (task.group, task.fold))
    extract(DATA / name, table, label=rule + task.label, group=group, fold=fold, **settings)
    return table


def scored(task: Task, table: Path) -> Evaluation:
    learners = ["auto", *task.others]
    if task.fold:
        return evaluate(table, fold_column="fold", learners=learners)
    if task.folds:
        return evaluate(table, folds=task.folds, learners=learners)
    training, test, models = (table.with_name(n) for n in ("train.tab", "test.tab", "models"))
    split(table, training, test, method="alternate")
    train(training, models, learners=learners)
    return evaluate(test, models=models)


def best_baseline(name: str, table: Path, result: Evaluation) -> tuple[str, float]:
    """On the very folds, or the very split, that gave `result`."""
    data, folds = for_training(load(table)), result.predictions.folds
    if folds is None:
        tests = [np.isin(data.ids(), result.predictions.ids)]
    else:
        tests = [folds == fold for fold in np.unique(folds)]
    splits = [(~test, test) for test in tests]
    found = TASKS[name].baselines(data, (DATA or Path()) / name, splits)
    return max(found, key=lambda baseline: baseline[1])


def row(name: str, folder: Path) -> list[object]:
    task, table = TASKS[name], extracted(name, folder)
    start = time.process_time()
    result = scored(task, table)
    seconds = time.process_time() - start
    baseline, its_accuracy = best_baseline(name, table, result)
    auto = result.learners["auto"]
    return [
        name,
        result.pieces,
        f"{task.folds} folds" if task.folds else "alternate",
        f"{result.learners['majority'].accuracy:.1%}",
        f"{result.audit.rule_scores.accuracy:.1%}",
        f"{its_accuracy:.1%} ({baseline})",
        f"**{auto.accuracy:.1%}** ({100 * auto.interval[0]:.1f} to {100 * auto.interval[1]:.1f})",
        task.target,
        ", ".join(f"{other} {result.learners[other].accuracy:.1%}" for other in task.others),
        ", ".join(warning.kind for warning in result.warnings),
        seconds,
    ]


def main(names: list[str]) -> None:
    if unknown := set(names) - TASKS.keys():
        sys.exit(f"no task {min(unknown)}; choose from {', '.join(TASKS)}")
    header = ["Task", "Pieces", "Test", "Majority", "One column", "Best baseline", "auto"]
    header += ["Target", "Others", "Warnings", "CPU seconds to score"]
    with TemporaryDirectory() as folder:
        rows = (row(name, Path(folder)) for name in available(names or list(TASKS)))
        print_table("Accuracy", header, rows)


if __name__ == "__main__":
    main(sys.argv[1:])
