"""How many pieces `predict` declines, own and foreign: `python -m benchmarks.strangers [DIR]`

DIR keeps the checkpoints, so that a second run extracts nothing.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import musfeat
from benchmarks.accuracy import TASKS, available, extracted
from benchmarks.measure import DATA, print_table
from musfeat.learning.dataset import for_training
from musfeat.learning.models.store import StoredModels
from musfeat.learning.scoring.validation import outer_folds
from musfeat.pipeline.datasets import load
from musfeat.tables.table import Table, rows_of

SCORES = ["ryan-types", "bach-monteverdi", "lieder", "piano-composers"]
SOUNDS = ["esc10", "spoken-digits"]
FOLDS = 3


def models_in_folds(table: Path, models: Path) -> Iterator[tuple[Table, np.ndarray]]:
    """Train `models` without each fold in turn, and give the fold's rows and their numbers."""
    data = for_training(load(table))
    folds = outer_folds(data, FOLDS, 0)
    for fold in range(FOLDS):
        musfeat.train(rows_of(data.table, data.rows[folds != fold]), models)
        yield rows_of(data.table, data.rows[folds == fold]), data.rows[folds == fold]


def extracted_like(name: str, table: Path, folder: Path) -> Path:
    source = (DATA or Path()) / name if TASKS[name].label else name
    output = folder / f"{name}-like.parquet"
    musfeat.extract(source, output, like=table, checkpoint=folder / f"{name}.checkpoint")
    return output


def row(name: str, names: list[str], folder: Path) -> list[str]:
    table, models = extracted(name, folder), folder / "models"
    others = {other: load(extracted_like(other, table, folder)) for other in names if other != name}
    declined: dict[str, list[bool]] = {other: [] for other in names}
    passing = []
    for held_out, _ in models_in_folds(table, models):
        for other in names:
            new = held_out if other == name else others[other].table
            judged = [p for p in musfeat.predict(models, new) if p.typicality is not None]
            declined[other] += [piece.predicted is None for piece in judged]
        passing += StoredModels(models).scope.passing.values()
    shares = [f"{np.mean(declined[o]):.1%}" + " (own)" * (o == name) for o in names]
    return [name, *shares, f"{np.mean(passing):.0%}"]


def main(folder: Path) -> None:
    for names in filter(None, map(available, (SCORES, SOUNDS))):
        header = ["Trained on", *names, "A class that was left out passes"]
        print_table("Pieces declined", header, (row(name, names, folder) for name in names))


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(sys.argv[1] if sys.argv[1:] else temporary))
