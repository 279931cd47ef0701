"""Bark-frequency cepstral coefficients."""

import numpy as np

from musfeat.features.audio.spectrogram import long_frames
from musfeat.features.declaration import feature
from musfeat.recording import Recording
from musfeat.sound import banks
from musfeat.sound.descriptors import CEPSTRUM_COUNT, FLOOR_DECIBELS, cepstrum, decibels
from musfeat.sound.stft import LONG
from musfeat.sound.summary import labels, summarised


@feature(columns=labels(range(CEPSTRUM_COUNT)), notation=True)
def bfcc(recording: Recording) -> np.ndarray:
    """The cosine transform of the decibels in 24 bands, evenly spaced on the Bark scale."""
    frames, bank = long_frames(recording), banks.bark(LONG, 24)
    floor = frames.floor(FLOOR_DECIBELS)
    blocks = ((block, cepstrum(decibels(power, bank, floor))) for block, power in frames.spectra())
    return summarised(frames, blocks).ravel()
