"""The audit's own tree on one column, against scikit-learn's."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from musfeat.learning.audit.one_column import one_column_rule
from musfeat.learning.learners import small_tree
from musfeat.learning.learners.conversion import summed
from tests.learning.samples import dataset


@pytest.mark.parametrize("kind", ["numbers", "with gaps", "category"])
def test_it_gives_the_same_answers(kind):
    random = np.random.default_rng(0)
    labels = random.integers(4, size=300)
    cells = (labels + random.normal(size=300)).astype(np.float32)[:, None]
    if kind == "with gaps":
        cells[random.random(300) < 0.3 * (labels == 1)] = np.nan
    if kind == "category":
        cells = (cells.round() == np.arange(-1, 5)).astype(np.float32)
    counts = summed([small_tree.grow(cells, np.eye(4)[labels], 4)])(cells)
    peer = DecisionTreeClassifier(max_leaf_nodes=4).fit(cells, labels)
    np.testing.assert_allclose(counts / counts.sum(axis=1)[:, None], peer.predict_proba(cells))


@pytest.mark.parametrize("share", [0.04, 0.35, 0.9])
def test_the_rule_finds_one_column_among_many_at_any_threshold(share):
    cells = np.random.default_rng(1).lognormal(0, 3, size=(400, 300))
    rule = one_column_rule(dataset(cells, cells[:, 7] > np.quantile(cells[:, 7], share)), 0)[1]
    assert (rule.column, rule.right) == ("x7", 400)
