import numpy as np
import pytest

from musfeat.recording import RATE, Samples
from musfeat.sound.cleaning import without_noise, without_silence
from tests.sounds import melody, noise, tone


def cleaned(clean, signal, rate=RATE):
    columns = signal.reshape(len(signal), -1)
    return np.concatenate(list(clean(Samples([columns], columns.shape[1]), rate)))


def test_silence_goes_from_the_middle_too_and_the_sound_stays():
    gap = np.zeros(2 * RATE)
    signal = np.concatenate([gap, tone(440), gap, tone(660), gap])
    kept = cleaned(without_silence, signal)
    assert len(kept) / RATE == pytest.approx(2.2, abs=0.04)
    assert (kept**2).sum() == pytest.approx((signal**2).sum(), rel=1e-5)


@pytest.mark.parametrize("rate", [8000, 44100])
def test_subtraction_gains_ten_decibels_on_each_channel(rate):
    pure = np.concatenate([np.zeros(rate), tone(440, 2.001, rate), np.zeros(rate)])
    stereo = np.column_stack([pure, -pure / 2])
    hiss = np.column_stack([noise(len(pure) / rate, rate, seed) for seed in (0, 1)]) / 2
    left = cleaned(without_noise, stereo + hiss, rate) - stereo
    assert (left.var(axis=0) < hiss.var(axis=0) / 10).all()


@pytest.mark.parametrize("length", [2**16 - 1, 2**16, 2**16 + 1, 70_000])
def test_with_next_to_no_noise_the_signal_comes_back_sample_for_sample(length):
    signal = noise(length / RATE)
    signal[10_000:30_000] *= 1e-5
    assert cleaned(without_noise, signal)[:, 0] == pytest.approx(signal, abs=1e-4)


def test_pauses_of_hiss_go_and_soft_music_at_the_same_level_stays():
    loud, hiss = tone(440), noise() / 6
    soft = melody(notes=4) * hiss.std() / melody(notes=4).std()
    for quiet, seconds in (hiss, 1.1), (soft, 3):
        kept = cleaned(without_silence, np.concatenate([quiet, loud, quiet]))
        assert len(kept) / RATE == pytest.approx(seconds, abs=0.03)
