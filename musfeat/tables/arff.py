"""The header and quoting of Weka's ARFF. A comment above each column holds Orange's flags."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from musfeat.arrow import from_strings
from musfeat.errors import MusfeatError
from musfeat.tables import header
from musfeat.tables.rows import Style
from musfeat.tables.table import Column, ColumnType

_FLAGS = "% flags: "
_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"})
_UNESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_DECLARATIONS = {"continuous": "numeric", "string": "string", "time": "date 'yyyy-MM-dd HH:mm:ss'"}
_TYPES: dict[str, ColumnType] = {
    **dict.fromkeys(("numeric", "real", "integer"), "continuous"),
    "string": "string",
    "date": "time",
}


def _quoted(text: str) -> str:
    return f"'{text.translate(_ESCAPES)}'"


def _quoted_value(value: str) -> str:
    return _quoted(header.guarded(value))


STYLE = Style(",", _quoted, _quoted_value)


def head(columns: list[Column]) -> str:
    lines = ["@relation musfeat"]
    for column in columns:
        if flags := header.flag_cell(column):
            lines.append(_FLAGS + flags)
        values = "{" + ",".join(map(_quoted_value, column.values)) + "}"
        lines.append(f"@attribute {_quoted(column.name)} {_DECLARATIONS.get(column.type, values)}")
    return "\n".join([*lines, "@data\n"])


def read_head(lines: Iterator[tuple[int, str]], name: str) -> list[Column]:
    """Read the lines up to `@data` and return the columns.

    In a file without Orange's flags the last column is the class, as in Weka.
    """
    columns, flags, flagged = [], "", False
    for number, line in lines:
        if not line.endswith("\n"):
            break
        line = line.strip()
        if line.startswith(_FLAGS):
            flags, flagged = line.removeprefix(_FLAGS), True
        elif match := _ATTRIBUTE.match(line := _without_comment(line).strip()):
            columns.append(
                header.with_flags(_column(match[1], match[2], f"{name}, line {number}"), flags)
            )
            flags = ""
        elif line.lower() == "@data" and columns:
            if not flagged and columns[-1].type == "discrete":
                columns[-1] = replace(columns[-1], role="class")
            return header.with_distinct_names(columns)
    raise MusfeatError(f"{name} has no @attribute and @data lines; it is cut short or is not ARFF")


def as_csv(
    lines: Iterator[tuple[int, str]], columns: list[Column], name: str
) -> Iterator[tuple[int, str]]:
    """The data lines as CSV. An unclosed quote is kept, for the caller to report."""

    def requoted(match: re.Match[str]) -> str:
        return '"' + _text(match[1]).replace('"', '""') + '"' if match[1] else '"'

    for number, line in lines:
        end = "\n" if line.endswith("\n") else ""
        line = _without_comment(line).strip()
        if line.startswith("{"):
            line = _dense_row(line, columns, f"{name}, line {number}")
        elif "\t" in line or ("," not in re.sub(_QUOTED, "", line) and len(columns) > 1):
            line = ",".join(_WORD.findall(line))
        yield number, re.sub(rf"({_QUOTED})|'", requoted, line) + end


def guarded(column: Column, cells: pa.Array) -> pa.Array:
    """Add `header.GUARD` to declared values such as NA. In ARFF only ? is missing."""
    lost = set(column.values).intersection(header.MISSING) - {"?", ""}
    if not lost:
        return cells
    stripped = map(str.strip, cells.to_pylist())
    return from_strings([header.guarded(cell) if cell in lost else cell for cell in stripped])


def _without_comment(line: str) -> str:
    if "%" not in line:
        return line
    return re.sub(rf"({_QUOTED})|%.*", lambda match: match[1] or "", line)


def _dense_row(line: str, columns: list[Column], where: str) -> str:
    """A sparse row lists positions and values. The rest are 0, or a column's first value."""
    cells = [_quoted(column.values[0]) if column.values else "0" for column in columns]
    words = _WORD.findall(line.removeprefix("{").removesuffix("}"))
    try:
        for position, value in zip(words[::2], words[1::2], strict=True):
            cells[range(len(cells)).index(int(position))] = value
        is_whole = line.endswith("}")
    except ValueError:
        is_whole = False
    if not is_whole:
        raise MusfeatError(f"{where} is cut short, or is not a sparse row such as {{0 1.5, 3 jig}}")
    return ",".join(cells)


def _column(name: str, declaration: str, where: str) -> Column:
    if declaration.startswith("{"):
        words = re.findall(rf"{_QUOTED}|[^\s,{{}}]+", declaration)
        values = tuple(_text(word).replace(header.GUARD, "") for word in words)
        return Column(_text(name), "discrete", values=values)
    if type := _TYPES.get(declaration.split()[0].lower()):
        return Column(_text(name), type)
    raise MusfeatError(f"{where}: the type {declaration} is not read; remove that attribute")


def _text(word: str) -> str:
    if not word.startswith(("'", '"')):
        return word
    return re.sub(r"\\(.)", lambda match: _UNESCAPED.get(match[1], match[1]), word[1:-1])
