"""Learners by name: parameters, scaling, seeds, tuning and chance on random labels."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.neighbors import KNeighborsClassifier

from musfeat.errors import UsageError
from musfeat.learning.learners.choice import LEARNERS, parse_learners
from musfeat.learning.scoring.validation import held_out_probabilities, outer_folds
from musfeat.tables.table import Column
from tests.learning.samples import accuracy, blobs, dataset

QUICK = {"forest": "forest:trees=15", "boosting": "boosting:trees=15", "neural": "neural:epochs=60"}


def learner(text, **settings):
    return parse_learners(QUICK.get(text, text), **settings)[-1]


def test_majority_comes_first_and_auto_is_the_default():
    assert [found.name for found in parse_learners(None)] == ["majority", "auto"]
    found = parse_learners(["KNN: k=3, metric=cosine,svm:gamma=0.5", "naive_bayes", "majority"])
    assert [(x.name, x.settings) for x in found] == [
        ("majority", {}),
        ("knn:k=3,metric=cosine", {"k": 3, "metric": "cosine"}),
        ("svm:gamma=0.5", {"gamma": 0.5}),
        ("naive-bayes", {}),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("forrest", "did you mean forest"),
        ("tree:dept=3", "did you mean depth"),
        ("knn:k=0", "whole number above 0"),
        ("knn:k=2.5", "whole number above 0"),
        ("logistic:c=nan", "a number above 0"),
        ("svm:kernel=cubic", "rbf or linear"),
        ("majority:k=1", "it takes none"),
    ],
)
def test_a_wrong_learner_or_parameter_is_refused(text, message):
    with pytest.raises(UsageError, match=message):
        parse_learners(text)


@pytest.mark.parametrize("name", ["knn", "logistic", "svm", "auto"])
def test_a_huge_noise_column_does_no_harm(name):
    cells, labels = blobs(120, columns=2)
    data = dataset(cells * [1, 1000], labels)
    assert accuracy(learner(name)(data[:60]), data[60:]) > 0.95


@pytest.mark.parametrize("name", LEARNERS)
def test_three_rows_and_useless_columns_are_enough(name):
    data = dataset([[0, 1, np.nan], [1, 1, np.nan], [9, 1, np.nan]], "aab")
    np.testing.assert_allclose(learner(name)(data).probabilities(data).sum(axis=1), 1, rtol=1e-5)
    constant = data.with_columns(lambda column: column.name != "x0")
    assert accuracy(learner(name)(constant), constant) == 2 / 3


@pytest.mark.parametrize("name", ["forest", "neural"])
def test_the_seed_decides(name):
    data = dataset(*blobs(apart=1))
    first, again, other = (learner(name, seed=s)(data).probabilities(data) for s in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


@pytest.mark.parametrize(("columns", "kernel"), [(3, "rbf"), (50, "linear")])
def test_the_svm_is_linear_on_a_wide_table(columns, kernel):
    data = dataset(*blobs(20, columns=columns))
    default, named = (learner(name)(data) for name in ("svm", f"svm:kernel={kernel}"))
    assert (default.probabilities(data) == named.probabilities(data)).all()


def test_a_tree_takes_a_column_with_many_values():
    values = np.arange(200) % 40
    column = Column("key", "discrete", values=tuple(map(str, range(40))))
    data = dataset(values[:, None], values % 2, [column])
    assert accuracy(learner("tree")(data), data) == 1


@pytest.mark.parametrize("name", LEARNERS)
def test_random_labels_score_chance_with_each_piece_twice(name):
    random = np.random.default_rng(3)
    cells, labels = random.normal(size=(100, 20)), random.permutation(100) % 2
    data = dataset(np.tile(cells, (2, 1)), np.tile(labels, 2), group=np.arange(200) % 100)
    guesses = held_out_probabilities(learner(name), data, outer_folds(data, 3, 0)).argmax(axis=1)
    assert 0.35 < (guesses == data.labels).mean() < 0.65


def test_cosine_nn_is_scikit_learns():
    random = np.random.default_rng(0)
    counts, labels = random.poisson(random.random(40), (120, 40)), random.integers(5, size=120)
    columns = [Column(f"word:{n}", attributes={"counts": "word"}) for n in range(40)]
    length = counts.sum(axis=1, keepdims=True)
    data = dataset(np.hstack([counts, length]), labels, [*columns, Column("length")])
    weights = TfidfTransformer().fit(counts[:80])
    peer = KNeighborsClassifier(1, metric="cosine").fit(weights.transform(counts[:80]), labels[:80])
    distances, nearest = peer.kneighbors(weights.transform(counts[80:]))

    model = learner("cosine-nn")(data[:80])
    assert (model.probabilities(data[80:]).argmax(axis=1) == labels[nearest[:, 0]]).all()
    names, similarities = zip(*model.nearest(data[80:]), strict=True)
    assert list(names) == [f"piece{n}" for n in nearest[:, 0]]
    np.testing.assert_allclose(similarities, 1 - distances[:, 0], atol=1e-5)


def test_tuning_keeps_given_settings_and_is_not_fooled_by_twins():
    cells, labels = blobs(120, apart=1.5)
    data = dataset(np.tile(cells, (2, 1)), labels * 2, group=np.arange(240) % 120)
    settings = learner("knn:metric=manhattan", tune=True)(data).settings
    assert settings["metric"] == "manhattan"
    assert settings["k"] > 3
