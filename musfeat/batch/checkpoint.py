"""Reading a checkpoint: which records its parts hold, and their values."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from musfeat.arrow import from_numbers
from musfeat.batch import parts
from musfeat.batch.records import PROVISIONAL
from musfeat.errors import MusfeatError
from musfeat.files import unless_deleted
from musfeat.progress import log


class CheckpointChanged(MusfeatError):
    """A part disappeared while in use, as when another run merges parts. The caller retries."""


class _Part(NamedTuple):
    path: Path
    columns: list[str]
    slots: np.ndarray
    """For each row, the number of its key; -1 for a key that was not asked for."""


class Found(NamedTuple):
    """Some records of one column."""

    column: str
    positions: np.ndarray
    """Where their keys stand among those that were asked for."""
    records: pa.StructArray

    def flat(self, name: str) -> pa.Array:
        """The list of this name from every record, concatenated."""
        return self.records.field(name).flatten()

    def lists(self, name: str) -> Iterator[tuple[int, list]]:
        """Each record's position and one of its lists."""
        return zip(self.positions.tolist(), self.records.field(name).to_pylist(), strict=True)


class Checkpoint:
    """What a folder of parts holds for some keys. A key may be among them more than once."""

    def __init__(self, folder: Path, keys: Sequence[str]) -> None:
        self.folder = folder
        self._slot_of = {key: slot for slot, key in enumerate(dict.fromkeys(keys))}
        self._slots = np.array([self._slot_of[key] for key in keys], np.int64)
        self._parts: dict[Path, _Part] = {}
        self.refresh()

    def refresh(self) -> None:
        """Load new parts, forget those that are gone and remove those that are damaged."""
        # A merged part is written before its sources are deleted, so a stable listing is complete.
        while (paths := parts.listed(self.folder)) != list(self._parts):
            opened = {path: self._parts.get(path) or self._open(path) for path in paths}
            self._parts = {path: part for path, part in opened.items() if part}
            if len(self._parts) == len(paths) and all(map(os.path.exists, paths)):
                return

    def _open(self, path: Path) -> _Part | None:
        index = None
        with unless_deleted():
            try:
                index = parts.index(path)
            except parts.Damaged:
                log.warning("%s is damaged; its pieces will be computed again", path)
                path.unlink()
        if index is None:
            return None
        columns, keys = index
        slots = np.array([self._slot_of.get(key, -1) for key in keys], np.int32)
        return _Part(path, columns, slots)

    def has(self, column: str, provisional: bool = True) -> np.ndarray:
        """For each key, whether the column is stored."""
        stored = np.zeros(len(self._slot_of) + 1, bool)
        for part in self._parts.values():
            if column in part.columns or (provisional and column + PROVISIONAL in part.columns):
                stored[part.slots] = True
        return stored[self._slots]

    def gather(
        self, columns: Sequence[str], chosen: np.ndarray, every: bool = False
    ) -> Iterator[Found]:
        """The records of the keys at the indices `chosen`, a part and a column at a time.

        With `every`, a record that was stored several times comes each time.
        """
        wanted = self._slots[chosen]
        served = {column: np.zeros(len(wanted), bool) for column in columns}
        row_of_slot = np.full(len(self._slot_of) + 1, -1, np.int32)
        known = list(self._parts.values())  # another thread may find that one has gone
        for suffix in ("", PROVISIONAL):
            for part in known:
                offered = [column for column in columns if column + suffix in part.columns]
                if not offered:
                    continue
                row_of_slot[part.slots] = np.arange(len(part.slots))
                rows = row_of_slot[wanted]
                row_of_slot[part.slots] = -1
                here = (rows >= 0).nonzero()[0]
                if not len(here):
                    continue
                here = here[
                    rows[here].argsort(kind="stable")
                ]  # in the part's order, they need no copying
                needed = {c: at for c in offered if len(at := here[every | ~served[c][here]])}
                stored = self._read(part, [c + suffix for c in needed])
                for (column, positions), records in zip(needed.items(), stored, strict=True):
                    served[column][positions] = True
                    # Without the repeats of copied pieces, the rows are mostly one slice.
                    repeated = np.diff(rows[positions], prepend=-1) == 0
                    for some in filter(len, (positions[~repeated], positions[repeated])):
                        yield Found(column, some, _taken(records, rows[some]))

    def _read(self, part: _Part, columns: list[str]) -> Iterator[pa.StructArray]:
        try:
            yield from parts.read(part.path, part.columns, columns)
        except (OSError, pa.ArrowInvalid) as error:
            self._parts.pop(part.path, None)
            raise CheckpointChanged(f"{part.path} changed while in use; run again") from error


def _taken(records: pa.StructArray, rows: np.ndarray) -> pa.StructArray:
    if (np.diff(rows) == 1).all():
        return records.slice(int(rows[0]), len(rows))
    return records.take(from_numbers(rows))
