"""The pitch classes of a recording."""

import numpy as np

from musfeat.features.audio.spectrogram import measured
from musfeat.features.declaration import feature
from musfeat.recording import Recording
from musfeat.sound.descriptors import PITCH_CLASSES
from musfeat.sound.summary import labels


@feature(columns=labels(PITCH_CLASSES))
def chroma(recording: Recording) -> np.ndarray:
    """The power of each pitch class, as a share of the strongest in its frame.

    Tuning is taken to be A = 440 Hz. In the column names, Cs is C sharp.
    """
    return measured(recording).chroma.ravel()
