"""The short-time Fourier transform of a recording, a few frames at a time."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.recording import RATE, Samples

# Small enough that a block of frames and its spectra fit in the processor's cache.
_WINDOWED_SAMPLES = 1 << 18


@cache
def hann(size: int) -> np.ndarray:
    """The periodic Hann window."""
    return np.hanning(size + 1)[:-1].astype(np.float32)


@cache
def _hann_times_size(size: int) -> np.ndarray:
    return hann(size) * size


def frames_of(signal: np.ndarray, size: int, hop: int) -> np.ndarray:
    """A view of a signal with one frame in each row. `sliding_window_view` takes longer."""
    signal = np.ascontiguousarray(signal)
    shape, step = ((len(signal) - size) // hop + 1, size), signal.itemsize
    return np.ndarray(shape, signal.dtype, signal, strides=(hop * step, step))


class Stft(NamedTuple):
    """Frame `i` starts at sample `i * hop`. Nothing is padded: frames lie inside the sound."""

    size: int
    hop: int

    @property
    def frame_rate(self) -> float:
        return RATE / self.hop

    @property
    def frequencies(self) -> np.ndarray:
        return np.arange(self.size // 2 + 1) * (RATE / self.size)

    @property
    def noise_gain(self) -> float:
        """The power in each bin of white noise whose mean square is 1."""
        return self.size * 3 / 8

    def windowed(self, signal: np.ndarray) -> np.ndarray:
        """The frames of a signal, one in each row, multiplied by the Hann window."""
        return frames_of(signal, self.size, self.hop) * hann(self.size)

    def magnitudes(self, signal: np.ndarray) -> np.ndarray:
        """The magnitude spectrum of each frame of a signal, one in each row."""
        # NumPy stays in single precision, which is seven times as fast, only if it divides by
        # the size. The window makes up for that. SciPy's FFT is slow to import.
        frames = frames_of(signal, self.size, self.hop) * _hann_times_size(self.size)
        return np.abs(np.fft.rfft(frames, norm="forward"))

    def hops(self, values: np.ndarray) -> np.ndarray:
        """The values in rows of one hop each."""
        return values[: len(values) // self.hop * self.hop].reshape(-1, self.hop)

    def means_of_hops(self, sums: np.ndarray) -> np.ndarray:
        """The mean over each frame, from the sum over each hop."""
        return np.convolve(sums, np.full(self.size // self.hop, 1 / self.size), "valid")


LONG = Stft(2048, 512)
"""93 ms every 23 ms: long enough to separate the notes of a chord."""

SHORT = Stft(512, 256)
"""23 ms every 12 ms: short enough to follow attacks and consonants."""


class Frames:
    """The frames of a recording and their levels. Spectra are computed only on request.

    A frame counts as sounding if it is within 80 dB of the loudest. Features ignore the others,
    such as the digital silence that pads a clip.
    """

    def __init__(self, samples: Samples, stft: Stft) -> None:
        self.samples, self.stft = samples, stft
        self.count = max((len(samples) - stft.size) // stft.hop + 1, 0)
        self.power = np.zeros(self.count)
        """The mean square of each frame."""
        for block, signal in self.blocks():
            hops = stft.hops(signal)
            self.power[block] = stft.means_of_hops(np.vecdot(hops, hops))
        self.loudest = float(self.power.max(initial=0))
        self.sounding = self.power > self.loudest * 1e-8
        if np.count_nonzero(self.sounding) < 2:
            raise Undefined("too short")

    @cached_property
    def mean_power(self) -> float:
        return float(self.power[self.sounding].mean())

    @cached_property
    def span(self) -> range:
        """The frames from the first sounding one to the last."""
        return range(int(self.sounding.argmax()), self.count - int(self.sounding[::-1].argmax()))

    def floor(self, decibels: float) -> float:
        """The power per bin of white noise that is this many decibels below the loudest frame."""
        return self.loudest * self.stft.noise_gain * 10 ** (-decibels / 10)

    def signal(self, block: slice) -> np.ndarray:
        """The samples that a block of frames covers."""
        size, hop = self.stft
        return self.samples.between(block.start * hop, (block.stop - 1) * hop + size)[:, 0]

    def blocks(self, span: range | None = None) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield blocks of frames with their samples, for the whole recording or for `span`."""
        starts = (span or range(self.count))[:: _WINDOWED_SAMPLES // self.stft.size]
        for start in starts:
            block = slice(start, min(start + starts.step, starts.stop))
            yield block, self.signal(block)

    def spectra(self, span: range | None = None) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield blocks of frames with their power spectra."""
        for block, signal in self.blocks(span):
            magnitudes = self.stft.magnitudes(signal)
            yield block, np.square(magnitudes, out=magnitudes)
