import logging
import unicodedata

import pytest

from musfeat import read_pieces
from musfeat.corpus.rules import Rule, one_spelling
from musfeat.errors import MusfeatError, UsageError
from tests.tunes import tune, write_files

CLEAN = "file,type\nc/a/Éire.abc,reel\nc/b/two.abc,jig\nc/b/three.abc,jig\n"


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    jig = tune(2, kind="Jig ")
    write_files("c", {"a/Éire.abc": tune(1), "b/two.abc": jig, "b/three.abc": tune(3, kind="jig")})


def labels(rule):
    return [piece.label for piece in read_pieces("c", label=rule)]


def test_each_kind_of_rule():
    assert labels("folder") == ["a", "b", "b"]
    assert labels("field:R") == labels("field:r") == ["reel", "jig", "jig"]
    assert labels("name:t(.)") == ["", "h", "w"]


@pytest.mark.parametrize(
    "sheet",
    [
        CLEAN.encode(),
        CLEAN.replace(",", " ; ").replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        f"My labels,\n,\n{CLEAN}".replace("file,type", "File,TYPE").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        unicodedata.normalize("NFD", CLEAN).replace("/", "\\").encode(),
        CLEAN.replace("c/", "./c/").replace(".abc", ".ABC").encode(),
        CLEAN.replace("c/", "").encode(),
        "file,type\nÉire,reel\ntwo,jig\nthree.abc,Jig\n".encode(),
    ],
)
def test_a_sheet_as_people_save_it(sheet):
    write_files(".", {"labels.csv": sheet})
    assert labels("csv:labels.csv:type") == ["reel", "jig", "jig"]


def test_a_sheet_names_single_tunes_of_a_book_and_never_guesses_between_files():
    write_files("c", {"book.abc": tune(4) + "\n" + tune(5), "a/two.abc": tune(6)})
    write_files("c", {"l.csv": "file,type\nbook.abc,air\nbook.abc#2,march\ntwo.abc,jig\n"})
    found = {piece.id: piece.label for piece in read_pieces("c", label="csv:c/l.csv:type")}
    assert {id: label for id, label in found.items() if label} == {
        "book.abc#1": "air",
        "book.abc#2": "march",
    }


def test_rows_that_match_no_file_are_reported(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("musfeat"), "propagate", True)
    write_files(".", {"labels.csv": CLEAN + "c/gone.abc,air\n"})
    labels("csv:labels.csv:type")
    assert "no file for 1 row: c/gone.abc" in caplog.text


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (CLEAN + "c/b/two.abc,reel\n", "line 3 and line 5: c/b/two.abc is both jig and reel"),
        ("file,type\nother.abc,jig\n", "names none of the pieces"),
        ("id,type\n101,jig\n", "its column id has 101, .* add a column named file"),
        ("id,score,type\n101,c/b/two.abc,jig\n", "rename the column score, .* to file"),
        ("file,kind\nc/b/two.abc,jig\n", "no column type"),
    ],
)
def test_a_sheet_that_cannot_be_used(sheet, message):
    write_files(".", {"labels.csv": sheet})
    with pytest.raises(MusfeatError, match=message):
        labels("csv:labels.csv:type")


def test_a_field_that_no_piece_has():
    with pytest.raises(MusfeatError, match="gives no piece a label; did you mean title"):
        labels("field:titel")


@pytest.mark.parametrize("text", ["folders", "field", "name:(", "csv:labels.csv", "folder:2"])
def test_malformed_rules(text):
    with pytest.raises(UsageError):
        Rule.parse(text)


def test_case_is_merged_except_where_it_tells_major_from_minor():
    spelt = one_spelling(["Reel", "reel", "Reel", "C", "c", "IV", "iv"])
    assert spelt == ["Reel", "Reel", "Reel", "C", "c", "IV", "iv"]


def test_unknowns_are_no_class_and_numbers_may_lose_their_zeros():
    write_files("c", {"007.abc": tune(4)})
    write_files(".", {"l.csv": "file,type\n7,jig\u200b\nÉire,#N/A\ntwo,?\nthree,jig\n"})
    assert labels("csv:l.csv:type") == ["jig", "", "jig", ""]
