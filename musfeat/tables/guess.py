"""Guessing column types and value lists from the cells, as Orange does if the header has none."""

import re
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from musfeat.errors import MusfeatError
from musfeat.tables import header
from musfeat.tables.source import Source
from musfeat.tables.table import Column

_MOST_GUESSED_VALUES = 100
_FLAGS_OF_A_FEATURE = re.compile(r"family=\w+ sets=")


@dataclass
class _CellsSeen:
    values: set[str] = field(default_factory=set)
    numbers: bool = True
    dates: bool = True


def completed(source: Source) -> list[Column]:
    """The source's columns with all types and value lists. Reads the rows if any are missing."""
    columns = list(source.columns)
    seen = {
        position: _CellsSeen()
        for position, column in enumerate(columns)
        if position in source.untyped or (column.type == "discrete" and not column.values)
    }
    if not seen:
        return columns
    rows = 0
    for batch in source.batches([], list(seen)):
        rows += len(batch.lines)
        for (position, found), cells in zip(seen.items(), batch.texts, strict=True):
            column = columns[position]
            values = {cell.strip() for cell in cells.unique().to_pylist()}
            if position in source.untyped and any(map(_FLAGS_OF_A_FEATURE.match, values)):
                raise MusfeatError(
                    f"{source.path} has its rows of types and flags among the data, as after "
                    "sorting; move them back to rows 2 and 3"
                )
            values -= {*header.MISSING, column.attributes.get("sentinel")}
            found.numbers &= all(header.is_number(value.replace(",", ".")) for value in values)
            found.dates &= all("-" in value and seconds(value) is not None for value in values)
            needed = column.type == "discrete" or (column.role == "class" and not found.numbers)
            if needed or len(found.values) <= _MOST_GUESSED_VALUES:
                found.values |= values
    for position, found in seen.items():
        column = columns[position]
        if position in source.untyped:
            column = _typed(column, found, rows)
        if column.type == "discrete":
            values = {value.replace(header.GUARD, "") for value in found.values}
            attributes = dict(column.attributes)
            if (only := attributes.pop(header.ONLY_VALUE, None)) is not None:
                values.add(only)
            listed = tuple(sorted(values, key=_natural_order))
            column = replace(column, values=listed, attributes=attributes)
        columns[position] = column
    return columns


def seconds(text: str) -> float | None:
    """An ISO 8601 date, time or both, or a number, as seconds since 1970 in UTC."""
    if re.fullmatch(r"\d{4}(-\d\d)?", text):
        text = (text + "-01-01")[:10]
    elif re.match(r"\d\d:", text):
        text = "1970-01-01 " + text
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return float(text) if header.is_number(text) else None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _typed(column: Column, found: _CellsSeen, rows: int) -> Column:
    count = len(found.values)
    if found.numbers:
        numbers = {float(value.replace(",", ".")) for value in found.values}
        two_valued = numbers and (numbers <= {0, 1} or numbers <= {1, 2})
        return replace(column, type="discrete" if two_valued else "continuous")
    if found.dates:
        return replace(column, type="time")
    if column.role == "class" or count <= min(round(rows**0.7), _MOST_GUESSED_VALUES):
        return replace(column, type="discrete")
    return replace(column, type="string", role="meta")


def _natural_order(value: str) -> list[str | int]:
    return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"([0-9]+)", value))]
