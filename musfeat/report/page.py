"""The report: one HTML page that needs no other file, no script and no network."""

import numpy as np

from musfeat.learning.audit.labels import mistakes
from musfeat.learning.explain.explanation import Explanation
from musfeat.learning.scoring.results import Evaluation
from musfeat.report import evaluation as words
from musfeat.report.colouring import by_categories
from musfeat.report.explanation import terms, tree_lines
from musfeat.report.glossary import Glossary
from musfeat.report.html import render

_WEIGHTS_A_CLASS = 4
_MOST_MISTAKES = 1000


def page(
    evaluation: Evaluation,
    explanation: Explanation,
    glossary: Glossary,
    mapped: np.ndarray,
    points: np.ndarray,
) -> str:
    """The page as HTML. The map shows the rows `mapped` of the predictions, at `points`."""
    predictions, classes = evaluation.predictions, evaluation.classes
    guesses = predictions.probabilities[evaluation.leading].argmax(axis=1)
    labels = [classes[label] for label in predictions.labels[mapped]]
    dots = [
        {
            "x": x,
            "y": y,
            "name": predictions.titles[row] or predictions.ids[row],
            "ringed": guesses[row] != predictions.labels[row],
        }
        for row, (x, y) in zip(mapped.tolist(), points.tolist(), strict=True)
    ]
    return render(
        "evaluation.html",
        evaluation=evaluation,
        words=words,
        glossary=glossary,
        tree=list(tree_lines(explanation.tree, glossary)),
        weights={name: found[:_WEIGHTS_A_CLASS] for name, found in explanation.weights.items()},
        terms=terms(explanation, glossary, _WEIGHTS_A_CLASS),
        colourings=[by_categories("class", labels, classes)],
        dots=dots,
        mistakes=mistakes(predictions, evaluation.leading, classes),
        most_mistakes=_MOST_MISTAKES,
    )
