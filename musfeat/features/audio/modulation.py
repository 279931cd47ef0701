"""How fast the spectrum fluctuates, in windows of up to six seconds."""

import numpy as np

from musfeat.features.audio.envelopes import MODULATION_BANDS, envelopes
from musfeat.features.declaration import feature
from musfeat.recording import Recording
from musfeat.sound.texture import RATES, SCALES

_RIPPLES = [f"{'up' if s < 0 else 'down' if s else 'flat'}{abs(s) or ''}" for s in SCALES]


@feature(
    columns=[f"{rate}Hz_{band}" for rate in RATES for band in range(MODULATION_BANDS)],
    treble=[f"{rate}Hz_{band}" for rate in RATES for band in range(5, MODULATION_BANDS)],
)
def modulation_depth(recording: Recording) -> np.ndarray:
    """How strongly the loudness of eight bands fluctuates at 0.5 to 32 Hz, in decibels."""
    return envelopes(recording).depths.ravel()


@feature(columns=[f"{rate}Hz_{ripple}" for rate in RATES for ripple in _RIPPLES])
def spectrotemporal_modulation(recording: Recording) -> np.ndarray:
    """Strength in decibels of ripples moving up or down the spectrum, broad (1) to fine (5)."""
    return envelopes(recording).ripples.ravel()
