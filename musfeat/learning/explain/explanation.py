"""What separates the classes, as data to be put into words: trees, and the weightiest columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.explain.weights import Weight, weightiest
from musfeat.learning.learners import encoding, named
from musfeat.learning.learners.conversion import Nodes, nodes_of
from musfeat.learning.learners.encoding import Encoding, Kinds
from musfeat.tabular import Tabular, record_of

_ROWS = 5000
"""More pieces than this are sampled."""
_RANGES = 3
"""A numeric target is described as this many classes."""
_TREE_LEAVES = 8
_WORTH_A_COUNT = 0.03
"""How much more a tree must get right to ask for raw counts, which depend on a piece's length."""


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
class Explanation(Tabular):
    tree: Branch
    weights: dict[str, list[Weight]]

    def records(self) -> list[dict[str, Any]]:
        """A row for each column that weighs much for a class."""
        return [{"class": name} | record_of(w) for name, own in self.weights.items() for w in own]


def explain(data: Dataset, seed: int, tree_settings: dict[str, Any] | None = None) -> Explanation:
    """Describe the training rows: by a small tree or, given its settings, by the learner `tree`."""
    if data.numeric:
        return explain(data.in_ranges(_RANGES), seed)
    sample = data.sample(_ROWS, seed)
    if not _varying(sample):
        return Explanation(Branch(by_class(sample.labels, data.classes)), {})
    if tree_settings is None:
        from sklearn.tree import DecisionTreeClassifier

        small = DecisionTreeClassifier(
            max_leaf_nodes=max(_TREE_LEAVES, min(len(data.classes), 30)),
            min_samples_leaf=max(1, len(sample) // 200),
            min_impurity_decrease=0.004,
            random_state=seed,
        )
        tree = _grown_tree(sample, small)
        measures = sample.with_columns(lambda column: "counts" not in column.attributes)
        if len(measures.columns) < len(sample.columns) and _varying(measures):
            plain = _grown_tree(measures, small)
            tree = plain if _merit(plain) >= _merit(tree) - _WORTH_A_COUNT * len(sample) else tree
    else:
        values = data.values()
        fitted = named.fitted_tree(data, seed, **tree_settings)
        tree = branches(nodes_of(fitted), encoding.unscaled(data.columns, values), data, values)
    return Explanation(tree, weightiest(sample))


def _merit(branch: Branch) -> int:
    """The pieces that a tree gets right, less one for each leaf, which any leaf gets by chance."""
    return _merit(branch.yes) + _merit(branch.no) if branch.yes and branch.no else branch.right - 1


def _varying(data: Dataset) -> bool:
    return any(Kinds.of(data.columns, data.values()))


def _grown_tree(data: Dataset, tree: Any) -> Branch:
    values = data.values()
    encoded = encoding.unscaled(data.columns, values)
    return branches(nodes_of(tree.fit(encoded(values), data.labels)), encoded, data, values)


def branches(nodes: Nodes, encoded: Encoding, data: Dataset, values: np.ndarray) -> Branch:
    """A tree on the encoded columns, as questions about the table's own."""
    cells = encoded(values)

    def branch(node: int, rows: np.ndarray) -> Branch:
        leaf = Branch(by_class(data.labels[rows], data.classes))
        if (place := nodes.columns[node]) < 0:
            return leaf
        threshold, here = float(nodes.thresholds[node]), cells[rows, place]
        missing, missing_right = np.isnan(here), bool(nodes.missing_goes_right[node])
        right = np.where(missing, missing_right, here.astype(float) > threshold)
        yes = branch(nodes.children[node, 1], rows[right])
        no = branch(nodes.children[node, 0], rows[~right])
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


def by_class(labels: np.ndarray, classes: tuple[str, ...]) -> dict[str, int]:
    return {classes[label]: int(n) for label, n in enumerate(np.bincount(labels)) if n}
