"""NumPy arrays and strings to and from Arrow.

`pa.array`, `pa.scalar`, `to_numpy` and Python values given to `pyarrow.compute` all import
pandas, which takes longer than extracting a hundred tunes. These go through the buffers.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa


def from_numbers(values: np.ndarray) -> pa.Array:
    """A flat array of integers or floats, not copied if it is contiguous."""
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), values.size, [None, buffer])


def to_numbers(array: pa.Array) -> np.ndarray:
    """A read-only view of an Arrow array of numbers without nulls."""
    dtype = np.dtype(
        {"float": "float32", "double": "float64"}.get(str(array.type), str(array.type))
    )
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)


def offsets(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    """Where each of some consecutive stretches starts, and where the last ends."""
    starts = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=starts[1:])
    return starts


def from_strings(texts: Sequence[str]) -> pa.Array:
    """A string array. Lone surrogates, as in undecodable file names, become question marks."""
    joined = "".join(texts)
    encoded = texts if joined.isascii() else [text.encode(errors="replace") for text in texts]
    starts = offsets(np.fromiter(map(len, encoded), np.int32, len(texts)))
    buffers = [None, pa.py_buffer(starts), pa.py_buffer(joined.encode(errors="replace"))]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)


def from_lists(lengths: Sequence[int] | np.ndarray, values: pa.Array) -> pa.Array:
    """A list array that cuts `values` into stretches of these lengths."""
    return pa.ListArray.from_arrays(from_numbers(offsets(lengths)), values)
