"""Silence removal and spectral subtraction, at any rate and on every channel."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from musfeat.recording import BLOCK, Samples
from musfeat.sound.stft import hann

_STEP_SECONDS = 0.01
_SILENT_BELOW_LOUDEST = 1e-4
_MARGIN_STEPS = 5
_HISS_BELOW_LOUDEST = 1e-2
_ABOVE_HISS = 3
# White noise has a flatness of 0.56, pink noise of a little less, and notes of under 0.3.
_LEAST_HISS_FLATNESS = 0.4
_FLATNESS_BINS = 16
_NOISE_HOP_SECONDS = 0.016
_QUIETEST_SHARE = 0.1
_OVERSUBTRACTION = 3
_LEAST_POWER_GAIN = 0.01


def without_silence(
    samples: Samples, rate: int, original: Samples | None = None
) -> Iterator[np.ndarray]:
    """Remove the pauses, keeping 50 ms on each side of every sound.

    A pause is at least 40 dB below the loudest 10 ms, or 20 dB below if it holds only hiss.
    Denoising distorts the hiss, so for denoised samples it is measured in the `original`.
    """
    step = round(rate * _STEP_SECONDS)
    power = _power_by_step(samples, step)
    loud = power > power.max() * _SILENT_BELOW_LOUDEST
    if original:
        power = _power_by_step(original, step)
    hiss = _hiss_power(original or samples, rate)
    loud &= power > min(_ABOVE_HISS * hiss, power.max() * _HISS_BELOW_LOUDEST)
    loud = np.pad(loud, _MARGIN_STEPS)
    kept = sliding_window_view(loud, 2 * _MARGIN_STEPS + 1).max(axis=1)
    position = 0
    for block in samples.blocks():
        yield block[kept[np.arange(position, position + len(block)) // step]]
        position += len(block)


def without_noise(samples: Samples, rate: int) -> Iterator[np.ndarray]:
    """Spectral subtraction, with the quietest tenth of the frames as the sample of the noise.

    Three times their power spectrum is subtracted from every frame. No bin loses over 20 dB.
    """
    hop = _noise_hop(rate)
    quiet = _quietest(samples, hop)
    noise = sum(each.sum(axis=0) for each in _powers(samples, hop, quiet)) / (int(quiet.sum()) or 1)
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


def _noise_hop(rate: int) -> int:
    return 1 << round(np.log2(rate * _NOISE_HOP_SECONDS))


def _hiss_power(samples: Samples, rate: int) -> float:
    """The mean square of the quietest tenth of the frames, or 0 if they hold soft music."""
    hop = _noise_hop(rate)
    quiet, arithmetic, geometric = _quietest(samples, hop), 0.0, 0.0
    for power in _powers(samples, hop, quiet):
        # Flatness is measured in narrow bands, so that pink noise counts as noise too.
        bands = power[..., 1:].reshape(-1, _FLATNESS_BINS) + 1e-20
        arithmetic += float(bands.mean(axis=1).sum())
        geometric += float(np.exp(np.log(bands).mean(axis=1)).sum())
    if geometric <= _LEAST_HISS_FLATNESS * arithmetic:
        return 0
    return arithmetic * _FLATNESS_BINS / (quiet.sum() * samples.channels * hop * hop)


def _quietest(samples: Samples, hop: int) -> np.ndarray:
    """A mask that selects the quietest tenth of the frames."""
    steps = np.pad(_power_by_step(samples, hop), 1)
    # Skip digital silence and the padded frames at the ends, which have less than the real noise.
    usable = np.flatnonzero(np.minimum(steps[:-1], steps[1:]) > 0)
    by_power = usable[(steps[usable] + steps[usable + 1]).argsort(kind="stable")]
    quiet = np.zeros(len(steps) - 1, bool)
    quiet[by_power[: max(round(len(usable) * _QUIETEST_SHARE), 1)]] = True
    return quiet


def _powers(samples: Samples, hop: int, chosen: np.ndarray) -> Iterator[np.ndarray]:
    """The power spectra of the chosen frames. Frames are numbered as in `_spectra`."""
    window, first = np.sqrt(hann(2 * hop)), 0
    for frames in _steps(samples, hop, lead=hop):
        yield np.abs(np.fft.rfft(frames[chosen[first : first + len(frames)]] * window)) ** 2
        first += len(frames)


def _steps(samples: Samples, step: int, lead: int = 0) -> Iterator[np.ndarray]:
    """The samples cut into steps, as arrays indexed by step, channel and sample.

    Each step also includes the `lead` samples before it.
    """
    stride, end = BLOCK // step * step, -(-(len(samples) + lead) // step) * step
    for start in range(0, end, stride):
        block = samples.between(start - lead, min(start + stride, end))
        yield sliding_window_view(block, lead + step, axis=0)[::step]


def _power_by_step(samples: Samples, step: int) -> np.ndarray:
    return np.concatenate([steps.var(axis=2).mean(axis=1) for steps in _steps(samples, step)])


def _spectra(samples: Samples, hop: int) -> Iterator[np.ndarray]:
    """The spectra of frames that overlap by half, indexed by frame, channel and bin."""
    window = np.sqrt(hann(2 * hop))
    return (np.fft.rfft(frames * window) for frames in _steps(samples, hop, lead=hop))
