"""Workers that are forked by the command, or kept between calls from Python."""

import subprocess
import sys
from pathlib import Path

import pytest

import musfeat
from musfeat.batch import process
from tests.tunes import dances

OPTIONS = {"features": "starter,interval", "jobs": 1}
COUNT_FORKS = """
import os, runpy
os.register_at_fork(before=lambda: print("fork", flush=True))
runpy.run_module("musfeat", run_name="__main__")
"""


@pytest.fixture(autouse=True)
def tunes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dances("tunes", 10)
    process.stop_kept()


def kept():
    return [each._process.pid for each in process._kept]


def test_a_worker_serves_the_next_call_unless_it_died_or_its_surroundings_changed(monkeypatch):
    musfeat.extract("tunes", "a.tab", **OPTIONS)
    first = kept()
    musfeat.extract("tunes", "b.tab", **OPTIONS)
    assert len(first) == 1 and kept() == first
    process._kept[0]._process.kill()
    assert musfeat.extract("tunes", "c.tab", **OPTIONS).done == 20
    second = kept()
    monkeypatch.setenv("MUSFEAT_ANYTHING", "1")
    musfeat.extract("tunes", "d.tab", **OPTIONS)
    assert len({*first, *second, *kept()}) == 3 and len(kept()) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_the_command_forks_its_workers_and_writes_the_same_table():
    command = ["extract", "tunes", "-o", "f.tab", "--features", OPTIONS["features"], "-j2"]
    done = subprocess.run([sys.executable, "-c", COUNT_FORKS, *command], capture_output=True)
    assert done.stdout.split() == [b"fork"] * 2, done.stderr
    musfeat.extract("tunes", "g.tab", **OPTIONS)
    assert Path("f.tab").read_bytes() == Path("g.tab").read_bytes()
