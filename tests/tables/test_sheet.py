import pytest

from musfeat.errors import MusfeatError
from musfeat.tables.sheet import read_sheet

CLEAN = 'file,genre\na.mid,Ländler\nb.mid,"jig, slip"\nc.mid,\n'
SEMICOLONS = "file;genre\na.mid;Ländler\nb.mid;jig, slip\nc.mid;\n"


@pytest.mark.parametrize("needs", [["file", "Genre"], ["file"], ["path|file"]])
@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        SEMICOLONS.encode(),
        SEMICOLONS.replace("slip", "slip\0\0").encode(),
        SEMICOLONS.replace(";", "\t").encode(),
        SEMICOLONS.replace(";", " ; ").encode(),
        ("sep=;\n" + SEMICOLONS).encode(),
        ("Labels, as of May;\n;\n" + SEMICOLONS).encode(),
        ("File\n" + CLEAN).encode(),
        CLEAN.replace("\n", "\r\n,\r\n").encode(),
        CLEAN.replace("file,genre", " FILE ,Genre").replace("c.mid,", "c.mid").encode(),
    ],
)
def test_habits_change_nothing(saved, needs):
    sheet = read_sheet(saved, "labels.csv", needs)
    assert sheet.header == ["file", "genre"]
    assert sheet.rows == [["a.mid", "Ländler"], ["b.mid", "jig, slip"], ["c.mid", ""]]


def test_lines_are_those_of_the_file():
    assert read_sheet(b'title\n\na,b\n1,"x\ny"\n\n2,z\n', "s", ["a"]).lines == [4, 7]


def test_one_column_may_hold_commas():
    assert read_sheet(b"text\nrow, row\n", "s", ["text"]).rows == [["row, row"]]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (b"file,style\na,b\n", "labels.csv has no column genre; its header has file, style"),
        (b"", "labels.csv is empty"),
        (b"PK\x03\x04", "damaged, locked or not a workbook"),
        (b"file,genre,Genre\n", "two columns are named genre"),
        (b"file,genre\na,jig, slip\n", "line 2: more cells"),
        (b'file,genre\na,"jig\nb,reel\n', "line 2: .* never closed"),
    ],
)
def test_errors_name_the_cause(saved, message):
    with pytest.raises(MusfeatError, match=message):
        read_sheet(saved, "labels.csv", ["file", "genre"])
