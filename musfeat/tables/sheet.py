"""Reading CSV, TSV and workbooks as people save them, with titles above the header."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from musfeat.errors import MusfeatError
from musfeat.files import decode
from musfeat.tables import workbook
from musfeat.tables.separator import HEADER_WITHIN_ROWS, find_separator

_SAMPLE_CHARACTERS = 1 << 20

csv.field_size_limit(1 << 28)


class Sheet(NamedTuple):
    header: list[str]
    """The column names, stripped and in lower case (`str.casefold`)."""
    rows: list[list[str]]
    """Stripped cells, as many as the header has. Empty rows are left out."""
    lines: list[int]
    """Where each row starts in the file, or its number in a worksheet, counting from 1."""
    worksheets: list[str]
    """In a workbook, the name of each row's sheet. Empty for a text file."""

    def place(self, row: int) -> str:
        """Where a row is, for a message."""
        if self.worksheets:
            return f"row {self.lines[row]} of {self.worksheets[row]}"
        return f"line {self.lines[row]}"


class NoSuchColumn(MusfeatError):
    """No row of a sheet has the column names that were asked for."""


def read_sheet(data: bytes, name: str, needs: Sequence[str]) -> Sheet:
    """The rows below the first row that has all the column names in `needs`, in any case.

    A name may give alternatives, as in "text|lyrics". Errors name the file as `name`.
    """
    wanted = [need.strip().casefold().split("|") for need in needs]
    if data.startswith(workbook.SIGNATURES):
        return _read_workbook(data, name, wanted)
    text = decode(data)
    separator = find_separator(text[:_SAMPLE_CHARACTERS], wanted)
    header_line, header = _find_header(_rows(text, separator), name, wanted)
    sheet = Sheet(header, [], [], [])
    for line, cells in _rows(text, separator, name):
        if line <= header_line:
            continue
        if any(cells[len(header) :]):
            raise MusfeatError(
                f"{name}, line {line}: more cells than the {len(header)} of the header; "
                f"put quotes around text that contains {separator!r}"
            )
        sheet.rows.append((cells + [""] * len(header))[: len(header)])
        sheet.lines.append(line)
    return sheet


def _read_workbook(data: bytes, name: str, wanted: list[list[str]]) -> Sheet:
    """The rows of all worksheets that have the wanted columns, one sheet after another."""
    found: list[tuple[str, int, dict[str, str]]] = []
    header: dict[str, None] = {}
    failures = []
    for title, rows in workbook.worksheets(data, name):
        try:
            header_line, names = _find_header(rows, name, wanted)
        except NoSuchColumn as failure:
            failures += [(len(rows), failure)]
            continue
        header |= dict.fromkeys(names)
        found += [
            (title, line, dict(zip(names, cells, strict=True)))
            for line, cells in rows
            if line > header_line
        ]
    if not header:
        # The longest sheet is the one most likely to be meant.
        empty = 0, NoSuchColumn(f"{name} has no visible sheet")
        raise max(failures, key=lambda failure: failure[0], default=empty)[1]
    cells = [[row.get(column, "") for column in header] for _, _, row in found]
    return Sheet([*header], cells, [line for _, line, _ in found], [title for title, _, _ in found])


def split_cells(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """The cells of each row, without the spaces around them."""
    for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        yield [cell.strip() for cell in cells]


def _find_header(
    rows: Iterable[tuple[int, list[str]]], name: str, wanted: list[list[str]]
) -> tuple[int, list[str]]:
    """The line and cells of the first row that has the most wanted columns."""
    candidates = []
    widest = 0
    for line, cells in islice(rows, HEADER_WITHIN_ROWS):
        header = [cell.casefold() for cell in cells]
        lacking = [names[0] for names in wanted if not any(n in header for n in names)]
        filled = sum(map(bool, header))
        # A single wanted name could also be a cell of data. A header is wider than the rows above.
        if len(wanted) == 1 and filled <= widest > 1:
            continue
        widest, could_be_title = max(widest, filled), filled == 1
        candidates.append(((len(lacking), could_be_title), line, header, lacking))
        if not (could_be_title or lacking):
            break
    if not candidates:
        raise NoSuchColumn(f"{name} is empty; it needs a header row with {wanted[0][0]}")
    _, line, header, lacking = min(candidates)
    if lacking:
        found = ", ".join(" ".join(cell.split())[:30] for cell in header[:12] if cell)
        raise NoSuchColumn(f"{name} has no column {lacking[0]}; its header has {found}")
    for names in wanted:
        for repeated in (n for n in names if header.count(n) > 1):
            raise MusfeatError(f"{name}, line {line}: two columns are named {repeated}; rename one")
    return line, header


def _rows(text: str, separator: str, name: str = "") -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, with their line numbers.

    If the file's `name` is given, a quote that is never closed raises an error.
    """
    taken, ended = 0, False

    def lines() -> Iterator[str]:
        nonlocal taken, ended
        for line in io.StringIO(text):
            taken += 1
            yield line
        ended = True

    start = 1
    for cells in split_cells(lines(), separator):
        if ended and name:
            raise MusfeatError(
                f'{name}, line {start}: a " opens a cell and is never closed; close it'
            )
        if any(cells):
            # Exports from databases may pad their cells with NUL characters.
            yield start, [cell.rstrip("\0") for cell in cells]
        start = taken + 1
