"""The interface shared by all table formats: the columns, and the cells in batches of rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from musfeat.files import StrPath
from musfeat.tables.table import Column


class Batch(NamedTuple):
    numbers: np.ndarray
    """NaN where a cell is missing or is the sentinel."""
    texts: list[pa.Array]
    """Strings as they are stored, without nulls."""
    lines: Sequence[int]


class Source(Protocol):
    path: StrPath
    columns: list[Column]
    untyped: set[int]
    """The positions of the columns whose type the header does not give."""

    def batches(self, numbers: Sequence[int], texts: Sequence[int]) -> Iterator[Batch]:
        """All rows, with the columns at the positions `numbers` parsed and `texts` left as text."""


def as_matrix(table: pa.Table) -> np.ndarray:
    """Columns of numbers side by side, with NaN for nulls."""
    batch = table.combine_chunks().to_batches()[0]
    return np.asarray(batch.to_tensor(null_to_nan=True, row_major=False))
