"""Saved models in Orange itself, and the traps of its training and predicting."""

import pickle

import numpy as np
import Orange
import pytest

from musfeat import AutoLearner
from musfeat.learning.learners.choice import LEARNERS
from musfeat.pipeline.predict import predict
from musfeat.pipeline.train import train
from musfeat.tables.table import Column
from tests.learning.samples import blobs, saved

CLASSES = ["hornpipe", "jig", "reel", "waltz"]
MODES = ("major", "minor", "dorian")


class WithoutMusfeat(pickle.Unpickler):
    def find_class(self, module, name):
        assert not module.startswith("musfeat"), "Orange's program cannot import this"
        return super().find_class(module, name)


def in_orange(path):
    with path.open("rb") as file:
        return WithoutMusfeat(file).load()


def mixed_table(path, seed, modes=MODES, classes=CLASSES):
    """An amount with sentinels, a category and counts all tell the class. No row is a jig."""
    random = np.random.default_rng(seed)
    which = np.arange(60) % 3
    cells = np.column_stack(
        [
            np.where(random.random(60) < 0.2, np.nan, random.normal(4 * which)),
            [modes.index(MODES[n]) for n in which],
            random.poisson(1 + 4 * (which[:, None] == np.arange(3))),
            random.normal(size=60),
        ]
    )
    columns = [
        Column("range", attributes={"sentinel": "-999"}),
        Column("mode", "discrete", values=modes),
        *(Column(f"interval:{n}", attributes={"counts": "interval"}) for n in range(3)),
        Column("noise"),
    ]
    labels = [("hornpipe", "reel", "waltz")[n] for n in which]
    return saved(path, cells, labels, columns, classes=classes)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    files = train(mixed_table(folder / "train.tab", 0), folder / "models", learners=LEARNERS)
    return folder, files


@pytest.mark.parametrize("learner", LEARNERS)
def test_orange_predicts_as_musfeat_does_whatever_the_lists_of_values(trained, learner):
    folder, files = trained
    same = mixed_table(folder / "same.tab", 1)
    other = mixed_table(folder / "other.tab", 1, ("lydian", *MODES[::-1]), CLASSES[::-1])
    expected = predict(folder / "models", same, learner=learner)
    assert predict(folder / "models", other, learner=learner) == expected

    model = in_orange(files[learner])
    assert isinstance(model, Orange.base.Model)
    for path in (same, other):
        data = Orange.data.Table(str(path))
        assert (data.X[:, 0] == -999).any()
        values, probabilities = model(data, model.ValueProbs)
        names = data.domain.class_var.values
        assert [names[int(value)] for value in values] == [p.predicted for p in expected]
        wanted = [[p.probabilities.get(name, 0) for name in names] for p in expected]
        np.testing.assert_allclose(probabilities, wanted, atol=1e-4)
        if learner != "majority":
            assert (values == data.Y).mean() > 0.8


def test_auto_is_a_learner_of_oranges(trained):
    folder, files = trained
    data, new = (Orange.data.Table(str(mixed_table(folder / f"{n}.tab", n))) for n in (0, 1))
    np.testing.assert_allclose(
        AutoLearner()(data)(new, Orange.base.Model.Probs),
        in_orange(files["auto"])(new, Orange.base.Model.Probs),
        atol=1e-3,
    )
    folds = Orange.evaluation.CrossValidation(k=2)
    results = folds(Orange.data.Table("iris"), [AutoLearner()], suppresses_exceptions=False)
    assert Orange.evaluation.CA(results)[0] > 0.9


def test_a_table_without_metas_is_recoded_in_orange_too(tmp_path):
    def write(name, values):
        rows = "".join(f"{mode}\t{mode[:2]}\n" for mode in MODES * 4)
        (tmp_path / name).write_text(f"mode\tclass\n{values}\tdo ma mi\n\tclass\n{rows}")
        return tmp_path / name

    files = train(write("train.tab", "major minor dorian"), tmp_path / "m", learners="tree")
    data = Orange.data.Table(str(write("test.tab", "dorian major minor")))
    assert (in_orange(files["tree"])(data) == data.Y).all()


def test_an_exported_tree_has_its_pieces_with_the_columns_that_it_asks_about(tmp_path):
    table = saved(tmp_path / "t.tab", *blobs(40, apart=20))
    tree = in_orange(train(table, tmp_path / "m", learners="tree")["tree"])
    assert [variable.name for variable in tree.domain.attributes] == ["x0"]
    assert [leaf.value.tolist() for leaf in tree.root.children] == [[20, 0], [0, 20]]
    assert tree.get_instances(tree.root.children[1:]).metas[:2, 0].tolist() == ["piece1", "piece3"]
