"""Writing a distance matrix in the text format that Orange's Distance File widget opens."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from musfeat.errors import MusfeatError
from musfeat.files import StrPath, atomic_write
from musfeat.tables.printed import text_cell

SUFFIX = ".dst"
MOST_ROWS = 20_000
"""Orange holds the whole square in memory: 3 GB at this size."""


@contextmanager
def matrix_writer(
    path: StrPath, labels: Sequence[str], symmetric: bool
) -> Iterator[Callable[[np.ndarray, np.ndarray], None]]:
    """Yield a function that writes the next rows, given their indices and their distances.

    The diagonal is written as 0. Of a symmetric matrix only the lower triangle is written.
    """
    if len(labels) > MOST_ROWS:
        raise MusfeatError(
            f"{path} would have {len(labels):,} rows, and the limit is {MOST_ROWS:,}; "
            "name fewer pieces, or leave out --matrix"
        )
    with atomic_write(path) as file:
        shape = "symmetric" if symmetric else "asymmetric"
        file.write(f"{len(labels)}\taxis=1\trow_labels\t{shape}\n".encode())

        def write(rows: np.ndarray, distances: np.ndarray) -> None:
            for row, cells in zip(rows.tolist(), distances, strict=True):
                numbers = (cells[: row + 1] if symmetric else cells).tolist()
                numbers[row] = 0
                text = "\t%.6g" * len(numbers) % tuple(numbers)
                file.write(f"{text_cell(labels[row])}{text}\n".encode(errors="replace"))

        yield write
