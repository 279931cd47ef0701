import csv
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musfeat.errors import MusfeatError, UsageError
from musfeat.tables import write
from musfeat.tables.read import read_table
from musfeat.tables.table import Column, Table, rows_of
from musfeat.tables.write import check_output_name, write_table
from tests.tables.samples import assert_orange_reads, assert_same, extracted

ORANGE_NAMES = ["t.tab", "t.tsv", "t.csv", "t.tab.gz", "t.tab.bz2", "t.tab.xz"]
NAMES = [*ORANGE_NAMES, "t.arff", "t.parquet"]
AWKWARD = [
    *["NA", "?", "nan", ".", "~", "None", "class", "d", "1", "1.0", "-2", "6/8", "a=b", "C#x"],
    *["'Tis the Rose", "Roarin'", '12" mix', '"', "end\\", "a\\ b", "slip jig", "two  spaces"],
    *["a\nb", "a \n b", "a\tb", "=1+1", "-x", "@x, y", "Dvořák", "民歌", "a,b;c", "{x}", "%"],
]
texts = st.sampled_from(AWKWARD) | st.text("ab1 \t\n\\'\",=?é", min_size=1, max_size=6).map(
    str.strip
).filter(bool)
floats = st.floats(width=32, allow_infinity=False) | st.sampled_from([0, 1, 255, 256, -1, np.nan])


@st.composite
def tables(draw):
    count = draw(st.integers(1, 6))
    names = draw(st.lists(texts.filter("class".__ne__), min_size=3, max_size=3, unique=True))
    classes = tuple(draw(st.lists(texts, min_size=1, max_size=4, unique=True)))
    columns = [
        Column("id", "string", "meta", attributes={"musfeat": "1", "recipe": draw(texts)}),
        Column("title", "string", "meta"),
        *(Column(name, attributes={"note": draw(texts)}) for name in names),
        Column("class", "discrete", "class", classes),
    ]
    code = st.sampled_from([*range(len(classes)), np.nan])
    rows = draw(st.lists(st.tuples(floats, floats, floats, code), min_size=count, max_size=count))
    numbers = np.array(rows, np.float32)
    numbers[0, -1] = 0
    titles = draw(st.lists(texts | st.just(""), min_size=count, max_size=count))
    return Table(columns, numbers, {"id": [f"{n}.abc" for n in range(count)], "title": titles})


def saved(path, table):
    write_table(path, table.columns, [table])
    return path


@pytest.mark.parametrize("name", ["t.tab", "t.csv"])
@given(table=tables())
def test_orange_loads_the_same_values(tmp_path_factory, name, table):
    assert_orange_reads(saved(tmp_path_factory.mktemp("t") / name, table), table)


@pytest.mark.parametrize("name", ["t.tab", "t.csv", "t.arff", "t.parquet"])
@given(table=tables())
def test_what_is_written_is_read_back(tmp_path_factory, name, table):
    assert_same(read_table(saved(tmp_path_factory.mktemp("t") / name, table)), table)


@pytest.mark.parametrize("name", ORANGE_NAMES)
def test_orange_keeps_every_awkward_class_and_title(tmp_path, name):
    table = extracted(AWKWARD, groups=AWKWARD)
    assert_orange_reads(saved(tmp_path / name, table), table)


def test_apostrophes_are_not_taken_for_quotes(tmp_path):
    table = extracted(list("abab"), groups=["'Tis the Rose", "Roarin'"] * 2)
    assert_orange_reads(saved(tmp_path / "t.tab", table), table)


@pytest.mark.parametrize("classes", [["reel", "reel"], ["slip jig"] * 2, [None, None], ["NA"]])
def test_fewer_than_two_classes_keep_the_header(tmp_path, classes):
    table = extracted(classes)
    assert_orange_reads(saved(tmp_path / "t.tab", table), table)
    assert_same(read_table(tmp_path / "t.tab"), table)


def test_numeric_values_keep_their_order_and_attributes_are_not_evaluated(tmp_path):
    attributes = {"m": "6/8", "hash": "1e5", "zeros": "007", "json": '{"a b": ["it\'s", "\\\\"]}'}
    column = Column("sharps", "discrete", "feature", ("-2", "-1", "0", "2", "10"), attributes)
    table = Table([column, Column("x")], np.array([[n, n] for n in range(5)], float), {})
    assert_orange_reads(saved(tmp_path / "t.tab", table), table)


@pytest.mark.parametrize(
    ("dtype", "third"), [(np.float32, "0.33333334"), (np.float64, "0.3333333333333333")]
)
def test_digits_are_the_fewest_that_give_the_number_back(tmp_path, dtype, third):
    numbers = np.array([[0, 3, 256, -1, 0.1, 1 / 3, np.nan, np.inf]], dtype)
    table = Table([Column(name) for name in "abcdefgh"], numbers, {})
    row = saved(tmp_path / "t.tab", table).read_text().splitlines()[3]
    assert row.split("\t") == ["0", "3", "256", "-1", "0.1", third, "?", "?"]


def test_a_sentinel_is_written_and_never_swallows_a_true_value(tmp_path):
    columns = [
        Column("a", attributes={"sentinel": "-1"}),
        Column("b", attributes={"sentinel": "0"}),
        Column("c"),
        Column("d", "discrete", values=("3", "4"), attributes={"sentinel": "0"}),
        Column("e", "discrete", values=("-1", "0"), attributes={"sentinel": "-1"}),
    ]
    numbers = np.array([[np.nan] * 5, [-1, -1, -1, 0, 0], [0, 0, 0, 1, 1]])
    path = saved(tmp_path / "t.tab", Table(columns, numbers, {}))
    assert path.read_text().splitlines()[3] == "-1\t0\t?\t0\t?"
    np.testing.assert_array_equal(read_table(path).numbers, numbers)


@pytest.mark.parametrize("sentinel", ["None", "inf"])
def test_a_sentinel_that_orange_cannot_load_is_refused(tmp_path, sentinel):
    with pytest.raises(UsageError, match="use a number"):
        write_table(tmp_path / "t.tab", [Column("a", attributes={"sentinel": sentinel})], [])


def test_no_cell_is_a_formula(tmp_path):
    formulas = ["=1+1", "+A1", "-A1", "@SUM(A1)"]
    table = extracted(formulas, groups=formulas)
    table.columns[3] = Column("=A1")
    with saved(tmp_path / "t.csv", table).open() as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell[:1] in set("=+-@")]


@pytest.mark.parametrize("name", NAMES)
def test_bytes_do_not_depend_on_blocks_or_names(tmp_path, monkeypatch, name):
    monkeypatch.setattr(write, "_TEXT_BLOCK_CELLS", 35)
    monkeypatch.setattr(write, "_ROW_GROUP_CELLS", 35)
    table = extracted(list("abc") * 10)
    cuts = [(0, 0), (0, 1), (1, 7), (7, 29), (29, 30)]
    other = tmp_path / f"other-{name}"
    write_table(other, table.columns, (rows_of(table, slice(*cut)) for cut in cuts))
    assert other.read_bytes() == saved(tmp_path / name, table).read_bytes()
    assert_same(read_table(other), table)


@pytest.mark.parametrize("name", NAMES)
def test_a_table_may_have_no_rows(tmp_path, name):
    table = rows_of(extracted(["a", "b"]), slice(0))
    write_table(tmp_path / name, table.columns, [])
    assert_same(read_table(tmp_path / name), table)


@pytest.mark.parametrize("name", ["t.tab", "t.tab.gz", "t.parquet"])
def test_a_failure_leaves_the_earlier_table(tmp_path, name):
    table = extracted(["a", "b"])
    before = saved(tmp_path / name, table).read_bytes()

    def failing():
        yield extracted(["b", "a"])
        raise MusfeatError("stop")

    with pytest.raises(MusfeatError, match="stop"):
        write_table(tmp_path / name, table.columns, failing())
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_scipy_reads_the_arff(tmp_path):
    from scipy.io import arff

    columns = [Column("a b"), Column("class", "discrete", "class", ("jig", "slip jig"))]
    path = saved(tmp_path / "t.arff", Table(columns, np.array([[0.5, 1], [np.nan, 0]]), {}))
    rows, _ = arff.loadarff(path)
    np.testing.assert_array_equal(rows["a b"], [0.5, np.nan])
    assert list(rows["class"]) == [b"slip jig", b"jig"]


def test_pandas_reads_the_parquet(tmp_path):
    import pandas as pd

    frame = pd.read_parquet(saved(tmp_path / "t.parquet", extracted(["jig", None, "NA"])))
    assert list(frame["class"].fillna("none")) == ["jig", "none", "NA"]


@pytest.mark.parametrize("name", ["features", "t.xlsx", "t.gz", "t.parquet.gz", "."])
def test_other_names_are_refused(name):
    with pytest.raises(UsageError, match=r"\.tab"):
        check_output_name(name)


def test_pandas_is_not_imported(tmp_path):
    script = f"""
import sys
from musfeat.tables.read import read_table
from musfeat.tables.write import write_table
from tests.tables.samples import extracted
table = extracted(["a", "b", None])
for name in ("t.tab", "t.parquet"):
    write_table({str(tmp_path)!r} + "/" + name, table.columns, [table])
    read_table({str(tmp_path)!r} + "/" + name)
sys.exit("pandas" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
