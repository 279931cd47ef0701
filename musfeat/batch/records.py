"""A job's result, and many results as flat arrays to send from a worker to the main process."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

PROVISIONAL = "!"
"""Ends the name of a column in which a feature failed. It is used until a retry succeeds."""

Values = np.ndarray | list[str]
Record = dict[str, dict[str, Values]]
"""For each checkpoint column, its named lists of numbers or of strings."""


class Lists(NamedTuple):
    """The same list of several records, concatenated, with each record's length."""

    lengths: list[int]
    values: Values


class Batch(NamedTuple):
    """Records that have the same columns."""

    keys: list[str]
    columns: dict[str, dict[str, Lists]]


def pack(records: Iterable[tuple[str, Record]]) -> list[Batch]:
    """Batches from keys and their records. A few large arrays pickle faster than many small."""
    alike: dict[tuple[str, ...], dict[str, Record]] = {}
    for key, record in records:
        alike.setdefault(tuple(record), {})[key] = record
    return [_batch(group) for group in alike.values()]


def records_of(batch: Batch) -> Iterator[tuple[str, Record]]:
    """The reverse of `pack`."""
    bounds = {
        (column, name): list(accumulate(each.lengths, initial=0))
        for column, lists in batch.columns.items()
        for name, each in lists.items()
    }
    for n, key in enumerate(batch.keys):
        record: Record = {column: {} for column in batch.columns}
        for (column, name), at in bounds.items():
            record[column][name] = batch.columns[column][name].values[at[n] : at[n + 1]]
        yield key, record


def with_columns(batch: Batch, records: dict[str, Record]) -> Batch:
    """The batch with further columns, which `records` has for each of its keys."""
    further = _batch({key: records[key] for key in batch.keys})
    return Batch(batch.keys, further.columns | batch.columns)


def joined(batches: list[Batch]) -> Batch:
    """One batch from several with the same columns."""

    def lists(column: str, name: str) -> Lists:
        lengths, values = zip(*(batch.columns[column][name] for batch in batches), strict=True)
        return Lists(list(chain.from_iterable(lengths)), end_to_end(values))

    columns = {
        c: {name: lists(c, name) for name in names} for c, names in batches[0].columns.items()
    }
    return Batch([key for batch in batches for key in batch.keys], columns)


def _batch(records: dict[str, Record]) -> Batch:
    rows = list(records.values())
    columns = {
        column: {name: _lists([row[column][name] for row in rows]) for name in lists}
        for column, lists in rows[0].items()
    }
    return Batch(list(records), columns)


def _lists(each: list[Values]) -> Lists:
    return Lists(list(map(len, each)), end_to_end(each))


def end_to_end(each: Sequence[Values]) -> Values:
    if len(each) == 1:
        return each[0]
    return list(chain.from_iterable(each)) if isinstance(each[0], list) else np.concatenate(each)
