"""The one pass over the spectrogram that mfcc, gfcc, spectral, chroma and onsets share."""

from typing import NamedTuple

import numpy as np

from musfeat.piece import view
from musfeat.recording import Recording
from musfeat.sound import descriptors
from musfeat.sound.stft import LONG, SHORT, Frames
from musfeat.sound.summary import Summary


class Measured(NamedTuple):
    """Tables with a row for each summary statistic, and the onset strength of every frame."""

    mfcc: np.ndarray
    gfcc: np.ndarray
    chroma: np.ndarray
    shapes: dict[str, np.ndarray]
    onset_strength: np.ndarray


@view
def long_frames(recording: Recording) -> Frames:
    return Frames(recording.samples, LONG)


@view
def short_frames(recording: Recording) -> Frames:
    return Frames(recording.samples, SHORT)


@view
def measured(recording: Recording) -> Measured:
    frames = long_frames(recording)
    summary, onset_strength = Summary(frames), np.empty(frames.count, np.float32)
    least_magnitude = frames.floor(140) ** 0.5
    for block, signal in frames.blocks():
        magnitudes = LONG.magnitudes(signal)
        magnitudes += least_magnitude
        power = magnitudes * magnitudes
        bands = descriptors.BandPowers.of(power, LONG)
        levels = descriptors.mel_levels(bands, frames)
        if block.start == 0:
            # The first frame has none before it, and is compared with the second.
            last_magnitudes, last_levels = magnitudes[1], levels[1:2]
        shapes = descriptors.spectral_shape(magnitudes, power, LONG) | {
            "flux": descriptors.flux(magnitudes, last_magnitudes),
            "crossings": descriptors.zero_crossings(signal, LONG),
            "energy": np.sqrt(frames.power[block]),
        }
        groups = [
            descriptors.cepstrum(levels, descriptors.MFCC_COUNT),
            descriptors.gfcc(bands, frames),
            descriptors.chroma(bands),
        ]
        summary.add(block, np.column_stack([*groups, *(shapes[s] for s in descriptors.SHAPES)]))
        rises = np.maximum(np.diff(levels, axis=0, prepend=last_levels), 0)
        onset_strength[block] = rises.mean(axis=1)
        last_magnitudes, last_levels = magnitudes[-1], levels[-1:]
    ends = np.cumsum([group.shape[1] for group in groups])
    mfcc, gfcc, chroma, shape_table = np.hsplit(summary.table(), ends)
    by_shape = dict(zip(descriptors.SHAPES, shape_table.T, strict=True))
    return Measured(mfcc, gfcc, chroma, by_shape, onset_strength)
