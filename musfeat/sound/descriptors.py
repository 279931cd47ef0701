"""Descriptors of each frame's spectrum. Arrays have one row for each frame."""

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


def mel_levels(power: np.ndarray, frames: Frames) -> np.ndarray:
    """The levels of the mel bands in decibels. Their cepstrum is the MFCC."""
    return decibels(power, banks.mel(frames.stft, BANDS), frames.floor(FLOOR_DECIBELS))


def gfcc(power: np.ndarray, frames: Frames) -> np.ndarray:
    """The cepstrum of cube-rooted gammatone bands, of the recording scaled to an RMS of 1."""
    scale = frames.stft.size * frames.mean_power
    return cepstrum(np.cbrt(power @ banks.gammatone(frames.stft, BANDS) / scale))


def chroma(power: np.ndarray, stft: Stft) -> np.ndarray:
    """The power of each pitch class, as a share of the frame's strongest."""
    classes = power @ banks.chroma(stft)
    return classes / np.maximum(classes.max(axis=1, keepdims=True), np.finfo(np.float32).tiny)


def spectral_shape(magnitudes: np.ndarray, power: np.ndarray, stft: Stft) -> dict[str, np.ndarray]:
    """Centroid, spread, roll-off, flatness and entropy. No bin may be zero."""
    frequencies, bins = stft.frequencies.astype(np.float32), magnitudes.shape[1]
    total, total_power = magnitudes.sum(axis=1), power.sum(axis=1)
    centroid = magnitudes @ frequencies / total
    mean_square = magnitudes @ frequencies**2 / total
    logs = np.log(power)
    entropy = np.log(total_power) - np.vecdot(power, logs) / total_power
    return {
        "centroid": centroid,
        "spread": np.sqrt(np.maximum(mean_square - centroid**2, 0)),
        "rolloff": frequencies[_first_reaching(magnitudes, _ROLLOFF_SHARE * total)],
        "flatness": np.exp(logs.mean(axis=1)) * bins / total_power,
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
    return stft.frame_means(np.diff(negative, prepend=negative[0])) * RATE


def _first_reaching(values: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each row, the first bin at which the cumulative sum reaches its target.

    Cumulative sums are slow, so this first finds the right group of 32 bins and then the bin.
    """
    rows, width = np.arange(len(values)), 32
    stretches = values[:, :-1].reshape(len(values), -1, width)
    sums = np.einsum("fsb->fs", stretches)
    running = sums.cumsum(axis=1)
    stretch = (running[:, :-1] < targets[:, None]).sum(axis=1)
    left = targets - (running - sums)[rows, stretch]
    return stretch * width + (stretches[rows, stretch].cumsum(axis=1) < left[:, None]).sum(axis=1)
