"""Power-normalised cepstral coefficients."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from musfeat.features.audio.spectrogram import short_frames
from musfeat.features.declaration import feature
from musfeat.recording import Recording
from musfeat.sound import banks
from musfeat.sound.descriptors import BANDS, CEPSTRUM_COUNT, cepstrum
from musfeat.sound.stft import SHORT, Frames
from musfeat.sound.summary import labels, summarised

_FRAMES_EITHER_SIDE = 2
_BANDS_EITHER_SIDE = 4


@feature(columns=labels(range(CEPSTRUM_COUNT)), notation=True)
def pncc(recording: Recording) -> np.ndarray:
    """Kim and Stern's cepstrum for noisy rooms, on 40 gammatone bands of each 23 ms frame.

    The slowly changing background of each band is taken away and echoes are masked; power is
    then divided by its running mean and raised to 1/15.
    """
    frames = short_frames(recording)
    return summarised(frames, _coefficients(frames)).ravel()


class NoiseSuppressor:
    """Called with each frame's medium-time power in turn, it removes background and echo."""

    def __init__(self, first: np.ndarray) -> None:
        self.background = 0.9 * first
        self.floor = self.peak = np.zeros_like(first)

    def __call__(self, power: np.ndarray) -> np.ndarray:
        self.background = _lower_envelope(self.background, power)
        excess = np.maximum(power - self.background, 0)
        self.floor = _lower_envelope(self.floor, excess)
        masked = np.where(excess >= 0.85 * self.peak, excess, 0.2 * self.peak)
        self.peak = np.maximum(0.85 * self.peak, excess)
        return np.where(power >= 2 * self.background, np.maximum(masked, self.floor), self.floor)


def _lower_envelope(last: np.ndarray, power: np.ndarray) -> np.ndarray:
    """The next value of an envelope that follows the power slowly upwards and quickly downwards."""
    return last + np.where(power >= last, 0.001, 0.5) * (power - last)


def _coefficients(frames: Frames) -> Iterator[tuple[slice, np.ndarray]]:
    from scipy.signal import lfilter

    near = np.abs(np.subtract.outer(range(BANDS), range(BANDS))) <= _BANDS_EITHER_SIDE
    smoothing = near / near.sum(axis=0)
    for block, _ in frames.blocks():
        power, medium = _band_powers(frames, block)
        if block.start == 0:
            suppress, state = NoiseSuppressor(medium[0]), np.array([0.999 * power.mean()])
        kept = power * ((np.array([suppress(frame) for frame in medium]) / medium) @ smoothing)
        running_mean, state = lfilter([0.001], [1, -0.999], kept.mean(axis=1), zi=state)
        yield block, cepstrum((kept / running_mean[:, None]) ** (1 / 15))


def _band_powers(frames: Frames, block: slice) -> tuple[np.ndarray, np.ndarray]:
    """The power of some frames, and its mean over the five frames around each."""
    side = _FRAMES_EITHER_SIDE
    signal = frames.signal(slice(block.start - side, block.stop + side))
    spectra = SHORT.magnitudes(signal).astype(float) ** 2 + frames.floor(120)
    power = spectra @ banks.gammatone(SHORT, BANDS) ** 2
    return power[side:-side], sliding_window_view(power, 2 * side + 1, axis=0).mean(axis=2)
