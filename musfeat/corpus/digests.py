"""The digests of files' pieces, kept so that a later run need not read unchanged files."""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from musfeat import __version__
from musfeat.corpus.documents import load
from musfeat.corpus.sources import File
from musfeat.files import atomic_write
from musfeat.readers import formats

SETTLED_AFTER_SECONDS = 10
"""A file that changed more recently may change again within one tick of its file system's clock."""

Digest = tuple[int, str]
"""The `line_shift` and the digest of one piece."""


class Digests:
    """A file counts as unchanged if its size, inode and times of writing and of change are.

    No program can set the time of change back, so an edit shows even if it restores the time of
    writing, as `cp -p` and `rsync` do. Windows has no such time, and there every file is read.
    """

    def __init__(self, path: Path | None = None) -> None:
        self._path = path if sys.platform != "win32" else None
        self._stored: dict[str, list] = {}
        self._current: dict[str, list] = {}
        if self._path:
            # It is only a cache: if it is absent, damaged or of another version, files are read.
            with suppress(OSError, ValueError, LookupError, TypeError):
                self._stored = dict(json.loads(self._path.read_bytes())[__version__])

    def of(self, file: File) -> list[Digest]:
        """For each piece of the file, or a `ReadError`."""
        # Taken before reading, so that an edit during the reading shows next time.
        state = _state(file) if self._path and file.in_memory is None else None
        name = f"{file.path}\0{file.member}"
        if state and (stored := self._stored.get(name)) and stored[0] == state:
            self._current[name] = stored
            return stored[1]
        digests = [(piece.line_shift, piece.digest) for piece in load(file)]
        if state:
            self._current[name] = [state, digests]
        return digests

    def save(self) -> None:
        if self._path and self._current and self._current != self._stored:
            with atomic_write(self._path) as file:
                file.write(json.dumps({__version__: self._current}).encode())


def _state(file: File) -> str | None:
    """None if it cannot be trusted. It includes the version of the reader, which cuts the file."""
    try:
        found = os.stat(file.path)  # noqa: PTH116
    except OSError:
        return None
    if time.time() - max(found.st_mtime, found.st_ctime) < SETTLED_AFTER_SECONDS:
        return None
    times = f"{found.st_mtime_ns} {found.st_ctime_ns}"
    return f"{found.st_size} {found.st_ino} {times} {formats.version(file.suffix)}"
