"""How the levels of 16 mel bands are distributed, in windows of up to six seconds."""

from collections.abc import Iterable

import numpy as np

from musfeat.features.audio.envelopes import BANDS, envelopes
from musfeat.features.declaration import feature
from musfeat.recording import Recording
from musfeat.sound.texture import PERCENTILES

_FIRST_TREBLE_BAND = 11


def _labels(statistics: Iterable[str], first_band: int = 0) -> list[str]:
    return [f"{name}_{band}" for name in statistics for band in range(first_band, BANDS)]


_RANKS = [f"p{rank}" for rank in PERCENTILES]
_MOMENTS = _labels(("std", "skew", "kurtosis", "correlation"))
# A band is correlated with the one two above it.
_TREBLE_MOMENTS = [
    *_labels(("std", "skew", "kurtosis"), _FIRST_TREBLE_BAND),
    *_labels(["correlation"], _FIRST_TREBLE_BAND - 2),
]


@feature(columns=_labels(_RANKS), treble=_labels(_RANKS, _FIRST_TREBLE_BAND))
def band_level(recording: Recording) -> np.ndarray:
    """Percentiles of each band's decibels, where 0 is white noise as loud as the loudest frame."""
    return envelopes(recording).percentiles.ravel()


@feature(columns=_MOMENTS, treble=_TREBLE_MOMENTS)
def band_moments(recording: Recording) -> np.ndarray:
    """Deviation, skew and kurtosis of each band's decibels, and correlation with a nearby band.

    Skew and kurtosis are compressed by the inverse hyperbolic sine.
    """
    return envelopes(recording).moments.ravel()


@feature(columns=_MOMENTS, treble=_TREBLE_MOMENTS)
def band_change_moments(recording: Recording) -> np.ndarray:
    """The statistics of `band_moments` for the changes from frame to frame: attacks and decays."""
    return envelopes(recording).change_moments.ravel()
