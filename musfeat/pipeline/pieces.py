"""Reading the pieces of some sources one by one, in this process."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from musfeat.corpus.items import Loader
from musfeat.corpus.kinds import choose_kind
from musfeat.corpus.labelling import Labelling, members, members_of
from musfeat.corpus.sources import as_arguments, find_sources
from musfeat.errors import MusfeatError, NotMusic, ReadError
from musfeat.files import StrPath
from musfeat.piece import KINDS, Kind, Piece
from musfeat.progress import Progress, counted, log, silent
from musfeat.readers import formats
from musfeat.readers.formats import ReadOptions


class NamedPiece(NamedTuple):
    id: str
    label: str
    """Empty if it has none."""
    piece: Piece


def read_pieces(
    sources: StrPath | Sequence[StrPath],
    *,
    corpora: StrPath | None = None,
    label: str | None = None,
    kind: Kind | None = "score",
    reader: str = "musfeat",
    notices: bool = False,
    at_most: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Iterator[NamedPiece]:
    """The pieces in order. Those that cannot be read are logged and left out.

    `kind` None takes whichever the sources hold. With `notices`, what a reader passed over is
    logged too. Of more pieces than `at_most`, a sample drawn with `seed` is read.
    It is an error if nothing can be read.
    """
    found = find_sources(as_arguments(sources), corpora)
    _, found = choose_kind(found, [kind] if kind else KINDS)
    labelling, items = Labelling("label", label, found), members_of(found, progress)
    options, load = ReadOptions(reader), Loader()

    def read(n: int) -> Piece | ReadError:
        try:
            return formats.read(load(items[n]).document, options)
        except ReadError as error:
            return error

    chosen: Sequence[int] = range(len(items))
    fields: list[dict[str, str] | None] = [None] * len(items)
    if labelling.needs_reading or any(s.corpus and "field:" in s.corpus.label for s in found):
        # Reading twice keeps no piece in memory, and takes less than anything done with them.
        fields = [getattr(read(n), "fields", None) for n in chosen]
        chosen = members(items, fields)
    if at_most is not None and len(chosen) > at_most:
        log.info("reading a sample of %s of %s", f"{at_most:,}", counted(len(chosen), "piece"))
        chosen = sorted(random.Random(seed).sample(chosen, at_most))
    labels = labelling.values([items[n] for n in chosen], [fields[n] or {} for n in chosen])
    failures: list[str] = []
    given = 0
    for done, (n, name) in enumerate(zip(chosen, labels, strict=True), 1):
        piece = read(n)
        if isinstance(piece, Piece):
            given += 1
            for text, line in piece.notices if notices else ():
                log.warning("%s: %s", items[n].where(line), text)
            yield NamedPiece(items[n].id, name, piece)
        elif len(chosen) == 1:
            raise MusfeatError(f"{items[n].where(piece.line)}: {piece}")
        elif not isinstance(piece, NotMusic):
            failures.append(items[n].id)
            log.warning("%s: %s; left out", items[n].where(piece.line), piece)
        progress("pieces", done, len(chosen))
    if not given:
        raise MusfeatError(f"nothing could be read ({counted(len(failures), 'piece')} failed)")
