"""The documents in a file, each with a digest of its content."""

import hashlib
import os
import zipfile
import zlib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from musfeat.corpus.sources import File
from musfeat.errors import ReadError
from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.readers.formats import MAX_FILE_BYTES, Excerpt

MAX_PACKED_RECORDING_BYTES = 2 << 30
"""A recording in an archive is unpacked in memory."""


class Loaded(NamedTuple):
    document: Document
    line_shift: int
    digest: str


def load(file: File) -> list[Loaded]:
    """The file's pieces in order, unread, or a `ReadError`."""
    if file.in_memory is not None:
        document = file.in_memory.document
        return [Loaded(document, 0, hashlib.sha256(document.data).hexdigest())]
    suffix, format = file.suffix, file.format
    try:
        if file.member:
            limit = MAX_PACKED_RECORDING_BYTES if format.kind == "audio" else MAX_FILE_BYTES
            data = _unpacked(file, limit)
        else:
            with open(file.path, "rb", buffering=0) as stream:  # noqa: PTH123
                if format.kind == "audio":
                    digest = hashlib.file_digest(stream, "sha256").hexdigest()
                    return [Loaded(Document(suffix, b"", Path(file.path)), 0, digest)]
                _check_size(os.fstat(stream.fileno()).st_size, MAX_FILE_BYTES)
                data = stream.read()
    except OSError as error:
        raise ReadError(f"cannot be opened: {error.strerror or error}") from None
    excerpts = formats.split(suffix, data) if format.several else [Excerpt(data)]
    return [
        Loaded(Document(suffix, each.data), each.line_shift, hashlib.sha256(each.data).hexdigest())
        for each in excerpts
    ]


def _unpacked(file: File, limit: int) -> bytes:
    try:
        archive = _archive(file.path, Path(file.path).stat().st_mtime_ns)
        _check_size(archive.getinfo(file.member).file_size, limit)
        return archive.read(file.member)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError):
        raise ReadError("damaged in its archive") from None
    except RuntimeError:
        raise ReadError("encrypted, or packed by a rare method; unpack the archive") from None


@lru_cache(maxsize=1)
def _archive(path: str, modified: int) -> zipfile.ZipFile:
    return zipfile.ZipFile(path)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise ReadError(f"larger than {limit >> 20:,} MB; split the file")
