"""CSV and TSV files as people save them."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from musfeat.errors import MusfeatError
from musfeat.files import decode

SEPARATORS = "\t;,|"
HEADER_WITHIN_ROWS = 30

csv.field_size_limit(1 << 28)


class Sheet(NamedTuple):
    header: list[str]
    """In lower case (`str.casefold`), without spaces around."""
    rows: list[list[str]]
    """Stripped cells, as many as the header has. Empty rows are left out."""
    lines: list[int]
    """Where each row starts in the file, counting from 1."""


class NoSuchColumn(MusfeatError):
    """No row of a sheet has the column names that were asked for."""


def read_sheet(data: bytes, name: str, needs: Sequence[str]) -> Sheet:
    """The rows below the first row that has all the column names in `needs`, in any case.

    A name may give alternatives, as in "text|lyrics". Errors name the file as `name`.
    """
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise NoSuchColumn(f"{name} is a workbook, not text; save the sheet as CSV")
    text = decode(data)
    separator, header_line, header = _find_header(text, name, needs)
    sheet = Sheet(header, [], [])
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


def split_cells(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """Stripped cells, a row at a time."""
    for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        yield [cell.strip() for cell in cells]


def _find_header(text: str, name: str, needs: Sequence[str]) -> tuple[str, int, list[str]]:
    """The separator, line and cells of the row that has most needed names, and then most cells."""
    wanted = [need.strip().casefold().split("|") for need in needs]
    candidates = []
    for separator in SEPARATORS:
        widest = 0
        for line, cells in islice(_rows(text, separator), HEADER_WITHIN_ROWS):
            header = [cell.casefold() for cell in cells]
            lacking = [names[0] for names in wanted if not any(n in header for n in names)]
            filled = sum(map(bool, header))
            # One name alone may be a cell of data, unless the rows above are narrower titles.
            if len(wanted) == 1 and filled <= widest > 1:
                continue
            widest, several = max(widest, filled), filled > 1
            rank = (len(lacking), not several, line, -len(header))
            candidates.append((rank, separator, line, header, lacking))
            if several and not lacking:
                break
    if not candidates:
        raise NoSuchColumn(f"{name} is empty; it needs a header row with {wanted[0][0]}")
    _, separator, line, header, lacking = min(candidates, key=lambda candidate: candidate[0])
    if lacking:
        found = ", ".join(" ".join(cell.split())[:30] for cell in header[:12] if cell)
        raise NoSuchColumn(f"{name} has no column {lacking[0]}; its header has {found}")
    for names in wanted:
        for repeated in (n for n in names if header.count(n) > 1):
            raise MusfeatError(f"{name}, line {line}: two columns are named {repeated}; rename one")
    return separator, line, header


def _rows(text: str, separator: str, name: str = "") -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, with their lines. With a `name`, an open quote is an error."""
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
            yield start, cells
        start = taken + 1
