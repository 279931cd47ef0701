"""The highest frequency that a recording really holds, whatever its file's sample rate."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from musfeat.recording import RATE
from musfeat.sound.descriptors import FLOOR_DECIBELS
from musfeat.sound.stft import Frames

_FRAMES_SAMPLED = 32
_CUTOFF_DECIBELS = 15
_FILTER_WIDTH = 400
"""In hertz: the stretch within which a resampler's or a codec's filter falls."""
_PLATEAU_WIDTH = 1400
"""In hertz. It is wider than the peak of a pure tone, which must not pass for a filter's edge."""


def cutoff(frames: Frames) -> float:
    """The frequency in hertz above which a filter has removed everything.

    A sound that merely fades towards the treble has no cutoff, and gets half of `RATE`. A filter
    leaves a cliff: every frequency just below it is much stronger than any above it.
    """
    sounding = np.flatnonzero(frames.sounding)
    # The loudest frame of each stretch, so that a short sound is not missed.
    step = -(-len(sounding) // _FRAMES_SAMPLED)
    stretches = sounding[: len(sounding) // step * step].reshape(-1, step)
    chosen = stretches[np.arange(len(stretches)), frames.power[stretches].argmax(axis=1)]
    size, hop = frames.stft
    signal = [frames.samples.between(start, start + size) for start in (chosen * hop).tolist()]
    power = frames.stft._replace(hop=size).magnitudes(np.concatenate(signal)[:, 0]) ** 2
    levels = 10 * np.log10(power.mean(axis=0) + frames.floor(FLOOR_DECIBELS))

    bin_width = RATE / size
    gap, plateau = round(_FILTER_WIDTH / bin_width), round(_PLATEAU_WIDTH / bin_width)
    weakest_below = sliding_window_view(levels, plateau).min(axis=1)[: -gap - 1]
    strongest_above = np.maximum.accumulate(levels[::-1])[::-1][plateau + gap :]
    drops = weakest_below - strongest_above
    if drops.max() < _CUTOFF_DECIBELS:
        return RATE / 2
    return float(drops.argmax() + plateau + gap / 2) * bin_width
