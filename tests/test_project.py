"""The Makefile that users copy, and the checkpoints that they have stored."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import musfeat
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


def test_a_checkpoint_of_format_1_resumes(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(TESTS / "stored/checkpoint-1", tmp_path / "copy"))
    status = musfeat.status("f.tab", checkpoint="parts")
    assert (status.summary.done, status.summary.failed, status.summary.to_do) == (2, 1, 0)
    features = "starter,interval"
    assert musfeat.extract("tunes", "f.tab", checkpoint="parts", features=features).computed == 0
    table = cells("f.tab")
    assert table["sharps"] == ["1", "-1", None] and table["interval:+2"] == [2, 0, None]
