"""A recording: one channel at one rate, read in blocks so that its length costs no memory."""

import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile

import numpy as np

from musfeat.piece import Piece

RATE = 22_050
"""Samples a second in every `Recording`, whatever its file has."""

BLOCK = 1 << 16
_IN_MEMORY_BYTES = 32 << 20


class Samples:
    """Float32 samples, a row an instant and a column a channel.

    They are decoded once; those of a long recording then lie in a temporary file.
    """

    def __init__(self, blocks: Iterable[np.ndarray], channels: int = 1) -> None:
        self.channels = channels
        self._file = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        for block in blocks:
            self._file.write(np.ascontiguousarray(block, np.float32).ravel().data)
        self._length = self._file.tell() // (4 * channels)

    def __len__(self) -> int:
        return self._length

    def between(self, start: int, stop: int) -> np.ndarray:
        """A stretch of samples, with zeros where it lies outside the recording."""
        stretch = np.zeros((stop - start, self.channels), np.float32)
        self._file.seek(max(start, 0) * 4 * self.channels)
        self._file.readinto(stretch[max(-start, 0) :].ravel().data)
        return stretch

    def blocks(self) -> Iterator[np.ndarray]:
        """All the samples, `BLOCK` at a time."""
        for start in range(0, len(self), BLOCK):
            yield self.between(start, min(start + BLOCK, len(self)))


@dataclass(eq=False, kw_only=True)
class Recording(Piece):
    """The mean of a file's channels, at `RATE`, with full scale at 1.

    `format` is the container, and `encoder` the file's own codec, rate and channels.
    """

    samples: Samples

    @property
    def seconds(self) -> float:
        return len(self.samples) / RATE
