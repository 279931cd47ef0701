"""An evaluation's predictions as a table with one row for each piece."""

import numpy as np

from musfeat.learning.scoring.results import Evaluation
from musfeat.tables.table import Column, Table


def scored_table(evaluation: Evaluation) -> Table:
    """The true class, the fold if there is one, and each learner's answer and probabilities."""
    predictions, classes = evaluation.predictions, evaluation.classes
    numbers = [(Column("class", "discrete", "class", classes), predictions.labels)]
    if predictions.folds is not None:
        numbers.append((Column("fold", role="meta"), predictions.folds + 1))
    for learner, probabilities in predictions.probabilities.items():
        numbers.append((Column(learner, "discrete", values=classes), probabilities.argmax(axis=1)))
        numbers += [
            (Column(f"{learner} ({name})"), given.round(6))
            for name, given in zip(classes, probabilities.T, strict=True)
        ]
    return Table(
        [Column("id", "string", "meta"), Column("title", "string", "meta")]
        + [column for column, _ in numbers],
        np.column_stack([cells for _, cells in numbers]).astype(float),
        {"id": predictions.ids, "title": predictions.titles},
    )
