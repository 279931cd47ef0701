"""How the levels of 16 mel bands are distributed, in windows of up to six seconds."""

import numpy as np

from musfeat.features.audio.envelopes import BANDS, envelopes
from musfeat.features.declaration import feature
from musfeat.recording import Recording
from musfeat.sound.texture import PERCENTILES

_MOMENTS = [
    f"{moment}_{band}"
    for moment in ("std", "skew", "kurtosis", "correlation")
    for band in range(BANDS)
]


@feature(columns=[f"p{rank}_{band}" for rank in PERCENTILES for band in range(BANDS)])
def band_level(recording: Recording) -> np.ndarray:
    """Percentiles of each band's decibels, where 0 is white noise as loud as the loudest frame."""
    return envelopes(recording).percentiles.ravel()


@feature(columns=_MOMENTS)
def band_moments(recording: Recording) -> np.ndarray:
    """Deviation, skew and kurtosis of each band's decibels, and correlation with a nearby band.

    Skew and kurtosis are compressed by the inverse hyperbolic sine.
    """
    return envelopes(recording).moments.ravel()


@feature(columns=_MOMENTS)
def band_change_moments(recording: Recording) -> np.ndarray:
    """The statistics of `band_moments` for the changes from frame to frame: attacks and decays."""
    return envelopes(recording).change_moments.ravel()
