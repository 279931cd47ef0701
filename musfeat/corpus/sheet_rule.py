"""Labels or groups from a spreadsheet, joined to pieces however their paths were typed."""

import os
import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from musfeat.corpus.items import Item
from musfeat.corpus.tune_numbers import by_place
from musfeat.errors import MusfeatError
from musfeat.files import read_bytes
from musfeat.progress import counted, examples, log
from musfeat.tables.sheet import Sheet, read_sheet

_FILE_COLUMNS = ("file", "filename", "file name", "file_name", "path", "id")
_ITEMS_TRIED = 1000
_NO_VALUE = re.compile(r"\?+|n/a|#(N/A|NV|REF!|VALUE!|NAME\?)", re.IGNORECASE)
"""What people type for not knowing, and what a spreadsheet's failed look-up leaves."""


def sheet_values(path: Path, column: str, items: Sequence[Item], report: bool) -> list[str]:
    """Each item's cell in the column, or "" if no row names it."""
    sheet = read_sheet(read_bytes(path), str(path), ["|".join(_FILE_COLUMNS), column])
    file_at = sheet.header.index(next(name for name in _FILE_COLUMNS if name in sheet.header))
    value_at = sheet.header.index(column.strip().casefold())
    rows: dict[str, tuple[str, int]] = {}
    for row, cells in enumerate(sheet.rows):
        name, value = _plain(cells[file_at]), cells[value_at]
        value = "" if _NO_VALUE.fullmatch(value) else value
        earlier, earlier_row = rows.get(name, ("", 0))
        if earlier and value and earlier.casefold() != value.casefold():
            raise MusfeatError(
                f"{path}, {sheet.place(earlier_row)} and {sheet.place(row)}: "
                f"{name} is both {earlier} and {value}; keep one"
            )
        if cells[file_at] and not earlier:
            rows[name] = (value, row)
    has_ids = sheet.header[file_at] == "id"
    matched = _matched(list(rows), path.parent, items, str(path), has_ids)
    if not any(matched):
        raise MusfeatError(
            f"{path} names none of the pieces: its column {sheet.header[file_at]} has "
            f"{examples(list(rows)) or 'no rows'}, not {examples([item.id for item in items])}; "
            f"{_remedy(sheet, file_at, path.parent, items)}"
        )
    if report and (unused := sorted(rows.keys() - set(matched), key=lambda name: rows[name][1])):
        log.warning("%s: no file for %s: %s", path, counted(len(unused), "row"), examples(unused))
    return [rows[name][0] if name else "" for name in matched]


def given_values(given: Mapping[str, str], items: Sequence[Item], report: bool) -> list[str]:
    """Each item's value in a mapping, whose keys are as a sheet's file names, or whole sources."""
    values = {_plain(key): value for key, value in given.items()}
    matched = _matched(list(values), Path(), items, "the mapping", has_ids=True)
    sources = {item.source: _plain(item.source.name) for item in items}
    matched = [name or sources[item.source] for name, item in zip(matched, items, strict=True)]
    if values.keys().isdisjoint(matched):
        raise MusfeatError(
            f"the mapping names none of the pieces: it has {examples(list(values))}, not "
            f"{examples([item.id for item in items])}; use the pieces' ids or paths as keys"
        )
    used = set(matched)
    if report and (unused := [name for name in values if name not in used]):
        log.warning(
            "no piece for %s of the mapping: %s", counted(len(unused), "key"), examples(unused)
        )
    return [values.get(name, "") for name in matched]


def _matched(
    names: list[str], folder: Path, items: Sequence[Item], where: str, has_ids: bool
) -> list[str]:
    """For each item the name that means it, or "". Paths are relative to `folder`."""
    base = _plain(str(folder.absolute()))

    def match(typed: list[str], candidates: Sequence[Item]) -> list[str]:
        return _match(typed, base, candidates)

    meant = by_place(names, items, match, where, has_ids)
    return [meant.get(name, "") for name in match(list(meant), items)]


def _remedy(sheet: Sheet, file_at: int, folder: Path, items: Sequence[Item]) -> str:
    """What to do about a sheet whose column of file names fits no piece."""
    base = _plain(str(folder.absolute()))
    for position, column in enumerate(sheet.header):
        names = list({_plain(cells[position]) for cells in sheet.rows if cells[position]})
        if column and any(_match(names, base, items[:_ITEMS_TRIED])):
            return f"rename the column {column}, which has the file names, to file"
    if sheet.header[file_at] == "id":
        return "add a column named file that has each piece's file name"
    return "give paths relative to the sheet"


def _match(names: list[str], folder: str, items: Sequence[Item]) -> list[str]:
    """For each item, the name that means it: the most exact way of writing it wins."""
    files = dict.fromkeys(item.file for item in items)
    full = {file: _plain(os.path.abspath(str(file))) for file in files}  # noqa: PTH100
    bare = {file: file.name.rpartition("/")[2] for file in files}
    ways = [
        ([posixpath.normpath(posixpath.join(folder, name)) for name in names], full),
        (names, {file: file.name for file in files}),
        (names, {i.file: i.id.removesuffix(f"#{i.number}") for i in items}),
        (names, bare),
        (names, {file: file.name.rpartition(".")[0] for file in files}),
        (names, {file: bare[file].rpartition(".")[0] for file in files}),
        # A spreadsheet makes 7 of 007.
        (names, {file: re.sub(r"^0+(\d+)\.\w+$", r"\1", bare[file]) for file in files}),
    ]
    typed_names = set(names)
    matched = [i.id if not i.file.path and i.id in typed_names else "" for i in items]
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
