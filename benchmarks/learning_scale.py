"""Train and evaluate on a large synthetic table: `python -m benchmarks.learning_scale [ROWS]`"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import MUSFEAT, print_table, run
from musfeat import extract, read_table
from musfeat.tables.table import Table, rows_of
from musfeat.tables.write import write_table

_BLOCK = 2000


def blends(tunes: Table, count: int, seed: int) -> Iterator[Table]:
    """Distinct rows with real columns: a tune with a third of its cells from others."""
    random = np.random.default_rng(seed)
    for start in range(0, count, _BLOCK):
        size = min(_BLOCK, count - start)
        block = rows_of(tunes, random.integers(len(tunes), size=size))
        taken = random.random(block.numbers.shape, np.float32) < 1 / 3
        taken[:, -1] = False  # the class
        np.copyto(block.numbers, tunes.numbers[random.integers(len(tunes), size=size)], where=taken)
        names = [f"{seed}-{start + n}" for n in range(size)]
        block.texts |= dict.fromkeys(("id", "group", "fingerprint"), names)
        yield block


def main(rows: int) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        extract("jigs", folder / "tunes.parquet", jobs=1)
        tunes = read_table(folder / "tunes.parquet")
        write_table(folder / "train.tab", tunes.columns, blends(tunes, rows, 0))
        write_table(folder / "test.tab", tunes.columns, blends(tunes, rows // 4, 1))
        steps = [
            (rows, ["train", "train.tab", "-o", "models"]),
            (rows // 4, ["evaluate", "test.tab", "--models", "models"]),
            (rows, ["evaluate", "train.tab", "--folds", "10"]),
        ]
        print_table(
            f"auto on {tunes.numbers.shape[1] - 1:,} columns",
            ["Command", "Rows", "Seconds", "CPU seconds", "Peak MB"],
            ([" ".join(words), count, *run([*MUSFEAT, *words], folder)] for count, words in steps),
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
