"""Tables as Parquet: nulls for missing values, and Orange's header in the schema's metadata."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from musfeat.arrow import from_numbers, from_strings
from musfeat.errors import MusfeatError
from musfeat.files import StrPath
from musfeat.tables import frame_header, header
from musfeat.tables.source import Batch, as_matrix
from musfeat.tables.table import Column, Table

_KEY = b"musfeat.columns"
_BATCH_CELLS = 1 << 23


@contextmanager
def parquet_writer(file: BinaryIO, columns: list[Column]) -> Iterator[Callable[[Table], None]]:
    """Yield a function that writes each block as a row group. The first block sets the types."""
    described = [[c.name, c.type, c.role, c.values, dict(c.attributes)] for c in columns]
    writer = None

    def write(block: Table) -> None:
        nonlocal writer
        table = pa.Table.from_arrays(_arrays(columns, block), [column.name for column in columns])
        if writer is None:
            for_pandas = {frame_header.PARQUET_KEY: frame_header.for_parquet(columns)}
            schema = table.schema.with_metadata({_KEY: json.dumps(described), **for_pandas})
            writer = stack.enter_context(
                pq.ParquetWriter(file, schema, compression="zstd", write_statistics=False)
            )
        writer.write_table(table)

    with ExitStack() as stack:
        yield write
        if writer is None:
            texts: dict[str, list[str]] = {c.name: [] for c in columns if c.type == "string"}
            write(Table(columns, np.empty((0, len(columns) - len(texts))), texts))


def _arrays(columns: list[Column], block: Table) -> list[pa.Array]:
    numbers = np.ascontiguousarray(block.numbers.T)
    known = np.packbits(np.isfinite(numbers), axis=1, bitorder="little")
    numeric = zip(numbers, known, strict=True)
    arrays = []
    for column in columns:
        if column.type == "string":
            arrays.append(from_strings(block.texts[column.name]))
            continue
        values, valid = next(numeric)
        if column.type == "discrete":
            values = np.nan_to_num(values, posinf=0, neginf=0).astype(np.int32)
        array = from_numbers(values)
        array = pa.Array.from_buffers(
            array.type, len(array), [pa.py_buffer(valid), array.buffers()[1]]
        )
        arrays.append(
            from_strings(column.values).take(array) if column.type == "discrete" else array
        )
    return arrays


class ParquetSource:
    """A `Source`. A file from another program is read like a table with one header row."""

    def __init__(self, path: StrPath) -> None:
        self.path = path
        self.untyped: set[int] = set()
        with self._opened() as file:
            schema = file.schema_arrow
        self.names = schema.names
        self.described = _KEY in (schema.metadata or {})
        if self.described:
            self.columns = [
                Column(name, type, role, tuple(values), attributes)
                for name, type, role, values, attributes in json.loads(schema.metadata[_KEY])
            ]
        if not self.described or [column.name for column in self.columns] != self.names:
            self.described = False
            self.columns, self.untyped = header.from_one_row(self.names)
            if known := frame_header.from_parquet(schema.metadata or {}):
                self._as_in_frame(known)

    def _as_in_frame(self, known: dict[str, Column]) -> None:
        """A DataFrame from musfeat was saved by pandas. Columns that were added to it are metas."""
        for position, name in enumerate(self.names):
            if column := known.get(name):
                # The classes may have been changed in the frame, so they are listed afresh.
                values = () if column.role == "class" else column.values
                self.columns[position] = replace(column, values=values)
                self.untyped.discard(position)
            elif self.columns[position].role == "feature":
                self.columns[position] = replace(self.columns[position], role="meta")

    def batches(self, numbers: Sequence[int], texts: Sequence[int]) -> Iterator[Batch]:
        number_names, text_names = ([self.names[n] for n in some] for some in (numbers, texts))
        size = max(1, _BATCH_CELLS // len(self.names))
        nothing = from_strings([""])[0]
        done = 0
        with self._opened() as file:
            for group in range(file.num_row_groups):
                table = file.read_row_group(group, number_names + text_names, use_threads=False)
                for start in range(0, len(table), size):
                    rows = table.slice(start, size)
                    strings = [
                        rows[name].combine_chunks().cast(pa.string()).fill_null(nothing)
                        for name in text_names
                    ]
                    if self.described:
                        strings = [
                            self._guarded(*pair) for pair in zip(texts, strings, strict=True)
                        ]
                    lines = range(done + 1, done + len(rows) + 1)
                    yield Batch(self._matrix(rows, number_names), strings, lines)
                    done += len(rows)

    def _guarded(self, position: int, cells: pa.Array) -> pa.Array:
        """Add `header.GUARD` as text tables do, so that a class named NA is not read as missing."""
        if self.columns[position].type != "discrete":
            return cells
        return from_strings([cell and header.guarded(cell) for cell in cells.to_pylist()])

    def _matrix(self, rows: pa.Table, names: list[str]) -> np.ndarray:
        if not names:
            return np.empty((len(rows), 0), np.float32)
        rows = rows.select(names)
        if not self.described:
            rows = rows.cast(pa.schema([(name, pa.float64()) for name in names]), safe=False)
        return as_matrix(rows)

    @contextmanager
    def _opened(self) -> Iterator[pq.ParquetFile]:
        try:
            with pq.ParquetFile(self.path) as file:
                yield file
        except FileNotFoundError:
            raise MusfeatError(f"{self.path}: No such file or directory; check the path") from None
        except (pa.ArrowException, OSError) as error:
            raise MusfeatError(
                f"{self.path} is cut short or is not a table of numbers and text in Parquet "
                f"({str(error).splitlines()[0][:80]}); copy or extract it again"
            ) from None
