from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import musfeat
from musfeat.pipeline.split import split
from musfeat.tables import dividing, history
from musfeat.tables.delimited import TextSource
from musfeat.tables.read import StoredTable, read_table
from musfeat.tables.table import Column, Table
from musfeat.tables.write import write_table
from tests.tables.samples import assert_orange_reads, extracted

ORANGE = Path(find_spec("Orange").origin).parent / "datasets"


@pytest.fixture
def run(cli):
    def run(table, *options):
        write_table("all.tab", table.columns, [table])
        return cli("split", "all.tab", "--train", "train.tab", "--test", "test.tab", *options)

    return run


def halves():
    return read_table("train.tab"), read_table("test.tab")


def test_by_default_classes_are_shared_out_and_groups_stay_together(run):
    table = extracted(["a"] * 80 + ["b"] * 20, groups=[str(n // 2) for n in range(100)])
    assert run(table) == (0, "", "80 rows in train.tab, 20 in test.tab\n")
    train, test = halves()
    assert Counter(test.numbers[:, 1].tolist()) == {0: 16, 1: 4}
    assert not set(train.texts["group"]) & set(test.texts["group"])
    assert sorted(train.texts["id"] + test.texts["id"]) == sorted(table.texts["id"])
    assert train.columns == test.columns
    assert_orange_reads("test.tab", test)


def test_the_seed_decides_the_rows_and_the_mark(run):
    outputs = []
    for seed in (1, 1, 2):
        run(extracted(list("ab") * 20), "--seed", seed)
        outputs.append((Path("test.tab").read_bytes(), halves()[0].columns[0].attributes["split"]))
    assert outputs[0] == outputs[1]
    assert outputs[0][1] != outputs[2][1]


def test_alternate_trains_on_odd_rows_and_keeps_the_lists_identical(run):
    outcome = run(extracted(list("aabbcac"), groups=list("1123456")), "--method", "alternate")
    train, test = halves()
    assert train.texts["id"] == ["1.abc", "3.abc", "5.abc"]
    assert train.columns[-1].values == test.columns[-1].values == ("a", "b", "c")
    assert "class c is on one side" in outcome.err
    assert "divides 1 group" in outcome.err


def test_random_takes_the_share_regardless_of_groups(run):
    run(extracted(list("ab") * 20, groups=["one"] * 40), "--method", "random", "--test-size", 0.25)
    assert [len(half) for half in halves()] == [30, 10]


def test_failed_and_unlabelled_rows_are_kept_and_counted(run):
    table = extracted(["a", "b"] * 6 + [None] * 3, statuses=["no notes"] * 2 + ["ok"] * 13)
    assert "leave out 5 rows: 2 failed, 3 without a class" in run(table).err
    assert sum(map(len, halves())) == 15


@pytest.mark.parametrize(
    ("table", "options", "code", "message"),
    [
        (extracted(["a"] * 9), [], 1, "one class only, a"),
        (extracted([None] * 9), [], 1, "--label"),
        (extracted([]), [], 1, "0 usable rows"),
        (extracted(list("aaaab")), [], 1, "class b is too small"),
        (extracted(list("aabb"), statuses=["ok"] * 3 + ["bad"]), [], 1, "class b is too small"),
        (extracted(list("aabb"), groups=list("1233")), [], 1, "2 pieces in 1 group"),
        (extracted(list("aabb")), ["--test", "./train.tab"], 2, "named for two outputs"),
        (extracted(list("aabb")), ["--test", "all.tab"], 2, "also an input"),
        (extracted(list("aabb")), ["--test", "test.xlsx"], 2, "table format"),
        (extracted(list("aabb")), ["--test", "all.tab/t.tab"], 1, "cannot write"),
        (extracted(list("aabb")), ["--test-size", "20"], 2, "--test-size"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_earlier_outputs(run, table, options, code, message):
    for name in ("train.tab", "test.tab"):
        Path(name).write_text("earlier")
    outcome = run(table, *options)
    assert (outcome.code, outcome.err.count("\n")) == (code, 1)
    assert message in outcome.err
    assert Path("train.tab").read_text() == Path("test.tab").read_text() == "earlier"
    assert len(list(Path().iterdir())) == 3


@pytest.mark.parametrize("name", ["iris", "zoo", "titanic", "housing", "heart_disease"])
def test_oranges_own_tables_keep_every_row(tmp_path, name):
    paths = [tmp_path / "train.tab", tmp_path / "test.csv"]
    sizes = split(ORANGE / f"{name}.tab", *paths)
    whole = read_table(ORANGE / f"{name}.tab").numbers
    assert sizes.test / len(whole) == pytest.approx(0.2, abs=0.03)
    parts = np.vstack([read_table(path).numbers for path in paths])
    assert sorted(map(str, parts.tolist())) == sorted(map(str, whole.tolist()))


def test_no_digit_changes(run):
    columns = [*extracted(["a", "b"]).columns, Column("typed", attributes={"sentinel": "-1"})]
    texts = extracted(list("abab")).texts
    numbers = [[0.1, 0, 16777217], [1e-7, 0, -1], [1 / 3, 1, np.nan], [2.5e20, 1, 123456.789012]]
    run(Table(columns, np.array(numbers), texts))
    rows = [
        Path(name).read_text().splitlines()[3:] for name in ("all.tab", "train.tab", "test.tab")
    ]
    assert sorted(rows[1] + rows[2]) == rows[0]


@pytest.mark.parametrize("suffix", [".tab", ".csv.gz"])
@pytest.mark.parametrize("title", ["plain é", 'a\ttab, a "quote" and\na break'])
def test_copied_rows_are_those_that_rewriting_gives(tmp_path, monkeypatch, suffix, title):
    columns = [
        Column("id", "string", "meta", attributes={"musfeat": "1"}),
        Column("title", "string", "meta"),
        *(Column(f"f{n}") for n in range(200)),
        Column("class", "discrete", "class", ("a", "b")),
    ]
    numbers = np.random.default_rng(0).random((20, 201), np.float32)
    numbers[:, -1] = np.arange(20) % 2
    texts = {"id": list(map(str, range(20))), "title": [title] * 20}
    write_table(whole := tmp_path / f"all{suffix}", columns, [Table(columns, numbers, texts)])
    names = [tmp_path / f"{name}{suffix}" for name in "abcd"]
    assert dividing._can_copy(StoredTable(whole), names)
    musfeat.split(whole, *names[:2])
    monkeypatch.setattr(dividing, "_can_copy", lambda *_: False)
    monkeypatch.setattr(TextSource, "_ends_of_rows", lambda *_: None)
    musfeat.split(whole, *names[2:])
    a, b, c, d = (name.read_bytes() for name in names)
    assert (a, b) == (c, d) and musfeat.read_table(names[1]).texts["title"] == [title] * 4


def test_ignoring_groups_deals_single_rows_by_class_and_is_recorded():
    frame = pd.DataFrame({"x": range(20), "class": ["a", "b"] * 10, "group": ["p", "q"] * 10})
    train, test = musfeat.split_frame(frame, ignore_groups=True)
    assert sorted(test["class"]) == ["a", "a", "b", "b"]
    (recorded,) = history.splits(musfeat.as_table(train).columns)
    assert "--ignore-groups" in recorded.options()
