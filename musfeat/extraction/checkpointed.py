"""Where each piece stands in a checkpoint: done, failed or still to do."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from musfeat.arrow import to_numbers
from musfeat.batch.checkpoint import Checkpoint
from musfeat.batch.limits import Limits
from musfeat.batch.memory import MemoryCheckpoint
from musfeat.corpus.items import Item
from musfeat.extraction.work import FAILURE, Failure, PieceWork


class About(NamedTuple):
    """What is kept of a piece besides its features."""

    format: str
    encoder: str
    fields: dict[str, str]
    notices: list[tuple[str, int]]
    rows: list[str]
    """The suffix of each row's id, such as "@bars1-8"."""
    fingerprint: str
    traits: Mapping[str, str] = MappingProxyType({})
    left_out: int = 0
    """How many notes the reader left out as cues or doubles."""
    left_out_share: float = 0.0


class CheckpointedPieces:
    """Pieces are keyed by content, so a file that is renamed or copied is not computed again."""

    def __init__(
        self, folder: Path | None, items: list[Item], work: PieceWork, columns: Sequence[str]
    ):
        """Without a folder, the checkpoint is held in memory."""
        self.items = items
        self.about_column = work.about_column
        self.columns = (self.about_column, *columns)
        suffixes = {item.file.suffix for item in items}
        settings = {suffix: suffix + work.settings(suffix) for suffix in suffixes}
        self.keys = [
            hashlib.sha256(f"{item.digest}{settings[item.file.suffix]}".encode()).hexdigest()[:32]
            for item in items
        ]
        self.unopened = {n: Failure.of(item.error) for n, item in enumerate(items) if item.error}
        """Files that could not be opened. That may be temporary, so it is not stored."""
        self.checkpoint = Checkpoint(folder, self.keys) if folder else MemoryCheckpoint(self.keys)

    def lacking(
        self, retry: bool = False, limits: Limits | None = None
    ) -> dict[int, tuple[str, ...]]:
        """By position, the columns of each piece that are still to do.

        A piece that failed is among them with `retry`, or if it hit a limit lower than `limits`.
        """
        absent = ~np.array([self.checkpoint.has(c, provisional=not retry) for c in self.columns]).T
        failed = self.unopened if retry else self.failures()
        if limits:
            failed = {n: each for n, each in failed.items() if not each.may_pass_under(limits)}
        choices: dict[bytes, tuple[str, ...]] = {}
        lacking = {}
        for n in np.flatnonzero(absent.any(axis=1)).tolist():
            if n not in failed:
                if (pattern := absent[n].tobytes()) not in choices:
                    choices[pattern] = tuple(self.columns[c] for c in absent[n].nonzero()[0])
                lacking[n] = choices[pattern]
        return lacking

    def failures(self) -> dict[int, Failure]:
        """By position, in order, the failures that would happen again.

        A failure is ignored if a later try succeeded, or if it may have been caused by a
        feature that is no longer asked for.
        """
        has = {column: self.checkpoint.has(column) for column in self.columns}
        incomplete = (~np.logical_and.reduce(list(has.values()))).nonzero()[0]
        latest: dict[int, Failure] = {}
        for found in self.checkpoint.gather([FAILURE], incomplete, every=True):
            for position, (text,) in found.lists("json"):
                n, failure = int(incomplete[position]), Failure.from_json(text)
                made_up = all(has[column][n] for column in failure.attempted if column in has)
                excused = failure.lost_worker and not has.keys() >= set(failure.attempted)
                if not (made_up or excused):
                    latest[n] = max(latest.get(n, failure), failure, key=lambda each: each.time)
        return dict(sorted((latest | self.unopened).items()))

    def flawed(self) -> np.ndarray:
        """For each piece, whether a feature failed on it."""
        has = self.checkpoint.has
        return np.logical_or.reduce([has(c) & ~has(c, provisional=False) for c in self.columns])

    def about(self) -> list[About | None]:
        """For each piece; None if it has never been read."""
        about: list[About | None] = [None] * len(self.items)
        for found in self.checkpoint.gather([self.about_column], np.arange(len(self.items))):
            for n, (text,) in found.lists("json"):
                about[n] = About(**json.loads(text))
        return about

    def arrays(self, column: str, name: str, chosen: np.ndarray) -> list[np.ndarray]:
        """One list of numbers for each of the pieces at `chosen`; empty where none is stored."""
        arrays = [np.empty(0, np.uint32)] * len(chosen)
        for found in self.checkpoint.gather([column], chosen):
            values = to_numbers(found.flat(name))
            ends = to_numbers(found.records.field(name).offsets)
            bounds = (ends - ends[0]).tolist()
            for position, start, end in zip(found.positions, bounds, bounds[1:], strict=False):
                arrays[position] = values[start:end]
        return arrays
