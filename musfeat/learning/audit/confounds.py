"""Whether the source of a piece predicts its class, as its format or its timing may."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from musfeat.features.catalogue import SETS
from musfeat.learning.audit.clues import held_out_guesses, questions
from musfeat.learning.dataset import Dataset
from musfeat.learning.scoring.results import Caution, Confound
from musfeat.learning.scoring.scores import AnyScores, Scores
from musfeat.learning.scoring.significance import overlap_by_chance
from musfeat.learning.scoring.validation import inner_folds
from musfeat.progress import examples
from musfeat.tables.table import Column

MISSING = "pattern of missing values"
UNDEFINED = "pattern of values that the music leaves undefined"
COLUMN = "column "
"""What the cause starts with if it is one of the user's meta columns."""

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

_TRAITS = {
    "timing": "timing (played or quantised)",
    "voices": "layout of the voices (separate or merged)",
    "repeats": "way of giving repeats (written out or not)",
    "pickup": "pickup (padded to a full bar or not)",
    "spelling": "presence of note spellings",
    "bandwidth": "bandwidth of the recording",
}
_FROM_HEADERS = ("artist", "album", "composer", "work", "piece")
_SOURCE = re.compile(
    r"source|edit(ion|or)|encod|transcri|publisher|collection|corpus|data.?set|studio", re.I
)
"""A meta column with such a name is about the files. Others, like a genre, are about the music."""

_ROWS = 5000
_FOLDS = 10
_PICKED_OUT = 0.6
"""A class is picked out if it is named this much more often for its own pieces than for others."""
_GIVEN_AWAY = 0.9
"""That is serious if it holds of the classes on average, or reaches this for one of them."""
_BY_CHANCE = 0.02
_OFTEN_MISSING = 0.05
_MOST_NAMED = 3


def find_confounds(data: Dataset, seed: int) -> list[Confound]:
    """The clues to a piece's source that predict its class in grouped folds.

    A numeric target is cut into halves, and if those show nothing serious, into quarters.
    """
    data = data.sample(_ROWS, seed)
    if data.numeric:
        halves = find_confounds(data.in_ranges(2), seed)
        return halves if serious(halves) else find_confounds(data.in_ranges(4), seed) or halves
    folds = inner_folds(data, _FOLDS, seed)

    def by_meta(cause: str, name: str) -> Confound | None:
        return _predicting(cause, questions(data.meta(name)), data, folds)

    def by_gaps(cause: str, part: Dataset) -> Confound | None:
        found = _predicting(cause, _missing_patterns(part), data, folds)
        return found and replace(found, features=_most_unevenly_missing(part))

    of_source = [by_meta("file format", "format"), by_meta("encoder", "encoder")]
    others = []
    for column in data.metas():
        name = column.name
        if column.attributes.get("trait") == "yes":
            of_source.append(by_meta(_TRAITS.get(name, name), name))
        elif _is_users_own(column, data) and (found := by_meta(f"{COLUMN}{name}", name)):
            others.append(replace(found, serious=found.serious and bool(_SOURCE.search(name))))
    of_source.append(by_gaps(MISSING, data.with_columns(_tells_of_the_source)))
    if not any(of_source):
        musical = by_gaps(UNDEFINED, data.with_columns(lambda c: not _tells_of_the_source(c)))
        of_source.append(musical and replace(musical, serious=False))
    return [*filter(None, of_source), *others]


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


def is_of_encoding(confound: Confound) -> bool:
    """Whether the clue is one that the notation-free columns are tested to be blind to."""
    return confound.cause in _TRAITS.values()


def confound_clause(confound: Confound) -> str:
    where = f" (most of all in {', '.join(confound.features)})" if confound.features else ""
    return (
        f"the {confound.cause}{where} alone gets {confound.accuracy:.1%} right "
        f"and picks out {examples(confound.classes, 6)}"
    )


def confound_cautions(
    confounds: Sequence[Confound], learner: str, left: AnyScores | None
) -> list[Caution]:
    """`left` is the learner's score on the notation-free columns."""
    clues = "; ".join(map(confound_clause, serious(confounds)))
    remainder = ""
    if left:
        score = (
            f"gets {left.merit:.1%}" if isinstance(left, Scores) else f"errs by {-left.merit:.3g}"
        )
        remainder = f"On notation-free columns {learner} {score}. "
    message = (
        f"The classes may differ in their source and not in their music: {clues}. {remainder}"
        "Only pieces of all classes from one source can settle it."
    )
    return [Caution("confound", message)] if clues else []


def _is_users_own(column: Column, data: Dataset) -> bool:
    """Whether a meta column was asked for with `--meta`, or belongs to another program's table."""
    if column.name in ("format", "encoder") or column.name not in data.descriptive_metas():
        return False
    return "rule" in column.attributes or column.name not in _FROM_HEADERS


def _predicting(cause: str, clue: np.ndarray, data: Dataset, folds: np.ndarray) -> Confound | None:
    if not clue.size or (clue == clue[0]).all() or not np.ptp(folds):
        return None
    guesses = held_out_guesses(clue, data.labels, folds)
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
    by_chance = overlap_by_chance(said, true)
    return float(said[true].mean() - said[~true].mean()) if by_chance < _BY_CHANCE else 0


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
