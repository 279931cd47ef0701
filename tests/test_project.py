"""The Makefile that users copy, and the checkpoints that they have stored."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import musfeat
from musfeat.batch import parts
from musfeat.extraction.work import PieceWork
from musfeat.features import identity
from musfeat.features.catalogue import built_in
from musfeat.features.selection import Selection, families_of
from musfeat.readers import formats
from tests.tunes import cells, dances

TESTS = Path(__file__).parent


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_rebuilds_only_what_is_stale(tmp_path):
    dances(tmp_path / "tunes")
    shutil.copy(TESTS.parent / "Makefile", tmp_path)
    command = f"{shlex.quote(sys.executable)} -m musfeat"
    settings = [f"MUSFEAT={command}", "CORPUS=tunes", "EXTRACT=--features starter --label folder"]

    def steps(*more):
        done = subprocess.run(["make", *settings, *more], cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stderr
        lines = done.stdout.decode().splitlines()
        return [line.removeprefix(command).split()[0] for line in lines if line.startswith(command)]

    assert steps() == ["extract", "split", "train", "evaluate"]
    assert (tmp_path / "results/tunes/report.html").exists()
    assert steps() == steps("--dry-run") == []
    assert steps("--dry-run", "TRAIN=--learner 'tree'") == ["train", "evaluate"]
    (tmp_path / "tunes/jig/000.abc").unlink()
    assert steps("--dry-run")[0] == "extract"


def resume(sample, folder, monkeypatch):
    monkeypatch.chdir(shutil.copytree(TESTS / "stored" / sample, folder / "copy"))
    return musfeat.status("f.tab", checkpoint="parts").summary


def extract():
    return musfeat.extract(
        "tunes", "f.tab", checkpoint="parts", features="starter,interval", jobs=1
    )


def with_released_readers(monkeypatch):
    monkeypatch.setattr(formats, "VERSIONS", dict.fromkeys(formats.VERSIONS, 1))
    monkeypatch.setattr(formats, "BUILDER_VERSION", 1)


def with_released_versions(monkeypatch):
    with_released_readers(monkeypatch)
    monkeypatch.setattr(identity, "version", lambda kind: 1)
    for each in built_in():
        monkeypatch.setitem(vars(each), "version", 1)


@pytest.mark.parametrize("sample", ["checkpoint-1-gaps", "checkpoint-2"])
def test_stored_reasons_for_missing_values_are_read(sample, tmp_path, monkeypatch):
    with_released_versions(monkeypatch)
    status = resume(sample, tmp_path, monkeypatch)
    assert status.missing["time_signature_numerator"] == {"no metre": 1}
    assert status.missing["part_range"] == {"in some columns, too few parts or notes": 1}
    assert sorted(status.causes.values()) == ["partial", "undefined"]


def test_a_checkpoint_of_format_1_resumes_whole_with_the_released_versions(tmp_path, monkeypatch):
    with_released_versions(monkeypatch)
    status = resume("checkpoint-1", tmp_path, monkeypatch)
    assert (status.done, status.failed, status.to_do) == (2, 1, 0)
    assert extract().computed == 0
    table = cells("f.tab")
    assert table["sharps"] == ["1", "-1", None] and table["interval:+2"] == [2, 0, None]

    formats.VERSIONS["kern"] = 2
    assert musfeat.status("f.tab", checkpoint="parts").summary.to_do == 0
    formats.VERSIONS["musicxml"] = 2
    status = musfeat.status("f.tab", checkpoint="parts").summary
    assert (status.done, status.failed, status.to_do) == (2, 0, 1)


def test_of_a_checkpoint_of_format_1_only_what_is_stale_is_computed(tmp_path, monkeypatch):
    with_released_readers(monkeypatch)
    resume("checkpoint-1", tmp_path, monkeypatch)
    old = parts.listed(Path("parts"))
    stored = {name for path in old for name in parts.whole(path).column_names}
    extract()
    new = [parts.whole(path) for path in parts.listed(Path("parts")) if path not in old]
    computed = {name for part in new for name in part.column_names} - {"key", "failure"}
    families = families_of(Selection(("starter", "interval")).features("score"))
    needed = {PieceWork().about_column, *(family.stored_as for family in families)}
    assert computed == needed - stored
    table = cells("f.tab")
    assert table["sharps"] == ["1", "-1", None] and table["interval:+2"] == [2, 0, None]
