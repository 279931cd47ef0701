"""One file of a checkpoint: an immutable Arrow table whose name holds its checksum."""

import os
import re
import time
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from musfeat.arrow import from_lists, from_numbers, from_strings
from musfeat.batch.records import Batch, Lists
from musfeat.errors import MusfeatError
from musfeat.files import atomic_write

FORMAT_VERSION = 2
"""Version 1 was Parquet, with the reasons for missing values as text. It is still read."""
KEY = "key"

_COLUMNS_AT_ONCE = 8
_NAME = re.compile(r"v(\d+)-[0-9a-f]+-[0-9a-f]+-([0-9a-f]{8})\.(?:arrow|parquet)")


class Damaged(Exception):
    """A part does not have the bytes that were written."""


def to_table(batch: Batch) -> pa.Table:
    columns = [
        pa.StructArray.from_arrays([_list_array(each) for each in lists.values()], list(lists))
        for lists in batch.columns.values()
    ]
    return pa.Table.from_arrays([from_strings(batch.keys), *columns], [KEY, *batch.columns])


def _list_array(lists: Lists) -> pa.Array:
    flat = lists.values
    return from_lists(
        lists.lengths, from_strings(flat) if isinstance(flat, list) else from_numbers(flat)
    )


def write(folder: Path, table: pa.Table) -> Path:
    """Add a part. Its name is unique, so several runs can write to a folder without a lock."""
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_file(sink, table.schema, options=options) as writer:
        writer.write_table(table.combine_chunks())
    data = sink.getvalue()
    unique = f"{time.time_ns():x}-{os.urandom(4).hex()}"
    path = folder / f"v{FORMAT_VERSION}-{unique}-{zlib.crc32(data):08x}.arrow"
    with atomic_write(path) as file:
        file.write(data)
    return path


def listed(folder: Path) -> list[Path]:
    """The parts of a checkpoint, oldest first."""
    names = sorted(path.name for path in folder.glob("v*"))
    matches = [match for name in names if (match := _NAME.fullmatch(name))]
    if any(int(match[1]) > FORMAT_VERSION for match in matches):
        raise MusfeatError(f"{folder} was written by a later musfeat; upgrade, or delete it")
    return [folder / match[0] for match in matches]


def verified(path: Path) -> pa.Buffer:
    """A part's bytes, or `Damaged` if they do not have the checksum that is in its name."""
    data = path.read_bytes()
    if not path.stem.endswith(f"{zlib.crc32(data):08x}"):
        raise Damaged(path)
    return pa.py_buffer(data)


def whole(path: Path) -> pa.Table:
    source = pa.BufferReader(verified(path))
    return _table(path, source, _names(path, source), None)


def index(path: Path) -> tuple[list[str], list[str]]:
    """The names of a part's columns, and the key of each row."""
    source = pa.BufferReader(verified(path))
    names = _names(path, source)
    return names, _table(path, source, names, [KEY])[KEY].to_pylist()


def read(path: Path, names: Sequence[str], columns: list[str]) -> Iterator[pa.Array]:
    """Some columns of a part that was verified earlier, a few at a time to bound memory."""
    with path.open("rb") as file:
        for start in range(0, len(columns), _COLUMNS_AT_ONCE):
            chosen = columns[start : start + _COLUMNS_AT_ONCE]
            table = _table(path, file, names, chosen).combine_chunks()
            yield from (table[column].chunk(0) for column in chosen)


def _names(path: Path, source: object) -> list[str]:
    if path.suffix == ".parquet":
        import pyarrow.parquet as pq

        return pq.read_schema(source).names
    return pa.ipc.open_file(source).schema.names


def _table(path: Path, source: object, names: Sequence[str], chosen: list[str] | None) -> pa.Table:
    """`names` are those of all the part's columns."""
    if path.suffix == ".parquet":
        import pyarrow.parquet as pq

        return pq.ParquetFile(source, pre_buffer=False).read(chosen, use_threads=False)
    fields = sorted(map(names.index, chosen or names))
    options = pa.ipc.IpcReadOptions(included_fields=fields, use_threads=False)
    return pa.ipc.open_file(source, options=options).read_all()
