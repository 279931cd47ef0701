"""Sounds that Debian's recordings lack, and the rooms and lines that real ones go through."""

from collections.abc import Callable

import numpy as np
import soxr
from scipy.signal import fftconvolve, lfilter

from musfeat.recording import RATE

Source = Callable[[float, np.random.Generator], np.ndarray]
"""Gives a random sound of this many seconds."""

_FRAME_SECONDS = 0.01


def solo_melody(seconds: float, random: np.random.Generator) -> np.ndarray:
    """A random tune on a random synthetic instrument.

    Soundtracks have few solos, and a model that has heard none takes them for speech.
    """
    harmonics = np.arange(1, random.integers(2, 20))
    timbre = random.lognormal(0, 0.7, len(harmonics)) / harmonics ** random.uniform(0.5, 2.5)
    beat, held, lowest = random.uniform(0.1, 0.4), random.uniform(0.5, 1), random.integers(40, 76)
    attack, decay = random.uniform(0.003, 0.05), random.choice([0, 1]) * random.uniform(1, 15)
    vibrato = random.choice([0, 1]) * random.uniform(0, 0.015)
    notes = []
    while sum(map(len, notes)) < seconds * RATE:
        times = np.arange(0, beat * random.choice([1, 1, 1, 2, 3]), 1 / RATE)
        hertz = 440 * 2 ** ((lowest + random.integers(13) - 69) / 12)
        phase = 2 * np.pi * hertz * (times + vibrato * np.sin(35 * times) / 35)
        partials = timbre * (harmonics * hertz < RATE / 2) @ np.sin(np.outer(harmonics, phase))
        gate = np.clip(np.minimum(times, times[-1] * held - times) / attack, 0, 1)
        notes.append(partials * gate * np.exp(-decay * times) * random.uniform(0.5, 1))
    return np.concatenate(notes)[: round(seconds * RATE)]


class Singer:
    """Real voices made to sing: the WORLD vocoder holds their vowels and gives them a melody."""

    def __init__(self, speakers: list[Source], random: np.random.Generator) -> None:
        import pyworld

        self._phrases = []
        for speaker in speakers * 10:
            speech = speaker(2.5, random).astype(float)
            rough, times = pyworld.dio(speech, RATE, frame_period=1000 * _FRAME_SECONDS)
            pitch = pyworld.stonemask(speech, rough, times, RATE)
            if np.count_nonzero(pitch) > 40:
                envelope = pyworld.cheaptrick(speech, pitch, times, RATE)
                self._phrases.append((pitch, envelope, pyworld.d4c(speech, pitch, times, RATE)))

    def __call__(self, seconds: float, random: np.random.Generator) -> np.ndarray:
        import pyworld

        pitch, envelope, breath = self._phrases[random.integers(len(self._phrases))]
        count, loudness = round(seconds / _FRAME_SECONDS) + 2, envelope.sum(axis=1)
        is_vowel = (pitch > 0) & (loudness > np.median(loudness[pitch > 0]) / 2)
        frames = np.arange(len(pitch)).repeat(np.where(is_vowel, random.integers(3, 9), 1))
        frames = np.resize(np.roll(frames, random.integers(len(frames))), count)
        lengths = random.integers(15, 45) * random.choice([1, 1, 2, 3], count)
        notes = random.choice([-2, -2, -1, 0, 1, 2, 2, 3, -4], count).cumsum() % 12
        glide = random.integers(4, 12)
        steps = np.pad(notes.repeat(lengths)[:count], (glide - 1, 0), "edge")
        semitones = np.convolve(steps, np.full(glide, 1 / glide), "valid")
        times = np.arange(count) * _FRAME_SECONDS
        semitones += random.uniform(0, 0.7) * np.sin(2 * np.pi * random.uniform(4.5, 6.5) * times)
        semitones += lfilter([0.04], [1, -0.95], random.standard_normal(count))
        hertz = np.median(pitch[pitch > 0]) * 2 ** ((semitones + random.uniform(-2, 6)) / 12)
        parts = hertz * (pitch[frames] > 0), envelope[frames], breath[frames]
        return pyworld.synthesize(*parts, RATE, 1000 * _FRAME_SECONDS)[: round(seconds * RATE)]


def accompanied(voice: Source, bands: list[Source]) -> Source:
    def song(seconds: float, random: np.random.Generator) -> np.ndarray:
        sung, band = voice(seconds, random), bands[random.integers(len(bands))](seconds, random)
        return sung / _level(sung) + band / _level(band) * 10 ** random.uniform(-0.9, 0.1)

    return song


def as_other_birds(birds: Source) -> Source:
    """Smaller and larger birds, alone or several at once, since there are so few recordings."""

    def chorus(seconds: float, random: np.random.Generator) -> np.ndarray:
        mix = np.zeros(round(seconds * RATE))
        for _ in range(random.choice([1, 1, 2, 3])):
            speed = 2 ** random.uniform(-0.6, 0.5)
            call = soxr.resample(birds(seconds * speed + 0.01, random), RATE * speed, RATE)
            mix += call[: len(mix)] / _level(call) * random.uniform(0.2, 1)
        return mix

    return chorus


def noise(seconds: float, random: np.random.Generator) -> np.ndarray:
    """Hiss or rumble of any colour: steady, or with swells, crackle, flutter or mains hum."""
    times = np.arange(round(seconds * RATE)) / RATE
    signal = random.standard_normal(len(times))
    if random.random() < 0.25:
        clicks = random.random(len(times)) < 10 ** random.uniform(0.7, 3) / RATE
        signal += clicks * random.standard_cauchy(len(times)).clip(-9, 9) * random.uniform(3, 30)
    octaves = np.log2(np.fft.rfftfreq(len(times), 1 / RATE).clip(20) / 20)
    shape = np.interp(octaves, range(10), random.normal(0, random.uniform(0, 5), 10))
    gain = 10 ** ((shape + random.uniform(-7, 3) * octaves) / 20)
    signal = np.fft.irfft(np.fft.rfft(signal) * gain, len(times))
    signal /= _level(signal)
    if random.random() < 0.4:
        rate = random.choice([random.uniform(0.05, 0.5), random.uniform(10, 40)])
        signal *= 1 + random.uniform(0, 0.9) * np.sin(2 * np.pi * (rate * times + random.random()))
    if random.random() < 0.2:
        harmonics = np.arange(1, random.integers(2, 12))
        hum = np.sin(2 * np.pi * random.choice([50, 60]) * np.outer(times, harmonics))
        signal += hum @ (random.random(len(harmonics)) / harmonics) * 10 ** random.uniform(-0.5, 2)
    return signal


def _level(signal: np.ndarray) -> float:
    return float(signal.std()) + 1e-9


def degraded(signal: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The same chances of a room, noise and a telephone line for every class.

    Otherwise the model would learn that speech is what is dry and lacks treble.
    """
    if random.random() < 0.3:
        times = np.arange(RATE // 2) / RATE
        echoes = random.standard_normal(len(times)) * np.exp(-times / random.uniform(0.02, 0.12))
        echoes[0] = np.linalg.norm(echoes) * random.uniform(0.7, 3)
        signal = fftconvolve(signal, echoes)[: len(signal)]
    if random.random() < 0.4:
        noise = lfilter([1], [1, -random.uniform(0, 0.98)], random.standard_normal(len(signal)))
        signal = signal + noise * signal.std() / noise.std() * 10 ** -random.uniform(0.5, 2)
    if random.random() < 0.3:
        signal = soxr.resample(soxr.resample(signal, RATE, 8000), 8000, RATE)
    return signal
