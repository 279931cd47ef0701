"""The last column of a table, which models learn to predict: a class or a number."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from musfeat.corpus.items import Item
from musfeat.errors import MusfeatError
from musfeat.progress import counted, log
from musfeat.tables.numbers import NotANumber, are_many_numbers, numbers_of
from musfeat.tables.table import Column


class Target(NamedTuple):
    column: Column
    values: np.ndarray
    """For each piece, its number or the index of its class; NaN if it has none."""


def classes(labels: Sequence[str], earlier: Sequence[str] = ()) -> Target:
    """The `earlier` classes of another table come first, in their order."""
    found = set(labels) - {""}
    if not earlier and are_many_numbers(found):
        log.warning(
            "the labels are %s, and each becomes a class of its own; to predict a number such "
            "as a year or a rating, use --target in place of --label",
            counted(len(found), "different number"),
        )
    code = {name: n for n, name in enumerate(dict.fromkeys([*earlier, *sorted(found)]))}
    values = np.array([code.get(label, np.nan) for label in labels], float)
    return Target(Column("class", "discrete", "class", tuple(code)), values)


def numbers(texts: Sequence[str], items: Sequence[Item], rule: str) -> Target:
    """`texts` are what `rule` gives the items."""
    try:
        number = numbers_of(texts)
    except NotANumber as error:
        piece = items[texts.index(error.text)].id
        raise MusfeatError(f"{rule}: the target {error.text[:40]!r} of {piece} {error}") from None
    return Target(Column("target", "continuous", "class"), np.array([number[t] for t in texts]))
