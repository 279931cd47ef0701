"""The cells of an Excel or OpenDocument workbook, as the text that a CSV export would hold."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from musfeat.errors import MusfeatError

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""How .xlsx and .ods files start, and how the older .xls files do."""

MAX_UNPACKED_BYTES = 256 << 20
MAX_CELLS = 20_000_000
"""From the first filled cell to the last, empty ones included."""

_CELL_NAME = re.compile(
    rb'<(?:\w+:)?c [^>]{0,100}?\br="([A-Z]{1,3})(\d{1,7})"[^>]{0,100}(?<!/)>(?!</)'
)
"""A cell with content. One that only has a colour or a format takes no room."""

Rows = list[tuple[int, list[str]]]
"""The rows that are not empty, with their numbers."""


def worksheets(data: bytes, name: str) -> Iterator[tuple[str, Rows]]:
    """The name and rows of each sheet that is not hidden. Errors name the file as `name`."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if data.startswith(b"PK"):
            _check_size(data, name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in workbook.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible:
                yield sheet.name, _rows(workbook, sheet.name)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise MusfeatError(
            f"{name} is damaged, locked or not a workbook; save it as .xlsx, .ods or CSV"
        ) from None


def _check_size(data: bytes, name: str) -> None:
    """The library holds a sheet as a full grid, and ends the process if that does not fit."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise MusfeatError(
                f"{name} is over {MAX_UNPACKED_BYTES >> 20} MB when unpacked; save the sheet as CSV"
            )
        for member in archive.namelist():
            if cells := member.endswith(".xml") and _CELL_NAME.findall(archive.read(member)):
                column = max((letters for letters, _ in cells), key=lambda c: (len(c), c))
                row = max(int(number) for _, number in cells)
                width = sum((letter - 64) * 26**n for n, letter in enumerate(reversed(column)))
                if width * row > MAX_CELLS:
                    raise MusfeatError(
                        f"{name} has cells as far out as column {column.decode()} and row {row:,}; "
                        "clear the stray ones, or save the sheet as CSV"
                    )


def _rows(workbook: Any, title: str) -> Rows:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = workbook.get_sheet_by_name(title, load_merged_cells=False), []
    if sheet.start is None:
        return []
    top, left = sheet.start
    cells = [[_text(cell) for cell in row] for row in sheet.to_python()]
    # A cell that is merged over several rows labels all of them. Its value is in the first.
    for (first, column), (last, _) in merged:
        if 0 <= first - top < len(cells) and 0 <= column - left < len(cells[0]):
            for row in cells[first - top + 1 : last - top + 1]:
                row[column - left] = cells[first - top][column - left]
    return [(number, row) for number, row in enumerate(cells, top + 1) if any(row)]


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime.date):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell).strip()
