"""Tones, clicks and noise, whose answers are known."""

import pkgutil
from contextlib import suppress
from importlib import import_module

import numpy as np
import pytest

from musfeat.errors import Undefined
from musfeat.features import audio, cepstra
from musfeat.features.audio import bands, harmonicity, modulation, onsets, spectral, trajectory
from musfeat.features.audio.chroma import chroma
from musfeat.features.audio.mfcc import mfcc
from musfeat.features.declaration import Feature
from musfeat.recording import RATE
from musfeat.sound.descriptors import PITCH_CLASSES
from tests.sounds import melody, noise, recording, tone, values

FEATURES = [
    member
    for package in (audio, cepstra)
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    for member in vars(import_module(module.name)).values()
    if isinstance(member, Feature)
]


def clicks(bpm, seconds=10):
    signal = np.zeros(seconds * RATE)
    for start in np.arange(0.2, seconds - 0.1, 60 / bpm):
        signal[round(start * RATE) :][:220] = noise(1)[:220]
    return recording(signal)


@pytest.mark.parametrize("pitch", [45, 60, 69, 82, 90])
def test_a_tone(pitch):
    hertz = 440 * 2 ** ((pitch - 69) / 12)
    sound = recording(tone(hertz))
    assert spectral.spectral_centroid(sound)[0] == pytest.approx(hertz, abs=2)
    assert spectral.zero_crossing_rate(sound)[0] == pytest.approx(2 * hertz, rel=0.01)
    assert spectral.rms_energy(sound)[0] == pytest.approx(0.5 / 2**0.5, rel=0.01)
    assert spectral.spectral_flatness(sound)[0] < 1e-6
    assert values(chroma, sound)[f"mean_{PITCH_CLASSES[pitch % 12]}"] == 1
    assert harmonicity.fundamental_pitch(sound)[0] == pytest.approx(pitch, abs=0.1)
    assert harmonicity.harmonic_ratio(sound)[0] > 0.95
    assert harmonicity.pitch_motion(sound) == [1, 0]
    assert onsets.onset_rate(sound) == 0


def test_the_fundamental_is_found_under_stronger_partials():
    sound = recording(sum(tone(220 * k, amplitude=a) for k, a in [(1, 0.05), (2, 0.3), (3, 0.3)]))
    assert harmonicity.fundamental_pitch(sound)[0] == pytest.approx(57, abs=0.1)


def test_white_noise():
    sound = recording(noise(5))
    assert spectral.spectral_centroid(sound)[0] == pytest.approx(RATE / 4, rel=0.01)
    assert spectral.spectral_flatness(sound)[0] == pytest.approx(np.exp(-np.euler_gamma), rel=0.01)
    # The mean logarithm of an exponential variable is Euler's constant below that of its mean.
    assert values(harmonicity.spectral_contrast, sound)["mean_6400Hz"] == pytest.approx(2.5, 0.02)
    assert values(bands.band_level, sound)["p50_15"] == pytest.approx(-1, abs=1)
    for feature in harmonicity.fundamental_pitch, onsets.tempo_bpm:
        with pytest.raises(Undefined):
            feature(sound)


@pytest.mark.parametrize("bpm", [50, 60, 77, 90, 120, 133, 150, 180, 200])
def test_a_metronome(bpm):
    sound = clicks(bpm)
    assert onsets.tempo_bpm(sound) == pytest.approx(bpm, rel=0.005)
    assert onsets.onset_rate(sound) == pytest.approx(bpm / 60, rel=0.15)
    assert onsets.onset_irregularity(sound) < 0.05


def test_a_short_clip_has_no_tempo():
    with pytest.raises(Undefined, match="under 3 seconds"):
        onsets.tempo_bpm(clicks(120, seconds=2))


@pytest.mark.parametrize("rate", [1, 4, 16])
def test_a_tremolo_shows_at_its_rate(rate):
    depths = values(modulation.modulation_depth, recording(noise(8) * (1 + tone(rate, 8))))
    assert max((label for label in depths if label[-1] == "7"), key=depths.get) == f"{rate}Hz_7"


def test_a_rising_sweep_moves_up():
    times = np.arange(RATE) / RATE
    sweep = np.sin(2 * np.pi * 200 * 30**times / np.log(30))
    ripples = values(modulation.spectrotemporal_modulation, recording(sweep))
    assert ripples["2Hz_up2"] > ripples["2Hz_down2"] + 6
    # Coefficient 1 is low bands less high bands.
    steps = values(trajectory.cepstral_trajectory, recording(sweep))
    assert steps["step1_1"] > 0 > steps["step8_1"]


def test_segments_follow_the_sound_in_order():
    sound = recording(*(tone(hertz, 2) for hertz in (1000, 2000, 3000, 4000, 5000)))
    assert spectral.spectral_centroid(sound)[3:] == pytest.approx(
        [-2000, -1000, 0, 1000, 2000], abs=50
    )


def test_gain_moves_only_the_level():
    loud, quiet = recording(melody()), recording(melody() / 64)
    for feature in FEATURES:
        moved = ~np.isclose(feature(loud), feature(quiet), rtol=1e-3, atol=1e-3)
        for column in np.array(feature.columns)[np.atleast_1d(moved)]:
            assert column.startswith("rms_energy") or column.endswith("cc.mean_0")


def test_padding_with_digital_silence_is_ignored():
    little, much = np.zeros(2048), np.zeros(512 * 400)
    one, other = recording(little, melody(), little), recording(much, melody(), much)
    for feature in mfcc, bands.band_moments, modulation.modulation_depth, onsets.onset_rate:
        assert feature(other) == pytest.approx(feature(one), abs=1e-3)


@pytest.mark.parametrize(
    "signal",
    [
        noise(0.12),
        np.eye(1, RATE, 0)[0],
        np.eye(1, RATE, 4096)[0],
        np.eye(1, RATE, RATE - 1)[0],
        np.concatenate([noise(0.2), np.zeros(20 * RATE), noise(0.2)]),
        np.resize([1.0, -1.0], RATE),
        noise() * 2**31,
        0.5 + noise() / 1000,
    ],
    ids=["shortest", "first", "click", "last", "gap", "nyquist", "integers", "offset"],
)
@pytest.mark.filterwarnings("error")
def test_odd_sounds_give_finite_numbers_or_a_reason(signal):
    sound = recording(signal)
    for feature in FEATURES:
        with suppress(Undefined):
            found = np.atleast_1d(np.float32(feature(sound)))
            assert len(found) == len(feature.columns)
            assert np.isfinite(found).all(), feature.name
