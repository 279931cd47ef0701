"""Audio: speed beside librosa, memory on a two-hour file, and whole corpora of short clips."""

import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.measure import DATA, MUSFEAT, cpu_seconds, print_table, run
from musfeat.features.audio import chroma, gfcc, mfcc, spectral
from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.recording import RATE

FOUR = "mfcc,gfcc,spectral,chroma"


def write_music(path: Path, seconds: int, rate: int = RATE, channels: int = 1) -> Path:
    """Random notes over noise; what the sound is hardly changes the time."""
    random, times = np.random.default_rng(list(path.name.encode())), np.arange(rate) / rate
    notes = [np.sin(2 * np.pi * 110 * 2 ** (n / 12) * times) * (1 - times) / 2 for n in range(36)]
    hiss = random.standard_normal(2 * rate) / 100
    path.parent.mkdir(exist_ok=True)
    with soundfile.SoundFile(path, "w", rate, channels) as file:
        for _ in range(seconds):
            second = notes[random.integers(36)] + hiss[random.integers(rate) :][:rate]
            file.write(np.column_stack([second] * channels))
    return path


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


def with_musfeat(path: Path) -> list[np.ndarray]:
    """One spectral feature stands for all, since they are computed together."""
    recording = formats.read(Document(path.suffix, b"", path))
    features = mfcc.mfcc, gfcc.gfcc, chroma.chroma, spectral.spectral_centroid
    return [feature(recording) for feature in features]


def speed(folder: Path) -> Iterator[list[object]]:
    for count, seconds in (200, 5), (60, 30), (3, 600):
        clips = folder / f"{count}-clips"
        paths = [write_music(clips / f"{n}.wav", seconds) for n in range(count)]
        times = []
        for work in with_librosa, with_musfeat:
            work(write_music(folder / "warm-up.wav", 1))
            times.append(cpu_seconds(lambda work=work, paths=paths: [work(p) for p in paths]))
        command = run([*MUSFEAT, "extract", clips, "-o", f"{clips}.tab", "--features", FOUR, "-j1"])
        yield [
            f"{count} × {seconds} s",
            *times,
            times[0] / times[1],
            command.cpu,
            times[0] / command.cpu,
        ]


def commands(folder: Path) -> Iterator[list[object]]:
    short = write_music(folder / "short.flac", 30, 44_100, 2)
    long = write_music(folder / "long.wav", 7200)
    for words in (
        ["extract", "-o", "a.tab"],
        ["plot", "-o", "a.png"],
        ["clean", "--denoise", "--trim-silence", "-o", "a.wav"],
    ):
        usages = [run([*MUSFEAT, *words, path], cwd=folder) for path in (short, long)]
        yield [f"`{' '.join(words)}`", *(n for each in usages for n in (each.cpu, each.megabytes))]


def corpora(data: Path, folder: Path) -> Iterator[list[object]]:
    for name in "spoken-digits", "esc10":
        clips = [path for path in (data / name).glob("*/*") if path.suffix in formats.FORMATS]
        usage = run([*MUSFEAT, "extract", data / name, "-o", folder / f"{name}.tab", "-j1"])
        yield [name, len(clips), usage.cpu, 1000 * usage.cpu / len(clips), usage.megabytes]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print_table(
            "Commands on 30 seconds of stereo FLAC and on two hours of WAV",
            ["Command", "30 s: CPU seconds", "MB", "2 h: CPU seconds", "MB"],
            commands(folder),
        )
        if DATA:
            print_table(
                "`extract` with all default features, from start-up to table",
                ["Corpus", "Clips", "CPU seconds", "Milliseconds a clip", "MB"],
                corpora(DATA, folder),
            )
        # Last, since a command's peak memory counts from the peak of this process.
        print_table(
            "MFCC, GFCC, spectral and chroma from 22 kHz WAV files, CPU seconds",
            ["Recordings", "librosa", "musfeat", "Times faster", "Whole `extract`", "Times faster"],
            speed(folder),
        )


if __name__ == "__main__":
    main()
