"""Checks on what a score really rests on: the edition, missing values, doubtful labels."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import hypergeom
from sklearn.tree import DecisionTreeClassifier

from musfeat.learning.dataset import Dataset
from musfeat.learning.results import Caution, Confound, Gaps, Mistake, Predictions
from musfeat.learning.scores import Scores
from musfeat.learning.validation import inner_folds
from musfeat.progress import counted

_ROWS = 5000
_FOLDS = 10
_COMMONEST_VALUES = 200
_PICKED_OUT = 0.6
"""A class is picked out if it is named this much more often for its own pieces than for others."""
_GIVEN_AWAY = 0.9
"""That is serious if it holds of the classes on average, or reaches this for one of them."""
_BY_CHANCE = 0.02
_OFTEN_MISSING = 0.05
_MANY_FAILURES = 0.1


def find_confounds(data: Dataset, seed: int) -> list[Confound]:
    """Which of format, encoder and missing values predict a class, in grouped folds."""
    data = data.sample(_ROWS, seed)
    clues = {
        "file format": _indicators(data.meta("format")),
        "encoder": _indicators(data.meta("encoder")),
        "pattern of missing values": _missing_patterns(data),
    }
    confounds = []
    folds = inner_folds(data, _FOLDS, seed)
    for cause, clue in clues.items():
        if not clue.size or (clue == clue[0]).all():
            continue
        guesses = np.zeros(len(data), int)
        for held_out in (folds == fold for fold in np.unique(folds)):
            tree = DecisionTreeClassifier(
                max_leaf_nodes=16 + 2 * len(data.classes), random_state=seed
            )
            tree.fit(clue[~held_out], data.labels[~held_out])
            guesses[held_out] = tree.predict(clue[held_out])
        leads = [_lead(guesses == n, data.labels == n) for n in range(len(data.classes))]
        picked = [name for name, x in zip(data.classes, leads, strict=True) if x >= _PICKED_OUT]
        if picked:
            serious = bool(np.mean(leads) >= _PICKED_OUT) or max(leads) >= _GIVEN_AWAY
            accuracy = float((guesses == data.labels).mean())
            confounds.append(Confound(cause, accuracy, picked, serious))
    return confounds


def notation_free(data: Dataset) -> Dataset:
    """Without the columns that depend on how a piece was written down, or are often missing."""
    missing = _missing_by_class(data)
    sizes = np.bincount(data.labels, minlength=len(data.classes))[:, None]
    patchy = np.flatnonzero((missing > _OFTEN_MISSING * sizes).any(axis=0))
    dropped = {data.columns[place].name for place in patchy}
    return data.with_columns(
        lambda column: column.attributes.get("notation") != "yes" and column.name not in dropped
    )


def serious(confounds: Sequence[Confound]) -> list[Confound]:
    return [confound for confound in confounds if confound.serious]


def confound_clause(confound: Confound) -> str:
    return (
        f"the {confound.cause} alone gets {confound.accuracy:.1%} right "
        f"and picks out {_listed(confound.classes)}"
    )


def confound_cautions(
    confounds: Sequence[Confound], learner: str, left: Scores | None
) -> list[Caution]:
    clues = "; ".join(map(confound_clause, serious(confounds)))
    remainder = f"On notation-free columns {learner} gets {left.accuracy:.1%}. " if left else ""
    message = (
        f"The classes may differ in their source and not in their music: {clues}. {remainder}"
        "Only pieces of all classes from one source can settle it."
    )
    return [Caution("confound", message)] if clues else []


def gaps_by_class(everything: Dataset, scored: Dataset) -> dict[str, Gaps]:
    """`everything` also has the rows that failed."""
    missing = _missing_by_class(scored).sum(axis=1)
    sizes = np.bincount(scored.labels, minlength=len(scored.classes))
    shares = dict(
        zip(scored.classes, missing / np.maximum(1, sizes * len(scored.columns)), strict=True)
    )
    failed = everything.failed()
    return {
        name: Gaps(int(rows.sum()), int((rows & failed).sum()), float(shares.get(name, 0)))
        for label, name in enumerate(everything.classes)
        if (rows := everything.labels == label).any()
    }


def failure_cautions(gaps: dict[str, Gaps]) -> list[Caution]:
    depleted = [
        f"{gap.failed:,} of {gap.pieces:,} in {name}"
        for name, gap in gaps.items()
        if gap.failed > _MANY_FAILURES * gap.pieces
    ]
    message = f"Many pieces could not be read, and the scores leave them out: {_listed(depleted)}."
    return [Caution("failures", message)] if depleted else []


def lone_group_cautions(data: Dataset) -> list[Caution]:
    lone = [
        name
        for label, name in enumerate(data.classes)
        if len(np.unique(data.groups[data.labels == label])) == 1
    ]
    message = (
        f"{counted(len(lone), 'class')} with one piece or group cannot be predicted while that is "
        f"held out: {_listed(lone)}. Add pieces, or group them otherwise."
    )
    return [Caution("one-group-class", message)] if lone else []


def mistakes(predictions: Predictions, learner: str, classes: Sequence[str]) -> list[Mistake]:
    """The misclassified pieces, those with the surest wrong answer first."""
    probabilities = predictions.probabilities[learner]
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


def _lead(said: np.ndarray, true: np.ndarray) -> float:
    """How much more often a class is named for its own pieces than for others; 0 if by chance."""
    if true.all() or not true.any():
        return 0
    by_chance = hypergeom.sf((said & true).sum() - 1, len(true), true.sum(), said.sum())
    return float(said[true].mean() - said[~true].mean()) if by_chance < _BY_CHANCE else 0


def _indicators(cells: list[str]) -> np.ndarray:
    _, which, counts = np.unique(cells, return_inverse=True, return_counts=True)
    return which[:, None] == np.argsort(-counts, kind="stable")[:_COMMONEST_VALUES]


def _missing_patterns(data: Dataset) -> np.ndarray:
    """Where values are missing, with one column for all that are missing together."""
    missing = np.concatenate([np.isnan(block.values()) for block in data.blocks()])
    firsts = {missing[:, n].tobytes(): n for n in np.flatnonzero(missing.any(axis=0))}
    return missing[:, list(firsts.values())]


def _missing_by_class(data: Dataset) -> np.ndarray:
    missing = np.zeros((len(data.classes), len(data.columns)))
    for block in data.blocks():
        gaps = np.isnan(block.values())
        for label in np.unique(block.labels):
            missing[label] += gaps[block.labels == label].sum(axis=0)
    return missing


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:6]) + (f" and {len(names) - 6} more" if len(names) > 6 else "")
