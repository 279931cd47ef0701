"""Band envelopes from short frames, shared by the families bands, modulation and trajectory."""

from typing import NamedTuple

import numpy as np

from musfeat.features.audio.spectrogram import short_frames
from musfeat.piece import view
from musfeat.recording import Recording
from musfeat.sound import banks, texture
from musfeat.sound.descriptors import cepstrum
from musfeat.sound.stft import SHORT
from musfeat.sound.summary import LOUDNESS_EXPONENT, Segments

BANDS = 16
MODULATION_BANDS = 8
STEPS = 8
COEFFICIENTS = 10


class Envelopes(NamedTuple):
    """`trajectory` and `slopes` have a row for each step. The rest are means over all windows."""

    percentiles: np.ndarray
    moments: np.ndarray
    change_moments: np.ndarray
    depths: np.ndarray
    ripples: np.ndarray
    trajectory: np.ndarray
    slopes: np.ndarray


@view
def envelopes(recording: Recording) -> Envelopes:
    frames, bank = short_frames(recording), banks.mel(SHORT, 2 * BANDS)
    loudest = frames.floor(0) * bank.sum(axis=0)
    loudness = (frames.power / frames.loudest) ** LOUDNESS_EXPONENT
    # The trajectory ignores the background: frames 40 dB and bands 30 dB below the loudest.
    steps = Segments(np.maximum(loudness - 1e-4**LOUDNESS_EXPONENT, 0), STEPS)
    statistics, weights = [], []
    for window in texture.windows(frames):
        power = SHORT.magnitudes(frames.signal(window)) ** 2 @ bank / loudest + 1e-5
        levels = 10 * np.log10(power)
        broad = texture.pooled(levels, BANDS)
        heard = broad[frames.sounding[window]]
        weights.append(len(heard))
        statistics.append(
            (
                texture.percentiles(heard),
                texture.moments(heard),
                texture.moments(np.diff(broad, axis=0)),
                texture.modulation_depths(power**LOUDNESS_EXPONENT, MODULATION_BANDS),
                texture.ripples(levels),
            )
        )
        outline = cepstrum(10 * np.log10(power + 1e-3), COEFFICIENTS)
        steps.add(window, np.hstack([outline, np.gradient(outline, axis=0)]))
    means = [np.average(each, axis=0, weights=weights) for each in zip(*statistics, strict=True)]
    return Envelopes._make(
        [*means, steps.departures()[:, :COEFFICIENTS], steps.means[:, COEFFICIENTS:]]
    )
