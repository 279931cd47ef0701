"""Tiny recordings for tests."""

import io

import av
import numpy as np
import soundfile

from musfeat.recording import RATE, Recording, Samples


def tone(hertz, seconds=1.0, rate=RATE, amplitude=0.5):
    return amplitude * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def noise(seconds=1.0, rate=RATE, seed=0):
    return 0.1 * np.random.default_rng(seed).standard_normal(round(seconds * rate))


def melody(seed=0, notes=16, rate=RATE):
    """Plucked notes of a quarter of a second, over faint noise."""
    pitches = np.random.default_rng(seed).integers(48, 76, notes)
    plucks = [
        sum(tone(k * hertz, 0.25, rate, 0.25 / k) for k in range(1, 6))
        for hertz in 440 * 2 ** ((pitches - 69) / 12)
    ]
    signal = (plucks * np.exp(-np.linspace(0, 3, len(plucks[0])))).ravel()
    return signal + 0.01 * noise(len(signal) / rate, rate, seed)


def recording(*signals):
    """The signals one after the other."""
    return Recording(format="wav", samples=Samples(signals))


def encoded(signal, suffix, rate=RATE, **settings):
    """The bytes of a file."""
    file = io.BytesIO()
    if suffix == ".m4a":
        return through_av(signal, "ipod", "aac", rate)
    soundfile.write(file, signal, rate, format=suffix[1:], **settings)
    return file.getvalue()


def through_av(signal, container, codec, rate=RATE, **options):
    channels = np.ascontiguousarray(np.atleast_2d(signal.T), np.float32)
    layout = "mono" if len(channels) == 1 else "stereo"
    frame = av.AudioFrame.from_ndarray(channels, "fltp", layout)
    frame.rate, frame.pts = rate, 0
    file = io.BytesIO()
    with av.open(file, "w", container, options=options) as output:
        stream = output.add_stream(codec, rate, layout=layout)
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def values(feature, recording):
    """A feature's values by column label."""
    labels = [column.partition(".")[2] for column in feature.columns]
    return dict(zip(labels, feature(recording), strict=True))
