"""The short-time Fourier transform of a recording, a few frames at a time."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from musfeat.recording import RATE, Samples

# Few enough that a block of frames and what is made of it stay in the processor's cache.
_WINDOWED_SAMPLES = 1 << 17


@cache
def hann(size: int) -> np.ndarray:
    """The periodic Hann window."""
    return np.hanning(size + 1)[:-1].astype(np.float32)


class Stft(NamedTuple):
    """Frame `i` is centred on sample `i * hop`, with zeros beyond the ends of the recording."""

    size: int
    hop: int

    @property
    def frame_rate(self) -> float:
        return RATE / self.hop

    @property
    def frequencies(self) -> np.ndarray:
        return np.fft.rfftfreq(self.size, 1 / RATE)

    def frame_count(self, samples: Samples) -> int:
        return 1 + len(samples) // self.hop

    def blocks(self, start: int, stop: int) -> Iterator[slice]:
        """A range of frames, cut into stretches of a size that is quick to work on."""
        step = _WINDOWED_SAMPLES // self.size
        return (slice(first, min(first + step, stop)) for first in range(start, stop, step))

    def signal(self, samples: Samples, frames: slice) -> np.ndarray:
        """The samples that some frames cover."""
        start = frames.start * self.hop - self.size // 2
        return samples.between(start, (frames.stop - 1) * self.hop + self.size // 2)[:, 0]

    def windowed(self, signal: np.ndarray) -> np.ndarray:
        """The frames of a signal under the window, a row each."""
        return sliding_window_view(signal, self.size)[:: self.hop] * hann(self.size)

    def magnitudes(self, signal: np.ndarray) -> np.ndarray:
        """The magnitude spectra of a signal, a row a frame."""
        # Twice as fast as NumPy's, but too slow to import for listing the features.
        from scipy.fft import rfft

        return np.abs(rfft(self.windowed(signal), overwrite_x=True))


LONG = Stft(2048, 512)
"""93 ms every 23 ms: long enough to part the notes of a chord."""

SHORT = Stft(512, 256)
"""23 ms every 12 ms: short enough to follow attacks and consonants."""
