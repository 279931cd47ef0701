"""`read_pieces`: the pieces of some sources, one by one."""

from collections.abc import Iterator

from musfeat.batch.limits import DEFAULT_TIMEOUT, Limits
from musfeat.corpus.kinds import choose_kind
from musfeat.corpus.sources import Sources, as_arguments, find_sources
from musfeat.errors import UsageError
from musfeat.extraction.pieces import NamedPiece, named_pieces
from musfeat.extraction.reading import Reading
from musfeat.files import StrPath
from musfeat.piece import KINDS, Kind
from musfeat.progress import Progress, silent
from musfeat.readers.formats import ReadOptions


def read_pieces(
    sources: Sources,
    *,
    corpora: StrPath | None = None,
    label: str | None = None,
    kind: Kind | None = "score",
    reader: str = "musfeat",
    repeats: str = "written",
    piece: str | None = None,
    notices: bool = False,
    at_most: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    timeout: float | None = None,
    progress: Progress = silent,
) -> Iterator[NamedPiece]:
    """The pieces in order. Those that cannot be read are logged and left out.

    It is an error if nothing can be read.

    Args:
        kind: None takes whichever kind the sources hold.
        repeats: "played" plays out repeats, endings and jumps.
        piece: Read only one, given by its id or its place from 1.
        notices: Also log what a reader passed over.
        at_most: If there are more pieces than this, read a sample, drawn with `seed`.
        jobs: With this or `timeout`, scores and texts are read in worker processes as by
            `extract`, so that a file that hangs or crashes the reader costs only itself.
    """
    found = find_sources(as_arguments(sources), corpora)
    kind, found = choose_kind(found, [kind] if kind else KINDS)
    limits = None
    if jobs is not None or timeout is not None:
        if kind == "audio":
            raise UsageError("recordings are read in this process; leave out jobs and timeout")
        limits = Limits.of(jobs, DEFAULT_TIMEOUT if timeout is None else timeout)
    yield from named_pieces(
        found,
        Reading.of(ReadOptions(reader), repeats if kind == "score" else "written"),
        limits,
        label=label,
        piece=piece,
        notices=notices,
        at_most=at_most,
        seed=seed,
        progress=progress,
    )
