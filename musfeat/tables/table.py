"""A table in memory, independent of Orange and of any file format."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from musfeat.tabular import Tabular

if TYPE_CHECKING:
    import pandas as pd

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


@dataclass(eq=False, repr=False)
class Table(Tabular):
    """Some or all rows of a table.

    `numbers` has a column for each of `columns` that is not a string, in their order: NaN where
    a value is missing, and an index into `values` for a discrete one. `texts` has the others.
    """

    columns: list[Column]
    numbers: np.ndarray
    texts: dict[str, list[str]]

    def __len__(self) -> int:
        return len(self.numbers)

    def __repr__(self) -> str:
        return f"<musfeat table of {len(self):,} rows and {len(self.columns):,} columns>"

    def copy(self) -> "Table":
        return Table(list(self.columns), self.numbers.copy(), dict(self.texts))

    def to_frame(self) -> "pd.DataFrame":
        """As a DataFrame that every step takes, also after its rows or columns are filtered."""
        from musfeat.tables.frames import to_frame

        return to_frame(self)

    def records(self) -> list[dict[str, Any]]:
        return self.to_frame().to_dict("records")


class MemoryTable(str):
    """The name of a table in memory, which carries the table. It goes wherever a path can."""

    table: Table

    @classmethod
    def of(cls, name: str, table: Table) -> Self:
        named = cls(name)
        named.table = table
        return named

    def digest(self) -> str:
        """What the hash of its file is to a stored table."""
        digest = hashlib.sha256(ascii((self.table.columns, self.table.texts)).encode())
        digest.update(np.ascontiguousarray(self.table.numbers).data)
        return digest.hexdigest()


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
