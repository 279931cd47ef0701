"""Fingerprints that show when two files hold the same recording, and a recording's bandwidth."""

import hashlib

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.audio.spectrogram import short_frames
from musfeat.piece import view
from musfeat.recording import Recording
from musfeat.sound import banks
from musfeat.sound.bandwidth import cutoff
from musfeat.sound.stft import SHORT, Frames
from musfeat.sound.summary import Segments

_PARTS = 28
_CELLS = 8192
_BANDS = 25
_BITS = 5
_TELEPHONE_HERTZ = 3600
_LEAST_DECIBELS = 0.1
_BANDWIDTHS = np.array([2000, 3000, 4000, 5500, 8000, 11000])
"""About half of the usual sample rates. Features see nothing above the last."""


@view(version=2)
def bandwidth(recording: Recording) -> int:
    """The highest frequency that the recording holds, as the nearest of `_BANDWIDTHS`."""
    try:
        hertz = min(recording.file_rate / 2, cutoff(short_frames(recording)))
    except Undefined:
        hertz = recording.file_rate / 2
    return int(_BANDWIDTHS[np.abs(np.log(_BANDWIDTHS / hertz)).argmin()])


def fingerprint(recording: Recording) -> str:
    """A hash of the samples: equal for lossless copies, whatever their container and tags."""
    digest = hashlib.sha256()
    for block in recording.samples.blocks():
        digest.update(block.data)
    return digest.hexdigest()[:16]


def sketch(recording: Recording) -> np.ndarray:
    """A set of tokens, most of which survive another codec, rate or gain, or added silence.

    A bit says whether the slope of the spectrum rose from one part of the recording to the next,
    after Haitsma and Kalker. A token is five such bits together with their position.
    """
    try:
        power = _telephone_bands(short_frames(recording))
    except Undefined:
        return np.empty(0, np.uint32)
    # Cut the parts by loudness within the telephone band, which every copy preserves.
    loudness = np.sqrt(power.sum(axis=1))
    parts = Segments(np.maximum(loudness - 0.02 * loudness.max(), 0), _PARTS)
    parts.add(slice(0, len(power)), np.sqrt(power))
    overlapping = parts.means[:-1] + parts.means[1:]
    levels = 20 * np.log10(overlapping + 1e-3 * overlapping.max())
    rises = levels[2:] - levels[:-2]
    changes = (rises[:, 2:] - rises[:, :-2]).T.reshape(-1, _BITS)
    tokens = np.arange(len(changes)) << _BITS | (changes > 0) @ (1 << np.arange(_BITS))
    # Drop tokens where nothing changes, since all steady sounds would share them.
    return tokens[np.median(np.abs(changes), axis=1) > _LEAST_DECIBELS].astype(np.uint32)


def _telephone_bands(frames: Frames) -> np.ndarray:
    """Band powers in at most `_CELLS` equal stretches of the sounding span."""
    bank = banks.mel(SHORT, _BANDS, _TELEPHONE_HERTZ)
    # Frames beyond the ends make a sound look the same with silence around it as without.
    span = range(frames.span.start - 2, frames.span.stop + 2)
    frames_per_cell = -(-len(span) // _CELLS)
    cells = np.full((-(-len(span) // frames_per_cell), _BANDS), frames.floor(200))
    for block, power in frames.spectra(span):
        places = np.arange(block.start, block.stop) - span.start
        cell, first = np.unique(places // frames_per_cell, return_index=True)
        cells[cell] += np.add.reduceat(power @ bank, first)
    return cells
