"""Bytes to text, and files that appear whole or not at all."""

import errno
import glob
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from musfeat.errors import MusfeatError, wrong_kind

StrPath = str | os.PathLike[str]

_ABANDONED_AFTER_SECONDS = 3600


def as_strings(paths: StrPath | Iterable[StrPath], name: str = "a path") -> tuple[str, ...]:
    """One path or several, as the functions of the API take them. `name` is for the error."""
    several = (
        list(paths)
        if isinstance(paths, Iterable) and not isinstance(paths, str | bytes)
        else [paths]
    )
    for wrong in (path for path in several if not isinstance(path, str | os.PathLike)):
        raise wrong_kind(name, wrong, "text or a path, or a list of them")
    return tuple(os.fspath(path) for path in several)  # type: ignore[arg-type]


def decode(data: bytes) -> str:
    """The text of a file in Unicode or a Western code page, with line ends as "\\n"."""
    from charset_normalizer import from_bytes

    # Notation is no prose: left free, the detector rejects it or takes one accent for Urdu.
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"],
        threshold=100,
        steps=1,
        chunk_size=1,
        preemptive_behaviour=False,
    ).best()
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: StrPath) -> bytes:
    """The content of a file that the user named, or an error that names it."""
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise MusfeatError(f"{path}: {error.strerror}; check the path") from None


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """Write under a temporary name, sync and rename. On an error the old file is untouched."""
    target = Path(path)
    temporary = target.parent / f".{target.name}.{os.urandom(6).hex()}.tmp"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise MusfeatError(
            f"cannot write {target}: {error.strerror or error}; earlier files are intact"
        ) from error


@contextmanager
def unless_deleted() -> Iterator[None]:
    """Leave the block quietly if its file has been deleted. On NFS that is a stale handle."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.ESTALE):
            raise


def remove_abandoned(folder: Path, name: str = "") -> None:
    """Remove what killed runs left half written there: for one file's name, or for all."""
    for path in folder.glob(f".{glob.escape(name) or '*'}.{'?' * 12}.tmp"):
        with unless_deleted():
            if time.time() - path.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                path.unlink()
