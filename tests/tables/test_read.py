import gzip
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from musfeat.errors import MusfeatError
from musfeat.tables import delimited
from musfeat.tables.read import StoredTable, read_columns, read_table
from musfeat.tables.table import Column, joined
from musfeat.tables.write import write_table
from tests.tables.samples import assert_orange_reads, assert_same, extracted

ORANGE = Path(find_spec("Orange").origin).parent / "datasets"
STORED = Path(__file__).parents[1] / "stored"
CLEAN = (
    "title\tlength\tkind\n"
    "string\tcontinuous\tjig slip\\ jig\n"
    "meta\t\tclass\n"
    "Café\t1.5\tjig\n"
    "Two\t?\tslip jig\n"
    "Three\t-20.25\tjig\n"
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.tab"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / name)

    return read


@pytest.mark.parametrize("path", sorted(ORANGE.glob("*.tab")), ids=lambda path: path.name)
def test_oranges_own_tables_read_as_in_orange(path):
    assert_orange_reads(path, read_table(path))


def test_a_clean_table(read):
    table = read(CLEAN)
    assert table.texts == {"title": ["Café", "Two", "Three"]}
    np.testing.assert_array_equal(table.numbers, [[1.5, 0], [np.nan, 1], [-20.25, 0]])


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\t", ","),
        CLEAN.replace("\t", ";").replace(".", ","),
        CLEAN.replace(".", ","),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\t", " \t "),
        CLEAN.replace("\n", "\t\t\n"),
        CLEAN.replace("\n", "\n\t\t\n\n"),
        CLEAN.replace("continuous", "Continuous").replace("class", "CLASS"),
        CLEAN.replace("jig slip", "jig  slip").replace("\tjig\n", "\tJIG\n"),
        CLEAN.replace("\t", ", ").replace("slip jig", '"slip jig"'),
        CLEAN.replace("?", ""),
        CLEAN.rstrip(),
        "My tunes\t\t\n\n" + CLEAN,
        "# a comment\n" + CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
    ],
)
def test_a_spreadsheets_habits_change_nothing(read, saved):
    assert_same(read(saved), read(CLEAN))


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (CLEAN.replace("continuous", "float"), "float in the row of types"),
        (CLEAN.replace("jig slip\\ jig", "jig"), "jig in the row of types"),
        (CLEAN.replace("meta", "mtea"), "mtea in the row of flags"),
        (CLEAN.replace("1.5", "None"), "line 4: 'None' in the column length is not a number"),
        (CLEAN.replace("1.5", "1,500"), "line 4: 1,500 may be a fraction or thousands"),
        (CLEAN.replace("\tslip jig", "\treel"), "line 5: 'reel' in the column kind is not among"),
        (CLEAN.replace("Two\t", "Two\t1\t"), "line 5 has 4 cells"),
        (CLEAN.replace("Two\t", "").replace("meta", "meta musfeat=1"), "line 5 has 2 cells"),
        (CLEAN[:-8], "line 6 has 2 cells, not 3: the table is cut short"),
        ("", "is empty"),
        (b"PK\x03\x04\x00\x00", "not a text table"),
    ],
)
def test_what_orange_would_misread_is_refused(read, saved, message):
    with pytest.raises(MusfeatError, match=message):
        read(saved)


def test_a_typed_row_may_leave_out_its_last_cells(read):
    assert np.isnan(read(CLEAN.replace("\t?\tslip jig", "")).numbers[1]).all()


def test_a_listed_number_may_be_spelt_otherwise_and_infinity_is_missing(read):
    table = read("a\tb\n1 2\tc\n\t\n1.0\tinf\n2\t1\n")
    np.testing.assert_array_equal(table.numbers, [[0, np.nan], [1, 1]])


def test_one_header_row_with_flags_and_guessed_types(read, tmp_path):
    rows = [
        f"t{n},{n % 3},{n % 2},{n / 3},{'ab'[n % 2]},2020-01-{n + 10},x{n % 2}" for n in range(9)
    ]
    table = read("\n".join(["name,D#few,flag,size,letter,day,cD#kind", *rows, ""]), "t.csv")
    types = ["string", "discrete", "discrete", "continuous", "discrete", "time", "discrete"]
    assert [column.type for column in table.columns] == types
    assert_orange_reads(tmp_path / "t.csv", table)
    write_table(tmp_path / "again.tab", table.columns, [table])
    assert_orange_reads(tmp_path / "again.tab", table)


def test_a_plain_column_named_class_is_the_class(read):
    columns = read("id,x,Class\n1,0.5,a\n2,0.7,b\n", "t.csv").columns
    assert [column.role for column in columns] == ["meta", "feature", "class"]


def test_parquet_and_arff_from_other_programs(read, tmp_path):
    import pandas as pd

    pd.DataFrame({"x": [3, 5], "class": ["b", "a"]}).to_parquet(tmp_path / "t.parquet")
    arff = (
        "% note\n@RELATION t\n@ATTRIBUTE x REAL\n@attribute class {a, b}\n@DATA\n3, b\n%\n5,'a'\n"
    )
    for table in (read_table(tmp_path / "t.parquet"), read(arff, "t.arff")):
        assert (table.columns[1].role, table.columns[1].values) == ("class", ("a", "b"))
        np.testing.assert_array_equal(table.numbers, [[3, 1], [5, 0]])


@pytest.mark.parametrize("name", ["t.tab", "t.csv", "t.arff"])
def test_a_table_cut_within_any_line_is_refused(tmp_path, read, name):
    table = extracted(["jig", "jig reel"])
    write_table(tmp_path / name, table.columns, [table])
    whole = (tmp_path / name).read_text()
    for end in range(1, len(whole)):
        if "\n" not in whole[end - 1 : end + 1]:
            with pytest.raises(MusfeatError, match="cut short"):
                read(whole[:end], name)


@pytest.mark.parametrize("name", ["t.tab.gz", "t.tab.xz", "t.tab.bz2", "t.parquet"])
def test_a_cut_binary_table_is_refused(tmp_path, read, name):
    table = extracted(["a", "b"])
    write_table(tmp_path / name, table.columns, [table])
    with pytest.raises(MusfeatError, match="cut short"):
        read((tmp_path / name).read_bytes()[:-9], name)


@pytest.mark.parametrize("name", ["none.tab", "none.parquet"])
def test_a_missing_file_is_named(tmp_path, name):
    with pytest.raises(MusfeatError, match=f"{name}: No such file"):
        read_columns(tmp_path / name)


def test_blocks_may_end_anywhere(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_READ_BYTES", 7)
    monkeypatch.setattr(delimited, "_BATCH_CHARACTERS", 100)
    table = extracted(list("ab") * 5, groups=['é "x"\nü'] * 10)
    write_table(tmp_path / "t.tab", table.columns, [table])
    blocks = list(StoredTable(tmp_path / "t.tab").blocks())
    assert len(blocks) > 2
    assert_same(joined(blocks), table)


def test_foreign_numbers_keep_their_precision(read):
    assert read(gzip.compress(b"x\ty\n16777217\t0.1\n"), "t.tab.gz").numbers.tolist() == [
        [16777217, 0.1]
    ]


def test_a_metadata_file_is_never_unpickled(read, tmp_path):
    made = tmp_path / "made"
    (tmp_path / "t.tab.metadata").write_text(f"cos\nmkdir\n(V{made.as_posix()}\ntR.")
    assert len(read(CLEAN)) == 3
    assert not made.exists()


@pytest.mark.parametrize("suffix", [".tab", ".arff", ".parquet"])
def test_a_stored_table_of_format_1_still_opens(suffix):
    table = read_table(STORED / f"table-1{suffix}")
    assert table.columns[0].attributes == {"musfeat": "1", "recipe": '{"features": ["a b"]}'}
    assert table.columns[-1].values == ("NA", "slip jig")
    assert table.texts["title"] == ["=Roarin'", "Café"]
    np.testing.assert_array_equal(table.numbers, [[np.nan, 0], [-1, 1]])


def test_a_later_format_is_refused(read):
    with pytest.raises(MusfeatError, match=r"table format 2 .* upgrade"):
        read((STORED / "table-1.tab").read_text("utf-8").replace("musfeat=1", "musfeat=2"))


def test_a_sentinel_is_missing_however_a_spreadsheet_spells_it(read):
    cells = ["-1", " -1", "-1.000", "-1.00E+00", "-1e0", "?", "2"]
    rows = "".join(f"x\t{cell}\t-1\n" for cell in cells)
    table = read(f"id\ta\tb\nstring\tcontinuous\tcontinuous\nmeta\tsentinel=-1\t\n{rows}")
    np.testing.assert_equal(table.numbers.T, [[np.nan] * 4 + [-1, np.nan, 2], [-1] * 7])


def test_the_edited_header_of_an_extracted_table_causes_no_leak(read):
    text = "ID\tGroup\tchecked\nstring\tstring\t\nmeta musfeat=1\tmeta\t{}\na\tg\tyes\nb\tg\tyes\n"
    assert read(text.format("meta")).texts == {"id": ["a", "b"], "group": ["g", "g"]}
    with pytest.raises(MusfeatError, match="checked has no type; write meta"):
        read(text.format(""))


@pytest.mark.parametrize("value", ["8", "6/8", "slip jig", "NA"])
def test_a_header_alone_keeps_a_list_of_one_value(tmp_path, value):
    columns = [Column("a", "discrete", values=(value,)), Column("b", role="class")]
    write_table(tmp_path / "t.tab", columns, [])
    assert read_columns(tmp_path / "t.tab") == columns


def test_header_rows_sorted_into_the_data_are_refused(read):
    text = "id,a,class\na,1,jig\nb,1,jig\nc,1,jig\nmeta,family=x sets=y,class\nr,2,reel\n"
    with pytest.raises(MusfeatError, match="as after sorting"):
        read(text, "t.csv")


@pytest.mark.parametrize("name", ["", "Unnamed: 0"])
def test_row_numbers_and_folds_from_pandas_are_no_features(read, name):
    table = read(f"{name},fold,a,class\n0,1,0.5,jig\n1,2,0.7,jig\n2,3,0.1,reel\n", "t.csv")
    assert [column.name for column in table.columns if column.role == "feature"] == ["a"]
