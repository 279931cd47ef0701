"""Fixtures that every part of the suite uses."""

import os
import signal
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from musfeat.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora, which is not part of the project."""
    if not os.environ.get("MUSFEAT_DATA"):
        pytest.skip("MUSFEAT_DATA is not set")
    return Path(os.environ["MUSFEAT_DATA"]).resolve()


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    on_terminate = signal.getsignal(signal.SIGTERM)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    yield run
    signal.signal(signal.SIGTERM, on_terminate)
