"""How the spectral envelope changes from start to end, which tells words and notes apart."""

import numpy as np

from musfeat.features.audio.envelopes import COEFFICIENTS, STEPS, envelopes
from musfeat.features.declaration import feature
from musfeat.recording import Recording

_COLUMNS = [f"step{step + 1}_{index}" for step in range(STEPS) for index in range(COEFFICIENTS)]


@feature(columns=_COLUMNS, notation=True)
def cepstral_trajectory(recording: Recording) -> np.ndarray:
    """Ten MFCCs in each of eight consecutive steps, minus their mean over all steps.

    The steps divide the recording so that each holds an equal share of its loudness.
    """
    return envelopes(recording).trajectory.ravel()


@feature(columns=_COLUMNS, notation=True)
def cepstral_slope(recording: Recording) -> np.ndarray:
    """The change from frame to frame of the coefficients of `cepstral_trajectory`, in each step."""
    return envelopes(recording).slopes.ravel()
