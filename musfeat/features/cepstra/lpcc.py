"""Linear-prediction cepstral coefficients."""

import numpy as np

from musfeat.features.audio.spectrogram import short_frames
from musfeat.features.declaration import feature
from musfeat.recording import Recording
from musfeat.sound.descriptors import CEPSTRUM_COUNT
from musfeat.sound.prediction import predictor, predictor_cepstrum
from musfeat.sound.stft import SHORT
from musfeat.sound.summary import labels, summarised


@feature(columns=labels(range(CEPSTRUM_COUNT)), notation=True)
def lpcc(recording: Recording) -> np.ndarray:
    """The cepstrum of an all-pole filter of order 12, fitted to each 23 ms frame.

    Coefficient 0 is the natural logarithm of the energy that the filter fails to predict.
    """
    frames = short_frames(recording)
    blocks = (
        (block, predictor_cepstrum(*predictor(SHORT.windowed(signal), CEPSTRUM_COUNT - 1)))
        for block, signal in frames.blocks()
    )
    return summarised(frames, blocks).ravel()
