"""Descriptors of the spectrum's shape and level, each measured on every frame."""

import numpy as np

from musfeat.features.audio.spectrogram import measured
from musfeat.features.declaration import feature
from musfeat.recording import Recording
from musfeat.sound.summary import STATISTICS


@feature(columns=STATISTICS, notation=True)
def spectral_centroid(recording: Recording) -> np.ndarray:
    """The mean frequency in hertz, weighted by magnitude: brightness."""
    return measured(recording).shapes["centroid"]


@feature(columns=STATISTICS, notation=True)
def spectral_spread(recording: Recording) -> np.ndarray:
    """The standard deviation of frequency about the centroid, in hertz."""
    return measured(recording).shapes["spread"]


@feature(columns=STATISTICS, notation=True)
def spectral_entropy(recording: Recording) -> np.ndarray:
    """The entropy of the power spectrum, from 0 (all in one bin) to 1 (the same in all)."""
    return measured(recording).shapes["entropy"]


@feature(columns=STATISTICS)
def spectral_flux(recording: Recording) -> np.ndarray:
    """The cosine distance of each magnitude spectrum from the one before, from 0 to 1."""
    return measured(recording).shapes["flux"]


@feature(columns=STATISTICS, notation=True)
def spectral_rolloff(recording: Recording) -> np.ndarray:
    """The frequency in hertz below which 85% of the magnitude lies."""
    return measured(recording).shapes["rolloff"]


@feature(columns=STATISTICS, notation=True)
def spectral_flatness(recording: Recording) -> np.ndarray:
    """Ratio of the geometric to the arithmetic mean of power: 0 for a tone, 0.56 for noise."""
    return measured(recording).shapes["flatness"]


@feature(columns=STATISTICS, notation=True)
def zero_crossing_rate(recording: Recording) -> np.ndarray:
    """Sign changes per second. For a pure tone this is twice its frequency."""
    return measured(recording).shapes["crossings"]


@feature(columns=STATISTICS)
def rms_energy(recording: Recording) -> np.ndarray:
    """The root mean square of the samples, with full scale at 1."""
    return measured(recording).shapes["energy"]
