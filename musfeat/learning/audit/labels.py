"""Checks of the classes and their labels: gaps, failures, lone groups and confident errors."""

from collections.abc import Sequence

import numpy as np

from musfeat.learning.dataset import Dataset, numbers_hint
from musfeat.learning.scoring.results import Caution, Gaps, Mistake, Predictions
from musfeat.progress import counted, examples

_MANY_FAILURES = 0.1
_ALL = "all pieces"
"""Stands for the class if the target is a number."""


def gaps_by_class(everything: Dataset, scored: Dataset) -> dict[str, Gaps]:
    """`everything` also has the rows that failed."""
    missing = scored.missing_by_class().sum(axis=1)
    cells = np.bincount(scored.labels, minlength=len(missing)) * len(scored.columns)
    shares = dict(zip(scored.classes or [_ALL], missing / np.maximum(1, cells), strict=True))
    failed = everything.failed()
    return {
        name: Gaps(int(rows.sum()), int((rows & failed).sum()), float(shares.get(name, 0)))
        for label, name in enumerate(everything.classes or [_ALL])
        if (rows := everything.labels == label).any()
    }


def failure_cautions(gaps: dict[str, Gaps]) -> list[Caution]:
    depleted = [
        f"{gap.failed:,} of {gap.pieces:,} in {name}"
        for name, gap in gaps.items()
        if gap.failed > _MANY_FAILURES * gap.pieces
    ]
    message = (
        f"Many pieces could not be read, and the scores leave them out: {examples(depleted, 6)}."
    )
    return [Caution("failures", message)] if depleted else []


def lone_group_cautions(data: Dataset) -> list[Caution]:
    lone = [
        name
        for label, name in enumerate(data.classes)
        if len(np.unique(data.groups[data.labels == label])) == 1
    ]
    message = (
        f"{counted(len(lone), 'class')} with one piece or group cannot be predicted while that is "
        f"held out: {examples(lone, 6)}. Add pieces, or group them otherwise."
    )
    return [Caution("one-group-class", message)] if lone else []


def number_cautions(data: Dataset) -> list[Caution]:
    hint = numbers_hint(data.classes)
    message = f"The {len(data.classes):,} classes count as unrelated, however close they are{hint}."
    return [Caution("numbers", message)] if hint else []


def mistakes(predictions: Predictions, learner: str, classes: Sequence[str]) -> list[Mistake]:
    """The misclassified pieces, those with the surest wrong answer first.

    For numbers, it is all pieces, those with the largest error first.
    """
    probabilities = predictions.probabilities[learner]
    if not classes:
        true, given = predictions.labels.tolist(), probabilities[:, 0].tolist()
        return [
            Mistake(predictions.ids[row], predictions.titles[row], true[row], given[row], None)
            for row in np.argsort(-abs(probabilities[:, 0] - predictions.labels), kind="stable")
        ]
    guesses, sureness = probabilities.argmax(axis=1), probabilities.max(axis=1)
    # One neighbour is always sure, so there the closest come first.
    closeness = predictions.similarities.get(learner, sureness)
    return [
        Mistake(
            predictions.ids[row],
            predictions.titles[row],
            classes[predictions.labels[row]],
            classes[guesses[row]],
            float(sureness[row]),
        )
        for row in np.lexsort((-closeness, -sureness))
        if guesses[row] != predictions.labels[row]
    ]
