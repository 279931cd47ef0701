"""What the name of a table's file says about its format."""

from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from musfeat.files import StrPath

SUFFIXES = (".tab", ".tsv", ".csv", ".arff", ".parquet")
_COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}


class FileType(NamedTuple):
    suffix: str
    compression: str
    """".gz", ".bz2", ".xz" or nothing."""

    @classmethod
    def of(cls, path: StrPath) -> "FileType":
        name = Path(Path(path).name.lower())
        if name.suffix in _COMPRESSORS:
            return cls(Path(name.stem).suffix, name.suffix)
        return cls(name.suffix, "")

    def decompressing(self, file: BinaryIO) -> BinaryIO:
        return self._module().open(file) if self.compression else file

    def compressing(self, file: BinaryIO) -> BinaryIO:
        """Compress lightly: higher levels take many times as long on long runs of zeros."""
        if self.compression == ".gz":
            return self._module().GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0)
        level = {"preset": 1} if self.compression == ".xz" else {}
        return self._module().open(file, "wb", **level)

    def _module(self) -> Any:
        return import_module(_COMPRESSORS[self.compression])
