"""The course of the spectrum's outline from start to end, which tells words and notes apart."""

import numpy as np

from musfeat.features.audio.envelopes import COEFFICIENTS, STEPS, envelopes
from musfeat.features.declaration import feature
from musfeat.recording import Recording

_COLUMNS = [f"step{step + 1}_{index}" for step in range(STEPS) for index in range(COEFFICIENTS)]


@feature(columns=_COLUMNS)
def cepstral_trajectory(recording: Recording) -> np.ndarray:
    """Ten mel cepstral coefficients in eight steps of equal loudness, less their overall mean."""
    return envelopes(recording).trajectory.ravel()


@feature(columns=_COLUMNS)
def cepstral_slope(recording: Recording) -> np.ndarray:
    """The change from frame to frame of those coefficients, in the same eight steps."""
    return envelopes(recording).slopes.ravel()
