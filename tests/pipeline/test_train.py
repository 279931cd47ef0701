"""`train` and its folder of models."""

import json
import shutil
from pathlib import Path

import pytest

from musfeat.errors import MusfeatError
from musfeat.learning.models.store import StoredModels
from musfeat.pipeline.evaluate import evaluate
from musfeat.pipeline.explain import explain
from musfeat.pipeline.predict import predict
from musfeat.pipeline.train import train
from tests.learning.samples import blobs, saved


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_training_again_replaces_its_own_models_only(tmp_path):
    table, folder = saved(tmp_path / "t.tab", *blobs()), tmp_path / "m"
    train(table, folder, learners="knn:k=3")
    (folder / "mine.pkcls").write_bytes(b"from Orange")
    train(table, folder, learners="tree")
    assert {path.stem for path in folder.glob("*.pkcls")} == {"majority", "tree", "mine"}
    result = evaluate(saved(tmp_path / "u.tab", *blobs(seed=1)), models=folder)
    assert list(result.learners) == ["majority", "tree"]


@pytest.mark.parametrize(
    ("labels", "learner", "message"),
    [
        (["jig"] * 60, "knn", "only the class jig"),
        ([None] * 60, "knn", "no readable piece with a class"),
        (range(60), "knn", "60 classes for 60 pieces"),
        (["jig", "reel"] * 30, "kmm", "no learner kmm"),
    ],
)
def test_bad_input_leaves_earlier_models_untouched(cli, labels, learner, message):
    cli("train", saved("t.tab", *blobs()), "-o", "m", "--learner", "tree")
    before = contents("m")
    classes = None if any(labels) else ["jig", "reel"]
    table = saved("bad.tab", blobs()[0], list(labels), classes=classes)
    outcome = cli("train", table, "-o", "m", "--learner", learner)
    assert outcome.code and message in outcome.err and outcome.err.count("\n") == 1
    assert contents("m") == before


@pytest.mark.parametrize("learner", ["auto", "tree"])
@pytest.mark.parametrize("stored", ["models-1", "models-2"])
def test_a_stored_folder_still_answers(tmp_path, stored, learner):
    folder = Path(__file__).parents[1] / "stored" / stored
    result = evaluate(saved(tmp_path / "t.tab", *blobs(20, seed=2)), models=folder)
    assert result.learners[learner].accuracy == 1
    assert explain(folder).tree.column == "x0"


def test_a_stored_folder_of_format_2_gives_the_answers_that_it_gave(tmp_path):
    new = saved(tmp_path / "new.tab", [[2.5, 0, 0], [3, 30, 30]], ["jig", "reel"])
    own, stranger = predict(Path(__file__).parents[1] / "stored" / "models-2", new)
    assert (own.probabilities["jig"], own.typicality) == pytest.approx((0.8687, 0.35), abs=1e-4)
    assert stranger.predicted is None


def test_training_over_a_folder_of_format_1_leaves_none_of_its_files(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored" / "models-1", tmp_path / "m")
    train(saved(tmp_path / "t.tab", *blobs()), folder)
    assert not {"audit.pickle", "tree.pkcls"} & contents(folder).keys()


def test_another_programs_manifest_is_not_overwritten(cli):
    Path("manifest.json").write_text('{"name": "my site"}')
    assert "not written by musfeat" in cli("train", saved("t.tab", *blobs()), "-o", ".").err


def test_changed_files_and_later_formats_are_refused(tmp_path):
    train(saved(tmp_path / "t.tab", *blobs()), tmp_path, learners="tree")
    test = saved(tmp_path / "u.tab", *blobs(seed=1))
    (tmp_path / "tree.npz").write_bytes((tmp_path / "majority.npz").read_bytes())
    with pytest.raises(MusfeatError, match=r"tree\.npz is missing or has changed"):
        evaluate(test, models=tmp_path)
    (tmp_path / "manifest.json").write_text(json.dumps({"musfeat_models": 3}))
    with pytest.raises(MusfeatError, match="has format 3"):
        evaluate(test, models=tmp_path)


def test_the_kept_rows_train_the_same_models_again(tmp_path):
    cells, labels = blobs()
    labels[3] = None
    table = saved(tmp_path / "t.tab", cells, labels, title=[f"Tune {n}" for n in range(60)])
    train(table, tmp_path / "m", learners="auto,forest")
    rows = StoredModels(tmp_path / "m").training_rows()
    assert (len(rows), rows.titles()[3]) == (59, "Tune 4")
    train(tmp_path / "m/training.parquet", tmp_path / "again", learners="auto,forest")
    for name in ("auto.npz", "forest.npz", "models.json"):
        assert contents(tmp_path / "m")[name] == contents(tmp_path / "again")[name]
