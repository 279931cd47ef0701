"""Bytes to text, and files that appear whole or not at all."""

import codecs
import errno
import glob
import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from musfeat.errors import MusfeatError, wrong_kind
from musfeat.outputs import check_replaceable, note_inputs

StrPath = str | os.PathLike[str]

_ABANDONED_AFTER_SECONDS = 3600
# The detector knows neither UTF-16 nor UTF-32. They start with a mark, or with half zeros.
_WIDE_UNICODE = re.compile(
    rb"(?P<utf_32_le>\xff\xfe\0\0)|(?P<utf_32_be>\0\0\xfe\xff)"
    rb"|(?P<utf_16_le>\xff\xfe|(?:[^\0]\0){4})|(?P<utf_16_be>\xfe\xff|(?:\0[^\0]){4})"
)
# Files that go by these names are written by Windows, in its larger versions of them.
_SUPERSETS = {"iso8859-1": "cp1252", "shift_jis": "cp932", "euc_kr": "cp949", "gb2312": "gb18030"}


def as_strings(paths: StrPath | Iterable[StrPath], name: str = "a path") -> tuple[str, ...]:
    """One path or several, as the functions of the API take them. `name` is for the error."""
    several = (
        list(paths)
        if isinstance(paths, Iterable) and not isinstance(paths, str | bytes)
        else [paths]
    )
    for wrong in (path for path in several if not isinstance(path, str | os.PathLike)):
        raise wrong_kind(name, wrong, "text or a path, or a list of them")
    return tuple(os.fspath(path) for path in several)


def decode(data: bytes, declared: str = "") -> str:
    """The text of a file in any usual encoding, with line ends as "\\n"."""
    text = data.decode(encoding_of(data, declared), "replace").removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def encoding_of(data: bytes, declared: str = "") -> str:
    """Unicode if the bytes are that, else the declared code page, else the detector's choice.

    Unicode comes first because editors save a file as UTF-8 without changing what it declares.
    """
    if wide := _WIDE_UNICODE.match(data):
        return str(wide.lastgroup)
    if is_utf8(data):
        return "iso2022_jp" if b"\x1b" in data and _is_jis(data) else "utf-8"
    from chardetng_py import detect

    name = _code_page(declared) or codecs.lookup(detect(data)).name
    return _SUPERSETS.get(name, name)


def _is_jis(data: bytes) -> bool:
    """Japanese mail and older editors write ASCII bytes, with escapes around the Japanese."""
    return data.isascii() and b"\x1b$B" in data


def is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False


def _code_page(declared: str) -> str:
    """Python's name for a declared code page, or "" if it is unknown or cannot be right."""
    try:
        b"a".decode(declared)
    except (LookupError, ValueError):
        return ""
    name = codecs.lookup(declared).name
    return "" if re.search("ascii|utf|escape|idna|punycode", name) else name


def read_bytes(path: StrPath) -> bytes:
    """The content of a file that the user named, or an error that names it."""
    note_inputs([path])
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise MusfeatError(f"{path}: {error.strerror}; check the path") from None


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """Write under a temporary name, sync and rename. On an error the old file is untouched."""
    check_replaceable(path)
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
