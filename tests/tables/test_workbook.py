import io
import zipfile

import pytest
from xlsxwriter import Workbook

from musfeat.errors import MusfeatError
from musfeat.tables.sheet import read_sheet


def xlsx(fill=lambda sheet: None, **sheets):
    with Workbook(file := io.BytesIO()) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
        fill(sheet)
    return file.getvalue()


def ods(rows):
    def cell(value):
        kind = "string" if isinstance(value, str) else "float"
        typed = f'office:value-type="{kind}"' + f' office:value="{value}"' * (kind == "float")
        return f"<table:table-cell {typed}><text:p>{value}</text:p></table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="S">{body}</table:table>')
    return file.getvalue()


ROWS = [["My labels"], ["File", "Year"], ["Dvořák.mid", 1875], [7, 1900.5]]


@pytest.mark.parametrize("data", [xlsx(Notes=[["to do"]], S=ROWS), ods(ROWS)], ids=["xlsx", "ods"])
def test_a_workbook_reads_as_its_csv_would(data):
    sheet = read_sheet(data, "labels", ["file", "year"])
    assert sheet.header == ["file", "year"]
    assert sheet.rows == [["Dvořák.mid", "1875"], ["7", "1900.5"]]
    assert sheet.place(1) == "row 4 of S"


def test_sheets_with_the_columns_are_joined_unless_hidden():
    sheets = {"A": [["file", "k"], ["a", "x"]], "B": [["k", "file"], ["y", "b"]]}
    data = xlsx(lambda sheet: sheet.hide(), **sheets, Old=[["file", "k"], ["a", "z"]])
    assert read_sheet(data, "labels", ["file", "k"]).rows == [["a", "x"], ["b", "y"]]


def test_a_merged_cell_labels_all_its_rows():
    data = xlsx(lambda s: s.merge_range("C2:C3", "jig"), S=[["file", "k"], ["a"], ["b"], ["c"]])
    assert [row[1] for row in read_sheet(data, "labels", ["file", "k"]).rows] == ["jig", "jig", ""]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (xlsx(Notes=[["to do"]], S=ROWS), "has no column genre; its header has file, year"),
        (xlsx(S=ROWS)[:-100], "damaged"),
        (xlsx(lambda sheet: sheet.write("XFD1048576", 1), S=ROWS), "column XFD and row 1,048,576"),
    ],
    ids=["column", "cut", "stray cell"],
)
def test_errors_name_the_cause(data, message):
    with pytest.raises(MusfeatError, match=message):
        read_sheet(data, "labels", ["file", "genre"])


def test_an_empty_cell_far_out_takes_no_room():
    with zipfile.ZipFile(io.BytesIO(xlsx(S=ROWS))) as source:
        members = {name: source.read(name) for name in source.namelist()}
    far = b'<row r="1048576"><c r="XFD1048576" t="n"></c></row></sheetData>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content.replace(b"</sheetData>", far))
    assert len(read_sheet(file.getvalue(), "labels", ["file", "year"]).rows) == 2
