"""The scores that features may be learned from: all that were read, or those of a table."""

from collections.abc import Iterable, Iterator

from musfeat.errors import MusfeatError
from musfeat.extraction.pieces import NamedPiece
from musfeat.features.identity import fingerprint
from musfeat.files import StrPath
from musfeat.progress import counted, examples, log


def training_pieces(pieces: Iterable[NamedPiece], table: StrPath | None) -> Iterator[NamedPiece]:
    """The pieces that have a row in the table; without a table, all.

    They are matched by fingerprint, so the files may have been moved or renamed.
    """
    if table is None:
        yield from pieces
        return
    wanted = _ids_by_fingerprint(table)
    absent = dict(wanted)
    for named in pieces:
        if (own := fingerprint(named.piece)) in wanted:
            absent.pop(own, None)
            yield named
    if len(absent) == len(wanted):
        raise MusfeatError(f"no piece of {table} is in these sources; name those that it came from")
    if absent:
        names = examples(list(absent.values()))
        log.warning("the sources lack %s of %s: %s", counted(len(absent), "piece"), table, names)


def _ids_by_fingerprint(table: StrPath) -> dict[str, str]:
    from musfeat.tables.read import StoredTable

    texts = StoredTable(table).whole(only=("id", "fingerprint")).texts
    if not any(fingerprints := texts.get("fingerprint", [])):
        raise MusfeatError(f"{table} has no fingerprints; name a table from extract or split")
    pairs = zip(fingerprints, texts.get("id", fingerprints), strict=True)
    return {own: id for own, id in pairs if own}
