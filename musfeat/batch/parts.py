"""One file of a checkpoint: an immutable Parquet table whose name holds its checksum."""

import os
import re
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from musfeat.arrow import from_lists, from_numbers, from_strings
from musfeat.batch.records import Batch, Lists
from musfeat.errors import MusfeatError
from musfeat.files import atomic_write

FORMAT_VERSION = 2
"""Version 2 stores the reasons for missing values as JSON. Parts of version 1 are read too."""
KEY = "key"

_NAME = re.compile(r"v(\d+)-[0-9a-f]+-[0-9a-f]+-([0-9a-f]{8})\.parquet")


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
    pq.write_table(
        table.combine_chunks(),
        sink,
        compression="lz4",
        use_dictionary=False,
        write_statistics=False,
        write_page_checksum=True,
        write_batch_size=1 << 16,
    )
    data = sink.getvalue()
    unique = f"{time.time_ns():x}-{os.urandom(4).hex()}"
    path = folder / f"v{FORMAT_VERSION}-{unique}-{zlib.crc32(data):08x}.parquet"
    with atomic_write(path) as file:
        file.write(data)
    return path


def listed(folder: Path) -> list[Path]:
    """The parts of a checkpoint, oldest first."""
    names = sorted(path.name for path in folder.glob("*.parquet"))
    matches = [match for name in names if (match := _NAME.fullmatch(name))]
    if any(int(match[1]) > FORMAT_VERSION for match in matches):
        raise MusfeatError(f"{folder} was written by a later musfeat; upgrade, or delete it")
    return [folder / match[0] for match in matches]


def verified(path: Path) -> pq.ParquetFile:
    """A part in memory. The checksum in its name covers the footer, unlike Parquet's own."""
    data = path.read_bytes()
    if not path.stem.endswith(f"{zlib.crc32(data):08x}"):
        raise Damaged(path)
    return pq.ParquetFile(pa.BufferReader(data))


def read(path: Path, columns: list[str], footer: pq.FileMetaData) -> Iterator[pa.Array]:
    """Some columns of a part that was verified earlier, one at a time to bound memory."""
    with path.open("rb") as file:
        opened = pq.ParquetFile(
            file, metadata=footer, pre_buffer=False, page_checksum_verification=True
        )
        for column in columns:
            yield opened.read([column], use_threads=False).combine_chunks()[0].chunk(0)
