"""Reading any Orange table, whole or in blocks, without Orange."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from musfeat.arrow import to_numbers
from musfeat.errors import MusfeatError
from musfeat.files import StrPath
from musfeat.outputs import note_inputs
from musfeat.tables import guess, header, history
from musfeat.tables.delimited import TextSource
from musfeat.tables.names import FileType
from musfeat.tables.source import Batch, Source
from musfeat.tables.table import FORMAT_VERSION, METAS, Column, MemoryTable, Table


def read_columns(path: StrPath) -> list[Column]:
    """The columns, with every type and list of values filled in."""
    return StoredTable(path).columns


def read_table(path: StrPath) -> Table:
    """The whole table. Numbers are float32 if `extract` wrote it, and float64 otherwise."""
    return StoredTable(path).whole()


def is_from_extract(path: StrPath) -> bool:
    """Whether a file is a table that `extract` wrote, or a part of one."""
    try:
        return any("musfeat" in column.attributes for column in _open(path).columns)
    except MusfeatError:
        return False


class StoredTable:
    """A table's file, for reading it more than once or only some of its columns."""

    def __init__(self, path: StrPath) -> None:
        self.path = path
        self.source: Source | None = None
        """None for a table in memory."""
        self._held = path.table if isinstance(path, MemoryTable) else None
        if self._held is not None:
            self.columns = self._held.columns
            self.is_extracted = any("musfeat" in column.attributes for column in self.columns)
            return
        note_inputs([path])
        self.source = source = _open(path)
        versions = {c.attributes["musfeat"] for c in source.columns if "musfeat" in c.attributes}
        for version in versions - {FORMAT_VERSION}:
            raise MusfeatError(
                f"{path} has table format {version} and this musfeat reads {FORMAT_VERSION}; "
                "upgrade musfeat, or extract the table again"
            )
        self.is_extracted = bool(versions)
        note_inputs(history.sheets(source.columns))  # no output may replace the table's labels
        self.columns = guess.completed(source)
        if self.is_extracted:
            self._mend_edited_header(source)
        timeless = all(column.type != "time" for column in self.columns)
        self.dtype = np.float32 if self.is_extracted and timeless else np.float64

    def _mend_edited_header(self, source: Source) -> None:
        """Cope with a header that was edited by hand.

        A meta column renamed to `Group` still counts as `group`. An added column without a type
        is refused, because a remark in it could reveal the class.
        """
        names = {column.name for column in self.columns}
        for position, column in enumerate(self.columns):
            folded = column.name.casefold()
            if position in source.untyped and column.role == "feature":
                raise MusfeatError(
                    f"{self.path}: the column {column.name} has no type; write meta in its third "
                    "row, or to learn from it, continuous or discrete in its second"
                )
            if column.role == "meta" and folded in METAS and folded not in names:
                self.columns[position] = replace(column, name=folded)

    def whole(self, only: Collection[str] | None = None) -> Table:
        """All rows, of all columns or of those named."""
        columns = [column for column in self.columns if only is None or column.name in only]
        if self._held is not None:
            return self._held if only is None else _with_columns(self._held, columns)
        texts: dict[str, list[str]] = {c.name: [] for c in columns if c.type == "string"}
        # A bytearray grows in place. Joining the blocks at the end would need twice the memory.
        numbers, count = bytearray(), 0
        for block in self.blocks(only):
            numbers += np.ascontiguousarray(block.numbers).tobytes()
            count += len(block)
            for name, cells in block.texts.items():
                texts[name] += cells
        shape = (count, len(columns) - len(texts))
        return Table(columns, np.frombuffer(numbers, self.dtype).reshape(shape), texts)

    def blocks(
        self, only: Collection[str] | None = None, *, exact: bool = False
    ) -> Iterator[Table]:
        """The rows in blocks; if `exact`, with every digit that the file has."""
        if self.source is None:
            yield self.whole(only)
            return
        chosen = {n: c for n, c in enumerate(self.columns) if only is None or c.name in only}
        columns = list(chosen.values())
        # Parquet holds times as numbers, and text tables as dates.
        plain = ("continuous",) if isinstance(self.source, TextSource) else ("continuous", "time")
        as_numbers = [n for n, c in chosen.items() if c.type in plain and not self._is_date(n)]
        as_text = sorted(chosen.keys() - as_numbers)
        places = {
            n: place for place, n in enumerate(n for n, c in chosen.items() if c.type != "string")
        }
        for batch in self.source.batches(as_numbers, as_text):
            dtype = batch.numbers.dtype if exact else self.dtype
            numbers = np.empty((len(batch.lines), len(places)), dtype, order="F")
            with np.errstate(over="ignore"):
                numbers[:, [places[n] for n in as_numbers]] = batch.numbers
            numbers[np.isinf(numbers)] = np.nan
            texts = {}
            for position, cells in zip(as_text, batch.texts, strict=True):
                column = chosen[position]
                if column.type == "string":
                    texts[column.name] = [cell.strip() for cell in cells.to_pylist()]
                else:
                    numbers[:, places[position]] = self._coded(column, cells, batch)
            yield Table(columns, numbers, texts)

    def _is_date(self, position: int) -> bool:
        untyped = self.source.untyped if self.source else ()
        return self.columns[position].type == "time" and position in untyped

    def _coded(self, column: Column, cells: pa.Array, batch: Batch) -> np.ndarray:
        """Discrete values as their indices, and times as seconds."""
        distinct = cells.dictionary_encode()
        which = to_numbers(distinct.indices)
        indices = {value: n for n, value in enumerate(column.values)}
        codes: list[float] = []
        for cell in distinct.dictionary.to_pylist():
            cell = cell.strip()
            if (code := _code(cell, column, indices)) is None:
                line = batch.lines[int(np.argmax(which == len(codes)))]
                problem = (
                    "is not a date; write it as 1999-12-31"
                    if column.type == "time"
                    else "is not among its values; correct it, or add it to the row of types"
                )
                raise MusfeatError(
                    f"{self.path}, line {line}: {cell[:40]!r} in the column {column.name} {problem}"
                )
            codes.append(code)
        return np.array(codes, float)[which]


def _with_columns(table: Table, columns: list[Column]) -> Table:
    names = {column.name for column in columns}
    kept = [column.name in names for column in table.columns if column.type != "string"]
    texts = {name: cells for name, cells in table.texts.items() if name in names}
    return Table(columns, table.numbers[:, kept], texts)


def _open(path: StrPath) -> Source:
    if FileType.of(path).suffix == ".parquet":
        from musfeat.tables.parquet import ParquetSource

        return ParquetSource(path)
    return TextSource(path)


def _code(cell: str, column: Column, indices: dict[str, int]) -> float | None:
    if cell in header.MISSING:
        return np.nan
    if (value := cell.replace(header.GUARD, "")) in indices:
        return indices[value]
    if _comparable(value) == _comparable(column.attributes.get("sentinel", "?")):
        return np.nan
    if column.type == "time":
        return guess.seconds(cell)
    alike = [n for other, n in indices.items() if _comparable(other) == _comparable(value)]
    return alike[0] if len(alike) == 1 else None


def _comparable(value: str) -> str | float:
    """A form for comparing values that a spreadsheet may have changed: 1.0 to 1, true to TRUE."""
    with suppress(ValueError):
        return float(value.replace(",", "."))
    return value.casefold()
