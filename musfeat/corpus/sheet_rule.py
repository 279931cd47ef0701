"""Labels or groups from a spreadsheet, joined to pieces however their paths were typed."""

import os
import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from musfeat.corpus.items import Item
from musfeat.errors import MusfeatError
from musfeat.files import read_bytes
from musfeat.progress import counted, examples, log
from musfeat.tables.sheet import read_sheet

_FILE_COLUMNS = ("file", "filename", "file name", "file_name", "path", "id")
_NO_VALUE = re.compile(r"\?+|n/a|#(N/A|NV|REF!|VALUE!|NAME\?)", re.IGNORECASE)
"""What people type for not knowing, and what a spreadsheet's failed look-up leaves."""


def sheet_values(path: Path, column: str, items: Sequence[Item], report: bool) -> list[str]:
    """Each item's cell in the column, or "" if no row names it."""
    sheet = read_sheet(read_bytes(path), str(path), ["|".join(_FILE_COLUMNS), column])
    file_at = sheet.header.index(next(name for name in _FILE_COLUMNS if name in sheet.header))
    value_at = sheet.header.index(column.strip().casefold())
    rows: dict[str, tuple[str, int]] = {}
    for cells, line in zip(sheet.rows, sheet.lines, strict=True):
        name, value = _plain(cells[file_at]), cells[value_at]
        value = "" if _NO_VALUE.fullmatch(value) else value
        earlier, earlier_line = rows.get(name, ("", 0))
        if earlier and value and earlier.casefold() != value.casefold():
            raise MusfeatError(
                f"{path}, lines {earlier_line} and {line}: {name} is both {earlier} and {value}; "
                "keep one"
            )
        if cells[file_at] and not earlier:
            rows[name] = (value, line)
    matched = _match(list(rows), _plain(str(path.parent.absolute())), items)
    if not any(matched):
        raise MusfeatError(
            f"{path} names none of the pieces: it has {examples(list(rows)) or 'no rows'}, not "
            f"{examples([item.id for item in items])}; give paths relative to the CSV"
        )
    if report and (unused := sorted(rows.keys() - set(matched), key=lambda name: rows[name][1])):
        log.warning("%s: no file for %s: %s", path, counted(len(unused), "row"), examples(unused))
    return [rows[name][0] if name else "" for name in matched]


def _match(names: list[str], folder: str, items: Sequence[Item]) -> list[str]:
    """For each item, the name that means it: the most exact way of writing it wins."""
    files = dict.fromkeys(item.file for item in items)
    full = {file: _plain(os.path.abspath(str(file))) for file in files}  # noqa: PTH100
    bare = {file: file.name.rpartition("/")[2] for file in files}
    ways = [
        ([posixpath.normpath(posixpath.join(folder, name)) for name in names], full),
        (names, {file: file.name for file in files}),
        (names, bare),
        (names, {file: file.name.rpartition(".")[0] for file in files}),
        (names, {file: bare[file].rpartition(".")[0] for file in files}),
        # A spreadsheet makes 7 of 007.
        (names, {file: re.sub(r"^0+(\d+)\.\w+$", r"\1", bare[file]) for file in files}),
    ]
    matched = [""] * len(items)
    for typed, spelling in ways:
        for fold in (str, str.casefold):
            taken = set(matched)
            by_typed = {fold(t): name for t, name in zip(typed, names, strict=True)}
            # A spelling that fits two files, such as a bare 01.mid, names neither.
            fits = Counter(map(fold, spelling.values()))
            for position, item in enumerate(items):
                written = fold(spelling[item.file])
                if not matched[position] and fits[written] == 1:
                    name = by_typed.get(f"{written}#{item.number or 1}") or by_typed.get(
                        written, ""
                    )
                    matched[position] = "" if name in taken else name
            if all(matched):
                return matched
    return matched


def _plain(path: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", path).replace("\\", "/"))
