"""An evaluation's predictions as a table with one row for each piece."""

from collections.abc import Iterator

import numpy as np

from musfeat.learning.scoring.results import Evaluation
from musfeat.tables.table import Column, Table

_Cells = tuple[Column, np.ndarray]


def scored_table(evaluation: Evaluation) -> Table:
    """The truth, the fold if there is one, and each learner's answer and how sure it is."""
    predictions, classes = evaluation.predictions, evaluation.classes
    truth = (
        Column("class", "discrete", "class", classes) if classes else Column("target", role="class")
    )
    numbers = [(truth, predictions.labels)]
    if predictions.folds is not None:
        numbers.append((Column("fold", role="meta"), predictions.folds + 1))
    for learner, outputs in predictions.probabilities.items():
        numbers += _classes(learner, outputs, classes) if classes else _numbers(learner, outputs)
    return Table(
        [Column("id", "string", "meta"), Column("title", "string", "meta")]
        + [column for column, _ in numbers],
        np.column_stack([cells for _, cells in numbers]).astype(float),
        {"id": predictions.ids, "title": predictions.titles},
    )


def _classes(learner: str, probabilities: np.ndarray, classes: tuple[str, ...]) -> Iterator[_Cells]:
    yield Column(learner, "discrete", values=classes), probabilities.argmax(axis=1)
    for name, given in zip(classes, probabilities.T, strict=True):
        yield Column(f"{learner} ({name})"), given.round(6)


def _numbers(learner: str, outputs: np.ndarray) -> Iterator[_Cells]:
    names = learner, f"{learner} (low)", f"{learner} (high)"
    for name, cells in zip(names, outputs.T, strict=True):
        if not np.isnan(cells).all():
            yield Column(name), cells
