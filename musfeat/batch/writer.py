"""Adding to a checkpoint: a part every few seconds, and small parts merged into larger ones."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from musfeat.batch import parts
from musfeat.batch.records import Batch, joined
from musfeat.files import remove_abandoned, unless_deleted

FLUSH_SECONDS = 2.0
MERGE_FROM_PARTS = 16
SMALL_PART_BYTES = 2 << 20
MERGED_PART_BYTES = 8 << 20


class PartWriter:
    """Holds records until the next part is due. Leaving the `with` block stores the rest."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._waiting: dict[tuple[str, ...], list[Batch]] = {}
        self._written: list[Path] = []
        self._due = time.monotonic() + FLUSH_SECONDS

    def __enter__(self) -> "PartWriter":
        return self

    def __exit__(self, *exception: object) -> None:
        self._flush()

    def add(self, batches: Iterable[Batch]) -> None:
        """Queue batches for writing. Call it every second or so, even with no batches."""
        for batch in batches:
            self._waiting.setdefault(tuple(batch.columns), []).append(batch)
        if time.monotonic() >= self._due:
            self._flush()
            if len(self._written) >= MERGE_FROM_PARTS:
                self._written = compact(self._written)[-MERGE_FROM_PARTS // 2 :]
            self._due = time.monotonic() + FLUSH_SECONDS

    def _flush(self) -> None:
        for columns, batches in list(self._waiting.items()):
            self._written.append(parts.write(self.folder, parts.to_table(joined(batches))))
            del self._waiting[columns]


def tidy(folder: Path) -> None:
    """Merge small parts if there are many, and remove what killed runs left half written."""
    remove_abandoned(folder)
    if len(small := _small(parts.listed(folder))) >= MERGE_FROM_PARTS:
        compact(small)


def compact(paths: list[Path]) -> list[Path]:
    """Merge those that are small and have the same columns, and give the parts that result.

    The small parts are deleted only after the merged one is on disk. If two runs do this at
    once, some records are stored twice, which does no harm.
    """
    alike: dict[frozenset[str], dict[Path, pa.Table]] = {}
    merged = []
    for path in _small(paths):
        with unless_deleted(), suppress(parts.Damaged):
            table = parts.whole(path)
            group = alike.setdefault(frozenset(table.column_names), {})
            group[path] = table.select(sorted(table.column_names))
            if sum(each.get_total_buffer_size() for each in group.values()) > MERGED_PART_BYTES:
                merged.append(_merge(alike.pop(frozenset(table.column_names))))
    return merged + [_merge(group) for group in alike.values()]


def _merge(tables: dict[Path, pa.Table]) -> Path:
    first = next(iter(tables))
    if len(tables) == 1:
        return first
    merged = parts.write(first.parent, pa.concat_tables(tables.values()))
    for path in tables:
        with unless_deleted():
            path.unlink()
    return merged


def _small(paths: list[Path]) -> list[Path]:
    small = []
    for path in paths:
        with unless_deleted():
            if path.stat().st_size < SMALL_PART_BYTES:
                small.append(path)
    return small
