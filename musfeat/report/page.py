"""The report: one HTML page that needs no other file, no script and no network."""

from importlib.resources import files

import numpy as np
from jinja2 import Environment, StrictUndefined

from musfeat.learning.audit.labels import mistakes
from musfeat.learning.explain.explanation import Explanation
from musfeat.learning.scoring.results import Evaluation
from musfeat.report import evaluation as words
from musfeat.report.explanation import terms, tree_lines
from musfeat.report.glossary import Glossary

_WEIGHTS_A_CLASS = 4
_MOST_MISTAKES = 1000
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7b6fd0", "#8c6d31")
"""The first six are Okabe and Ito's, which colour-blind readers can tell apart."""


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
    colours = {name: _colour(n) for n, name in enumerate(classes)}
    dots = [
        {
            "x": x,
            "y": y,
            "name": predictions.titles[row] or predictions.ids[row],
            "label": classes[predictions.labels[row]],
            "predicted": classes[guesses[row]],
        }
        for row, (x, y) in zip(mapped.tolist(), points.tolist(), strict=True)
    ]
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        evaluation=evaluation,
        words=words,
        glossary=glossary,
        tree=list(tree_lines(explanation.tree, glossary)),
        weights={name: found[:_WEIGHTS_A_CLASS] for name, found in explanation.weights.items()},
        terms=terms(explanation, glossary, _WEIGHTS_A_CLASS),
        colours=colours,
        dots=dots,
        mistakes=mistakes(predictions, evaluation.leading, classes),
        most_mistakes=_MOST_MISTAKES,
    )


def _colour(number: int) -> str:
    if number < len(_COLOURS):
        return _COLOURS[number]
    return f"hsl({number * 137.5 % 360:.0f} 60% {35 + 12 * (number % 3)}%)"
