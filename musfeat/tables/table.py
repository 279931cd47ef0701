"""A table in memory, independent of Orange and of any file format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

ColumnType = Literal["continuous", "discrete", "string", "time"]
Role = Literal["feature", "class", "meta", "ignore", "weight"]


@dataclass(frozen=True)
class Column:
    """One column of the three header rows.

    `attributes` are Orange's `key=value` flags, holding any text. With `sentinel` among them,
    that is what the file has for a missing value.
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
