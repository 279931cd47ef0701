import sys
from pathlib import Path

import pytest

import musfeat
from musfeat.errors import MusfeatError
from musfeat.features import plugins
from tests.tunes import cells, write_files

PLUGIN = '''
from collections import Counter
from musfeat import Score, Undefined, feature
from neighbour import OFFSET

SCALE = 1

def scaled(value):
    return value * SCALE

@feature
def highest(score: Score) -> float:
    """The highest pitch."""
    return scaled(score.notes.pitch.max())

@feature(columns=["first", "last"])
def ends(score):
    if len(score.notes) < 4:
        raise Undefined("too short")
    return score.notes.pitch[[0, -1]] + OFFSET

@feature(values=["up", "down"])
def direction(score):
    return "up" if score.notes.pitch[-1] > score.notes.pitch[0] else "down"

@feature(counts=True)
def pitches(score):
    return Counter(score.notes.pitch.tolist())

@feature
def faulty(score):
    return score.notes.pich
'''


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delitem(sys.modules, "neighbour", raising=False)
    tunes = {"t/a.abc": "X:1\nM:4/4\nL:1/4\nK:C\nCDEC'|\n", "t/b.abc": "X:1\nL:1/4\nK:C\nEC|\n"}
    write_files(".", tunes | {"mine.py": PLUGIN, "neighbour.py": "OFFSET = 0\n"})


def extract(output="f.tab", **options):
    return musfeat.extract("t", output, **{"features": "starter", "jobs": 1} | options)


def test_each_kind_of_value_and_sentinels_for_the_rest():
    summary = extract(plugins="mine.py")
    table = cells("f.tab")
    assert table["highest"] == [72, 64] and table["direction"] == ["up", "down"]
    assert table["ends.last"] == [72, None] and summary.missing["ends"] == {"too short": 1}
    assert table["pitches:60"] == [1, 1] and table["pitches:62"] == [1, 0]
    assert table["faulty"] == [None, None] and table["status"] == ["ok", "ok"]
    assert next(iter(summary.missing["faulty"])).startswith("failed: mine.py, line 32: Attribute")


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("mine.py", "SCALE = 1", "SCALE = 1  # a comment", set()),
        ("mine.py", "SCALE = 1", "SCALE = 2", {"highest"}),
        ("mine.py", "value * SCALE", "value / SCALE", {"highest"}),
        ("mine.py", "< 4", "< 5", {"ends"}),
        ("neighbour.py", "0", "1", {"ends"}),
    ],
)
def test_an_edit_changes_the_version_of_what_depends_on_it(file, old, new, changed):
    before = {f.name: f.version for f in plugins.from_file("mine.py")}
    Path(file).write_text(Path(file).read_text().replace(old, new))
    assert {f.name for f in plugins.from_file("mine.py") if f.version != before[f.name]} == changed


def test_like_needs_the_plugin_again():
    extract(plugins=["mine.py"])
    with pytest.raises(MusfeatError, match=r"add --plugin mine\.py"):
        extract("new.tab", like="f.tab", features=None)
    extract("new.tab", like="f.tab", features=None, plugins=["mine.py"])
    assert cells("new.tab") == cells("f.tab")


def test_a_stream_for_those_who_ask_and_music21s_extractors():
    source = "import music21, musfeat\n@musfeat.feature\ndef length(s: music21.stream.Stream):\n"
    Path("streams.py").write_text(source + "    return len(s.recurse().notes)\n")
    extract(features="music21:P10,m1", plugins="streams.py")
    table = cells("f.tab")
    assert table["length"] == [4, 2] and table["music21_P10_range"] == [12, 4]
    assert table["music21_M1_melodic_interval_histogram.4"][1] == 1


def test_an_entry_point_is_a_set(tmp_path):
    points = "[musfeat.features]\nextra = mine\n"
    write_files("x-1.dist-info", {"entry_points.txt": points, "METADATA": "Name: x\nVersion: 1\n"})
    sys.path.append(str(tmp_path))
    plugins.installed.cache_clear()
    try:
        extract(features="extra")
    finally:
        plugins.installed.cache_clear()
        sys.modules.pop("mine", None)
    assert cells("f.tab")["highest"] == [72, 64]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\ndef f(:\n", "line 2: SyntaxError"),
        ("\n\nimport nothing_like_it\n", "line 3: ModuleNotFoundError"),
        ("def f(score): return 1\n", "declares no feature"),
        ("import musfeat\n@musfeat.feature\ndef title(score): return 1\n", "named title"),
    ],
)
def test_a_faulty_plugin_file(source, message):
    Path("bad.py").write_text(source)
    with pytest.raises(MusfeatError, match=message):
        extract(plugins="bad.py")


def test_a_plugin_cannot_change_what_other_features_see():
    Path("rough.py").write_text(
        "from musfeat import feature, view\n"
        "CALLS = []\n"
        "@view\n"
        "def calls(score): CALLS.append(1); return len(CALLS)\n"
        "@feature\n"
        "def rough(score):\n"
        "    score.melodic_intervals[:] = 0; score.notes.pitch += 1; score.metres.clear()\n"
        "    score.notes = score.notes[:1]\n"
        "    return calls(score)\n"
        "@feature\n"
        "def later(score): return abs(score.melodic_intervals).sum() + score.notes.pitch[-1]\n"
        "@feature\n"
        "def again(score): return calls(score)\n"
    )
    extract(features="rough,starter,M-11", plugins="rough.py")
    table = cells("f.tab")
    assert table["later"] == [12 + 72, 4 + 60] and table["rough"] == table["again"] == [1, 2]
    assert table["time_signature_numerator"][0] == "4" and table["stepwise_motion"][0] > 0.6


def test_a_changed_data_file_is_a_changed_feature_and_a_log_is_not():
    source = (
        "import musfeat\nLOG = 'seen.log'\n@musfeat.feature\ndef weight(score):\n"
        "    with open(LOG, 'a') as log: log.write('x')\n"
        "    with open('weight.txt') as file: return float(file.read())\n"
    )
    write_files(".", {"data.py": source, "weight.txt": "2"})
    extract(plugins="data.py")
    assert extract(plugins="data.py").computed == 0
    Path("weight.txt").write_text("3")
    extract(plugins="data.py")
    assert cells("f.tab")["weight"] == [3, 3]


def test_a_value_of_an_undeclared_kind_names_the_keyword():
    values = {"values": "'major'", "columns": "[1, 2]", "counts": "{'a': 1}"}
    functions = (f"@feature\ndef f_{name}(score): return {v}\n" for name, v in values.items())
    Path("kinds.py").write_text("from musfeat import feature\n" + "".join(functions))
    missing = extract(plugins="kinds.py").missing
    assert all(f"add {name}=" in next(iter(missing[f"f_{name}"])) for name in values)
