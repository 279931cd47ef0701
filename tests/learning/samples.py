"""Small labelled tables with known structure."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np

from musfeat.learning.dataset import Dataset, for_training
from musfeat.tables.table import Column, Table
from musfeat.tables.write import write_table

ORANGE_DATA = Path(find_spec("Orange").origin).parent / "datasets"


def table(cells, labels, columns=None, *, classes=None, attributes=None, **metas):
    """A table as `extract` writes it. A label of None is missing."""
    cells = np.asarray(cells, np.float32)
    count = len(cells)
    columns = columns or [Column(f"x{n}") for n in range(cells.shape[1])]
    classes = classes or sorted({str(label) for label in labels if label is not None})
    codes = [np.nan if label is None else classes.index(str(label)) for label in labels]
    ids = list(metas.get("id", [f"piece{n}" for n in range(count)]))
    texts = {
        "id": ids,
        "title": [""] * count,
        "group": ids,
        "status": ["ok"] * count,
        "format": ["abc"] * count,
        "encoder": [""] * count,
        "fingerprint": [f"f{row.tobytes().hex()[:48]}" for row in cells],
    } | {name: [str(cell) for cell in given] for name, given in metas.items()}
    on_id = {"musfeat": "1"} | (attributes or {})
    header = [Column(n, "string", "meta", attributes=on_id if n == "id" else {}) for n in texts]
    header += [*columns, Column("class", "discrete", "class", tuple(classes))]
    return Table(header, np.column_stack([cells, codes]).astype(np.float32), texts)


def dataset(*arguments, **settings):
    return for_training(Dataset.of(table(*arguments, **settings), "sample"))


def saved(path, *arguments, **settings):
    rows = table(*arguments, **settings)
    write_table(path, rows.columns, [rows])
    return path


def blobs(count=60, classes=("jig", "reel"), columns=3, apart=6.0, seed=0):
    """Cells and labels; the first column tells the classes apart and the others are noise."""
    which = np.arange(count) % len(classes)
    cells = np.random.default_rng(seed).normal(size=(count, columns))
    cells[:, 0] += apart * which
    return cells, [classes[n] for n in which]


def accuracy(model, data):
    return (model.probabilities(data, data.classes).argmax(axis=1) == data.labels).mean()
