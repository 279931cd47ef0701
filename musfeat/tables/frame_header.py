"""A table's header as a DataFrame carries it, in `attrs`. Nothing here imports pandas.

It is JSON text: pandas copies `attrs` in nearly every operation, and a string is free to copy.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import msgspec

from musfeat.tables.table import Column

KEY = "musfeat"
PARQUET_KEY = b"PANDAS_ATTRS"
"""Where pandas keeps `attrs` in a Parquet file's metadata."""


def encoded(columns: Sequence[Column]) -> str:
    return msgspec.json.encode(columns).decode()


def decoded(attrs: Mapping[str, object]) -> dict[str, Column]:
    """The columns by name; none if the attributes hold no header."""
    try:
        columns = msgspec.json.decode(str(attrs.get(KEY, "[]")), type=list[Column])
    except msgspec.DecodeError:
        return {}
    return {column.name: column for column in columns}


def for_parquet(columns: Sequence[Column]) -> str:
    return json.dumps({KEY: encoded(columns)})


def from_parquet(metadata: Mapping[bytes, bytes]) -> dict[str, Column]:
    try:
        return decoded(msgspec.json.decode(metadata.get(PARQUET_KEY, b"{}"), type=dict))
    except msgspec.DecodeError:
        return {}


def combined(headers: Sequence[Mapping[str, Column]], *, stacked: bool) -> list[Column]:
    """The header of several tables put together, with the attributes that they agree on.

    If their rows are `stacked`, a feature that one of them lacks gets the role "ignore". Its gaps
    would show which table a row came from, even after they have been filled with zeros.
    """
    columns = []
    for name in dict.fromkeys(name for header in headers for name in header):
        first, *others = (header[name] for header in headers if name in header)
        agreed = {
            key: text
            for key, text in first.attributes.items()
            if all(other.attributes.get(key) == text for other in others)
        }
        recipes = [own.attributes.get("recipe", "{}") for own in (first, *others)]
        if "recipe" in first.attributes and (recipe := _joined_recipe(recipes)):
            agreed["recipe"] = recipe
        values = tuple(dict.fromkeys(value for own in (first, *others) for value in own.values))
        has_gaps = stacked and first.role == "feature" and len(others) + 1 < len(headers)
        role = "ignore" if has_gaps or any(o.role == "ignore" for o in others) else first.role
        columns.append(replace(first, attributes=agreed, values=values, role=role))
    return columns


def _joined_recipe(written: Sequence[str]) -> str:
    """One recipe with the features of all, or "" if their options or versions conflict."""
    try:
        return json.dumps(reduce(_joined, map(json.loads, written)), separators=(",", ":"))
    except ValueError:
        return ""


def _joined(one: Any, other: Any, is_whole: bool = True) -> Any:
    if isinstance(one, list) and isinstance(other, list):
        return list(dict.fromkeys(one + other))
    # An option that only one recipe names has its default in the other.
    if isinstance(one, dict) and isinstance(other, dict):
        if is_whole and one.keys() != other.keys():
            raise ValueError
        shared = {key: _joined(one[key], other[key], False) for key in one if key in other}
        return one | other | shared
    if one != other:
        raise ValueError
    return one
