"""A recording: one channel at one rate, read in blocks so that its length costs no memory."""

import weakref
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from tempfile import SpooledTemporaryFile

import numpy as np

from musfeat.piece import Piece

RATE = 22_050
"""Samples a second in every `Recording`, whatever its file has."""

MIN_SECONDS = 0.12
"""Enough for two frames, and so for a change."""

BLOCK = 1 << 16
_IN_MEMORY_BYTES = 32 << 20
# 80 dB below full scale, which is just above the dither of 16 bits.
_SILENT_BELOW = 1e-4
_QUICK_LOOK = 256


def is_audible(block: np.ndarray) -> bool:
    """Whether any channel moves by more than silence does."""
    # The start of the block nearly always settles it.
    parts = (block[:_QUICK_LOOK], block) if len(block) else ()
    return any(np.ptp(part, axis=0).max() > 2 * _SILENT_BELOW for part in parts)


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
        self._first, self._length = 0, self._file.tell() // (4 * channels)
        self._whole: Samples | None = None

    def __len__(self) -> int:
        return self._length

    def between(self, start: int, stop: int) -> np.ndarray:
        """A stretch of samples, with zeros where it lies outside the recording."""
        is_inside = start >= 0 and stop <= len(self)
        stretch = (np.empty if is_inside else np.zeros)((stop - start, self.channels), np.float32)
        self._file.seek((self._first + max(start, 0)) * 4 * self.channels)
        self._file.readinto(stretch[max(-start, 0) : max(len(self) - start, 0)].ravel().data)
        return stretch

    def excerpt(self, start: int, stop: int) -> "Samples":
        """Those of the samples that lie in a stretch, without copying them."""
        kept, part = range(len(self))[max(start, 0) : max(stop, 0)], copy(self)
        part._first, part._length = self._first + kept.start, len(kept)
        part._whole = self  # whose end closes the file
        return part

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
    file_rate: int = RATE
    """The sample rate of the file, before it was converted."""

    @property
    def seconds(self) -> float:
        return len(self.samples) / RATE

    @property
    def has_sound(self) -> bool:
        """Whether it is long and loud enough to measure. One that was read always is."""
        return self.seconds >= MIN_SECONDS and any(map(is_audible, self.samples.blocks()))

    def excerpt(self, start: float, stop: float) -> "Recording":
        """What there is of the recording between two times in seconds."""
        return replace(self, samples=self.samples.excerpt(round(start * RATE), round(stop * RATE)))
