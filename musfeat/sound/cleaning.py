"""Silence removal and spectral subtraction, at any rate and on every channel."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from musfeat.recording import BLOCK, Samples
from musfeat.sound.stft import hann

_STEP_SECONDS = 0.01
_SILENT_BELOW_LOUDEST = 1e-4
_MARGIN_STEPS = 5
_NOISE_HOP_SECONDS = 0.016
_QUIETEST_SHARE = 0.1
_OVERSUBTRACTION = 3
_LEAST_POWER_GAIN = 0.01


def without_silence(samples: Samples, rate: int) -> Iterator[np.ndarray]:
    """Leave out what is 40 dB below the loudest 10 ms, but for 50 ms beside each sound."""
    step = round(rate * _STEP_SECONDS)
    power = _power_by_step(samples, step)
    loud = np.pad(power > power.max() * _SILENT_BELOW_LOUDEST, _MARGIN_STEPS)
    kept = sliding_window_view(loud, 2 * _MARGIN_STEPS + 1).max(axis=1)
    position = 0
    for block in samples.blocks():
        yield block[kept[np.arange(position, position + len(block)) // step]]
        position += len(block)


def without_noise(samples: Samples, rate: int) -> Iterator[np.ndarray]:
    """Subtract three times the power spectrum of the quietest tenth, taking off 20 dB at most."""
    hop = 1 << round(np.log2(rate * _NOISE_HOP_SECONDS))
    noise = _noise_spectrum(samples, hop)
    window = np.sqrt(hann(2 * hop))
    overlap, position = np.zeros((1, samples.channels, hop), np.float32), -hop
    for spectra in _spectra(samples, hop):
        share = noise / np.maximum(np.abs(spectra) ** 2, 1e-20)
        gain = np.sqrt(np.maximum(1 - _OVERSUBTRACTION * share, _LEAST_POWER_GAIN))
        frames = np.fft.irfft(spectra * gain) * window
        tails = np.concatenate([overlap, frames[..., hop:]])
        block = (frames[..., :hop] + tails[:-1]).transpose(0, 2, 1).reshape(-1, samples.channels)
        yield block[max(-position, 0) : len(samples) - position]
        overlap, position = tails[-1:], position + len(block)


def _noise_spectrum(samples: Samples, hop: int) -> np.ndarray:
    steps = np.pad(_power_by_step(samples, hop), 1)
    # Digital silence tells nothing of the noise, nor does a frame that is half padding.
    usable = np.flatnonzero(np.minimum(steps[:-1], steps[1:]) > 0)
    by_power = usable[(steps[usable] + steps[usable + 1]).argsort(kind="stable")]
    quiet = np.zeros(len(steps) - 1, bool)
    quiet[by_power[: max(round(len(usable) * _QUIETEST_SHARE), 1)]] = True
    total, frame = np.zeros((), np.float32), 0
    for spectra in _spectra(samples, hop):
        total = total + (np.abs(spectra[quiet[frame : frame + len(spectra)]]) ** 2).sum(axis=0)
        frame += len(spectra)
    return total / np.float32(max(quiet.sum(), 1))


def _steps(samples: Samples, step: int, lead: int = 0) -> Iterator[np.ndarray]:
    """Arrays by step, channel and sample. With a lead, each step starts that much earlier."""
    stride, end = BLOCK // step * step, -(-(len(samples) + lead) // step) * step
    for start in range(0, end, stride):
        block = samples.between(start - lead, min(start + stride, end))
        yield sliding_window_view(block, lead + step, axis=0)[::step]


def _power_by_step(samples: Samples, step: int) -> np.ndarray:
    return np.concatenate([steps.var(axis=2).mean(axis=1) for steps in _steps(samples, step)])


def _spectra(samples: Samples, hop: int) -> Iterator[np.ndarray]:
    """Spectra by frame, channel and bin, of frames that cover every sample twice."""
    window = np.sqrt(hann(2 * hop))
    return (np.fft.rfft(frames * window) for frames in _steps(samples, hop, lead=hop))
