"""A checkpoint that is held in memory, for results that need not outlive the call."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from musfeat.batch import parts
from musfeat.batch.checkpoint import Checkpoint, _Part
from musfeat.batch.records import Batch, joined


class MemoryCheckpoint(Checkpoint):
    """It is its own `PartWriter`: what is added in a `with` block can be read after it."""

    def __init__(self, keys: Sequence[str]) -> None:
        super().__init__(Path(), keys)
        self._tables: dict[Path, pa.Table] = {}
        self._waiting: dict[tuple[str, ...], list[Batch]] = {}

    def refresh(self) -> None:
        """No other run can have changed it."""

    def __enter__(self) -> "MemoryCheckpoint":
        return self

    def add(self, batches: Iterable[Batch]) -> None:
        for batch in batches:
            self._waiting.setdefault(tuple(batch.columns), []).append(batch)

    def __exit__(self, *exception: object) -> None:
        while self._waiting:
            batch = joined(self._waiting.popitem()[1])
            name = Path(str(len(self._parts)))
            slots = np.array([self._slot_of[key] for key in batch.keys], np.int32)
            self._tables[name] = parts.to_table(batch)
            self._parts[name] = _Part(name, list(batch.columns), slots)

    def _read(self, part: _Part, columns: list[str]) -> Iterator[pa.StructArray]:
        return (self._tables[part.path][column].chunk(0) for column in columns)
