"""What a user of librosa would write for four families of features. It does not import musfeat."""

from functools import cache
from pathlib import Path

import numpy as np

RATE = 22_050


@cache
def gammatones() -> np.ndarray:
    from spafe.fbanks.gammatone_fbanks import gammatone_filter_banks

    return gammatone_filter_banks(40, 2048, RATE, low_freq=50)[0].astype(np.float32)


def with_librosa(path: Path) -> np.ndarray:
    """The same four families from one STFT, spared librosa's estimate of the tuning."""
    import librosa
    import scipy.fft

    signal = librosa.load(path, sr=RATE)[0]
    magnitudes = np.abs(librosa.stft(signal))
    power, describe = magnitudes**2, librosa.feature
    shares = power / power.sum(axis=0)
    centroid = describe.spectral_centroid(S=magnitudes)
    frames = np.vstack(
        [
            describe.mfcc(S=librosa.power_to_db(describe.melspectrogram(S=power, n_mels=40))),
            scipy.fft.dct(np.cbrt(gammatones() @ power), axis=0, norm="ortho")[:13],
            describe.chroma_stft(S=power, tuning=0),
            centroid,
            describe.spectral_bandwidth(S=magnitudes, centroid=centroid),
            -(shares * np.log(shares + 1e-12)).sum(axis=0),
            np.linalg.norm(np.diff(magnitudes, prepend=magnitudes[:, :1]), axis=0),
            describe.spectral_rolloff(S=magnitudes),
            describe.spectral_flatness(S=magnitudes),
            describe.zero_crossing_rate(signal),
            describe.rms(S=magnitudes),
        ]
    )
    return np.stack([frames.mean(axis=1), frames.std(axis=1), abs(np.diff(frames)).mean(axis=1)])
