"""Reading tables stored as text: Orange's .tab, CSV and ARFF."""

import codecs
import lzma
import re
import zlib
from collections.abc import Container, Iterator, Sequence
from copy import copy
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from musfeat.arrow import to_numbers
from musfeat.errors import MusfeatError
from musfeat.files import StrPath, decode, encoding_of
from musfeat.progress import log
from musfeat.tables import arff, header
from musfeat.tables.names import FileType
from musfeat.tables.rows import sentinel_number, true_value_spelling
from musfeat.tables.separator import find_separator
from musfeat.tables.sheet import split_cells
from musfeat.tables.source import Batch, as_matrix

Line = tuple[int, str]

_READ_BYTES = 1 << 20
_BATCH_CHARACTERS = 1 << 23
_SAMPLE_LINES = 16
_NEAR_THE_START = 64
_MISSING_NUMBERS = (*header.MISSING, "NaN", "N/A", "#N/A", "n/a")
_DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+([eE][+-]?\d+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_CUT_SHORT = "the table is cut short; copy or extract it again"


def _has_open_quote(line: str) -> bool:
    """Quotes are found one by one, since on a long line that is quicker than `count`."""
    is_open, place = False, -1
    while (place := line.find('"', place + 1)) >= 0:
        is_open = not is_open
    return is_open


class TextSource:
    """A text table as a `Source`. The file is read again on each call of `batches`."""

    def __init__(self, path: StrPath) -> None:
        self.path = path
        self.is_arff = FileType.of(path).suffix == ".arff"
        self.untyped: set[int] = set()
        if self.is_arff:
            self.separator = ","
            lines = self._lines()
            self.columns = arff.read_head(lines, str(path))
            self.first_line = next(lines, (2**63, ""))[0]
        else:
            self.separator = find_separator(self._sample())
            self._read_header()
        self.decimal_comma = self.separator == ";"
        self.is_extracted = any("musfeat" in column.attributes for column in self.columns)
        self.has_short_rows = False
        self._only: Container[int] | None = None

    def with_only(self, rows: Container[int]) -> "TextSource":
        """A source whose batches have only these rows, counted from 0."""
        source = copy(self)
        source._only = rows
        return source

    def batches(self, numbers: Sequence[int], texts: Sequence[int]) -> Iterator[Batch]:
        rows: list[Line] = []
        size = 0
        for index, row in enumerate(self.data_rows()):
            if self._only is not None and index not in self._only:
                continue
            rows.append(row)
            size += len(row[1])
            if size > _BATCH_CHARACTERS:
                yield self._batch(rows, numbers, texts)
                rows, size = [], 0
        if rows:
            yield self._batch(rows, numbers, texts)

    def _lines(self) -> Iterator[Line]:
        """Each line with its number. Lines keep their newline, which shows that they are whole."""
        number, code_page = 0, ""
        try:
            with (
                Path(self.path).open("rb") as file,
                FileType.of(self.path).decompressing(file) as stream,
            ):
                while data := stream.read(_READ_BYTES):
                    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
                    data += stream.read() if is_utf16 else stream.readline()
                    # Keep to the first code page found, or a class could be spelled in two ways.
                    if (encoding := encoding_of(data, code_page)) != "utf-8":
                        code_page = encoding
                    text, start = decode(data, code_page), 0
                    # On long lines `find` is many times as quick as `split`.
                    while start < len(text):
                        end, number = text.find("\n", start) + 1 or len(text), number + 1
                        yield number, text[start:end]
                        start = end
        except EOFError:
            raise MusfeatError(f"{self.path}: {_CUT_SHORT}") from None
        except (OSError, lzma.LZMAError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or error
            raise MusfeatError(f"{self.path}: {reason}; check the path and the file") from None

    def _rows(self, lines: Iterator[Line]) -> Iterator[Line]:
        """The rows of the table. A row spans several lines if a quoted cell has line breaks."""
        for number, line in lines:
            if _has_open_quote(line):
                line = self._whole_row(number, line, lines)
            yield number, line

    def _whole_row(self, number: int, first: str, lines: Iterator[Line]) -> str:
        taken = [first]

        def further() -> Iterator[str]:
            for _, line in lines:
                taken.append(line)
                yield line
            raise MusfeatError(
                f"{self.path}, line {number}: a quote is never closed, so {_CUT_SHORT}"
            )

        next(split_cells(chain([first], further()), self.separator))
        return "".join(taken)

    def header_text(self) -> str:
        return "".join(line for _, line in islice(self._lines(), self.first_line - 1))

    def data_rows(self) -> Iterator[Line]:
        """The text of each row, with the number of its first line."""
        lines: Iterator[Line] = (line for line in self._lines() if line[0] >= self.first_line)
        if self.is_arff:
            lines = arff.as_csv(lines, self.columns, str(self.path))
        blank = re.compile(rf'[\s"{self.separator}]*')
        for number, row in self._rows(lines):
            # musfeat never writes an empty cell or a line without a newline, so this one was cut.
            if row.endswith(self.separator) and self.is_extracted:
                raise MusfeatError(f"{self.path}, line {number}: {_CUT_SHORT}")
            if not blank.fullmatch(row):
                yield number, row

    def _cells(self, row: str) -> list[str]:
        return next(split_cells([row], self.separator), [])

    def _sample(self) -> str:
        """The first lines of the file, which must be text and not empty."""
        sample = "".join(line for _, line in islice(self._lines(), _SAMPLE_LINES))
        if "\0" in sample[:100] or sample.startswith("PK\x03\x04"):
            raise MusfeatError(f"{self.path} is not a text table; save it as .tab or .csv")
        if not sample.strip():
            raise MusfeatError(f"{self.path} is empty; write it with musfeat extract")
        return sample

    def _read_header(self) -> None:
        sample = list(islice(self._rows(self._lines()), _SAMPLE_LINES))
        if len(sample) <= 3 and not sample[-1][1].endswith("\n"):
            raise MusfeatError(f"{self.path}, line {sample[-1][0]}: {_CUT_SHORT}")
        try:
            self.columns, self.untyped, last = header.find([self._cells(row) for _, row in sample])
        except MusfeatError as error:
            raise MusfeatError(f"{self.path}: {error}") from None
        self.first_line = sample[last + 1][0] if last + 1 < len(sample) else sample[-1][0] + 1

    def _batch(self, rows: list[Line], numbers: Sequence[int], texts: Sequence[int]) -> Batch:
        lines = [number for number, _ in rows]
        text, present = self._ends_of_rows(rows, [*numbers, *texts]) or (
            "".join(row for _, row in rows),
            range(len(self.columns)),
        )
        try:
            # Arrow would take a quote after a space for part of the text.
            if f'{self.separator} "' not in text:
                return Batch(*self._parse(text, present, len(rows), numbers, texts), lines)
        except pa.ArrowInvalid:
            pass
        text = "".join(self._normalised_rows(rows, numbers))
        return Batch(*self._parse(text, range(len(self.columns)), len(rows), numbers, texts), lines)

    def _ends_of_rows(
        self, rows: list[Line], wanted: list[int]
    ) -> tuple[str, Sequence[int]] | None:
        """The rows without their middle cells, and the columns that remain.

        It saves parsing thousands of features for the metas and the class. It is None if other
        columns are wanted, or if the cells cannot be told apart without parsing.
        """
        width, separator = len(self.columns), self.separator
        head = max((n + 1 for n in wanted if n < width - 1), default=1)
        if head > _NEAR_THE_START or width <= 2 * _NEAR_THE_START:
            return None
        ends = []
        for _, row in rows:
            # The header's number of separators leaves none over to stand within quotes.
            if (
                np.count_nonzero(np.frombuffer(row.encode(), np.uint8) == ord(separator))
                != width - 1
            ):
                return None
            *first, rest = row.split(separator, head)
            ends.append(separator.join([*first, rest[rest.rfind(separator) + 1 :]]))
        return "".join(ends), [*range(head), width - 1]

    def _parse(
        self,
        text: str,
        present: Sequence[int],
        count: int,
        numbers: Sequence[int],
        texts: Sequence[int],
    ) -> tuple[np.ndarray, list[pa.Array]]:
        """`present` lists the columns that the text has."""
        data = pa.py_buffer(text.encode() + b"\n")
        types = dict.fromkeys(numbers, pa.float64()) | dict.fromkeys(texts, pa.string())
        table = self._arrow_table(data, present, types)
        matrix = np.empty((count, len(numbers)), order="F")
        if numbers:
            matrix[:] = as_matrix(table.select(range(len(numbers))))
            self._blank_sentinels(matrix, numbers, text, data, present)
        cells = [table[str(position)].combine_chunks() for position in texts]
        if self.is_arff:
            cells = [arff.guarded(self.columns[n], c) for n, c in zip(texts, cells, strict=True)]
        return matrix, cells

    def _blank_sentinels(
        self,
        matrix: np.ndarray,
        numbers: Sequence[int],
        text: str,
        data: pa.Buffer,
        present: Sequence[int],
    ) -> None:
        """Replace each column's sentinel with NaN.

        Numbers are compared, not their text, since a spreadsheet may save -1 as -1.000.
        """
        sentinels = np.array([sentinel_number(self.columns[position]) for position in numbers])
        for sentinel in set(sentinels[~np.isnan(sentinels)].tolist()):
            missing = (matrix == sentinel) & (sentinels == sentinel)
            places = np.flatnonzero(missing.any(axis=0))
            if len(places) and true_value_spelling(sentinel) in text:
                import pyarrow.compute as pc

                table = self._arrow_table(data, present, {numbers[n]: pa.string() for n in places})
                for place, cells in zip(places, table.columns, strict=True):
                    found = pc.find_substring(cells.combine_chunks(), true_value_spelling(sentinel))
                    missing[:, place] &= to_numbers(found) < 0
            matrix[missing] = np.nan

    def _arrow_table(
        self, data: pa.Buffer, present: Sequence[int], by_position: dict[int, pa.DataType]
    ) -> pa.Table:
        names = [str(position) for position in present]
        types = {str(position): type for position, type in by_position.items()}
        return pyarrow.csv.read_csv(
            data,
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=data.size + 1
            ),
            pyarrow.csv.ParseOptions(delimiter=self.separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=types, include_columns=list(types), null_values=_MISSING_NUMBERS
            ),
        )

    def _normalised_rows(self, rows: list[Line], numbers: Sequence[int]) -> Iterator[str]:
        """Rewrite rows that Arrow refused, mending short rows and decimal commas.

        Any other fault raises an error that names its line.
        """
        width = len(self.columns)
        ambiguous_cell = None
        for number, row in rows:
            cells = self._cells(row)
            where = f"{self.path}, line {number}"
            # Orange's own tables leave out missing cells at the end of a row; musfeat's never do.
            if len(cells) < width and row.endswith("\n") and not self.is_extracted:
                if not self.has_short_rows:
                    log.warning("%s is short: the cells that such rows lack are missing", where)
                self.has_short_rows = True
                cells += [""] * (width - len(cells))
            if len(cells) < width or any(cells[width:]):
                remedy = _CUT_SHORT if len(cells) < width else "remove some or name their columns"
                raise MusfeatError(f"{where} has {len(cells):,} cells, not {width:,}: {remedy}")
            for position in numbers:
                cell = cells[position]
                if "," in cell and _DECIMAL_COMMA.fullmatch(cell):
                    if _THOUSANDS.fullmatch(cell):
                        ambiguous_cell = ambiguous_cell or f"{where}: {cell}"
                    else:
                        self.decimal_comma = True
                    cells[position] = cell.replace(",", ".")
                elif cell not in _MISSING_NUMBERS and not header.is_number(cell):
                    raise MusfeatError(
                        f"{where}: {cell[:40]!r} in the column {self.columns[position].name} is "
                        "not a number; correct it, or write ? for a missing value"
                    )
            quoted = (cell.replace('"', '""') for cell in cells[:width])
            yield '"' + f'"{self.separator}"'.join(quoted) + '"\n'
        if ambiguous_cell and not self.decimal_comma:
            raise MusfeatError(
                f"{ambiguous_cell} may be a fraction or thousands; write it without a comma"
            )
