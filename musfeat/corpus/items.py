"""The pieces of some sources, listed with their ids but not yet read."""

import os
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from musfeat.corpus.digests import Digests
from musfeat.corpus.documents import Loaded, load
from musfeat.corpus.sources import BUNDLED, File, Source
from musfeat.errors import MusfeatError, NotMusic, ReadError, UsageError, suggestion
from musfeat.outputs import note_inputs
from musfeat.progress import Progress, counted, silent


class Item(NamedTuple):
    id: str
    source: Source
    file: File
    number: int
    """From 1 in a file that holds several pieces, and otherwise 0."""
    line_shift: int = 0
    digest: str = ""
    error: ReadError | None = None
    """Why its file could not even be opened or cut into pieces."""

    def where(self, line: int = 0) -> str:
        """The place for a message, given a line of the piece's own document."""
        noun = "tune" if self.file.suffix == ".abc" else "piece"
        number = f", {noun} {self.number}" if self.number else ""
        bundled = self.source.corpus or self.source.name.startswith(BUNDLED)
        return f"{self.file.name if bundled else self.file}{number}" + (
            f", line {line + self.line_shift}" if line else ""
        )


class Shard(NamedTuple):
    """Share `number` out of `of`. A piece stays in its share when others are added."""

    number: int = 0
    of: int = 1

    @classmethod
    def parse(cls, text: str) -> "Shard":
        number, _, count = (word.strip() for word in text.partition("/"))
        if not (number.isdecimal() and count.isdecimal() and int(number) < int(count)):
            raise UsageError(f"--shard {text} is not I/N with I from 0 to N-1, as in 0/8")
        return cls(int(number), int(count))

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"

    def holds(self, id: str) -> bool:
        # Multiplied, since the low bits of a CRC repeat over ids that count upwards.
        mixed = zlib.crc32(id.encode(errors="replace")) * 0x9E3779B1 & 0xFFFFFFFF
        return mixed * self.of >> 32 == self.number


def list_items(
    sources: Sequence[Source],
    shard: Shard | None = None,
    progress: Progress = silent,
    digests: Digests | None = None,
) -> list[Item]:
    """The pieces in order. A shard does not open the files that belong to others."""
    named, digests = _named_files(sources), digests or Digests()
    items: list[Item] = []
    for done, (name, source, file) in enumerate(named, 1):
        if not shard or file.format.several or shard.holds(name):
            items += [
                i for i in _items(name, source, file, digests) if not shard or shard.holds(i.id)
            ]
        if done % 64 == 0 or done == len(named):
            progress("files", done, len(named))
    note_inputs({item.file.path for item in items})
    return items


def chosen_item(items: Sequence[Item], piece: str, sources: Sequence[Source]) -> Item:
    """The item that has the id `piece`, or that place, counting from 1."""
    by_id = {item.id: item for item in items}
    if piece in by_id:
        return by_id[piece]
    if piece.isdecimal() and 1 <= int(piece) <= len(items):
        return items[int(piece) - 1]
    where = ", ".join(source.name for source in sources)
    if not items:
        raise MusfeatError(f"{where} holds no piece; check the path")
    raise MusfeatError(
        f"{where} has {counted(len(items), 'piece')}, and none is {piece}; "
        f"{suggestion(piece, by_id)}"
    )


def _items(name: str, source: Source, file: File, digests: Digests) -> Iterator[Item]:
    try:
        pieces = digests.of(file)
    except ReadError as error:
        if not (isinstance(error, NotMusic) and file.format.several):
            yield Item(name, source, file, 0, error=error)
        return
    if len(pieces) == 1:
        yield Item(name, source, file, 0, *pieces[0])
        return
    for number, piece in enumerate(pieces, 1):
        yield Item(f"{name}#{number}", source, file, number, *piece)


def _named_files(sources: Sequence[Source]) -> list[tuple[str, Source, File]]:
    """Each file once, with a unique name. If two names clash, all start with their source's."""
    files = [(source, file) for source in sources for file in source.files]
    if len(sources) > 1:
        once: dict[tuple[str, str], tuple[Source, File]] = {}
        for source, file in files:
            place = os.path.abspath(file.path) if file.path else file.name  # noqa: PTH100
            once.setdefault((place, file.member), (source, file))
        files = list(once.values())
    names = [file.name for _, file in files]
    if len(sources) > 1 and len(set(names)) < len(names):
        prefixes = {source: short_name(source) for source in sources}
        if len(set(prefixes.values())) < len(prefixes):
            prefixes = {source: Path(source.name).as_posix() for source in sources}
        names = [f"{prefixes[source]}/{file.name}" for source, file in files]
    named: dict[str, tuple[str, Source, File]] = {}
    for name, (source, file) in zip(names, files, strict=True):
        while name in named:
            name += "~"
        named[name] = (name, source, file)
    return list(named.values())


def short_name(source: Source) -> str:
    """The name of a source's corpus, folder or archive."""
    if source.corpus or (source.files and not source.files[0].path):
        return source.name
    path = Path(source.name.removeprefix(BUNDLED)).resolve()
    return (path.parent if source.loose else path).name.removesuffix(".zip")


class Loader:
    """Loads the documents of items. Consecutive items from one file open it only once."""

    def __init__(self) -> None:
        self._file: File | None = None
        self._by_digest: dict[str, Loaded] = {}

    def __call__(self, item: Item) -> Loaded:
        if item.error:
            raise item.error
        if item.file != self._file:
            self._by_digest = {piece.digest: piece for piece in load(item.file)}
            self._file = item.file
        if item.digest not in self._by_digest:
            raise ReadError("changed during the run; run again")
        return self._by_digest[item.digest]
