"""Groups that the user forgot: an artist, album, composer, work or folder within one class.

A learner that meets one artist in training and in the test can score by recognising the artist.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.scoring.results import Caution, ForgottenGroup
from musfeat.tables.fields import GROUP_FIELDS, PEOPLE, field_words, folder_fields
from musfeat.tables.folds import explained_by_groups, merged_groups, numbered

_NUMBERED = re.compile(r"(?<!\d)\d{1,3}(?!\d)")
_NESTED = 0.7
"""A field nests if it tells the target this well, on a scale from chance (0) to always (1)."""
_LEAST_JOINED = 0.1
"""A field matters only if it joins this share of the rows to rows of other groups."""
_FEWEST_FOR_NUMBERS = 8
"""Fewer values, such as a folder for each century, are just ranges of a numeric target."""
_ROWS = 1000
_ROWS_OF_ONE_VALUE = 100
_SHUFFLES = 19
_CLEAR_DROP = 0.015
"""In accuracy, or as a share of the mean absolute error of a constant answer."""
_DEVIATIONS = 3
_CLOSE_CALL = 0.1
"""A piece whose class wins or loses by about this much counts as partly right."""
_GAMMA, _PENALTY = 0.25, 0.04

WithFeatures = Callable[[Dataset], Dataset]


class _Measures(NamedTuple):
    score: float
    """The accuracy, or the mean absolute error."""
    merit: float
    """Like the score but smoother, on a scale of about 1, and so that higher is better."""
    loss: float
    """The mean squared error, which varies least by chance."""


def find_forgotten_group(
    data: Dataset,
    seed: int,
    *,
    with_features: WithFeatures = lambda rows: rows,
    shared_with: Dataset | None = None,
) -> ForgottenGroup | None:
    """The fields that nest within the classes, and lower the score when they are held out.

    Args:
        with_features: Adds the feature columns to some rows, if `data` has only metas so far.
        shared_with: Consider only fields that have some of the same values in this other table.
    """
    if data.groups_were_given():
        return None
    found = {}
    for field in _nested_fields(data, seed):
        if shared_with and not shares_values(shared_with, data, [field]).any():
            continue
        joined = grouped_by(data, [field]).groups
        rows = _sample(joined, seed)
        if scores := _scores_if_lower(with_features(data[rows]), joined[rows], seed):
            found[field] = scores
    if not found:
        return None
    _, mixed, held_out = max(found.values())
    return ForgottenGroup(list(found), held_out, mixed, quick=True)


def grouped_by(data: Dataset, fields: Sequence[str]) -> Dataset:
    """With groups that keep each value of the fields together.

    A class that would be left with one group could never be predicted, so it keeps its groups.
    """
    groups = data.groups
    for field in fields:
        values = np.array(data.field(field), object)
        joined = merged_groups(groups, values.tolist())
        for label in np.unique(data.labels):
            if len(np.unique(joined[data.labels == label])) == 1:
                values[data.labels == label] = ""
        groups = merged_groups(groups, values.tolist())
    return replace(data, groups=groups)


def shares_values(data: Dataset, other: Dataset, fields: Sequence[str]) -> np.ndarray:
    """Which rows have a value, in any of the fields, that the other table has too."""
    shared = np.zeros(len(data), bool)
    for field in fields:
        known = set(other.field(field)) - {""}
        shared |= np.array([value in known for value in data.field(field)], bool)
    return shared


def group_cautions(found: ForgottenGroup | None, learner: str, numeric: bool) -> list[Caution]:
    if not found:
        return []
    field = field_words(found.fields)
    also = f" ({', '.join(found.fields)})" * ([field] != list(found.fields))
    who = "a quick linear model" if found.quick else learner
    if numeric:
        nesting = f"Pieces that share their {field}{also} have much the same target"
        scores = f"errs by {found.mixed:.3g} when they are on both sides of a test"
        scores += f", and by {found.held_out:.3g}"
    else:
        nesting = f"Pieces that share their {field}{also} mostly share their class"
        scores = f"gets {found.mixed:.1%} when they are on both sides of a test"
        scores += f", and {found.held_out:.1%}"
    remedy = (
        "The scores hold it out; extract with --group to choose other groups."
        if found.kept_together
        else "This test shares some with the training table; use the default split, or --folds."
    )
    message = (
        f"{nesting}, so a learner can score by recognising the {field}: {who} {scores} when each "
        f"{field} is held out. {remedy}"
    )
    return [Caution("group", message)]


def _nested_fields(data: Dataset, seed: int) -> Iterator[str]:
    metas = {name.casefold(): name for name in data.descriptive_metas()}
    named = [metas[name] for name in GROUP_FIELDS if name in metas]
    answers = data.labels if data.targets is None else data.targets
    tried = set()
    for field in [*named, *folder_fields(data.meta("id"))]:
        values = data.field(field)
        if not any(values) or (field.casefold() in PEOPLE and _names_the_class(data, values)):
            continue
        groups = grouped_by(data, [field]).groups
        members = np.bincount(groups[np.unique(data.groups, return_index=True)[1]])
        joined = members[groups] > 1
        if joined.mean() < _LEAST_JOINED or groups.tobytes() in tried:
            continue
        tried.add(groups.tobytes())
        if data.numeric and len(members) < _FEWEST_FOR_NUMBERS:
            continue
        known = np.flatnonzero([bool(value) for value in values])
        own = numbered([values[row] for row in known])
        shared = np.bincount(own)[own] > 1
        if shared.any() and _nests(answers[known][shared], own[shared], not data.numeric, seed):
            yield field


def _nests(answers: np.ndarray, values: np.ndarray, are_classes: bool, seed: int) -> bool:
    shuffled = np.random.default_rng(seed).permutation(answers)
    real, by_chance = (explained_by_groups(x, values, are_classes) for x in (answers, shuffled))
    return real >= by_chance + _NESTED * (1 - by_chance) - 1e-9


def _names_the_class(data: Dataset, values: list[str]) -> bool:
    """Whether the field is the label in other spellings, like "J. S. Bach" for the class Bach.

    A numbered name, like "choir 2" in the class choir, is no spelling of it.
    """
    if data.numeric:
        return False
    names = [set(re.findall(r"\w{3,}", name.casefold())) for name in data.classes]
    spellings = [
        not names[label].isdisjoint(re.findall(r"\w+", value)) and not _NUMBERED.search(value)
        for value, label in zip(values, data.labels, strict=True)
        if value
    ]
    return bool(np.mean(spellings) > 0.5)


def _sample(groups: np.ndarray, seed: int) -> np.ndarray:
    """Some rows. They come from few groups, so that most still have others of their group."""
    if len(groups) <= _ROWS:
        return np.arange(len(groups))
    random = np.random.default_rng(seed)
    order = np.lexsort((random.random(len(groups)), random.random(groups.max() + 1)[groups]))
    firsts = np.unique(groups[order], return_index=True)[1]
    early = np.arange(len(groups)) - firsts[groups[order]] < _ROWS_OF_ONE_VALUE
    return np.sort(np.concatenate([order[early], random.permutation(order[~early])])[:_ROWS])


def _scores_if_lower(
    data: Dataset, joined: np.ndarray, seed: int
) -> tuple[float, float, float] | None:
    """The drop, and a ridge regression's scores with the old and with the joined groups held out.

    Holding out larger groups always costs a little, since less is left to learn from. The drop
    is therefore measured from arbitrary groups of the same sizes, and must be clear.
    """
    from musfeat.learning.learners import ridge, space

    values = data.values()
    if not (blocks := space.blocks(data.columns, values)):
        return None
    points = space.mixed(blocks).points
    kernel = np.exp(-_GAMMA * space.distances_within(points))
    if data.targets is None:
        targets, unit = np.eye(len(data.classes))[data.labels], 1.0
    else:
        targets = data.targets[:, None] - data.targets.mean()
        unit = float(abs(targets).mean())

    regression = ridge.Exact(kernel, targets, _PENALTY)

    def measure(groups: np.ndarray) -> _Measures:
        outputs = regression.held_out(groups)
        errors = outputs - targets
        loss = float((errors**2).mean())
        if data.numeric:
            return _Measures(float(abs(errors).mean()), -float(abs(errors).mean()) / unit, loss)
        margins = outputs[targets == 1] - np.where(targets == 1, -np.inf, outputs).max(axis=1)
        partly_right = (1 + np.tanh(margins / _CLOSE_CALL)) / 2
        return _Measures(float((margins > 0).mean()), float(partly_right.mean()), loss)

    mixed, held_out = measure(data.groups), measure(joined)
    is_lower = held_out.score > mixed.score if data.numeric else held_out.score < mixed.score
    if not is_lower or mixed.merit - held_out.merit <= _CLEAR_DROP:
        return None
    random = np.random.default_rng(seed)
    arbitrary = np.array([measure(_shuffled(data, joined, random)) for _ in range(_SHUFFLES)])
    usual, spread = _Measures(*arbitrary.mean(axis=0)), _Measures(*arbitrary.std(axis=0, ddof=1))
    drop = usual.merit - held_out.merit
    if drop <= _CLEAR_DROP or held_out.loss <= usual.loss + _DEVIATIONS * spread.loss:
        return None
    return drop, mixed.score, held_out.score


def _shuffled(data: Dataset, joined: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The joined groups, with the old groups of each class dealt into them at random."""
    _, firsts, old = np.unique(data.groups, return_index=True, return_inverse=True)
    dealt = joined[firsts]
    for label in np.unique(data.labels):
        own = data.labels[firsts] == label
        dealt[own] = random.permutation(dealt[own])
    return dealt[old]
