"""`as_table`: the one place where DataFrames and Orange's tables become musfeat's."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from musfeat.errors import UsageError, wrong_kind
from musfeat.files import as_strings
from musfeat.tables.orange import from_orange, is_orange_table
from musfeat.tables.table import METAS, Column, Table


def as_table(
    table: Any,
    *,
    label: str | None = None,
    target: str | None = None,
    group: str | None = None,
    features: str | Sequence[str] = (),
) -> Table:
    """A DataFrame, an Orange table or a table's file as a `Table`. Every step does this itself.

    Call it to choose the roles of columns. Otherwise a DataFrame's column `class` or `label` is
    its class, `target` its number to predict, and `group` its groups. Text is not learned from,
    and nor is a column that was added to a frame from musfeat.

    Args:
        label: The column of classes.
        target: The column of numbers to predict.
        group: The column that says which rows belong together.
        features: Further columns to learn from.
    """
    if label and target:
        raise UsageError("a table predicts either a class or a number; give label or target")
    if isinstance(table, str | os.PathLike):
        from musfeat.tables.read import read_table

        table = read_table(table)
    elif is_orange_table(table):
        table = from_orange(table)
    elif not is_table_object(table):
        raise wrong_kind("table", table, "a path, a DataFrame, a musfeat table or an Orange table")
    if isinstance(table, Table):
        if not (label or target or group or features):
            return table.copy()  # some steps recode its cells
        table = table.to_frame()
    from musfeat.tables.frames import from_frame, header_of

    known = header_of(table) or _recognised(map(str, table.columns))
    wanted = as_strings(features, "features")
    made = from_frame(table, known, label=label, target=target, group=group, features=wanted)
    _join_twins(made)
    return made


def _join_twins(table: Table) -> None:
    """Put twins in one group again, since frames get concatenated and given other groups."""
    from musfeat.corpus.twins import merge_groups, sketch_of_cell

    texts = table.texts
    if {"id", "group", "fingerprint", "sketch"} <= texts.keys() and len(table) > 1:
        sketches = list(map(sketch_of_cell, texts["sketch"]))
        texts["group"] = merge_groups(texts["id"], texts["group"], texts["fingerprint"], sketches)


def is_table_object(value: object) -> bool:
    """Whether it is a table in memory. This imports neither pandas nor Orange."""
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(value).__mro__}
    return isinstance(value, Table) or ("pandas", "DataFrame") in kinds or is_orange_table(value)


def _recognised(names: Iterable[str]) -> dict[str, Column]:
    """The columns of a frame from musfeat that has lost its header, as by a trip through CSV."""
    from musfeat.extraction.columns import built_in_columns

    names = list(names)
    known = built_in_columns(names)
    if not ({"id", "status", "fingerprint"} <= set(names) or len(known) == len(names)):
        return {}
    return known | {name: Column(name, "string", "meta") for name in METAS}
