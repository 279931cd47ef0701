"""`predict` on new files and on tables."""

import json
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import musfeat
from musfeat.learning.models.store import StoredModels
from musfeat.pipeline.evaluate import evaluate
from musfeat.pipeline.rebuilding import rebuilding_advice
from musfeat.tables.table import Column
from musfeat.tables.write import write_table
from tests.learning.samples import blobs, saved, table
from tests.learning.test_numbers import dated_table
from tests.tunes import dances, tune, write_files


def rows(outcome):
    header, *lines = (line.split("\t") for line in outcome.out.splitlines())
    return [dict(zip(header, line, strict=True)) for line in lines]


def test_new_files_get_a_class_or_a_reason(cli):
    options = ["--label", "folder", "--features", "starter,interval", "-j", 1]
    cli("extract", dances("old"), "-o", "t.tab", *options)
    cli("train", "t.tab", "-o", "m")
    write_files("new", {"a.abc": tune(50, "6/8", key="G"), "b.abc": tune(51), "c.mid": b"MThd"})
    jig, reel, broken = rows(cli("predict", "m", "new", "-j", 1))
    assert [row["class"] for row in (jig, reel, broken)] == ["jig", "reel", "?"]
    assert float(jig["p(jig)"]) > 0.7
    assert broken["status"] != "ok"


def test_stored_models_need_no_learning_library_and_no_pickle(cli):
    cli("train", saved("t.tab", *blobs()), "-o", "m", "--learner", "auto,forest,svm")
    for export in Path("m").glob("*.pkcls"):
        export.unlink()
    program = """import sys, musfeat
sys.modules.update(dict.fromkeys(["Orange", "sklearn", "scipy", "xgboost"]))
for learner in "auto", "forest", "svm":
    print(*(piece.predicted for piece in musfeat.predict("m", "new.tab", learner=learner)))
"""
    saved("new.tab", *blobs(2, seed=1))
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "jig reel\n" * 3


def test_printed_text_is_one_cell_and_no_formula(cli):
    cli("train", saved("t.tab", *blobs(classes=("=jig", "reel"))), "-o", "m", "--learner", "tree")
    cells, labels = blobs(2, seed=1)
    table = saved(Path("new.parquet"), cells, labels, id=["+1", "b"], title=["=A1", "a\tb\nc"])
    first, second = rows(cli("predict", "m", table))
    assert (first["id"], first["class"], first["title"]) == (" +1", " =jig", " =A1")
    assert second["title"] == "a b c"


PLUGIN = """from musfeat import feature
@feature
def lowest(score):
    return score.notes.pitch.min()
@feature
def highest(score):
    return score.notes.pitch.max()
"""


def test_columns_that_changed_their_meaning_are_refused(cli):
    write_files(".", {"mine.py": PLUGIN, "new/jig/a.abc": tune(50, "6/8")})
    options = ["--label", "folder", "--features", "starter", "-j", 1, "--plugin", "mine.py"]
    cli("extract", dances("old"), "-o", "t.tab", *options)
    cli("train", "t.tab", "-o", "m", "--learner", "tree")
    write_files(".", {"renamed.py": f"# A comment\n{PLUGIN}"})
    assert cli("predict", "m", "new", "-j", 1, "--plugin", "renamed.py").code == 0

    write_files(".", {name: PLUGIN.replace("max()", "max() / 12") for name in ("mine.py", "b.py")})
    assert cli("extract", "new", "-o", "new.tab", *options).code == 0
    for command in (
        "predict m new -j 1 --plugin mine.py",
        "predict m new -j 1 --plugin b.py",
        "extract new -o like.tab --like t.tab -j 1 --plugin mine.py",
        "predict m new.tab",
        "similar t.tab --distance cosine --query new.tab",
        "evaluate new.tab --models m",
    ):
        code, out, err = cli(*command.split())
        assert (code, out) == (1, "")
        assert "highest" in err and "lowest" not in err and "extract" in err


def test_the_command_for_changed_features_rebuilds_the_models(cli):
    write_files(".", {"mine.py": PLUGIN, "new/a.abc": tune(50, "6/8")})
    options = ["--features", "starter", "-j", 1, "--plugin", "mine.py", "--learner", "tree"]
    assert cli("run", dances("old"), "-o", "out", *options).code == 0
    write_files(".", {"mine.py": PLUGIN.replace("max()", "max() / 12")})
    predict = ["predict", "out/models", "new", "-j", 1, "--plugin", "mine.py"]
    message = cli(*predict).err
    assert "1 feature that changed after it was trained (highest)" in message
    for command in message.partition("run: ")[2].split(" && "):
        assert cli(*shlex.split(command)[1:]).code == 0
    assert rows(cli(*predict))[0]["class"] == "jig"

    shutil.rmtree("out/features.checkpoint")
    write_files(".", {"mine.py": PLUGIN})
    assert "extract SOURCES -o out/train.tab" in cli(*predict).err


def test_a_table_without_rows_and_a_single_model_file_get_one_line(cli):
    cli("train", saved("t.tab", *blobs()), "-o", "m", "--learner", "tree")
    Path("none.tab").write_text("".join(Path("t.tab").read_text().splitlines(True)[:3]))
    assert "none.tab has no rows" in cli("predict", "m", "none.tab").err
    assert "choose with --learner" in cli("predict", "m/tree.pkcls", "t.tab").err


def test_a_text_without_a_known_word_has_no_neighbour(cli):
    columns = [Column(f"word:{word}", attributes={"counts": "word"}) for word in ("kiss", "sail")]
    table = saved("t.tab", [[2, 0], [0, 3]], ["love", "sea"], columns)
    cli("train", table, "-o", "m", "--learner", "cosine-nn")
    known, foreign = rows(cli("predict", "m", saved("n.tab", [[0, 1], [0, 0]], "ab", columns)))
    assert (known["class"], foreign["class"], foreign["neighbour"]) == ("sea", "?", "?")


def test_a_stranger_is_declined_unless_an_answer_is_demanded(cli):
    cli("train", saved("t.tab", *blobs()), "-o", "m")
    table = saved("new.tab", [[0, 0, 0], [6, 40, 0]], ["jig", "reel"])
    outcome = cli("predict", "m", table)
    own, stranger = rows(outcome)
    assert (own["class"], stranger["class"], stranger["p(reel)"]) == ("jig", "?", "?")
    assert stranger["status"] == "unlike the training pieces: outside their range in x1"
    assert float(own["typicality"]) > 0.5 > float(stranger["typicality"])
    assert "declined: 1 of 2" in outcome.err and "left out of training" in outcome.err
    forced = rows(cli("predict", "m", table, "--always"))[1]
    assert (forced["class"], forced["note"]) == ("reel", stranger["status"])


def test_training_pieces_and_their_twins_are_marked(cli):
    cli("extract", dances("old"), "-o", "t.tab", "--label", "folder", "--features", "interval")
    cli("train", "t.tab", "-o", "m")
    variant = tune(1).replace("|]", "|ABcd efga|]")
    write_files("new", {"a.abc": tune(0), "b.abc": variant, "c.abc": tune(50)})
    found = json.loads(cli("predict", "m", "new", "-j", 1, "--json").out)
    assert [(piece["in_training"], piece["training_piece"]) for piece in found] == [
        ("same", "reel/000.abc"),
        ("twin", "reel/001.abc"),
        (None, None),
    ]


def encoded(path, timing, seed):
    """Column 0 tells the class in any encoding. Column 1 tells it better, but only in a score."""
    cells, labels = blobs(apart=4, seed=seed)
    played = np.resize(np.array(timing), len(cells)) == "played"
    cells[:, 1] += np.where(played, 0, 30 * (np.arange(len(cells)) % 2))
    columns = [Column("x0"), Column("x1", attributes={"notation": "yes"}), Column("x2")]
    written = table(cells, labels, columns, timing=np.where(played, "played", "quantised"))
    written.columns[7] = replace(written.columns[7], attributes={"trait": "yes"})
    write_table(path, written.columns, [written])
    return path


def test_another_encoding_is_answered_from_the_columns_that_hold(cli):
    cli("train", encoded("t.tab", ["quantised"], 0), "-o", "m")
    new = encoded("new.tab", ["played"] * 30 + ["quantised"] * 30, 1)
    outcome = cli("predict", "m", new, "--json")
    found = json.loads(outcome.out)
    assert [piece["notation_free"] for piece in found] == [True] * 30 + [False] * 30
    assert np.mean([p["predicted"] == ("jig", "reel")[n % 2] for n, p in enumerate(found)]) > 0.9
    assert "30 of 60 pieces (played timing)" in outcome.err
    result = evaluate(new, models="m")
    assert result.learners["auto"].accuracy > 0.9
    assert [warning.kind for warning in result.warnings] == ["unfamiliar"]
    assert not evaluate(encoded("same.tab", ["quantised"], 1), models="m").warnings


def test_classes_that_differ_in_encoding_are_not_told_apart_by_it(cli):
    cli("train", encoded("t.tab", ["played", "quantised"], 0), "-o", "m")
    outcome = cli("predict", "m", encoded("new.tab", ["played"], 1), "--always")
    assert np.mean([row["class"] == "reel" for row in rows(outcome)[1::2]]) > 0.9
    assert "From training: The classes may differ in their source" in outcome.err


def test_windows_are_judged_by_their_piece_and_pieces_by_any_column(cli):
    cli("train", saved("t.tab", *blobs()), "-o", "m")
    ids = ["a@bars1-8", "a@bars9-16", "a@bars17-24", "b@bars1-8"]
    cells = [[6, 0, 0], [6, 0, 0], [0, 0, 0], [0, 0, 0]]
    new = saved("new.tab", cells, ["jig"] * 4, id=ids, work=["mass"] * 4)
    each = [float(row["p(reel)"]) for row in rows(cli("predict", "m", new, "--per", "id"))]
    a, b = rows(cli("predict", "m", new))
    assert (a["id"], a["class"], b["class"]) == ("a", "reel", "jig")
    assert float(a["p(reel)"]) == pytest.approx(np.mean(each[:3]), abs=1e-3)
    [mass] = rows(cli("predict", "m", new, "--per", "work"))
    assert (mass["id"], float(mass["p(reel)"])) == ("mass", pytest.approx(np.mean(each), abs=1e-3))


def test_a_number_comes_with_its_interval(cli):
    for name, songs in ("t.tab", dated_table(80)), ("new.tab", dated_table(1, seed=3)):
        write_table(name, songs.columns, [songs])
    cli("train", "t.tab", "-o", "m")
    [song] = rows(cli("predict", "m", "new.tab", "--always"))
    low, year, high = (float(song[name]) for name in ("low", "predicted", "high"))
    assert low < year < high < low + 40
    assert year == pytest.approx(songs.numbers[0, -1], abs=20)


def test_the_advice_to_rebuild_never_names_another_corpus(cli):
    for name in "mine", "other":
        options = ["--label", "folder", "--features", "starter", "-j", 1]
        cli("extract", dances(name), "-o", f"{name}.tab", *options)
    musfeat.train("mine.tab", "m", learners="tree")
    assert "extract mine " in rebuilding_advice(StoredModels("m"))
    shutil.rmtree("mine.checkpoint")
    assert "other" not in rebuilding_advice(StoredModels("m"))
    musfeat.train(musfeat.read_table("mine.tab").to_frame(), "m", learners="tree")
    assert "Python" in rebuilding_advice(StoredModels("m"))
