"""Writing a table block by block, in the format given by its file name."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from musfeat.errors import MusfeatError, UsageError
from musfeat.files import StrPath, atomic_write
from musfeat.tables import arff, header
from musfeat.tables.names import SUFFIXES, FileType
from musfeat.tables.printed import FORMULA_SIGNS
from musfeat.tables.rows import RowWriter, Style
from musfeat.tables.table import Column, Table, joined, rows_of

Write = Callable[[Table], object]

_TEXT_BLOCK_CELLS = 1 << 19
_ROW_GROUP_CELLS = 1 << 24
_NEEDS_QUOTES = re.compile(r"[\"',;\t\n\r]")


def check_output_name(path: StrPath) -> None:
    """Raise `UsageError` if no table can be written under this name."""
    suffix, compression = FileType.of(path)
    if Path(path).is_dir():
        raise UsageError(f"{path} is a folder; name a file, such as {Path(path, 'features.tab')}")
    if suffix not in SUFFIXES or (suffix == ".parquet" and compression):
        raise UsageError(
            f"{path} does not name a table format; end it in .tab, .tab.gz, .csv, .arff or .parquet"
        )


def check_sentinel(sentinel: str) -> None:
    """Raise `UsageError` if Orange could not load a table with this for its missing numbers."""
    number = header.is_number(sentinel) and math.isfinite(float(sentinel))
    if not number and sentinel not in (*header.MISSING, "NaN"):
        raise UsageError(f"Orange cannot load the sentinel {sentinel}; use a number, ? or NA")


def write_table(path: StrPath, columns: list[Column], blocks: Iterable[Table]) -> None:
    """Write the whole table or nothing. The bytes do not depend on the sizes of the blocks."""
    check_output_name(path)
    with atomic_write(path) as file, table_writer(file, path, columns) as write:
        for block in blocks:
            write(block)


@contextmanager
def table_writer(file: BinaryIO, name: StrPath, columns: list[Column]) -> Iterator[Write]:
    """Yield a function that appends rows to `file`. The table is complete when the `with` ends."""
    for column_name, count in Counter(column.name for column in columns).items():
        if count > 1:
            raise MusfeatError(f"{name}: {count} columns are named {column_name}; rename one")
    file_type = FileType.of(name)
    write: Write
    with ExitStack() as stack:
        if file_type.suffix == ".parquet":
            from musfeat.tables.parquet import parquet_writer

            write, cells = stack.enter_context(parquet_writer(file, columns)), _ROW_GROUP_CELLS
        else:
            stream = stack.enter_context(text_stream(file, name))
            write, cells = _text_writer(stream, file_type.suffix, columns), _TEXT_BLOCK_CELLS
        yield stack.enter_context(_in_even_blocks(write, max(1, cells // len(columns))))
    file.flush()


@contextmanager
def _in_even_blocks(write: Write, size: int) -> Iterator[Write]:
    waiting: list[Table] = []
    room = size

    def add(block: Table) -> None:
        nonlocal room
        start = 0
        while len(block) - start >= room:
            waiting.append(rows_of(block, slice(start, start + room)))
            write(joined(waiting))
            waiting.clear()
            start, room = start + room, size
        if start < len(block):
            rest = rows_of(block, slice(start, None))
            # The caller may fill its array again before these rows are written.
            waiting.append(replace(rest, numbers=rest.numbers.copy()))
            room -= len(rest)

    yield add
    if waiting:
        write(joined(waiting))


@contextmanager
def text_stream(file: BinaryIO, name: StrPath) -> Iterator[BinaryIO]:
    """The file, compressed if its name says so. It is flushed when the `with` ends."""
    file_type = FileType.of(name)
    with file_type.compressing(file) if file_type.compression else nullcontext(file) as stream:
        yield stream
    file.flush()


def text_header(suffix: str, columns: list[Column]) -> str:
    """All that comes before the rows in a text format."""
    columns = [_with_usable_sentinel(column) for column in columns]
    if suffix == ".arff":
        return arff.head(columns)
    columns = [_with_only_value(column) for column in columns]
    return "".join(
        _style(suffix).separator.join(cells) + "\n"
        for cells in (
            [_name_cell(column.name) for column in columns],
            [_header_cell(header.type_cell(column)) for column in columns],
            [_header_cell(header.flag_cell(column)) for column in columns],
        )
    )


def _style(suffix: str) -> Style:
    if suffix == ".arff":
        return arff.STYLE
    return Style("," if suffix == ".csv" else "\t", _quoted, _quoted_value)


def _text_writer(stream: BinaryIO, suffix: str, columns: list[Column]) -> Write:
    stream.write(text_header(suffix, columns).encode(errors="replace"))
    rows = RowWriter([_with_usable_sentinel(column) for column in columns], _style(suffix))
    return lambda block: stream.write(rows.lines(block).data)


def _with_usable_sentinel(column: Column) -> Column:
    """A sentinel that is one of the column's categories cannot mean missing there."""
    sentinel = column.attributes.get("sentinel")
    if sentinel is None:
        return column
    check_sentinel(sentinel)
    if sentinel not in column.values:
        return column
    return replace(
        column, attributes={k: v for k, v in column.attributes.items() if k != "sentinel"}
    )


def _with_only_value(column: Column) -> Column:
    """Record the value of a discrete column that has only one.

    The row of types cannot list a single value, so a table without data rows would lose it.
    """
    if len(column.values) != 1:
        return column
    return replace(column, attributes={**column.attributes, header.ONLY_VALUE: column.values[0]})


def _quoted(text: str) -> str:
    """A text cell in double quotes. Without them Orange may take an apostrophe for a quote.

    A space before a formula sign keeps the cell text in a spreadsheet, and Orange strips it.
    """
    text = text.strip()
    if text.startswith(FORMULA_SIGNS) and not header.is_number(text):
        text = " " + text
    return '"' + text.replace('"', '""') + '"'


def _quoted_value(value: str) -> str:
    return _quoted(header.guarded(value))


def _name_cell(name: str) -> str:
    # Orange strips a space before a name only outside quotes.
    if name.startswith(FORMULA_SIGNS) and not _NEEDS_QUOTES.search(name):
        return " " + name
    return _quoted(name)


def _header_cell(text: str) -> str:
    return _quoted(text) if text.startswith(FORMULA_SIGNS) or _NEEDS_QUOTES.search(text) else text
