import os
import sys
import time
from pathlib import Path

import pytest

import musfeat
from musfeat.corpus import digests
from tests.tunes import cells, write_files

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows reads every file")


@pytest.fixture
def read(tmp_path, monkeypatch):
    """The names of the files that are read for their digests."""
    monkeypatch.chdir(tmp_path)
    write_files("tunes", {f"{key}.abc": f"X:1\nK:{key}\nCDEF|\n" for key in "DG"})
    names, load = [], digests.load
    monkeypatch.setattr(digests, "load", lambda file: names.append(file.name) or load(file))
    return names


def extract():
    return musfeat.extract("tunes", "f.tab", features="starter", jobs=1)


def test_only_a_changed_file_is_read_even_if_its_size_and_date_are_restored(read, monkeypatch):
    monkeypatch.setattr(digests, "SETTLED_AFTER_SECONDS", 0)
    extract()
    assert extract().computed == 0 and read == ["D.abc", "G.abc"]
    edited = Path("tunes/D.abc")
    before = edited.stat()
    while edited.stat().st_ctime_ns == before.st_ctime_ns:
        time.sleep(0.01)
        edited.write_text(edited.read_text().replace("K:D", "K:A"))
        os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert extract().computed == 1 and read[2:] == ["D.abc"]
    assert cells("f.tab")["sharps"] == ["3", "1"]
    Path("f.checkpoint/f.tab.digests").write_text('{"cut')
    assert extract().computed == 0 and len(read) == 5


def test_a_file_that_has_just_been_written_is_read_again(read):
    extract()
    extract()
    assert len(read) == 4
