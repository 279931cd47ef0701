"""`predict` on new files and on tables."""

from pathlib import Path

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


def test_printed_text_is_one_cell_and_no_formula(cli):
    cli("train", saved("t.tab", *blobs(classes=("=jig", "reel"))), "-o", "m", "--learner", "tree")
    cells, labels = blobs(2, seed=1)
    table = saved(Path("new.parquet"), cells, labels, id=["+1", "b"], title=["=A1", "a\tb\nc"])
    first, second = rows(cli("predict", "m", table))
    assert (first["id"], first["class"], first["title"]) == (" +1", " =jig", " =A1")
    assert second["title"] == "a b c"
