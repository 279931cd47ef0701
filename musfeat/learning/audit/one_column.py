"""The best rule on a single column, which shows how hard a task really is."""

from dataclasses import replace

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.explain.explanation import Branch, branches, by_class
from musfeat.learning.learners import encoding, named, small_tree
from musfeat.learning.learners.encoding import Kinds
from musfeat.learning.models import steps
from musfeat.learning.models.model import Model

_ROWS = 5000
"""More pieces than this are sampled."""
_ROWS_TO_SCREEN = 400
_CANDIDATES = 3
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
    members = np.eye(len(data.classes), dtype=np.float32)[data.labels]
    candidates = []
    some = np.isin(data.rows, data.sample(_ROWS_TO_SCREEN, seed).rows)
    for place in _promising_columns(values[some], members[some], kinds):
        encoded = encoding.unscaled([data.columns[place]], values[:, [place]])
        nodes = small_tree.grow(encoded(values[:, [place]]), members, len(data.classes))
        candidates.append(
            (nodes.values[nodes.columns < 0].max(axis=1).sum(), place, encoded, nodes)
        )
    best = max(right for right, *_ in candidates)
    enough = best - (best * (1 - best / len(data))) ** 0.5  # less one standard error
    _, place, encoded, nodes = next(found for found in candidates if found[0] >= enough)
    model = Model(data.classes, steps.chain(encoded.step, small_tree.shares(nodes))).on_columns(
        [place]
    )
    only = replace(data, columns=[data.columns[place]], places=data.places[[place]])
    return model, branches(nodes, encoded, only, values[:, [place]])


def _promising_columns(values: np.ndarray, members: np.ndarray, kinds: Kinds) -> list[int]:
    """Of each kind, the columns that do best with one of a few cuts, and with all of them.

    Categories come first and counts last.
    """
    by_cut = small_tree.gains_of_some_cuts(values, members)
    single = np.maximum(by_cut.max(axis=0), small_tree.gains_of(np.isnan(values), members))
    together = by_cut.sum(axis=0)
    indicators = encoding.one_hot(values, kinds.categories)
    by_value = small_tree.gains_of(indicators(values), members)
    single[kinds.categories] = together[kinds.categories] = 0
    np.maximum.at(single, indicators.sources, by_value)
    np.add.at(together, indicators.sources, by_value)
    promising = []
    for places in kinds.categories, kinds.amounts, kinds.all_counts():
        for merit in single, together:
            promising += [
                places[n] for n in np.argsort(-merit[places], kind="stable")[:_CANDIDATES]
            ]
    return list(dict.fromkeys(promising))
