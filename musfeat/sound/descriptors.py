"""Descriptors of each frame's spectrum. Arrays have one row for each frame."""

from functools import cache
from typing import NamedTuple

import numpy as np

from musfeat.recording import RATE
from musfeat.sound import banks
from musfeat.sound.stft import Frames, Stft

BANDS = 40
MFCC_COUNT = 20
CEPSTRUM_COUNT = 13
PITCH_CLASSES = ("C", "Cs", "D", "Ds", "E", "F", "Fs", "G", "Gs", "A", "As", "B")
SHAPES = ("centroid", "spread", "entropy", "flux", "rolloff", "flatness", "crossings", "energy")

FLOOR_DECIBELS = 70
_ROLLOFF_SHARE = 0.85


def decibels(power: np.ndarray, bank: np.ndarray, floor: float) -> np.ndarray:
    """The level of each band in decibels. `floor` is the lowest power that a bin is given."""
    return 10 * np.log10(np.maximum(power @ bank, floor * bank.sum(axis=0)))


def cepstrum(bands: np.ndarray, count: int = CEPSTRUM_COUNT) -> np.ndarray:
    """The first coefficients of the cosine transform across the bands."""
    return bands @ banks.cosines(bands.shape[1], count)


class BandPowers(NamedTuple):
    """The power in each filter bank, with a row for each frame."""

    mel: np.ndarray
    gammatone: np.ndarray
    chroma: np.ndarray

    @classmethod
    def of(cls, power: np.ndarray, stft: Stft) -> "BandPowers":
        bands = power @ _all_banks(stft)
        return cls(bands[:, :BANDS], bands[:, BANDS : 2 * BANDS], bands[:, 2 * BANDS :])


@cache
def _all_banks(stft: Stft) -> np.ndarray:
    """One multiplication by all banks side by side is faster than three."""
    return np.hstack([banks.mel(stft, BANDS), banks.gammatone(stft, BANDS), banks.chroma(stft)])


@cache
def _mel_widths(stft: Stft) -> np.ndarray:
    return banks.mel(stft, BANDS).sum(axis=0)


def mel_levels(bands: BandPowers, frames: Frames) -> np.ndarray:
    """The levels of the mel bands in decibels. Their cepstrum is the MFCC."""
    floor = frames.floor(FLOOR_DECIBELS) * _mel_widths(frames.stft)
    return 10 * np.log10(np.maximum(bands.mel, floor))


def gfcc(bands: BandPowers, frames: Frames) -> np.ndarray:
    """The cepstrum of cube-rooted gammatone bands, of the recording scaled to an RMS of 1."""
    return cepstrum(np.cbrt(bands.gammatone / (frames.stft.size * frames.mean_power)))


def chroma(bands: BandPowers) -> np.ndarray:
    """The power of each pitch class, as a share of the frame's strongest."""
    strongest = bands.chroma.max(axis=1, keepdims=True)
    return bands.chroma / np.maximum(strongest, np.finfo(np.float32).tiny)


@cache
def _powers_of_frequency(stft: Stft) -> np.ndarray:
    return (stft.frequencies ** np.arange(3)[:, None]).astype(np.float32)


def spectral_shape(magnitudes: np.ndarray, power: np.ndarray, stft: Stft) -> dict[str, np.ndarray]:
    """Centroid, spread, roll-off, flatness and entropy. No bin may be zero."""
    # A product with ones is several times as fast as a sum.
    ones, frequencies, squares = _powers_of_frequency(stft)
    bins, total, total_power = len(ones), magnitudes @ ones, power @ ones
    centroid = magnitudes @ frequencies / total
    mean_square = magnitudes @ squares / total
    logs = np.log(power)
    entropy = np.log(total_power) - np.vecdot(power, logs) / total_power
    return {
        "centroid": centroid,
        "spread": np.sqrt(np.maximum(mean_square - centroid**2, 0)),
        "rolloff": frequencies[_first_reaching(magnitudes, _ROLLOFF_SHARE * total)],
        "flatness": np.exp(logs @ ones / bins) * bins / total_power,
        "entropy": np.maximum(entropy, 0) / np.float32(np.log(bins)),
    }


def flux(magnitudes: np.ndarray, before: np.ndarray) -> np.ndarray:
    """The cosine distance of each spectrum from the previous one. `before` precedes the first."""
    norms = np.sqrt(np.append(before @ before, np.vecdot(magnitudes, magnitudes)))
    products = np.append(before @ magnitudes[0], np.vecdot(magnitudes[:-1], magnitudes[1:]))
    return np.maximum(1 - products / (norms[:-1] * norms[1:]), 0)


def zero_crossings(signal: np.ndarray, stft: Stft) -> np.ndarray:
    """The number of sign changes per second in each frame."""
    negative = signal < 0
    changes = np.zeros(len(signal), bool)
    np.not_equal(negative[1:], negative[:-1], out=changes[1:])
    # Counting the bits of eight samples at a time is far faster than summing them one by one.
    counts = np.bitwise_count(stft.hops(changes).view(np.uint64)).sum(axis=1)
    return stft.means_of_hops(counts) * RATE


def _first_reaching(values: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each row, the first bin at which the cumulative sum reaches its target.

    Cumulative sums are slow, so this first finds the right group of 32 bins and then the bin.
    """
    rows, width = np.arange(len(values)), 32
    stretches = values[:, :-1].reshape(len(values), -1, width)
    sums = stretches @ np.ones(width, np.float32)
    running = sums.cumsum(axis=1)
    stretch = (running[:, :-1] < targets[:, None]).sum(axis=1)
    left = targets - (running - sums)[rows, stretch]
    return stretch * width + (stretches[rows, stretch].cumsum(axis=1) < left[:, None]).sum(axis=1)
