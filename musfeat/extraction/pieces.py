"""Reading the pieces of some sources for a command that wants the pieces themselves."""

import pickle
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from musfeat.batch.limits import Limits
from musfeat.batch.records import Batch, pack
from musfeat.batch.worker import Job
from musfeat.corpus.items import Item, Loader, chosen_item
from musfeat.corpus.labelling import Labelling, members, members_of
from musfeat.corpus.sources import Source
from musfeat.errors import MusfeatError, NotMusic, ReadError
from musfeat.extraction.reading import Reading
from musfeat.piece import Document, Piece
from musfeat.progress import Progress, counted, log, silent


class NamedPiece(NamedTuple):
    id: str
    label: str
    """Empty if it has none."""
    piece: Piece


def named_pieces(
    sources: list[Source],
    reading: Reading,
    limits: Limits | None,
    *,
    label: str | None = None,
    piece: str | None = None,
    notices: bool = False,
    at_most: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Iterator[NamedPiece]:
    """What `read_pieces` gives. They are read in workers, or without `limits` in this process."""
    labelling, items = Labelling("label", label, sources), members_of(sources, progress)

    def read(chosen: list[Item]) -> Iterator[Piece | ReadError]:
        return _in_workers(chosen, reading, limits) if limits else _here(chosen, reading)

    chosen: Sequence[int] = range(len(items))
    fields: list[dict[str, str] | None] = [None] * len(items)
    if labelling.needs_reading or any(s.corpus and "field:" in s.corpus.label for s in sources):
        # Reading twice keeps no piece in memory, and is quick beside what is done with them.
        fields = [getattr(each, "fields", None) for each in read(items)]
        chosen = members(items, fields)
    if at_most is not None and len(chosen) > at_most:
        log.info("reading a sample of %s of %s", f"{at_most:,}", counted(len(chosen), "piece"))
        chosen = sorted(random.Random(seed).sample(chosen, at_most))
    items = [items[n] for n in chosen]
    found = labelling.values(items, [fields[n] or {} for n in chosen])
    labels = {item.id: name for item, name in zip(items, found, strict=True)}
    if piece is not None:
        items = [chosen_item(items, piece, sources)]
    given = failed = 0
    for done, (item, result) in enumerate(zip(items, read(items), strict=True), 1):
        if isinstance(result, Piece):
            given += 1
            for text, line in result.notices if notices else ():
                log.warning("%s: %s", item.where(line), text)
            yield NamedPiece(item.id, labels[item.id], result)
        elif len(items) == 1:
            raise MusfeatError(f"{item.where(result.line)}: {result}")
        elif not isinstance(result, NotMusic):
            failed += 1
            log.warning("%s: %s; left out", item.where(result.line), result)
        progress("pieces", done, len(items))
    if not given:
        raise MusfeatError(f"nothing could be read ({counted(failed, 'piece')} failed)")


def one_piece(
    sources: list[Source], piece: str | None, doing: str, reading: Reading, limits: Limits | None
) -> tuple[Item, Piece]:
    """The piece that `--piece` names. By default it is the first, and the user is told so."""
    items = members_of(sources, silent)
    item = chosen_item(items, "1" if piece is None else piece, sources)
    if piece is None and len(items) > 1:
        held = counted(len(items), "piece")
        log.info("%s %s, the first of %s; --piece takes another", doing, item.id, held)
    (result,) = _in_workers([item], reading, limits) if limits else _here([item], reading)
    if isinstance(result, ReadError):
        raise MusfeatError(f"{item.where(result.line)}: {result}")
    return item, result


def _here(items: list[Item], reading: Reading) -> Iterator[Piece | ReadError]:
    load = Loader()
    for item in items:
        try:
            yield reading(load(item).document)
        except ReadError as error:
            yield error


@dataclass
class _ReadingWork:
    """A worker's job here is to read a document and send back the piece, or the error."""

    reading: Reading
    is_built_in = True

    def prepare(self) -> None:
        """Nothing to load."""

    def __call__(self, jobs: list[Job]) -> list[Batch]:
        return pack((job.key, {"piece": {"bytes": self._pickled(*job.arguments)}}) for job in jobs)

    def _pickled(self, document: Document) -> np.ndarray:
        try:
            result: Piece | ReadError = self.reading(document)
        except ReadError as error:
            result = error
        return np.frombuffer(pickle.dumps(result, pickle.HIGHEST_PROTOCOL), np.uint8)


def _in_workers(items: list[Item], reading: Reading, limits: Limits) -> Iterator[Piece | ReadError]:
    """In order. A piece that hangs or crashes its worker costs only itself."""
    from musfeat.batch.pool import Workers

    results: dict[str, Piece | ReadError] = {}

    def jobs() -> Iterator[Job]:
        load = Loader()
        for item in items:
            try:
                document = load(item).document
                yield Job(item.id, len(document.data), (document,))
            except ReadError as error:
                results[item.id] = error

    with Workers(_ReadingWork(reading), jobs(), len(items), limits) as workers:
        steps = iter(workers)
        for item in items:
            while item.id not in results:
                step = next(steps)
                results.update(pair for batch in step.batches for pair in _unpickled(batch))
                results.update((job.key, ReadError(reason)) for job, reason in step.lost)
            yield results.pop(item.id)


def _unpickled(batch: Batch) -> Iterator[tuple[str, Piece | ReadError]]:
    lengths, data = batch.columns["piece"]["bytes"]
    for key, own in zip(batch.keys, np.split(data, np.cumsum(lengths)[:-1]), strict=True):
        yield key, pickle.loads(own.data)
