"""`book.abc#2` in a sheet, when the book's X: numbers are not the tunes' places."""

from pathlib import Path

import pytest

import musfeat
from musfeat.progress import log
from tests.tunes import tune


@pytest.fixture(autouse=True)
def logged(monkeypatch):
    monkeypatch.setattr(log, "propagate", True)


def labels(tmp_path, numbers, rows, heading="file"):
    book = "\n".join(tune(n).replace("X:1", f"X:{n}") for n in numbers)
    Path(tmp_path, "book.abc").write_text(book)
    lines = "".join(f"book.abc#{row},{row.lower()}\n" for row in rows)
    Path(tmp_path, "l.csv").write_text(f"{heading},type\n{lines}")
    pieces = musfeat.read_pieces(tmp_path / "book.abc", label=f"csv:{tmp_path}/l.csv:type")
    return [piece.label for piece in pieces]


def test_numbers_that_can_only_be_read_one_way(tmp_path, caplog):
    assert labels(tmp_path, [1, 2, 3], ["2"]) == ["", "2", ""]
    assert labels(tmp_path, [1, 3, 4], ["1", "3", "4"]) == ["1", "3", "4"]
    assert labels(tmp_path, [2, 1, 3], ["X:2"]) == ["x:2", "", ""]
    assert not caplog.text


@pytest.mark.parametrize(("numbers", "heading"), [([2, 1, 3], "id"), ([7, 8, 9], "file")])
def test_a_place_that_is_not_the_number_is_reported(tmp_path, caplog, numbers, heading):
    assert labels(tmp_path, numbers, ["2"], heading) == ["", "2", ""]
    assert "is taken as tune 2 of the book, which is not its X:2" in caplog.text


@pytest.mark.parametrize(
    ("numbers", "row", "message"),
    [([2, 1, 3], "2", "could be tune 2 of the book or its X:2"), ([1, 1], "X:1", "2 tunes with")],
)
def test_an_ambiguous_number_is_refused(tmp_path, numbers, row, message):
    with pytest.raises(musfeat.MusfeatError, match=message):
        labels(tmp_path, numbers, [row])
