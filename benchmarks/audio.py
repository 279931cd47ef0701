"""Audio: speed beside librosa, memory on a two-hour file, and whole corpora of short clips."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.librosa_script import with_librosa
from benchmarks.measure import DATA, MUSFEAT, cpu_seconds, print_table, run
from musfeat.features.audio import chroma, gfcc, mfcc, spectral
from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.recording import RATE

FOUR = "mfcc,gfcc,spectral,chroma"
_SCRIPT = "import sys, benchmarks.librosa_script as s; list(map(s.with_librosa, sys.argv[1:]))"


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
        script = run([sys.executable, "-c", _SCRIPT, *paths])
        whole = [script.cpu, command.cpu, script.cpu / command.cpu]
        yield [f"{count} × {seconds} s", *times, times[0] / times[1], *whole]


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
            [
                "Recordings",
                "librosa",
                "musfeat",
                "Times faster",
                "librosa script",
                "`extract`",
                "Ratio",
            ],
            speed(folder),
        )


if __name__ == "__main__":
    main()
