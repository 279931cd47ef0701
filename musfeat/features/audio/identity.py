"""What tells that two files hold the same recording."""

import hashlib

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.audio.spectrogram import short_frames
from musfeat.recording import Recording
from musfeat.sound import banks
from musfeat.sound.stft import SHORT
from musfeat.sound.summary import Segments

_STEPS = 16
_BANDS = 25
_BITS = 8
_TELEPHONE_HERTZ = 3600
_LEAST_DECIBELS = 0.1


def fingerprint(recording: Recording) -> str:
    """A hash of the samples: equal for lossless copies, whatever their container and tags."""
    digest = hashlib.sha256()
    for block in recording.samples.blocks():
        digest.update(block.data)
    return digest.hexdigest()[:16]


def sketch(recording: Recording) -> np.ndarray:
    """A set of tokens, most of which survive another codec, rate or gain, or added silence.

    A bit says whether the slope of the spectrum rose from one part of the recording to the next,
    after Haitsma and Kalker. A token is eight such bits with their place.
    """
    try:
        frames = short_frames(recording)
    except Undefined:
        return np.empty(0, np.uint32)
    bank = banks.mel(SHORT, _BANDS, _TELEPHONE_HERTZ)
    # The parts are cut by what every copy keeps: the loud sounds within the telephone band.
    loudness = np.concatenate([(p @ bank).sum(axis=1) for _, p in frames.spectra()])
    weights = np.maximum((loudness / max(loudness.max(), 1e-30)) ** 0.5 - 0.02, 0)
    if not weights.any():
        return np.empty(0, np.uint32)
    parts = Segments(weights, _STEPS + 1)
    for block, power in frames.spectra():
        parts.add(block, np.sqrt(power @ bank))
    levels = 20 * np.log10(parts.means + 1e-3 * parts.means.max())
    changes = np.diff(np.diff(levels, axis=0), axis=1).reshape(-1, _BITS)
    tokens = np.arange(len(changes)) << _BITS | np.packbits(changes > 0)
    # Where nothing changes, the bits would be alike in all steady sounds.
    return tokens[np.median(np.abs(changes), axis=1) > _LEAST_DECIBELS].astype(np.uint32)
