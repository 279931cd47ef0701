"""What separates the classes, as data to be put into words: trees, and the weightiest columns."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from musfeat.learning.dataset import Dataset
from musfeat.learning.explain.weights import Weight, weightiest
from musfeat.learning.learners import encoding, named
from musfeat.learning.learners.conversion import mean_of_trees
from musfeat.learning.learners.encoding import Encoding, Kinds
from musfeat.learning.models.model import Model
from musfeat.learning.models.steps import chain

_ROWS = 5000
"""More pieces than this are sampled."""
_TREE_LEAVES = 8
_WORTH_A_COUNT = 0.03
"""How much more a tree must get right to ask for raw counts, which depend on a piece's length."""
_RULE_CANDIDATES = 5


@dataclass(frozen=True)
class Branch:
    """A node of a tree: a leaf, or a question about one column."""

    pieces: dict[str, int]
    """The training pieces that get here, by class."""
    column: str = ""
    value: str | None = None
    """The question is whether the column has this value ..."""
    above: float | None = None
    """... or is above this. With neither, it is whether the value is missing."""
    missing: bool | None = None
    """The answer taken for a missing value, if there were any."""
    yes: "Branch | None" = None
    no: "Branch | None" = None

    @property
    def answer(self) -> str:
        return max(self.pieces, key=self.pieces.__getitem__)

    @property
    def right(self) -> int:
        """How many training pieces the answers below here fit."""
        return self.yes.right + self.no.right if self.yes and self.no else self.pieces[self.answer]


@dataclass(frozen=True)
class Explanation:
    tree: Branch
    weights: dict[str, list[Weight]]


def explain(data: Dataset, seed: int, tree_settings: dict[str, Any] | None = None) -> Explanation:
    """Describe the training rows: by a small tree or, given its settings, by the learner `tree`."""
    sample = data.sample(_ROWS, seed)
    if not _varying(sample):
        return Explanation(Branch(_by_class(sample.labels, data.classes)), {})
    if tree_settings is None:
        small = DecisionTreeClassifier(
            max_leaf_nodes=max(_TREE_LEAVES, min(len(data.classes), 30)),
            min_samples_leaf=max(1, len(sample) // 200),
            min_impurity_decrease=0.004,
            random_state=seed,
        )
        tree = _grown(sample, small)[1]
        measures = sample.with_columns(lambda column: "counts" not in column.attributes)
        if len(measures.columns) < len(sample.columns) and _varying(measures):
            plain = _grown(measures, small)[1]
            tree = plain if _merit(plain) >= _merit(tree) - _WORTH_A_COUNT * len(sample) else tree
    else:
        values = data.values()
        fitted = named.fitted_tree(data, seed, **tree_settings)
        tree = _branches(fitted, encoding.unscaled(data.columns, values), data, values)
    return Explanation(tree, weightiest(sample))


def one_column_rule(data: Dataset, seed: int) -> tuple[Model, Branch]:
    """The column that best divides the classes, cut into at most as many ranges as classes."""
    data = data.with_classes(data.present_classes()).sample(_ROWS, seed)
    if len(data.classes) < 2 or not _varying(data):
        return named.majority(data, seed), Branch(_by_class(data.labels, data.classes))
    values = data.values()
    # Of columns that do about as well, a category makes the plainest rule, a count the least.
    kinds = Kinds.of(data.columns, values)
    candidates = []
    for places in filter(None, (kinds.categories, kinds.amounts, kinds.all_counts())):
        for place in _promising_columns(data, values, places, seed):
            only = replace(data, columns=[data.columns[place]], places=data.places[[place]])
            ranges = DecisionTreeClassifier(max_leaf_nodes=len(data.classes), random_state=seed)
            model, rule = _grown(only, ranges)
            candidates.append((model.on_columns([place]), rule))
    best = max(rule.right for _, rule in candidates)
    standard_error = (best * (1 - best / len(data))) ** 0.5
    return next(found for found in candidates if found[1].right >= best - standard_error)


def _promising_columns(
    data: Dataset, values: np.ndarray, places: list[int], seed: int
) -> list[int]:
    """The best for one cut, and those whose means differ most by class, for several."""
    encoded = encoding.unscaled([data.columns[place] for place in places], values[:, places])
    cells = encoded(values[:, places])
    stump = DecisionTreeClassifier(max_depth=1, random_state=seed).fit(cells, data.labels)
    scores = encoding.standardised(cells, range(cells.shape[1]), limit=3)(cells)
    members = np.eye(len(data.classes), dtype=np.float32)[data.labels]
    apart = (1 / members.sum(axis=0)) @ (members.T @ scores) ** 2
    best = [max(0, stump.tree_.feature[0]), *np.argsort(-apart, kind="stable")[:_RULE_CANDIDATES]]
    return list(dict.fromkeys(places[encoded.sources[n]] for n in best))


def _merit(branch: Branch) -> int:
    """The pieces that a tree gets right, less one for each leaf, which any leaf gets by chance."""
    return _merit(branch.yes) + _merit(branch.no) if branch.yes and branch.no else branch.right - 1


def _varying(data: Dataset) -> bool:
    return any(Kinds.of(data.columns, data.values()))


def _grown(data: Dataset, tree: DecisionTreeClassifier) -> tuple[Model, Branch]:
    values = data.values()
    encoded = encoding.unscaled(data.columns, values)
    tree.fit(encoded(values), data.labels)
    model = Model(data.classes, chain(encoded.step, mean_of_trees([tree])))
    return model, _branches(tree, encoded, data, values)


def _branches(
    fitted: DecisionTreeClassifier, encoded: Encoding, data: Dataset, values: np.ndarray
) -> Branch:
    nodes, cells = fitted.tree_, encoded(values)

    def branch(node: int, rows: np.ndarray) -> Branch:
        leaf = Branch(_by_class(data.labels[rows], data.classes))
        if (place := nodes.feature[node]) < 0:
            return leaf
        threshold, here = float(nodes.threshold[node]), cells[rows, place]
        missing, missing_right = np.isnan(here), not nodes.missing_go_to_left[node]
        right = np.where(missing, missing_right, here.astype(float) > threshold)
        yes = branch(nodes.children_right[node], rows[right])
        no = branch(nodes.children_left[node], rows[~right])
        if not yes.column and not no.column and yes.answer == no.answer:
            return leaf
        column, category = data.columns[encoded.sources[place]], encoded.categories[place]
        if category >= 0:
            return Branch(leaf.pieces, column.name, column.values[category], yes=yes, no=no)
        if not np.isfinite(threshold):
            return Branch(leaf.pieces, column.name, yes=yes, no=no)
        cut = _roundest(here[~right & ~missing].max(), here[right & ~missing].min())
        taken = missing_right if missing.any() else None
        return Branch(leaf.pieces, column.name, None, cut, taken, yes, no)

    return branch(0, np.arange(len(data)))


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits that divides the training pieces as the tree does."""
    low, high = float(low), float(high)
    for digits in range(1, 10):
        if low < (middle := float(f"{(low + high) / 2:.{digits}g}")) < high:
            return middle
    return low


def _by_class(labels: np.ndarray, classes: tuple[str, ...]) -> dict[str, int]:
    return {classes[label]: int(n) for label, n in enumerate(np.bincount(labels)) if n}
