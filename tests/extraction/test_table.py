"""Tables in memory, the options, and the steps between reading and features."""

import inspect
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import musfeat
from musfeat.cli.commands.extract import extract as command
from musfeat.extraction.options import OPTIONS
from musfeat.extraction.plan import Plan
from musfeat.extraction.reading import Reading, Step
from musfeat.extraction.request import Request
from musfeat.extraction.table import table_of
from musfeat.extraction.work import PieceWork
from musfeat.piece import Document
from tests.tunes import cells, dances, tune, write_files


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_table_in_memory_is_the_one_that_extract_writes_and_leaves_no_file():
    dances(Path("tunes"))
    write_files(Path("tunes"), {"jig/bad.mid": "not MIDI"})
    options = {"features": "starter,interval", "label": "folder", "jobs": 1}
    table = table_of(Plan(Request.of("tunes", **options)))
    assert [path.name for path in Path().iterdir()] == ["tunes"]
    musfeat.extract("tunes", "f.parquet", **options)
    written = musfeat.read_table("f.parquet")
    assert table.columns == written.columns and table.texts == written.texts
    np.testing.assert_array_equal(table.numbers, written.numbers)


@pytest.mark.parametrize("name", ["extract", "submit", "run"])
def test_every_option_is_a_documented_keyword_and_on_the_command_line(name):
    function = getattr(musfeat, name)
    assert OPTIONS.keys() <= inspect.signature(function).parameters.keys()
    assert "max_counts: How many" in function.__doc__
    assert OPTIONS.keys() <= {parameter.name for parameter in command.params}


def test_a_misspelt_keyword_is_named():
    with pytest.raises(musfeat.UsageError, match="no option lable; did you mean label"):
        musfeat.extract("jigs", "f.tab", lable="folder")


def test_a_step_changes_the_piece_and_its_checkpoint_key():
    step = Step("retitled@1", lambda piece: replace(piece, fields={"title": "New"}))
    reading = Reading(steps=(step,))
    assert reading(Document(".abc", tune(1).encode())).title == "New"
    assert PieceWork(reading).settings(".abc") != PieceWork().settings(".abc")


def test_workers_give_the_same_pieces_in_the_same_order():
    dances(Path("tunes"))
    write_files(Path("tunes"), {"jig/bad.mid": "not MIDI"})

    def read(**limits):
        pieces = musfeat.read_pieces("tunes", label="folder", **limits)
        return [(id, label, score.notes.pitch.tolist()) for id, label, score in pieces]

    assert read(jobs=2) == read()


def test_patterns_gives_up_a_piece_at_the_time_limit():
    write_files(Path(), {"long.abc": tune(1, bars=20_000)})
    with pytest.raises(musfeat.MusfeatError, match=r"long\.abc: timeout"):
        musfeat.patterns("long.abc", timeout=0.05)


def test_repeats_played_is_part_of_the_recipe_and_of_the_checkpoints_keys(cli):
    Path("a.abc").write_text("X:1\nM:2/4\nL:1/4\nK:C\n|:CD|1EF:|2GA|]\n")
    assert len(cli("notes", "a.abc", "--repeats", "played").out.splitlines()) == 1 + 8
    options = {"features": "interval", "checkpoint": "parts", "jobs": 1}
    musfeat.extract("a.abc", "written.tab", **options)
    musfeat.extract("a.abc", "played.tab", repeats="played", **options)
    musfeat.extract("a.abc", "like.tab", like="played.tab", checkpoint="parts")
    assert "interval:-5" not in cells("written.tab")
    assert cells("like.tab")["interval:-5"] == cells("played.tab")["interval:-5"] == [1]


def test_a_saved_request_of_format_2_opens():
    request, _ = Request.load("f.tab", Path(__file__).parents[1] / "stored/request-2")
    assert (request.target, request.repeats) == ("field:year", "played")
    assert (request.meta, request.group) == ({"work": "field:T"}, {"a.abc": "one"})
