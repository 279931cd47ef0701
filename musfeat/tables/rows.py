"""Formatting the rows of a table as text, without a Python call for each cell."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from musfeat.arrow import from_numbers, from_strings, to_numbers
from musfeat.tables.table import Column, Table

_SMALL_COUNTS = 256
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Style(NamedTuple):
    """How a format spells its cells."""

    separator: str
    text: Callable[[str], str]
    value: Callable[[str], str]
    """Spells a discrete value."""


class RowWriter:
    """Formats blocks of rows.

    Each distinct cell is formatted once and kept in a pool of strings. The block becomes a matrix
    of indices into that pool, which one call of Arrow's `take` turns into text.
    """

    def __init__(self, columns: Sequence[Column], style: Style) -> None:
        self.style = style
        self.texts = {n: c.name for n, c in enumerate(columns) if c.type == "string"}
        numeric = [column for column in columns if column.type != "string"]
        self.times = [n for n, column in enumerate(numeric) if column.type == "time"]
        self.discrete = [n for n, column in enumerate(numeric) if column.type == "discrete"]

        spellings = [str(count) for count in range(_SMALL_COUNTS)]
        sentinels = [column.attributes.get("sentinel", "?") for column in numeric]
        missing = {text: len(spellings) + n for n, text in enumerate(dict.fromkeys(sentinels))}
        spellings += missing
        self.missing = np.array([missing[text] for text in sentinels], np.int32)
        self.first_value = np.zeros(len(self.discrete), np.int32)
        for n, position in enumerate(self.discrete):
            self.first_value[n] = len(spellings)
            spellings += map(style.value, numeric[position].values)

        # A real value may equal the sentinel. It is then spelled differently: -1e0, not -1.
        self.sentinel_clashes = []
        for text in missing:
            if np.isfinite(number := _number(text)):
                chosen = [
                    sentinel == text and column.type == "continuous"
                    for sentinel, column in zip(sentinels, numeric, strict=True)
                ]
                self.sentinel_clashes.append((number, np.array(chosen), len(spellings)))
                spellings.append(true_value_spelling(number))
        self.pool = self._with_separators(spellings)

    def lines(self, block: Table) -> np.ndarray:
        """The UTF-8 bytes of the block's rows."""
        pools = [self.pool]
        cells = self._number_cells(np.ascontiguousarray(block.numbers), pools)
        for position in self.times:
            times = block.numbers[:, position]
            known = np.isfinite(times)
            stamps = [self.style.text(_iso(seconds)) for seconds in times[known].tolist()]
            cells[known, position] = _add(pools, self._with_separators(stamps))
        pieces, start = [], 0
        for n, (position, name) in enumerate(self.texts.items()):
            quoted = self._with_separators([self.style.text(text) for text in block.texts[name]])
            pieces += [cells[:, start : position - n], _add(pools, quoted)[:, None]]
            start = position - n
        cells = np.hstack([*pieces, cells[:, start:]])

        _, starts, data = pa.concat_arrays(pools).take(from_numbers(cells.ravel())).buffers()
        width = cells.shape[1]
        ends = np.frombuffer(starts, np.int32, cells.size + 1)[width::width]
        text = np.frombuffer(data, np.uint8, ends[-1]).copy()
        text[ends - 1] = ord("\n")
        return text

    def _number_cells(self, numbers: np.ndarray, pools: list[pa.Array]) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            counts = numbers.astype(np.uint8)
        cells = counts.astype(np.int32)
        others = np.flatnonzero(counts != numbers)
        values = numbers.ravel()[others]
        known = np.isfinite(values)
        distinct = from_numbers(values[known]).dictionary_encode()
        digits = _add(pools, _append(distinct.dictionary.cast(pa.string()), self.style.separator))
        cells.ravel()[others[known]] = digits[to_numbers(distinct.indices)]
        for number, chosen, spelling in self.sentinel_clashes:
            cells[(numbers == number) & chosen] = spelling
        indices = np.nan_to_num(numbers[:, self.discrete], posinf=0, neginf=0).astype(np.int32)
        cells[:, self.discrete] = self.first_value + indices
        unknown = others[~known]
        cells.ravel()[unknown] = self.missing[unknown % max(numbers.shape[1], 1)]
        return cells

    def _with_separators(self, spellings: Sequence[str]) -> pa.Array:
        return from_strings([spelling + self.style.separator for spelling in spellings])


def _add(pools: list[pa.Array], pool: pa.Array) -> np.ndarray:
    """Append `pool` to `pools`, and return the indices that its strings have among all of them."""
    start = sum(map(len, pools))
    pools.append(pool)
    return np.arange(start, start + len(pool), dtype=np.int32)


def _append(texts: pa.Array, ending: str) -> pa.Array:
    import pyarrow.compute as pc

    nothing, between = from_strings(["", ending])
    return pc.binary_join_element_wise(texts, nothing, between)


def true_value_spelling(sentinel: float) -> str:
    """The spelling of a true value that equals its column's sentinel."""
    return np.format_float_positional(sentinel, trim="-") + "e0"


def sentinel_number(column: Column) -> float:
    """The number that stands for a missing value in the column, or NaN if none does."""
    return _number(column.attributes.get("sentinel", "?"))


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def _iso(seconds: float) -> str:
    return (_EPOCH + timedelta(seconds=seconds)).replace(tzinfo=None).isoformat(" ")
