"""Statistics of the envelopes of frequency bands over a few seconds, which tell textures apart.

Arrays have a row for each `SHORT` frame, at most `WINDOW` rows, and a column for each band.
"""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np

from musfeat.sound.stft import SHORT, Frames

WINDOW = 512
"""The number of frames in a texture window: six seconds."""

PERCENTILES = (10, 50, 90)
RATES = (0.5, 1, 2, 4, 8, 16, 32)
"""Modulation frequencies in hertz, each the middle of an octave."""

SCALES = range(-5, 6)
"""Ripples across the bands, from broad (0) to fine. Those below 0 move up in frequency."""


def windows(frames: Frames) -> Iterator[slice]:
    """Cut the sounding span into equal windows of at most `WINDOW` frames. Skip silent windows."""
    span = frames.span
    edges = np.linspace(span.start, span.stop, -(-len(span) // WINDOW) + 1).astype(int)
    stretches = (slice(start, stop) for start, stop in pairwise(edges.tolist()))
    return (stretch for stretch in stretches if frames.sounding[stretch].any())


def pooled(values: np.ndarray, bands: int) -> np.ndarray:
    """Average groups of neighbouring columns, leaving `bands` columns."""
    return values.reshape(len(values), bands, -1).mean(axis=2)


def percentiles(levels: np.ndarray) -> np.ndarray:
    """The `PERCENTILES` of each band, by nearest rank."""
    return np.sort(levels, axis=0)[[round(p / 100 * (len(levels) - 1)) for p in PERCENTILES]]


def moments(levels: np.ndarray) -> np.ndarray:
    """Deviation, skew, kurtosis, and correlation with the band two above (below, for the top two).

    Skew and kurtosis have long tails, and are compressed by the inverse hyperbolic sine. A tenth
    of a decibel is added to the deviation that scales them, so that a steady band has zeros.
    """
    deviation = levels.std(axis=0)
    scores = (levels - levels.mean(axis=0)) / (deviation + 0.1)
    squares = scores * scores
    skew, kurtosis = (squares * scores).mean(axis=0), (squares * squares).mean(axis=0)
    correlation = (scores * np.hstack([scores[:, 2:], scores[:, -4:-2]])).mean(axis=0)
    return np.array([deviation, np.arcsinh(skew), np.arcsinh(kurtosis), correlation])


def modulation_depths(envelopes: np.ndarray, bands: int) -> np.ndarray:
    """How strongly each group of bands fluctuates at each of `RATES`, in decibels of its mean."""
    mean = envelopes.mean(axis=0)
    power = np.abs(_over_time(envelopes / mean - 1)) ** 2 / (WINDOW * len(envelopes))
    return 10 * np.log10(pooled(_rate_bank() @ power, bands) + 1e-5)


def ripples(levels: np.ndarray) -> np.ndarray:
    """Decibels of the two-dimensional spectrum of the levels, at each of `RATES` and `SCALES`."""
    over_time = _over_time(levels - levels.mean(axis=0))
    bins = 2 * levels.shape[1]
    padded = np.hstack([over_time, np.zeros_like(over_time)])
    power = np.abs(np.fft.fft(padded, norm="forward")) ** 2 * (bins**2 / (WINDOW * len(levels)))
    return 10 * np.log10(_rate_bank() @ power @ _scale_bank(bins) + 1e-3)


def _over_time(values: np.ndarray) -> np.ndarray:
    """The spectrum of each column. NumPy is fast only if it neither pads nor omits the scaling."""
    padded = np.zeros((WINDOW, values.shape[1]), np.float32)
    padded[: len(values)] = values * WINDOW
    return np.fft.rfft(padded, axis=0, norm="forward")


@cache
def _rate_bank() -> np.ndarray:
    rates = np.fft.rfftfreq(WINDOW, 1 / SHORT.frame_rate).clip(1e-3)
    return np.maximum(1 - np.abs(np.log2(rates / np.c_[list(RATES)])), 0).astype(np.float32)


@cache
def _scale_bank(bins: int) -> np.ndarray:
    scales = np.arcsinh(np.fft.fftfreq(bins, 1 / bins)) / 0.8
    return np.maximum(1 - np.abs(scales[:, None] - SCALES), 0).astype(np.float32)
