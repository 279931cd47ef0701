"""Onsets and tempo, from the rises in level of the mel bands."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from musfeat.errors import Undefined
from musfeat.features.audio.spectrogram import long_frames, measured
from musfeat.features.declaration import feature
from musfeat.piece import view
from musfeat.recording import Recording
from musfeat.sound.stft import LONG

_PROMINENCE_DECIBELS = 0.7
_PULSE_SECONDS = 3
_LEAST_CLARITY = 0.15
_SLOWEST, _FASTEST = 40, 210
_TEMPI = np.geomspace(_SLOWEST, _FASTEST, 1000)
_LAGS_PER_FRAME = 8


class Pulse(NamedTuple):
    tempo: float
    clarity: float


@view
def strengths(recording: Recording) -> np.ndarray:
    """The onset strength of each frame, from the first sounding frame to the last."""
    span = long_frames(recording).span
    return measured(recording).onset_strength[span.start : span.stop]


@view
def onset_frames(recording: Recording) -> np.ndarray:
    """Frames whose onset strength is the highest within 70 ms and well above the local mean."""
    strength = strengths(recording)
    around = sliding_window_view(np.pad(strength, 10, "reflect"), 21)
    near = sliding_window_view(np.pad(strength, 3), 7)
    prominent = strength > around.mean(axis=1) + _PROMINENCE_DECIBELS
    return np.flatnonzero((near.argmax(axis=1) == 3) & prominent)


@view
def pulse(recording: Recording) -> Pulse:
    strength = strengths(recording)
    if len(strength) < _PULSE_SECONDS * LONG.frame_rate:
        raise Undefined(f"under {_PULSE_SECONDS} seconds of sound")
    if len(onset_frames(recording)) < 3:
        raise Undefined("fewer than three onsets")
    correlation = _autocorrelation(strength)
    lags, periods = np.arange(len(correlation)) / _LAGS_PER_FRAME, 60 * LONG.frame_rate / _TEMPI
    support = np.interp(periods, lags, correlation)
    # Among tempi that fit equally well, listeners tap the one nearest to 120 beats per minute.
    best = int((support * np.exp(-0.5 * np.log2(_TEMPI / 120) ** 2)).argmax())
    double = int(_TEMPI.searchsorted(2 * _TEMPI[best]))
    if double < len(_TEMPI) and support[double] > 0.9 * support[best]:
        best = double
    # That preference shifts the peak slightly. Refine it with the correlation at two beats.
    near = slice(max(best - 12, 0), best + 13)
    fit = support[near] + np.interp(2 * periods[near], lags, correlation)
    return Pulse(float(_TEMPI[near][fit.argmax()]), max(float(support[near].max()), 0))


def _autocorrelation(strength: np.ndarray) -> np.ndarray:
    """Autocorrelation over windows of 12 s, interpolated because beats fall between frames."""
    length = 512
    smooth = np.convolve(strength - strength.mean(), [0.25, 0.5, 0.25], "same")
    stretches = np.pad(smooth, (0, -len(smooth) % length)).reshape(-1, length)
    power = (np.abs(np.fft.rfft(stretches, 2 * length)) ** 2).sum(axis=0)
    correlation = np.fft.irfft(power, 2 * length * _LAGS_PER_FRAME)[: length * _LAGS_PER_FRAME]
    return correlation / correlation[0]


@feature(columns=("mean", "std", "max"), notation=True)
def onset_strength(recording: Recording) -> list[float]:
    """The mean rise in decibels of the mel bands from one frame to the next."""
    strength = strengths(recording)
    return [strength.mean(), strength.std(), strength.max()]


@feature(notation=True)
def onset_rate(recording: Recording) -> float:
    """Onsets per second, between the first sound and the last."""
    return len(onset_frames(recording)) * LONG.frame_rate / len(strengths(recording))


@feature(notation=True)
def onset_irregularity(recording: Recording) -> float:
    """The standard deviation of the times between onsets, divided by their mean."""
    gaps = np.diff(onset_frames(recording))
    if len(gaps) < 2:
        raise Undefined("fewer than three onsets")
    return gaps.std() / gaps.mean()


@feature(notation=True)
def pulse_clarity(recording: Recording) -> float:
    """The autocorrelation of the onset strength at the likeliest beat, from 0 to 1."""
    return pulse(recording).clarity


@feature(notation=True)
def tempo_bpm(recording: Recording) -> float:
    """Beats per minute, from 40 to 210, by the autocorrelation of the onset strength.

    It may be half or twice what a listener would tap.
    """
    if pulse(recording).clarity < _LEAST_CLARITY:
        raise Undefined("no steady pulse")
    return pulse(recording).tempo
