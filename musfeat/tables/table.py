"""A table in memory, independent of Orange and of any file format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

FORMAT_VERSION = "1"
"""The attribute `musfeat` of the column `id`, in a table from `extract`."""

METAS = ("id", "title", "group", "status", "format", "encoder", "fingerprint")
"""The meta columns of every table from `extract`."""

RESERVED_NAMES = (*METAS, "sketch", "fold", "piece", "class", "target")
"""The columns that `extract` may add, besides features and header fields."""

ColumnType = Literal["continuous", "discrete", "string", "time"]
Role = Literal["feature", "class", "meta", "ignore", "weight"]


@dataclass(frozen=True)
class Column:
    """One column of the three header rows.

    `attributes` are Orange's `key=value` flags, holding any text. With `sentinel` among them,
    the file holds that text in place of a missing value.
    """

    name: str
    type: ColumnType = "continuous"
    role: Role = "feature"
    values: tuple[str, ...] = ()
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass(eq=False)
class Table:
    """Some or all rows of a table.

    `numbers` has a column for each of `columns` that is not a string, in their order: NaN where
    a value is missing, and an index into `values` for a discrete one. `texts` has the others.
    """

    columns: list[Column]
    numbers: np.ndarray
    texts: dict[str, list[str]]

    def __len__(self) -> int:
        return len(self.numbers)


def rows_of(table: Table, chosen: slice | np.ndarray) -> Table:
    """Some rows, chosen by a slice, a mask or their indices."""
    if isinstance(chosen, slice):
        texts = {name: cells[chosen] for name, cells in table.texts.items()}
    else:
        indices = np.arange(len(table))[chosen].tolist()
        texts = {name: [cells[n] for n in indices] for name, cells in table.texts.items()}
    return Table(table.columns, table.numbers[chosen], texts)


def joined(blocks: Sequence[Table]) -> Table:
    """The rows of one or more blocks with the same columns."""
    if len(blocks) == 1:
        return blocks[0]
    texts = {name: [text for b in blocks for text in b.texts[name]] for name in blocks[0].texts}
    return Table(blocks[0].columns, np.concatenate([block.numbers for block in blocks]), texts)
