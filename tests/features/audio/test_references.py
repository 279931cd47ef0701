"""The values against librosa, spafe and SciPy, over several blocks of frames."""

import librosa
import numpy as np
import pytest
import scipy.linalg
import scipy.stats
from spafe.fbanks.bark_fbanks import bark_filter_banks
from spafe.fbanks.gammatone_fbanks import gammatone_filter_banks
from spafe.features import gfcc as spafe_gfcc
from spafe.features import pncc as spafe_pncc
from spafe.utils.preprocessing import SlidingWindow

from musfeat.features.audio import spectral
from musfeat.features.audio.chroma import chroma
from musfeat.features.audio.gfcc import gfcc
from musfeat.features.audio.mfcc import mfcc
from musfeat.features.cepstra.bfcc import bfcc
from musfeat.features.cepstra.lpcc import lpcc
from musfeat.features.cepstra.pncc import NoiseSuppressor, pncc
from musfeat.recording import RATE
from musfeat.sound import banks
from musfeat.sound.stft import LONG, SHORT
from tests.sounds import melody, recording

SIGNAL = melody()[:-50]
RECORDING = recording(SIGNAL)
UNPADDED = {"y": SIGNAL, "center": False}


def assert_summarises(found, frames, tolerance=1e-3):
    """`frames` has a row a value and a column a frame, as in librosa."""
    expected = [frames.mean(axis=1), frames.std(axis=1), np.abs(np.diff(frames)).mean(axis=1)]
    scale = np.abs(frames[-1]).max()
    table = found.reshape(8, -1)[:3]
    np.testing.assert_allclose(table, expected, rtol=tolerance, atol=tolerance * scale)


def power():
    return np.abs(librosa.stft(**UNPADDED)) ** 2


def spafe_window(stft):
    return SlidingWindow((stft.size + 0.5) / RATE, (stft.hop + 0.5) / RATE, "hanning")


def test_mfcc():
    assert_summarises(mfcc(RECORDING), librosa.feature.mfcc(**UNPADDED, n_mels=40))


def test_chroma():
    assert_summarises(chroma(RECORDING), librosa.feature.chroma_stft(**UNPADDED, tuning=0))


@pytest.mark.parametrize(
    ("ours", "theirs", "unit"),
    [
        (spectral.spectral_centroid, "spectral_centroid", 1),
        (spectral.spectral_spread, "spectral_bandwidth", 1),
        (spectral.spectral_rolloff, "spectral_rolloff", 1),
        (spectral.spectral_flatness, "spectral_flatness", 1),
        (spectral.zero_crossing_rate, "zero_crossing_rate", RATE),
        (spectral.rms_energy, "rms", 1),
    ],
)
def test_spectral(ours, theirs, unit):
    assert_summarises(ours(RECORDING), getattr(librosa.feature, theirs)(**UNPADDED) * unit, 3e-3)


def test_entropy():
    expected = scipy.stats.entropy(power(), base=1025)[None]
    assert_summarises(spectral.spectral_entropy(RECORDING), expected)


def test_flux():
    unit = librosa.util.normalize(np.sqrt(power()), norm=2)
    distances = 1 - (unit[:, 1:] * unit[:, :-1]).sum(axis=0)
    assert_summarises(spectral.spectral_flux(RECORDING), np.append(distances[0], distances)[None])


def test_gfcc_with_the_same_bank():
    expected = spafe_gfcc.gfcc(
        SIGNAL / np.sqrt(np.mean(librosa.feature.rms(**UNPADDED) ** 2)),
        RATE,
        pre_emph=False,
        window=spafe_window(LONG),
        nfft=LONG.size,
        fbanks=banks.gammatone(LONG, 40).T,
    )
    assert_summarises(gfcc(RECORDING), expected.T, 5e-3)


def test_gammatone_bank():
    """spafe makes its bands up to a third narrower than an ERB below 1 kHz."""
    theirs = gammatone_filter_banks(40, LONG.size, RATE, low_freq=50)[0].T
    ours = banks.gammatone(LONG, 40)
    assert np.abs(ours.argmax(axis=0) - theirs.argmax(axis=0))[:-2].max() <= 1
    assert np.abs(ours - theirs)[:, 24:-2].max() < 0.08


def test_bfcc_with_spafes_bank():
    bank = bark_filter_banks(24, LONG.size, RATE)[0]
    expected = librosa.feature.mfcc(S=10 * np.log10(bank @ power()), n_mfcc=13)
    assert_summarises(bfcc(RECORDING), expected, 0.02)


def test_lpcc_is_the_cepstrum_of_the_filter_that_scipy_solves_for():
    signal, expected = SIGNAL[:40_000], []
    for frame in SHORT.windowed(signal):
        lags = np.correlate(frame, frame, "full")[len(frame) - 1 :][:13]
        polynomial = np.append(1, -scipy.linalg.solve_toeplitz(lags[:-1], lags[1:]))
        spectrum = polynomial @ lags / np.abs(np.fft.rfft(polynomial, 1 << 14)) ** 2
        expected.append(np.fft.irfft(np.log(spectrum))[:13])
    assert_summarises(lpcc(recording(signal)), np.transpose(expected), 5e-3)


def test_noise_suppression_is_spafes_but_for_the_floor_under_masked_frames():
    medium = np.vstack([np.zeros(40), power().T @ banks.gammatone(LONG, 40)])
    theirs = spafe_pncc.asymmetric_noise_suppression_with_temporal_masking(medium)
    suppress = NoiseSuppressor(medium[0])
    for frame, expected in zip(medium, theirs, strict=True):
        assert suppress(frame) == pytest.approx(np.maximum(expected, suppress.floor))


def test_pncc_ignores_gain_and_resists_noise_better_than_mfcc():
    noisy = recording(SIGNAL + 0.02 * np.random.default_rng(1).standard_normal(len(SIGNAL)))
    assert pncc(recording(SIGNAL / 50)) == pytest.approx(pncc(RECORDING), abs=1e-4)

    def moved(feature):
        clean = feature(RECORDING)[1:13]
        return np.linalg.norm(feature(noisy)[1:13] - clean) / np.linalg.norm(clean)

    assert moved(pncc) < moved(mfcc)
