import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import musfeat
from musfeat.extraction import assembly
from musfeat.tables.read import read_columns
from tests.tunes import cells, dances, tune, write_files

BROKEN = "X:1\nK:Hmaj\nabc|\n"


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return dances("tunes")


def extract(output="features.tab", source="tunes", **options):
    return musfeat.extract(source, output, **{"features": "starter", "jobs": 1} | options)


def test_the_known_answer(cli):
    arguments = ("--features", "starter", "--method", "alternate", "--learner", "knn", "--json")
    scores = json.loads(cli("run", "jigs", "-o", "out", "-j", 1, *arguments).out)
    correct = {name: round(each["accuracy"] * 106) for name, each in scores["learners"].items()}
    assert scores["pieces"] == 106 and correct["majority"] == 63 and abs(correct["knn"] - 92) <= 1
    classes = cells("out/features.tab")["class"]
    assert (classes.count("jig"), classes.count("other")) == (127, 85)


def test_starter_values_metas_and_sentinels():
    write_files("few", {"a.abc": "X:1\nT:Free\nL:1/8\nK:F\nA2BC4D|\n", "b.abc": tune(1, "6/8")})
    write_files("few", {"c.abc": tune(2) + "\n" + BROKEN, "d.xml": "<catalogue/>"})
    summary = extract(source="few", sentinel=-1)
    table = cells("features.tab")
    assert table["id"] == ["a.abc", "b.abc", "c.abc#1", "c.abc#2"]
    assert table["title"][0] == "Free" and table["format"][0] == "abc"
    assert table["status"][:3] == ["ok"] * 3 and table["status"][3].startswith("line 10: K:Hmaj")
    assert table["time_signature_numerator"] == [None, "6", "4", None]
    assert table["eighth_note_fraction"] == [0.5, 1, 1, None]
    assert table["sharps"] == ["-1", "2", "2", None]
    rows = [
        line.replace('"', "").split("\t") for line in Path("features.tab").read_text().split("\n")
    ]
    assert rows[3][-5:-3] == ["0", "0"] and rows[6][-3] == "-1"
    assert summary.skipped == ["d.xml"] and summary.missing["time_signature_numerator"] == {
        "no metre": 1
    }
    assert list(summary.failures.values()) == [[f"{Path('few/c.abc')}, tune 2, line 10"]]


def test_a_second_run_computes_only_what_is_new(corpus):
    assert extract().computed == 12
    assert extract(label="folder").computed == 0
    assert set(cells("features.tab")["class"]) == {"jig", "reel"}
    (corpus / "jig/000.abc").rename(corpus / "jig/renamed.abc")
    (corpus / "reel/000.abc").write_text(tune(77))
    (corpus / "reel/001.abc").unlink()
    assert extract().computed == 1
    assert extract(features="starter,pitch").computed == 11
    assert extract(features="P-1,sharps").computed == 0
    extract("fresh.tab", features="P-1,sharps")
    assert Path("features.tab").read_bytes() == Path("fresh.tab").read_bytes()


def test_an_edited_table_is_written_again():
    extract()
    whole = Path("features.tab").read_bytes()
    Path("features.tab").write_bytes(whole[:-20])
    extract()
    assert Path("features.tab").read_bytes() == whole


def test_the_same_bytes_from_any_workers_shards_and_blocks(corpus, monkeypatch):
    write_files(corpus, {"bad.abc": BROKEN, "copy.abc": tune(1)})
    options = {"features": None, "label": "folder"}
    extract("plain.tab", **options)
    assert extract(shard="0/2", **options).done + extract(shard="1/2", **options).done == 13
    assert not Path("features.tab").exists()
    monkeypatch.setattr(assembly, "_BLOCK_CELLS", 20_000)
    assert extract(**options).computed == 0
    extract("two.tab", shard="2/3", **options)
    extract("two.tab", jobs=2, **options)
    assert len({Path(name).read_bytes() for name in ("plain.tab", "features.tab", "two.tab")}) == 1


def test_status_tells_progress_and_how_to_finish(cli, corpus, monkeypatch):
    write_files(corpus, {"bad.abc": BROKEN})
    share = extract(shard="0/2", label="field:R")
    monkeypatch.chdir(corpus)
    before = json.loads(cli("status", "../features.tab", "--json").out)
    assert (before["done"], before["finished"]) == (share.done, False)
    assert before["done"] + before["failed"] + before["to_do"] == 13
    command = before["command"].replace("musfeat extract", f"{sys.executable} -m musfeat extract")
    subprocess.run(command, shell=True, check=True, capture_output=True)
    after = cli("status", "../features.tab").out
    assert "12 done, 1 failed, 0 to do" in after and "Hmaj" in after and "up to date" in after


def test_counts_are_the_commonest_terms_and_like_repeats_them():
    bodies = ["CDEF|", "CDEC|", "CDCD|"]
    write_files("few", {f"{n}.abc": f"X:1\nL:1/4\nK:C\n{body}\n" for n, body in enumerate(bodies)})
    extract(source="few", features="interval", max_counts=2)
    counts = {name: column for name, column in cells("features.tab").items() if ":" in name}
    assert counts == {"interval:+2": [2, 2, 2], "interval:+2_+2": [1, 1, 0]}
    write_files("new", {"a.abc": "X:1\nL:1/4\nK:C\nFGAB|\n"})
    extract("new.tab", "new", features=None, like="features.tab")
    assert [cells("new.tab")[name] for name in counts] == [[3], [2]]


def test_like_gives_the_rows_of_the_table_itself():
    extract(features=None, label="folder")
    extract("jigs.tab", "tunes/jig", features=None, like="features.tab")
    assert read_columns("jigs.tab")[1:] == read_columns("features.tab")[1:]
    whole, part = musfeat.read_table("features.tab"), musfeat.read_table("jigs.tab")
    np.testing.assert_array_equal(part.numbers[:, :-1], whole.numbers[:6, :-1])


def test_rows_by_bars_seconds_and_part():
    voices = "V:1\nc|d2e2|f/f/f/f/f/f/f/f/|[M:2/4]gg|g2|\nV:2\nz|C4|z4|[M:2/4]D/E/F|z2|"
    write_files("one", {"a.abc": f"X:1\nM:4/4\nL:1/4\nQ:1/4=60\nK:G\n{voices}\n"})
    extract(source="one", rows="bars:2")
    table = cells("features.tab")
    assert table["id"] == ["a.abc@bars1-2", "a.abc@bars3-4"] and table["group"] == ["a.abc"] * 2
    assert table["time_signature_numerator"] == ["4", "2"] and table["sharps"] == ["1", "1"]
    assert table["eighth_note_fraction"] == pytest.approx([8 / 12, 2 / 6])
    extract(source="one", rows="seconds:5")
    assert cells("features.tab")["eighth_note_fraction"] == pytest.approx([0, 10 / 11, 0])
    extract(source="one", rows="part")
    assert cells("features.tab")["eighth_note_fraction"] == pytest.approx([8 / 14, 2 / 4])


@pytest.mark.parametrize("rows", ["part", "bars:4", "seconds:7"])
def test_no_feature_fails_on_excerpts(rows):
    summary = extract(source="music21:bach/bwv66.6", features="default,lyrics", rows=rows)
    assert summary.rows > 1
    assert not [
        r for reasons in summary.missing.values() for r in reasons if r.startswith("failed")
    ]


def test_twins_and_given_groups_are_merged(corpus):
    write_files(corpus, {"jig/copy.abc": tune(1, key="D").replace("Tune 1", "Another name")})
    extract(group="name:00([12])")
    group = dict(zip(*map(cells("features.tab").get, ("id", "group")), strict=True))
    assert (
        group["jig/copy.abc"]
        == group["reel/001.abc"]
        == group["jig/001.abc"]
        != group["jig/002.abc"]
    )


def test_a_script_without_a_main_guard_and_without_heavy_imports():
    script = (
        "import sys, musfeat\n"
        "print(musfeat.extract('tunes', 'features.tab', jobs=1).done)\n"
        "print({'Orange', 'music21', 'pandas', 'scipy', 'sklearn', 'numba'} & set(sys.modules))\n"
    )
    Path("script.py").write_text(script)
    printed = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert printed.stdout.split() == ["12", "set()"]


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("nowhere/x", 1, "nowhere/x is no file, folder or corpus"),
        ("empty", 1, "empty holds no music"),
        ("jiggs", 1, "did you mean jigs?"),
        ("music21:bahc", 1, "did you mean bach?"),
        ("broken", 1, "nothing could be read"),
        ("tunes --features startr", 2, "did you mean starter?"),
        ("tunes --features mfcc", 1, "holds no recordings"),
        ("tunes --features mfcc,pitch", 2, "different kinds"),
        ("tunes --label csv:no.csv:x", 1, "no.csv"),
        ("tunes/jig --label folder", 1, "gives no piece a label"),
        ("tunes --shard 2/2", 2, "I from 0"),
        ("tunes --rows bars", 2, "bars:N"),
        ("tunes --sentinel None", 2, "sentinel None"),
        ("tunes --plugin no.py", 1, "no.py"),
        ("tunes --like features.tab", 2, "also an input"),
        ("tunes --time 5", 2, "--slurm"),
    ],
)
def test_bad_input_gets_one_line_and_harms_nothing(cli, arguments, code, message):
    Path("empty").mkdir()
    write_files(".", {"broken/a.abc": BROKEN, "features.tab": "earlier"})
    outcome = cli("extract", *arguments.split(), "-o", "features.tab", "-j", 1)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (code, "", 1)
    assert message in outcome.err and Path("features.tab").read_text() == "earlier"


def test_pieces_that_the_rule_gives_no_group_are_reported():
    write_files("few", {"op1-a.abc": tune(1), "op1-b.abc": tune(2), "op_1-c.abc": tune(3)})
    summary = extract(source="few", group=r"name:op\d")
    assert "no group for 1 piece, taken singly: op_1-c.abc" in summary.details()


def test_a_sentinel_that_is_also_a_true_value_is_reported(cli):
    command = ("extract", "tunes", "-o", "f.tab", "--features", "starter", "-j", 1, "--sentinel")
    assert "true value of eighth_note_fraction" in cli(*command, 1).err
    assert "true value" not in cli(*command, -99).err


def test_status_takes_the_folder_of_a_run():
    extract("out/features.tab")
    assert musfeat.status("out").finished
    with pytest.raises(musfeat.UsageError, match="name the table"):
        musfeat.status("out/features.checkpoint")


def test_scores_of_a_notation_program_are_not_called_files_without_music():
    write_files("few", {"a.abc": tune(1), "b.SIB": "", "c.pdf": ""})
    assert list(extract(source="few").details())[-2:] == [
        "skipped 1 file of a notation program: b.SIB; export MusicXML",
        "skipped 1 file without music: c.pdf",
    ]
