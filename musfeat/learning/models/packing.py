"""A fitted dataclass, such as a model, as JSON and as NumPy's .npz file. Neither can hold code."""

import io
from functools import cache
from typing import Any, TypeVar

import numpy as np

from musfeat.learning.models.steps import from_plain, to_plain

Fitted = TypeVar("Fitted")


def pack(fitted: object) -> tuple[dict[str, Any], bytes]:
    """The fields as plain data, and the arrays that they refer to by name."""
    names: dict[int, str] = {}
    arrays: dict[str, Any] = {}

    def keep(array: np.ndarray) -> str:
        name = names.setdefault(id(array), str(len(names)))  # a shared array is stored once
        arrays[name] = array
        return name

    description = {name: to_plain(value, keep) for name, value in vars(fitted).items()}
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **arrays)
    return description, file.getvalue()


def unpack(kind: type[Fitted], description: dict[str, Any], content: bytes) -> Fitted:
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        find = cache(arrays.__getitem__)
        fields = {
            name: value if name == "settings" else from_plain(value, find)
            for name, value in description.items()
        }
    return kind(**fields)
