"""Dividing the rows of a stored table among several tables, or taking a sample of them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from copy import copy
from itertools import islice
from typing import BinaryIO

import numpy as np

from musfeat.errors import MusfeatError
from musfeat.files import StrPath, atomic_write
from musfeat.progress import Progress
from musfeat.tables.delimited import TextSource
from musfeat.tables.names import FileType
from musfeat.tables.read import StoredTable
from musfeat.tables.table import Column, Table, joined, rows_of
from musfeat.tables.write import table_writer, text_header, text_stream

_ROWS_AT_ONCE = 64

Block = tuple[int, Callable[[np.ndarray], None]]
"""How many rows it has, and a function that writes them, given the table of each."""


def divide(
    stored: StoredTable,
    columns: list[Column],
    paths: Sequence[StrPath],
    sides: np.ndarray,
    progress: Progress,
) -> None:
    """Write all the tables or none. `sides` has each row's index into `paths`.

    `columns` may differ from the stored ones in their attributes only.
    """
    with ExitStack() as renamed, ExitStack() as writers:
        # The writers finish and flush all files before any is renamed.
        files = {path: renamed.enter_context(atomic_write(path)) for path in paths}
        blocks = _copied if _can_copy(stored, paths) else _rewritten
        done = 0
        for count, write in blocks(stored, columns, files, writers):
            done += count
            if done > len(sides):
                break
            write(sides[done - count : done])
            progress("rows", done, len(sides))
        if done != len(sides):
            raise MusfeatError(f"{stored.path} changed while it was being split; split it again")


def chosen_rows(stored: StoredTable, rows: np.ndarray) -> Table:
    """Some rows, by their indices, in the table's order. Of a text, only those are parsed."""
    if isinstance(stored.source, TextSource):
        sample = copy(stored)
        sample.source = stored.source.with_only(set(rows.tolist()))
        return sample.whole()
    blocks, start = [], 0
    for block in stored.blocks():
        blocks.append(rows_of(block, np.isin(start + np.arange(len(block)), rows)))
        start += len(block)
    return joined(blocks)


def _can_copy(stored: StoredTable, paths: Sequence[StrPath]) -> bool:
    """Whether the rows' text can stay as it is, which saves parsing and spelling every number.

    It can if the format stays, and no other program has saved the table since musfeat did.
    """
    if not (isinstance(stored.source, TextSource) and stored.is_extracted):
        return False
    suffix = FileType.of(stored.path).suffix
    if suffix == ".arff" or any(FileType.of(path).suffix != suffix for path in paths):
        return False
    return stored.source.header_text() == text_header(suffix, stored.columns)


def _copied(
    stored: StoredTable, columns: list[Column], files: dict[StrPath, BinaryIO], writers: ExitStack
) -> Iterator[Block]:
    assert isinstance(stored.source, TextSource)
    streams = [writers.enter_context(text_stream(file, path)) for path, file in files.items()]
    for stream in streams:
        stream.write(text_header(FileType.of(stored.path).suffix, columns).encode(errors="replace"))

    def write(sides: np.ndarray) -> None:
        for side, (_, row) in zip(sides.tolist(), rows, strict=True):
            streams[side].write((row if row.endswith("\n") else row + "\n").encode())

    all_rows = stored.source.data_rows()
    while rows := list(islice(all_rows, _ROWS_AT_ONCE)):
        yield len(rows), write


def _rewritten(
    stored: StoredTable, columns: list[Column], files: dict[StrPath, BinaryIO], writers: ExitStack
) -> Iterator[Block]:
    tables = [writers.enter_context(table_writer(f, path, columns)) for path, f in files.items()]

    def write(sides: np.ndarray) -> None:
        for side, append in enumerate(tables):
            append(rows_of(block, sides == side))

    for block in stored.blocks(exact=True):
        yield len(block), write
