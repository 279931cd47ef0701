"""Which of a source's files are meant, where scores, recordings and texts lie together."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from musfeat.corpus.documents import load
from musfeat.corpus.in_memory import InMemory
from musfeat.corpus.sources import File, Source
from musfeat.errors import MusfeatError, NotMusic, ReadError
from musfeat.piece import Kind
from musfeat.progress import counted, log
from musfeat.tables.names import SUFFIXES, FileType
from musfeat.tables.table import MemoryTable

NOUNS: dict[Kind, str] = {"score": "score file", "audio": "recording", "lyrics": "text file"}

_SHEETS = (".csv", ".tsv")
_MOSTLY_NOT_MUSIC = (*_SHEETS, ".md")
_PAPERWORK = re.compile(
    r"(^|/)(read[ _-]?me|licen[cs]e|copying|attribution)[^/]*\.(txt|md)$", re.IGNORECASE
)
_STRAY_TEXTS_SHARE = 1 / 3


def choose_kind(sources: Sequence[Source], allowed: Sequence[Kind]) -> tuple[Kind, list[Source]]:
    """The one kind among `allowed` that the sources hold, and the sources with only its files."""
    files = [file for source in sources for file in _without_paperwork(source)]
    found = Counter(_kind(file) for file in files if file.suffix not in _MOSTLY_NOT_MUSIC)
    if not found.keys() & set(allowed):
        found += Counter(_kind(f) for f in files if f.suffix in _SHEETS and _has_lyrics(f))
    if not found:
        found = Counter(_kind(file) for file in files if file.suffix not in _SHEETS)
    where = ", ".join(source.name for source in sources)
    held = " and ".join(counted(count, NOUNS[kind]) for kind, count in found.items())
    kinds = [kind for kind in allowed if kind in found]
    if not kinds:
        wanted = " or ".join(f"{NOUNS[kind]}s" for kind in allowed)
        remedy = "check the path and the options" if held else "name a CSV's column text"
        raise MusfeatError(f"{where} holds no {wanted}{held and f', but {held}'}; {remedy}")
    if len(kinds) > 1 and 0 < found["lyrics"] <= _STRAY_TEXTS_SHARE * found.total():
        kinds = [kind for kind in kinds if kind != "lyrics"]
    if len(kinds) > 1:
        choices = " or ".join(f"--kind {kind}" for kind in kinds)
        raise MusfeatError(f"{where} mixes {held}; choose with {choices}")
    for kind in found.keys() - set(kinds):
        remedy = f"; --kind {kind} takes them" if kind in allowed else ""
        log.info("left out %s%s", counted(found[kind], NOUNS[kind]), remedy)
    return kinds[0], [
        replace(source, files=[f for f in _without_paperwork(source) if _kind(f) == kinds[0]])
        for source in sources
    ]


def is_table(source: str, columns: Collection[str] = ()) -> bool:
    """Whether a source is a table of features rather than music.

    A CSV file may hold either features or song texts. It is a table if it has one of the
    expected `columns`, or, when none are expected, if it has no song texts.
    """
    if isinstance(source, MemoryTable):
        return True
    suffix = FileType.of(source).suffix
    if suffix not in SUFFIXES or isinstance(source, InMemory) or Path(source).is_dir():
        return False
    if suffix not in _SHEETS or FileType.of(source).compression:
        return True
    if not columns:
        return not _has_lyrics(File(Path(source).name, source))
    from musfeat.tables.read import read_columns

    try:
        return any(column.name in columns for column in read_columns(source))
    except MusfeatError:
        return False


def _kind(file: File) -> Kind:
    return file.format.kind


def _without_paperwork(source: Source) -> list[File]:
    return [file for file in source.files if source.loose or not _PAPERWORK.search(file.name)]


def _has_lyrics(sheet: File) -> bool:
    try:
        load(sheet)
    except ReadError as error:
        return not isinstance(error, NotMusic)
    return True
