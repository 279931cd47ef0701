"""Giving a table the columns of another, in its order and with its lists of values."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from musfeat.errors import MusfeatError
from musfeat.learning.dataset import Dataset, numeric_columns
from musfeat.progress import counted
from musfeat.tables.table import Column


def conformed(data: Dataset, columns: Sequence[Column], origin: str) -> Dataset:
    """The data with a model's columns, in its order and with its lists of values.

    Discrete cells are recoded in `data.table` itself. A value that the model has not seen
    becomes missing. `origin` names a table to extract like.
    """
    numeric = numeric_columns(data.table)
    place_of = {column.name: n for n, column in enumerate(numeric) if column.role != "class"}
    if lacking := [column.name for column in columns if column.name not in place_of]:
        raise MusfeatError(
            f"{data.name} lacks {counted(len(lacking), 'column')} that the model needs, "
            f"such as {lacking[0]}; extract it with --like {origin}"
        )
    recoded = {}
    for column in columns:
        place = place_of[column.name]
        if (own := numeric[place]).values != column.values:
            data.table.numbers[:, place] = _recoded(data, place, own, column)
            recoded[own.name] = replace(own, type=column.type, values=column.values)
    data.table.columns = [recoded.get(column.name, column) for column in data.table.columns]
    places = np.array([place_of[column.name] for column in columns], int)
    return replace(data, columns=list(columns), places=places)


def _recoded(data: Dataset, place: int, own: Column, wanted: Column) -> np.ndarray:
    cells = data.table.numbers[:, place]
    known = ~np.isnan(cells)
    distinct, which = np.unique(cells[known], return_inverse=True)
    # Without a list of values, whole numbers are categories in one file and amounts in another.
    names = [own.values[int(x)] if own.values else f"{x:.15g}" for x in distinct]
    try:
        if wanted.type == "discrete":
            index = {value: float(n) for n, value in enumerate(wanted.values)}
            codes = [index.get(name, np.nan) for name in names]
        else:
            codes = [float(name) for name in names]
    except ValueError:
        raise MusfeatError(
            f"{data.name}: {own.name} holds categories, and numbers in the training table; "
            "give it the same type in both"
        ) from None
    result = np.full(len(cells), np.nan)
    result[known] = np.array(codes)[which]
    return result
