"""Numeric targets and meta columns."""

import shlex
from pathlib import Path

import pytest

import musfeat
from musfeat.tables.read import read_columns
from tests.tunes import cells, dances, tune, write_files

QUICK = ("--features", "starter", "--jobs", "1", "--checkpoint", "parts")


@pytest.fixture
def corpus(cli):
    files = {f"{n:02}.abc": tune(n).replace("R:", f"C:Composer {n % 2}\nR:") for n in range(14)}
    rows = "".join(f"{n:02}.abc;{1700 + n},5;op. {n // 2}\n" for n in range(13))
    Path("sheet.csv").write_text(f"file;year;work\n{rows}13.abc;?;\n")
    return write_files("tunes", files)


def test_a_target_and_metas_and_like_repeats_them(cli, corpus):
    rules = ("--target", "csv:sheet.csv:year", "--meta", "work=csv:sheet.csv:work")
    done = cli("extract", corpus, "-o", "f.tab", *rules, "--meta", "type=field:R", *QUICK)
    assert "no target for 1 piece: 13.abc" in done.err
    table, columns = cells("f.tab"), {c.name: c for c in read_columns("f.tab")}
    assert table["target"][:2] == [1700.5, 1701.5] and table["target"][-1] is None
    assert (columns["target"].type, columns["target"].role) == ("continuous", "class")
    assert table["work"][1:3] == ["op. 0", "op. 1"] and table["composer"][1] == "Composer 1"
    assert columns["type"].attributes == {"rule": "field:R"}
    assert columns["timing"].attributes == {"trait": "yes"}
    assert "--meta type=field:R" in columns["id"].attributes["command"]

    Path("new.abc").write_text(tune(99, kind="air"))
    assert cli("extract", "new.abc", "-o", "new.tab", "--like", "f.tab", "-j", "1").code == 0
    new = cells("new.tab")
    assert (new["type"], new["work"], new["target"]) == (["air"], [""], [None])

    done = cli("extract", corpus, "-o", "f.tab", "--label", "csv:sheet.csv:year", *QUICK)
    assert "13 different numbers" in done.err and "use --target" in done.err


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (["--target", "csv:sheet.csv:work"], 1, "the target 'op. 0' of 00.abc is not a number"),
        (["--target", "name:\\d+", "--label", "folder"], 2, "give --label or --target"),
        (["--meta", "field:R"], 2, "is not NAME=RULE"),
        (["--meta", "Group=field:R"], 2, "musfeat has a column of that name"),
        (["--meta", "sharps=field:R"], 2, "a feature has that name"),
        (["--meta", "a=field:R", "--meta", "a=field:T"], 2, "a name of its own"),
    ],
)
def test_mistakes_are_found_before_anything_is_computed(cli, corpus, options, code, message):
    done = cli("extract", corpus, "-o", "f.tab", *options, *QUICK)
    assert done.code == code and message in done.err and not Path("parts").exists()


def test_a_table_made_with_other_options_is_refused_with_the_command_that_mends_it(cli):
    dances("old")
    write_files("new", {"reel/a.abc": tune(50), "jig/b.abc": tune(51, "6/8")})
    cli("extract", "old", "-o", "train.tab", "--label", "folder", *QUICK)
    cli("extract", "new", "-o", "test.tab", "--label", "folder", "--rows", "bars:4", *QUICK)
    assert cells("test.tab")["piece"][:2] == ["jig/b.abc"] * 2
    musfeat.train("train.tab", "models", learners="majority")
    refused = cli("evaluate", "test.tab", "--models", "models")
    assert refused.code == 1 and "test.tab was extracted with --rows bars:4" in refused.err
    assert cli(*shlex.split(refused.err.partition("run: ")[2])[1:]).code == 0
    assert cli("evaluate", "test.tab", "--models", "models").code == 0


def test_status_lists_twins_and_a_first_run_takes_nothing_from_the_checkpoint(cli):
    write_files("tunes", {"a.abc": tune(1), "b.abc": tune(2), "c.abc": tune(1, kind="air")})
    Path("tunes/gone.abc").symlink_to("nowhere")
    assert (
        "4 computed, 0 from the checkpoint, 1 failed"
        in cli("extract", "tunes", "-o", "f.tab", *QUICK).err
    )
    assert "1 group of twins:\n  a.abc, c.abc\n" in cli("status", "f.tab", *QUICK[-2:]).out


def test_the_summary_counts_cues_and_folds_features_that_never_apply(cli):
    def note(cue=""):
        pitch = "<pitch><step>C</step><octave>4</octave></pitch>"
        return f"<note>{cue}{pitch}<duration>1</duration></note>"

    Path("a.musicxml").write_text(
        '<score-partwise><part-list><score-part id="P"/></part-list><part id="P"><measure>'
        f"<attributes><divisions>1</divisions></attributes>{note() * 3}{note('<cue/>')}"
        "</measure></part></score-partwise>"
    )
    told = cli("extract", "a.musicxml", "-o", "f.tab", *QUICK).err
    assert "left out 1 note as cues" in told and "a.musicxml: 25% of its notes" in told
    assert "no piece has a value for 3 features: no metre" in told and "lack" not in told
