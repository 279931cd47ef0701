"""`predict` on new files and on tables."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from musfeat.tables.table import Column
from tests.learning.samples import blobs, saved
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
