"""The best rule on a single column, which shows how hard a task really is."""

from dataclasses import replace

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from musfeat.learning.dataset import Dataset
from musfeat.learning.explain.explanation import Branch, by_class, grown_tree
from musfeat.learning.learners import encoding, named
from musfeat.learning.learners.encoding import Kinds
from musfeat.learning.models import steps
from musfeat.learning.models.model import Model

_ROWS = 5000
"""More pieces than this are sampled."""
_CANDIDATES = 5
_RANGES = 4
"""A numeric target is cut into this many classes."""


def one_column_rule(data: Dataset, seed: int) -> tuple[Model, Branch]:
    """The column that best divides the classes, cut into at most as many ranges as classes.

    For a numeric target, the rule names a range of the target and answers with a typical value.
    """
    if data.targets is None:
        return _rule_for_classes(data.with_classes(data.present_classes()), seed)
    ranges = data.in_ranges(_RANGES)
    model, rule = _rule_for_classes(ranges, seed)
    means = np.bincount(ranges.labels, data.targets) / np.bincount(ranges.labels)
    return Model((), steps.chain(model.outputs, steps.dot(means[:, None]))), rule


def _rule_for_classes(data: Dataset, seed: int) -> tuple[Model, Branch]:
    data = data.sample(_ROWS, seed)
    values = data.values()
    kinds = Kinds.of(data.columns, values)
    if len(data.classes) < 2 or not any(kinds):
        return named.majority(data, seed), Branch(by_class(data.labels, data.classes))
    # Of columns that do about as well, a category makes the plainest rule, a count the least.
    candidates = []
    for places in filter(None, (kinds.categories, kinds.amounts, kinds.all_counts())):
        for place in _promising_columns(data, values, places, seed):
            only = replace(data, columns=[data.columns[place]], places=data.places[[place]])
            ranges = DecisionTreeClassifier(max_leaf_nodes=len(data.classes), random_state=seed)
            model, rule = grown_tree(only, ranges)
            candidates.append((model.on_columns([place]), rule))
    best = max(rule.right for _, rule in candidates)
    standard_error = (best * (1 - best / len(data))) ** 0.5
    return next(found for found in candidates if found[1].right >= best - standard_error)


def _promising_columns(
    data: Dataset, values: np.ndarray, places: list[int], seed: int
) -> list[int]:
    """The best column for one cut, and for several cuts those whose means differ most by class."""
    encoded = encoding.unscaled([data.columns[place] for place in places], values[:, places])
    cells = encoded(values[:, places])
    stump = DecisionTreeClassifier(max_depth=1, random_state=seed).fit(cells, data.labels)
    scores = encoding.standardised(cells, range(cells.shape[1]), limit=3)(cells)
    members = np.eye(len(data.classes), dtype=np.float32)[data.labels]
    apart = (1 / members.sum(axis=0)) @ (members.T @ scores) ** 2
    best = [max(0, stump.tree_.feature[0]), *np.argsort(-apart, kind="stable")[:_CANDIDATES]]
    return list(dict.fromkeys(places[encoded.sources[n]] for n in best))
