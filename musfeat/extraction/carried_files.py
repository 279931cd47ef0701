"""The files of `kernels:FILE` and `patterns:FILE`, carried in a table's header.

This lets `--like` and `predict` work from any folder, even if the file has been moved or replaced.
"""

import atexit
import base64
import hashlib
import shutil
import tempfile
import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from musfeat.errors import MusfeatError
from musfeat.files import atomic_write, read_bytes

PREFIXES = ("kernels", "patterns")
_MOST_BYTES = 20_000_000
_MOST_PACKED = 400_000
"""A larger file stays where it is, and is found by the name that it was given."""


def pack(names: Iterable[str]) -> dict[str, str]:
    """For each feature that names a file, that file compressed and encoded as text."""
    files = {}
    for name in names:
        prefix, _, path = name.partition(":")
        if prefix.lower() in PREFIXES and path and len(data := read_bytes(path)) <= _MOST_BYTES:
            files[name] = base64.b64encode(zlib.compress(data)).decode()
    return {name: text for name, text in files.items() if len(text) <= _MOST_PACKED}


def unpack(name: str, text: str, checkpoint: Path | None, table: str) -> str:
    """Put a file into the checkpoint, where workers find it, and give its feature name there."""
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(text), _MOST_BYTES)
    except (ValueError, TypeError, zlib.error):
        raise MusfeatError(
            f"{table}: the copy of {name} in its header is damaged; name that with --features"
        ) from None
    prefix, _, original = name.partition(":")
    folder = checkpoint or scratch_folder()
    path = folder / f"carried-{hashlib.sha256(data).hexdigest()[:16]}{Path(original).suffix}"
    if not path.exists():
        with atomic_write(path) as file:
            file.write(data)
    return f"{prefix}:{path}"


@cache
def scratch_folder() -> Path:
    """A folder that is removed when the process ends, for work that has no checkpoint."""
    folder = tempfile.mkdtemp(prefix="musfeat-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
