"""Filter banks and the cosine transform as matrices, to be applied as `spectra @ matrix`."""

from functools import cache

import numpy as np

from musfeat.recording import RATE
from musfeat.sound.stft import Stft

_NYQUIST = RATE / 2


@cache
def cosines(bands: int, count: int) -> np.ndarray:
    """The first coefficients of the orthonormal DCT-II."""
    basis = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, np.arange(count)))
    return (basis / np.linalg.norm(basis, axis=0)).astype(np.float32)


@cache
def mel(stft: Stft, bands: int, highest: float = _NYQUIST) -> np.ndarray:
    """Triangles of equal area on Slaney's mel scale: linear to 1 kHz, logarithmic above."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(highest / 1000) / log_step, bands + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * log_step))
    triangles = [
        np.interp(stft.frequencies, edges[band : band + 3], [0, 1, 0]) for band in range(bands)
    ]
    return _matrix(np.transpose(triangles) * 2 / (edges[2:] - edges[:-2]))


@cache
def gammatone(stft: Stft, bands: int) -> np.ndarray:
    """Magnitude responses of fourth-order gammatone filters, evenly spaced in ERB from 50 Hz."""
    ear_q, least_width = 9.26449, 24.7
    corner = ear_q * least_width
    centres = np.geomspace(50 + corner, _NYQUIST + corner, bands, endpoint=False) - corner
    widths = 1.019 * (centres / ear_q + least_width)
    return _matrix((1 + ((stft.frequencies[:, None] - centres) / widths) ** 2) ** -2)


@cache
def bark(stft: Stft, bands: int) -> np.ndarray:
    """Hermansky's critical bands: flat for a bark, falling by 25 dB a bark below and 10 above."""
    barks = 6 * np.arcsinh(stft.frequencies / 600)
    above = barks[:, None] - np.linspace(0, barks[-1], bands)
    exponent = np.minimum(0, np.minimum(2.5 * (above + 0.5), 0.5 - above))
    return _matrix(np.where((above >= -1.3) & (above <= 2.5), 10**exponent, 0))


@cache
def chroma(stft: Stft) -> np.ndarray:
    """Ellis's chroma filters from C to B, at A = 440 Hz, weighted towards the octave of 880 Hz."""
    frequencies = stft.frequencies[1:, None]
    above_c = 12 * np.log2(frequencies / 440) + 9
    # A low bin is wider than a semitone, and is shared among the pitch classes that it spans.
    widths = np.maximum(12 * np.log2(1 + frequencies[0] / frequencies), 1)
    distances = (above_c - np.arange(12) + 6) % 12 - 6
    bumps = np.exp(-2 * (distances / widths) ** 2)
    register = np.exp(-0.5 * (np.log2(frequencies / 880) / 2) ** 2)
    weights = bumps / np.linalg.norm(bumps, axis=1, keepdims=True) * register
    return _matrix(np.vstack([np.zeros(12), weights]))


def _matrix(weights: np.ndarray) -> np.ndarray:
    # Tiny weights are zeroed: they give subnormal floats, which are very slow to multiply.
    return np.ascontiguousarray(np.where(weights < 1e-9, 0, weights), np.float32)
