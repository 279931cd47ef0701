"""Gammatone-frequency cepstral coefficients."""

import numpy as np

from musfeat.features.audio.spectrogram import measured
from musfeat.features.declaration import feature
from musfeat.recording import Recording
from musfeat.sound.descriptors import CEPSTRUM_COUNT
from musfeat.sound.summary import labels


@feature(columns=labels(range(CEPSTRUM_COUNT)), notation=True)
def gfcc(recording: Recording) -> np.ndarray:
    """The cosine transform of the cube root of the power in 40 gammatone bands.

    The recording is scaled to an RMS of 1 first. Quiet bands, and so noise, count for less
    than in the MFCC.
    """
    return measured(recording).gfcc.ravel()
