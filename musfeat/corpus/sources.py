"""From what the user calls a SOURCE to the files below it."""

import os
import sys
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from musfeat.corpus.in_memory import InMemory, held, is_music
from musfeat.errors import MusfeatError, UsageError, suggestion, wrong_kind
from musfeat.files import StrPath, decode
from musfeat.piece import IN_MEMORY, Piece
from musfeat.progress import examples
from musfeat.readers.formats import FORMATS, Format
from musfeat.tables.table import MemoryTable

if TYPE_CHECKING:
    from musfeat.corpus.named import Corpus

STANDARD_INPUT = "-"
BUNDLED = "music21:"

Sources = StrPath | Piece | Iterable[Any]
"""A path, a corpus's name, a music21 stream or a `Score`; or a list, Series or mapping of them."""


class File(NamedTuple):
    name: str
    """The path below the source, with forward slashes and composed accents."""
    path: str
    """On disk; for a member of an archive, the archive's."""
    member: str = ""
    in_memory: InMemory | None = None
    """If the piece is an object, and has no path."""

    @property
    def suffix(self) -> str:
        return self.name[self.name.rfind(".") :].lower() if self.in_memory is None else IN_MEMORY

    @property
    def format(self) -> Format:
        if self.in_memory is None:
            return FORMATS[self.suffix]
        return Format(IN_MEMORY, self.in_memory.kind, "")

    def __str__(self) -> str:
        return f"{self.path}/{self.name}" if self.member else self.path or self.name


@dataclass(eq=False)
class Source:
    name: str
    files: list[File]
    """In sorted order."""
    corpus: "Corpus | None" = None
    loose: bool = False
    """Whether the user named a single file, rather than a folder or archive."""
    others: list[str] = field(default_factory=list)
    """The names of the files there that no reader takes."""


def as_arguments(sources: Sources) -> tuple[str, ...]:
    """One source or several as strings, with `-` replaced by the paths on standard input.

    A stream or a piece becomes an `InMemory` string. Its id is its key in a mapping or a Series,
    the id that `read_pieces` gave it, or else its position from 0.
    """
    arguments: list[str] = []
    ids: set[str] = set()
    for key, source in _keyed(sources):
        if isinstance(source, tuple) and hasattr(source, "piece"):
            key, source = source[0], source.piece
        if is_music(source):
            name = str(key)
            while name in ids:
                name += "~"
            ids.add(name)
            arguments += held(name, source)
        elif isinstance(source, InMemory | MemoryTable):
            arguments.append(source)
        elif not isinstance(source, str | os.PathLike):
            raise wrong_kind("a source", source, "a path, a corpus, a music21 stream or a Score")
        elif source == STANDARD_INPUT:
            lines = decode(sys.stdin.buffer.read()).replace("\0", "\n").split("\n")
            arguments += [
                line if Path(line).exists() else _typed(line) for line in lines if line.strip()
            ]
        else:
            arguments.append(str(os.fspath(source)))
    if not arguments:
        raise UsageError("no source was given; name a folder or file, or list paths after -")
    return tuple(arguments)


def keys_of(sources: Sources) -> list[object]:
    """The index of a Series of sources, or the keys of a mapping; otherwise nothing."""
    return [key for key, _ in _keyed(sources)] if hasattr(sources, "items") else []


def _keyed(sources: Any) -> Iterable[tuple[object, Any]]:
    if hasattr(sources, "columns") or hasattr(sources, "domain"):
        raise wrong_kind("sources", sources, "music rather than a table, or one column of paths")
    one = isinstance(sources, str | bytes) or is_music(sources) or hasattr(sources, "piece")
    if not hasattr(sources, "items") and (one or not isinstance(sources, Iterable)):
        return [(0, sources)]
    if isinstance(sources, Mapping) and _has_paths_as_keys(sources):
        return [(path, path) for path in sources]
    return sources.items() if hasattr(sources, "items") else enumerate(sources)


def _has_paths_as_keys(sources: Mapping[Any, Any]) -> bool:
    """As in a mapping from paths to labels, and not in one from names to pieces or their paths."""
    first = next(iter(sources.values()), None)
    is_a_file = isinstance(first, str | os.PathLike) and os.path.isfile(first)  # noqa: PTH113
    return not is_a_file and not any(map(is_music, sources.values()))


def _typed(path: str) -> str:
    return path.strip().strip('"').replace("\\", "/")


def find_sources(arguments: Sequence[str], corpora: StrPath | None = None) -> list[Source]:
    """The sources in the order given. All single files are one source, in sorted order."""
    for table in (each for each in arguments if isinstance(each, MemoryTable)):
        raise UsageError(f"{table} is a table, and this step needs the music; give its paths")
    sources, loose = [], []
    objects = [
        File(str(each), "", in_memory=each) for each in arguments if isinstance(each, InMemory)
    ]
    for argument in dict.fromkeys(each for each in arguments if not isinstance(each, InMemory)):
        if os.path.isfile(argument) and not argument.lower().endswith(".zip"):  # noqa: PTH113
            loose.append(argument)
        elif argument.startswith(BUNDLED) or (Path(argument).exists() and not _is_bare(argument)):
            sources.append(_place(argument, Path()))
        else:
            sources.append(_named(argument, corpora))
    if loose:
        source = _of_loose_files(loose)
        if not source.files:
            raise MusfeatError(f"{loose[0]} is in no format that musfeat reads; {_formats()}")
        sources.append(source)
    return [*sources, Source("the pieces in memory", objects)] if objects else sources


def _is_bare(argument: str) -> bool:
    """Whether it could be the name of a corpus as well as of a folder."""
    return Path(argument).name == argument and not Path(argument).suffix


def _named(name: str, corpora: StrPath | None) -> Source:
    from musfeat.corpus.named import named_corpora

    known = named_corpora(corpora)
    corpus = known.get(name)
    if Path(name).exists():
        # A folder of music wins over a corpus of the same name, but a folder of results does not.
        folder = _place(name, Path(), allow_empty=corpus is not None)
        own_entry = corpus and Path(corpus.folder, corpus.source).resolve().is_relative_to(
            Path(name).resolve()
        )
        if not corpus or (folder.files and not own_entry):
            return folder
    if corpus is None:
        folders = [path.name for path in Path().iterdir() if path.is_dir()]
        remedy = suggestion(name, [*known, *folders]) if _is_bare(name) else "check the path"
        raise MusfeatError(f"{name} is no file, folder or corpus; {remedy}")
    source = _place(corpus.source.replace("\\", "/"), Path(corpus.folder))
    files = [
        file
        for file in source.files
        if (not corpus.include or _matches(file, corpus.include))
        and not _matches(file, corpus.exclude)
    ]
    if not files:
        raise MusfeatError(f"corpus {name} has no files; check its include and exclude patterns")
    return Source(name, files[: corpus.first], corpus)


def _matches(file: File, patterns: str | list[str]) -> bool:
    """A pattern that names a folder takes all below it."""
    name = file.name.casefold()
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        plain = _composed(pattern).replace("\\", "/").casefold().removeprefix("./").rstrip("/")
        if fnmatchcase(name, plain) or fnmatchcase(name, f"{plain}/*"):
            return True
    return False


def _place(argument: str, base: Path, allow_empty: bool = False) -> Source:
    path = (
        bundled_path(argument)
        if argument.startswith(BUNDLED)
        else base / Path(argument).expanduser()
    )
    if path.is_dir():
        found = list(_walk(str(path)))
    elif not path.exists():
        raise MusfeatError(f"{path} is no file or folder; check the path")
    elif path.suffix.lower() == ".zip":
        found = _members(path)
    else:
        found = [File(_composed(path.name), str(path))]
    source = _source(argument, found)
    if not source.files and not allow_empty:
        raise MusfeatError(f"{argument} holds no music; {_formats()}")
    return source


def _source(name: str, found: list[File], loose: bool = False) -> Source:
    files = sorted(file for file in found if file.suffix in FORMATS)
    others = sorted(file.name for file in found if file.suffix not in FORMATS)
    return Source(name, files, loose=loose, others=others)


def _formats() -> str:
    return (
        "use files such as .abc, .krn, .musicxml, .mxl, .mid, .mei, .wav or .txt, "
        "and export MusicXML from a notation program"
    )


def bundled_path(argument: str) -> Path:
    """A folder of music21's corpus, found without importing music21."""
    spec = find_spec("music21")
    if spec is None or spec.origin is None:
        raise MusfeatError(f"{argument} needs music21; install it with pip")
    root = Path(spec.origin).parent / "corpus"
    name = argument.removeprefix(BUNDLED)
    if (root / name).exists():
        return root / name
    begun = sorted(root.glob(f"{name}.*"))
    works = [path for path in begun if path.stem == Path(name).name] or begun
    if len(names := sorted({path.stem for path in works})) > 1:
        raise MusfeatError(f"{argument} fits {len(names)} works: {examples(names)}; name one")
    if works:
        return works[0]
    folders = [
        path.name for path in sorted(root.iterdir()) if path.is_dir() and path.name[0] != "_"
    ]
    raise MusfeatError(f"music21's corpus has no {name}; {suggestion(name, folders)}")


def _walk(top: str) -> Iterator[File]:
    """All files below a folder. Links are followed, unless they lead to a folder above them."""
    pending: list[tuple[str, str, tuple[tuple[int, int], ...]]] = [(top, "", ())]
    while pending:
        folder, below, above = pending.pop()
        try:
            status = os.stat(folder)  # noqa: PTH116
            if (identity := (status.st_dev, status.st_ino)) in above and status.st_ino:
                continue
            with os.scandir(folder) as entries:
                visible = [entry for entry in entries if not _is_clutter(entry.name)]
        except OSError as error:
            shown = folder if len(folder) < 200 else f"{folder[:100]}...{folder[-60:]}"
            raise MusfeatError(
                f"the folder {shown} cannot be listed: {error.strerror}; move it out of {top}"
            ) from None
        for entry in visible:
            name = below + _composed(entry.name)
            if _is_folder(entry):
                pending.append((entry.path, f"{name}/", (*above, identity)))
            elif entry.is_symlink() or entry.is_file():
                yield File(name, entry.path)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False  # a link that leads back to itself


def _members(path: Path) -> list[File]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [info for info in archive.infolist() if not info.is_dir()]
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise MusfeatError(f"{path} is not a whole zip archive; copy or pack it again") from None
    files = []
    for info in members:
        # Without bit 11 zipfile assumes code page 437, though macOS writes UTF-8 there.
        is_unicode = info.flag_bits & 1 << 11
        name = info.filename if is_unicode else decode(info.filename.encode("cp437"), "cp437")
        name = _composed(name).replace("\\", "/").removeprefix("./")
        if not any(map(_is_clutter, name.split("/"))):
            files.append(File(name, str(path), info.filename))
    return files


def _of_loose_files(paths: list[str]) -> Source:
    """One source for files that were named singly. Names are relative to their common folder."""
    given = {os.path.abspath(path): path for path in paths}  # noqa: PTH100
    folders = {os.path.dirname(path) for path in given}  # noqa: PTH120
    same_drive = len({os.path.splitdrive(folder)[0] for folder in folders}) == 1
    common = os.path.commonpath(list(folders)) if same_drive else ""
    start = len(common.rstrip(os.sep)) + same_drive
    files = [File(_composed(full[start:]).replace(os.sep, "/"), given[full]) for full in given]
    if len(files) > 1:
        files = [file for file in files if not any(map(_is_clutter, file.name.split("/")))]
    return _source(paths[0] if len(paths) == 1 else common, files, loose=len(files) == 1)


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX" or name.endswith(".checkpoint")


def _composed(name: str) -> str:
    return name if name.isascii() else unicodedata.normalize("NFC", decode(os.fsencode(name)))
