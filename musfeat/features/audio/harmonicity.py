"""How periodic a sound is, at what pitch, and how far its partials stand out."""

from functools import cache
from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.audio.spectrogram import long_frames
from musfeat.features.declaration import feature, fraction
from musfeat.piece import view
from musfeat.recording import RATE, Recording
from musfeat.sound.stft import LONG, hann
from musfeat.sound.summary import STATISTICS, Summary

_OCTAVES = (20, 200, 400, 800, 1600, 3200, 6400)
_LONGEST_PERIOD = RATE // 50
_PITCHED_ABOVE = 0.6
_OVER_THE_CLIP = STATISTICS[:3]


class Periodicity(NamedTuple):
    harmonicity: np.ndarray
    contrast: np.ndarray
    pitches: np.ndarray
    """The MIDI number of each frame that sounds, or NaN where it has no pitch."""


@view
def periodicity(recording: Recording) -> Periodicity:
    frames = long_frames(recording)
    summary, pitches = Summary(frames), []
    for block, power in frames.spectra():
        power += frames.floor(80)
        height, period = _first_period(power)
        summary.add(block, np.column_stack([height, _contrasts(power)]))
        pitch = np.where(height > _PITCHED_ABOVE, 69 + 12 * np.log2(RATE / period / 440), np.nan)
        pitches.append(pitch[frames.sounding[block]])
    table = summary.table()[: len(_OVER_THE_CLIP)]
    return Periodicity(table[:, 0], table[:, 1:].ravel(), np.concatenate(pitches))


@cache
def _window_correlation() -> np.ndarray:
    return np.fft.irfft(np.abs(np.fft.rfft(hann(LONG.size))) ** 2)[: _LONGEST_PERIOD + 2]


def _first_period(power: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The height and lag of the first autocorrelation peak within a tenth of the highest."""
    correlation = np.fft.irfft(power)[:, : _LONGEST_PERIOD + 2] / _window_correlation()
    correlation /= correlation[:, :1].copy()
    before, at, after = correlation[:, :-2], correlation[:, 1:-1], correlation[:, 2:]
    # Small peaks before the first zero crossing are not periods.
    past_zero = np.arange(_LONGEST_PERIOD) > (at < 0).argmax(axis=1, keepdims=True)
    peaks = at * ((at > before) & (at >= after) & past_zero)
    chosen = np.arange(len(at)), (peaks >= 0.9 * peaks.max(axis=1, keepdims=True)).argmax(axis=1)
    bend = np.minimum(before[chosen] - 2 * at[chosen] + after[chosen], -1e-9)
    shift = np.clip((before[chosen] - after[chosen]) / (2 * bend), -0.5, 0.5)
    return np.clip(peaks[chosen], 0, 1), chosen[1] + 1 + shift


@cache
def _octave_means() -> np.ndarray:
    octave = np.digitize(LONG.frequencies, _OCTAVES) - 1
    within = octave[:, None] == np.arange(len(_OCTAVES))
    return (within / within.sum(axis=0)).astype(np.float32)


def _contrasts(power: np.ndarray) -> np.ndarray:
    means = _octave_means()
    return 10 * (np.log10(power @ means) - np.log(power) @ means / np.float32(np.log(10)))


@feature(columns=_OVER_THE_CLIP)
def harmonic_ratio(recording: Recording) -> np.ndarray:
    """The autocorrelation of each frame at its period: near 1 for a tone and 0 for white noise."""
    return periodicity(recording).harmonicity


@feature(
    columns=[f"{statistic}_{low}Hz" for statistic in _OVER_THE_CLIP for low in _OCTAVES],
    treble=[f"{statistic}_{low}Hz" for statistic in _OVER_THE_CLIP for low in _OCTAVES[-2:]],
)
def spectral_contrast(recording: Recording) -> np.ndarray:
    """How far the spectral peaks stand out in each octave, in decibels.

    It is the ratio of the arithmetic to the geometric mean of the power.
    """
    return periodicity(recording).contrast


@feature(columns=("median", "iqr"), notation=True)
def fundamental_pitch(recording: Recording) -> list[float]:
    """The fundamental as a MIDI number, over the frames whose harmonic ratio is above 0.6.

    It is meant for one voice or instrument; a chord gives the fundamental that its notes share.
    """
    pitches = periodicity(recording).pitches
    if np.isnan(pitches).all():
        raise Undefined("no pitched sound")
    low, median, high = np.percentile(pitches[~np.isnan(pitches)], [25, 50, 75])
    return [median, high - low]


@feature(columns=("held", "gliding"))
def pitch_motion(recording: Recording) -> list[float]:
    """Fractions of frames whose pitch is held (moves under 10 cents) or glides (10 to 200)."""
    steps = np.abs(np.diff(periodicity(recording).pitches))
    return [fraction(steps < 0.1), fraction((steps >= 0.1) & (steps < 2))]
