import errno
import os
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musfeat.batch import parts, writer
from musfeat.batch.checkpoint import Checkpoint, CheckpointChanged
from musfeat.batch.records import pack
from musfeat.errors import MusfeatError


def store(folder, column, values):
    records = [(key, {column: {"values": np.array(v, np.float32)}}) for key, v in values.items()]
    with writer.PartWriter(folder) as parts_writer:
        parts_writer.add(pack(records))


def stored(checkpoint, column, count):
    found = checkpoint.gather([column], np.arange(count))
    return {position: values for each in found for position, values in each.lists("values")}


@given(st.lists(st.sets(st.integers(0, 9), min_size=1), max_size=5), st.lists(st.integers(0, 12)))
def test_keys_get_their_own_records_however_parts_overlap(tmp_path_factory, in_parts, asked):
    folder = tmp_path_factory.mktemp("checkpoint")
    for numbers in in_parts:
        store(folder, "a", {str(n): [n] * n for n in numbers})
    present = set().union(*in_parts)
    expected = {position: [n] * n for position, n in enumerate(asked) if n in present}
    for _ in range(2):
        checkpoint = Checkpoint(folder, [str(n) for n in asked])
        assert checkpoint.has("a").tolist() == [n in present for n in asked]
        assert stored(checkpoint, "a", len(asked)) == expected
        writer.compact(parts.listed(folder))
    assert len(parts.listed(folder)) == min(1, len(in_parts))


def test_a_plain_column_replaces_a_provisional_one(tmp_path):
    store(tmp_path, "a!", {"x": [1], "y": [2]})
    store(tmp_path, "a", {"y": [3]})
    checkpoint = Checkpoint(tmp_path, ["x", "y"])
    assert stored(checkpoint, "a", 2) == {0: [1], 1: [3]}
    assert checkpoint.has("a", provisional=False).tolist() == [False, True]


@pytest.mark.parametrize("where", [0, 0.3, 0.9, "cut", "empty"])
def test_damage_anywhere_in_a_part_is_noticed(tmp_path, where):
    store(tmp_path, "a", {"x": range(100)})
    (path,) = parts.listed(tmp_path)
    data = bytearray(path.read_bytes())
    if isinstance(where, str):
        data = data[: 200 if where == "cut" else 0]
    else:
        data[int(where * len(data))] ^= 1
    path.write_bytes(data)
    assert not Checkpoint(tmp_path, ["x"]).has("a").any()


def test_a_reader_recovers_when_another_run_merges_its_parts(tmp_path):
    store(tmp_path, "a", {"x": [1]})
    store(tmp_path, "a", {"y": [2]})
    checkpoint = Checkpoint(tmp_path, ["x", "y"])
    writer.compact(parts.listed(tmp_path))
    with pytest.raises(CheckpointChanged):
        stored(checkpoint, "a", 2)
    checkpoint.refresh()
    assert stored(checkpoint, "a", 2) == {0: [1], 1: [2]}


def test_a_long_run_keeps_few_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "FLUSH_SECONDS", 0)
    with writer.PartWriter(tmp_path) as parts_writer:
        for n in range(100):
            parts_writer.add(pack([(str(n), {"a": {"values": np.float32([n])}})]))
    assert len(parts.listed(tmp_path)) < writer.MERGE_FROM_PARTS
    assert sum(len(parts.whole(path)) for path in parts.listed(tmp_path)) == 100


def test_parts_of_a_later_format_are_refused_and_kept(tmp_path):
    later = tmp_path / f"v{parts.FORMAT_VERSION + 1}-1-1-00000000.parquet"
    later.touch()
    with pytest.raises(MusfeatError, match="later musfeat"):
        Checkpoint(tmp_path, [])
    assert later.exists()


@pytest.mark.parametrize("operation", ["read_bytes", "stat", "unlink"])
def test_a_part_that_another_machine_merged_away_is_stale_on_nfs(tmp_path, monkeypatch, operation):
    for n in range(writer.MERGE_FROM_PARTS + 1):
        store(tmp_path, "a", {str(n): [n]})
    gone, real = parts.listed(tmp_path)[0], getattr(Path, operation)

    def stale(path, *arguments, **options):
        if path != gone:
            return real(path, *arguments, **options)
        with suppress(FileNotFoundError):
            os.unlink(gone)  # noqa: PTH108
        raise OSError(errno.ESTALE, "Stale file handle")

    monkeypatch.setattr(Path, operation, stale)
    assert stored(Checkpoint(tmp_path, ["1", "2"]), "a", 2) == {0: [1], 1: [2]}
    writer.tidy(tmp_path)
    assert len(parts.listed(tmp_path)) == 1
