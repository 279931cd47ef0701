"""The report of an evaluation as one web page."""

from typing import Any

import numpy as np

from musfeat.learning.audit.labels import mistakes
from musfeat.learning.corpus_map.layout import layout
from musfeat.learning.dataset import Dataset
from musfeat.learning.explain.explanation import Explanation
from musfeat.learning.scoring.results import Evaluation
from musfeat.learning.scoring.scores import AnyScores, Scores
from musfeat.report import colouring, figures
from musfeat.report import evaluation as words
from musfeat.report.explanation import terms, tree_lines
from musfeat.report.glossary import Glossary
from musfeat.report.html import render
from musfeat.report.methods import methods
from musfeat.report.verdict import verdict_sentences

_WEIGHTS_A_CLASS = 4
_MOST_MISTAKES = 1000
_LARGEST_ERRORS = 30
_MOST_POINTS = 2000


def page(
    evaluation: Evaluation, explanation: Explanation, glossary: Glossary, data: Dataset
) -> str:
    """`data` are the rows that were scored."""
    numeric = not evaluation.classes
    return render(
        "evaluation.html",
        evaluation=evaluation,
        words=words,
        figures=figures,
        glossary=glossary,
        verdict=verdict_sentences(evaluation, glossary),
        methods=methods(evaluation),
        bars=_bars,
        scatter=_scatter(evaluation) if numeric else None,
        tree=list(tree_lines(explanation.tree, glossary)),
        weights={name: found[:_WEIGHTS_A_CLASS] for name, found in explanation.weights.items()},
        terms=terms(explanation, glossary, _WEIGHTS_A_CLASS),
        mistakes=mistakes(evaluation.predictions, evaluation.leading, evaluation.classes),
        most_mistakes=_LARGEST_ERRORS if numeric else _MOST_MISTAKES,
        **_map(evaluation, data),
    )


def _bars(learners: dict[str, AnyScores]) -> list[list[float]]:
    """Each learner's score between the ends of its interval, on a scale from 0 to 100."""
    scores = list(learners.values())
    bars = np.array([[abs(s.merit), *(s.interval or [abs(s.merit)] * 2)] for s in scores])
    whole = 1 if isinstance(scores[0], Scores) else min(bars.max(), 2 * bars[:, 0].max()) or 1
    return (100 * bars / whole).clip(0, 100).round(1).tolist()


def _map(evaluation: Evaluation, data: Dataset) -> dict[str, Any]:
    rows, points = layout(data, evaluation.provenance.seed)
    shown, predictions, classes = data[rows], evaluation.predictions, evaluation.classes
    outputs = predictions.probabilities[evaluation.leading][predictions.of_row[rows]]
    if shown.targets is None:
        truths = [classes[label] for label in shown.labels]
        answers = [classes[label] for label in outputs.argmax(axis=1)]
        wrong = outputs.argmax(axis=1) != shown.labels
        first = colouring.by_categories("class", truths, classes)
    else:
        truths, answers = (
            [figures.amount(x, 4) for x in xs] for xs in (shown.targets, outputs[:, 0])
        )
        wrong = (shown.targets < outputs[:, 1]) | (shown.targets > outputs[:, 2])
        first = colouring.by_numbers(evaluation.target, shown.targets)
    names = [title or id_ for title, id_ in zip(shown.titles(), shown.ids(), strict=True)]
    dots = [
        {
            "x": x,
            "y": y,
            "name": f"{names[n]}: {truths[n]}" + (f", taken for {answers[n]}" if wrong[n] else ""),
            "ringed": wrong[n],
        }
        for n, (x, y) in enumerate(points.tolist())
    ]
    return {"dots": dots, "colourings": [first, *colouring.by_metas(shown)]}


def _scatter(evaluation: Evaluation) -> dict[str, Any]:
    """Predicted against true numbers, with both on one scale from 0 to 1."""
    from matplotlib.ticker import MaxNLocator

    predictions = evaluation.predictions
    true, given = predictions.labels, predictions.probabilities[evaluation.leading][:, 0]
    ticks = MaxNLocator(6).tick_values(min(true.min(), given.min()), max(true.max(), given.max()))

    def place(number: float) -> float:
        return float((number - ticks[0]) / (ticks[-1] - ticks[0]))

    rows = np.unique(np.linspace(0, len(true) - 1, _MOST_POINTS).astype(int))
    names = [predictions.titles[row] or predictions.ids[row] for row in rows]
    return {
        "ticks": [(place(tick), f"{tick:.10g}") for tick in ticks],
        "points": [
            (place(true[row]), place(given[row]), name)
            for row, name in zip(rows, names, strict=True)
        ],
    }
