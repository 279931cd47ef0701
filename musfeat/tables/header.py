"""Reading and writing Orange's three header rows: names, types and flags."""

import ast
import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import zip_longest

from musfeat.errors import MusfeatError
from musfeat.tables.fields import GROUP_FIELDS
from musfeat.tables.table import METAS, RESERVED_NAMES, Column, ColumnType, Role

MISSING = ("?", "", "NA", "nan", ".", "~")
"""The cells that Orange takes for missing, even in a column that lists them as values."""

GUARD = "\u2060"
"""An invisible character, the word joiner, added to a value that Orange would lose, such as NA.

musfeat removes it again on reading.
"""

ONLY_VALUE = "only_value"
"""The attribute that holds a discrete column's only value. Row 2 can list two or more."""

TYPES: dict[str, ColumnType] = {
    **dict.fromkeys(("continuous", "c", "numeric", "n"), "continuous"),
    **dict.fromkeys(("discrete", "d", "categorical"), "discrete"),
    **dict.fromkeys(("string", "s", "text"), "string"),
    **dict.fromkeys(("time", "t"), "time"),
}
ROLES: dict[str, Role] = {
    **dict.fromkeys(("class", "c"), "class"),
    **dict.fromkeys(("meta", "m"), "meta"),
    **dict.fromkeys(("ignore", "i"), "ignore"),
    **dict.fromkeys(("weight", "w"), "weight"),
}

_WORD_BREAK = re.compile(r"(?<!\\) +")
_BARE_ATTRIBUTE = re.compile(r"[A-Za-z_][\w,.:+-]*|-?(0|[1-9]\d{0,8})(\.\d+)?", re.ASCII)
_FLAGGED_NAME = re.compile(r"([cimw][CNDST]?|[CNDST][cimw]?)#(.*)", re.DOTALL)
_NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)", re.ASCII | re.IGNORECASE)
_ROW_NUMBERS = re.compile(r"Unnamed: 0(\.\d+)?|__index_level_\d+__")
_LONG_FLAG = 200


def guarded(value: str) -> str:
    """A discrete value, with `GUARD` added where Orange would otherwise change or lose it."""
    value = re.sub(r"(?<=\s)(?=[^\S ])", GUARD, value)
    if value[:1].isspace():
        value = GUARD + value
    lost = value in MISSING or value.endswith("\\") or value[-1].isspace()
    return value + GUARD if lost else value


def type_cell(column: Column) -> str:
    """The column's cell in row 2. Orange takes no list of fewer than two values."""
    if column.type == "discrete" and len(column.values) > 1:
        return " ".join(guarded(value).replace(" ", "\\ ") for value in column.values)
    return column.type


def flag_cell(column: Column) -> str:
    """The column's cell in row 3."""
    return _flag_cell(column.role, tuple(column.attributes.items()))


@lru_cache(maxsize=1)
def _flag_cell(role: str, attributes: tuple[tuple[str, str], ...]) -> str:
    """Thousands of columns in a row have the same flags."""
    flags = [
        f"{key}={value if _BARE_ATTRIBUTE.fullmatch(value) else repr(value)}".replace(" ", "\\ ")
        for key, value in attributes
    ]
    # Orange checks this cell in time quadratic in the length of its last flag.
    flags.sort(key=lambda flag: len(flag) < _LONG_FLAG)
    return " ".join(flags if role == "feature" else [role, *flags])


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def find(rows: Sequence[list[str]]) -> tuple[list[Column], set[int], int]:
    """Find the header among a file's first rows, skipping titles and empty rows.

    Returns the columns, the positions of those without a type, and the header's last row.
    """
    filled = [n for n, cells in enumerate(rows) if any(cells)]
    if not filled:
        raise MusfeatError("it has no column names; put them in the first row")
    for names, types, flags in zip(filled, filled[1:], filled[2:], strict=False):
        if _is_type_row(rows[types]) and _names_a_role(rows[flags]):
            return *_from_three_rows(rows[names], rows[types], rows[flags]), flags

    widest = max(sum(map(bool, cells)) for cells in rows)
    first = next(n for n in filled if sum(map(bool, rows[n])) > min(1, widest - 1))
    names_row, second, third = [*rows[first : first + 3], [], []][:3]
    if _is_flag_row(third) and _is_type_row(second) and first + 1 < len(rows):
        typed = any(cell.lower() in TYPES for cell in second)
        if typed or _names_a_role(third):
            return *_from_three_rows(names_row, second, third), min(first + 2, len(rows) - 1)
    keywords = sum(len(cell) > 1 and cell.lower() in TYPES for cell in second)
    if _names_a_role(third) or 2 * keywords > len(second):
        for cell in second:
            if not _is_type_row([cell]):
                raise MusfeatError(
                    f"{cell[:40]} in the row of types is not one; write continuous, discrete, "
                    "string, time, or two or more values with spaces between"
                )
        wrong = next((cell for cell in third if not _is_flag_row([cell])), "")
        raise MusfeatError(
            f"{wrong[:40]} in the row of flags is not one; below the types comes a row with "
            "class, meta, ignore, weight, key=value or empty cells"
        )
    if all(map(is_number, names_row)):
        return *from_one_row([f"Feature {n + 1}" for n in range(len(names_row))]), first - 1
    return *from_one_row(names_row), first


def _is_type_row(cells: Sequence[str]) -> bool:
    return all(not cell or cell.lower() in TYPES or len(cell.split()) > 1 for cell in set(cells))


def _is_flag_row(cells: Sequence[str]) -> bool:
    return all(
        "=" in cell or all(word.lower() in ROLES for word in cell.split()) for cell in set(cells)
    )


def _names_a_role(cells: Sequence[str]) -> bool:
    """Whether this is surely a row of flags, and not one of data."""
    words = {word.lower() for cell in set(cells) for word in cell.split()}
    return _is_flag_row(cells) and not words.isdisjoint(("class", "meta"))


def with_flags(column: Column, cell: str) -> Column:
    """The column with the role and attributes of its cell in row 3."""
    role: Role = "feature"
    attributes = {}
    for word in _words(cell):
        key, equals, value = word.partition("=")
        if equals:
            attributes[key] = _attribute_text(value)
        else:
            role = ROLES.get(word.lower(), role)
    if role == "ignore":
        return Column(column.name, "string", role, (), attributes)
    if column.type == "string":
        role = "meta"
    return Column(column.name, column.type, role, column.values, attributes)


def _from_three_rows(
    names: Sequence[str], types: Sequence[str], flags: Sequence[str]
) -> tuple[list[Column], set[int]]:
    """The columns, and the positions of those whose type is left to be guessed."""
    columns: list[Column] = []
    untyped = set()
    cells = list(zip_longest(names, types, flags, fillvalue=""))
    while not any(cells[-1]):
        cells.pop()
    for name, type, flag in cells:
        if not type or type.lower() in TYPES:
            column = Column(name, TYPES.get(type.lower(), "continuous"))
        else:
            values = dict.fromkeys(word.replace(GUARD, "") for word in _words(type))
            column = Column(name, "discrete", values=tuple(values))
        column = with_flags(column, flag)
        if not type and column.role != "ignore":
            untyped.add(len(columns))
        columns.append(column)
    return with_distinct_names(columns), untyped


def from_one_row(cells: Sequence[str]) -> tuple[list[Column], set[int]]:
    """As `_from_three_rows`, for a header of one row. A name may start with flags: `cD#genre`."""
    names, types, flags = [], [], []
    for cell in cells:
        letters, name = match.groups() if (match := _FLAGGED_NAME.fullmatch(cell)) else ("", cell)
        names.append(name)
        types.append("".join(filter(str.isupper, letters)))
        flags.append("".join(filter(str.islower, letters)))
    folded = [name.casefold() for name in names]
    if not any(flags) and {"id", "fingerprint", "sketch"} <= set(folded):
        _as_extracted(folded, types, flags)
    elif not any(flags) and "class" in folded:
        flags[folded.index("class")] = "class"
        for position, name in enumerate(folded):
            if name in (*METAS, "fold"):
                names[position], types[position] = name, "string"
            elif name in GROUP_FIELDS:
                types[position] = "string"
    for position, name in enumerate(names):
        # A column of row numbers is no feature: rows are often sorted, so it reveals the class.
        if _ROW_NUMBERS.fullmatch(name) or (not name and not position and any(names)):
            flags[position] = flags[position] or "meta"
    return _from_three_rows(names, types, flags)


def _as_extracted(names: list[str], types: list[str], flags: list[str]) -> None:
    """Restore the roles in a table from `extract` that was saved with only its names, as by pandas.

    Its metas end with `sketch`, and whatever follows its class was added later.
    """
    target = next((names.index(name) for name in ("class", "target") if name in names), len(names))
    last_meta = names.index("sketch")
    for position, name in enumerate(names):
        if position == target:
            types[position], flags[position] = "discrete" if name == "class" else "", "class"
        elif position <= last_meta or position > target > last_meta or name in RESERVED_NAMES:
            types[position], flags[position] = "string", "meta"


def with_distinct_names(columns: list[Column]) -> list[Column]:
    """Give a name to each column that has none, and add the position to a repeated name."""
    named: dict[str, Column] = {}
    for position, column in enumerate(columns, 1):
        name = column.name or f"Feature {position}"
        while name in named:
            name = f"{name} ({position})"
        named[name] = column if name == column.name else replace(column, name=name)
    return list(named.values())


def _words(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in _WORD_BREAK.split(cell) if word]


def _attribute_text(written: str) -> str:
    if not written.startswith(("'", '"')):
        return written
    try:
        with warnings.catch_warnings(action="ignore"):
            return str(ast.literal_eval(written))
    except (SyntaxError, ValueError):
        return written
