"""Mel-frequency cepstral coefficients."""

import numpy as np

from musfeat.features.audio.spectrogram import measured
from musfeat.features.declaration import feature
from musfeat.recording import Recording
from musfeat.sound.descriptors import MFCC_COUNT
from musfeat.sound.summary import labels


@feature(columns=labels(range(MFCC_COUNT)), notation=True)
def mfcc(recording: Recording) -> np.ndarray:
    """The cosine transform of the decibels in 40 mel bands: the spectral envelope.

    Coefficient 0 is the level, and the others do not depend on it.
    """
    return measured(recording).mfcc.ravel()
