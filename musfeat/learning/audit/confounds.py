"""Whether the source of a piece predicts its class, by its format, encoder or missing values."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import hypergeom
from sklearn.tree import DecisionTreeClassifier

from musfeat.features.catalogue import SETS
from musfeat.learning.dataset import Dataset
from musfeat.learning.scoring.results import Caution, Confound
from musfeat.learning.scoring.scores import Scores
from musfeat.learning.scoring.validation import inner_folds
from musfeat.progress import examples
from musfeat.tables.table import Column

MISSING = "pattern of missing values"
UNDEFINED = "pattern of values that the music leaves undefined"

TELLING_FAMILIES = {"starter", "time_signature", "loudness", "graces_and_slurs", "markings"}
TELLING_FEATURES = {
    "onsets_in_bar",
    "key_signature_changes",
    "notes_outside_signature",
    "major_or_minor",
    "initial_tempo",
    "pitched_instruments_present",
    "notes_per_syllable",
    "number_of_words",
}
"""These features and families are missing if a source has no time or key signature, mode, tempo,
instruments, velocities, marks or words. Other built-in features can be undefined even in the
fullest edition: a tune without rests has no length of rests."""

_ROWS = 5000
_FOLDS = 10
_COMMONEST_VALUES = 200
_PICKED_OUT = 0.6
"""A class is picked out if it is named this much more often for its own pieces than for others."""
_GIVEN_AWAY = 0.9
"""That is serious if it holds of the classes on average, or reaches this for one of them."""
_BY_CHANCE = 0.02
_OFTEN_MISSING = 0.05
_MOST_NAMED = 3


def find_confounds(data: Dataset, seed: int) -> list[Confound]:
    """Which of format, encoder and missing values predict a class, in grouped folds."""
    data = data.sample(_ROWS, seed)
    folds = inner_folds(data, _FOLDS, seed)

    def by_gaps(cause: str, part: Dataset) -> Confound | None:
        found = _predicting(cause, _missing_patterns(part), data, folds, seed)
        return found and replace(found, features=_most_unevenly_missing(part))

    confounds = [
        _predicting("file format", _indicators(data.meta("format")), data, folds, seed),
        _predicting("encoder", _indicators(data.meta("encoder")), data, folds, seed),
        by_gaps(MISSING, data.with_columns(_tells_of_the_source)),
    ]
    if not any(confounds):
        musical = by_gaps(UNDEFINED, data.with_columns(lambda c: not _tells_of_the_source(c)))
        return [replace(musical, serious=False)] if musical else []
    return list(filter(None, confounds))


def notation_free(data: Dataset) -> Dataset:
    """Without the columns that depend on how a piece was written down, or are often missing."""
    sizes = np.bincount(data.labels, minlength=len(data.classes))[:, None]
    patchy = np.flatnonzero((data.missing_by_class() > _OFTEN_MISSING * sizes).any(axis=0))
    dropped = {data.columns[place].name for place in patchy}
    return data.with_columns(
        lambda column: column.attributes.get("notation") != "yes" and column.name not in dropped
    )


def serious(confounds: Sequence[Confound]) -> list[Confound]:
    return [confound for confound in confounds if confound.serious]


def confound_clause(confound: Confound) -> str:
    where = f" (most of all in {', '.join(confound.features)})" if confound.features else ""
    return (
        f"the {confound.cause}{where} alone gets {confound.accuracy:.1%} right "
        f"and picks out {examples(confound.classes, 6)}"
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


def _predicting(
    cause: str, clue: np.ndarray, data: Dataset, folds: np.ndarray, seed: int
) -> Confound | None:
    if not clue.size or (clue == clue[0]).all():
        return None
    guesses = np.zeros(len(data), int)
    for held_out in (folds == fold for fold in np.unique(folds)):
        tree = DecisionTreeClassifier(max_leaf_nodes=16 + 2 * len(data.classes), random_state=seed)
        tree.fit(clue[~held_out], data.labels[~held_out])
        guesses[held_out] = tree.predict(clue[held_out])
    leads = [_lead(guesses == n, data.labels == n) for n in range(len(data.classes))]
    picked = [name for name, lead in zip(data.classes, leads, strict=True) if lead >= _PICKED_OUT]
    is_serious = bool(np.mean(leads) >= _PICKED_OUT) or max(leads) >= _GIVEN_AWAY
    accuracy = float((guesses == data.labels).mean())
    return Confound(cause, accuracy, picked, is_serious) if picked else None


def _lead(said: np.ndarray, true: np.ndarray) -> float:
    """How much more often a class is predicted for its own pieces than for the others.

    It is 0 if chance could explain the difference.
    """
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


def _tells_of_the_source(column: Column) -> bool:
    """Whether a missing value may be due to the source. In a plugin's columns, any may."""
    about = column.attributes
    return (
        about.get("sets", "").partition(",")[0] not in SETS
        or about.get("family") in TELLING_FAMILIES
        or _feature(column) in TELLING_FEATURES
    )


def _most_unevenly_missing(data: Dataset) -> list[str]:
    """The features whose share of missing values differs most between classes."""
    spread = np.ptp(data.missing_by_class() / np.bincount(data.labels)[:, None], axis=0)
    uneven = [n for n in np.argsort(-spread, kind="stable") if spread[n] >= spread.max() / 2]
    return list(dict.fromkeys(_feature(data.columns[n]) for n in uneven))[:_MOST_NAMED]


def _feature(column: Column) -> str:
    if "family" not in column.attributes:
        return column.name
    return column.attributes.get("counts") or column.name.partition(".")[0]
