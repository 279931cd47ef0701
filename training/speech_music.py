"""Train the speech-music model on Debian's recordings, and score it on packages held out.

`python -m training.speech_music [FOLDER]` needs apt-get and dpkg-deb, and keeps about 0.8 GB of
packages and their contents in the folder. docs/audio.md credits them.
"""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr
from scipy.signal import fftconvolve, lfilter
from sklearn.linear_model import LogisticRegression

from benchmarks.measure import print_table
from musfeat.pipeline.speech_music import (
    CLASSES,
    SHIPPED,
    SpeechMusicModel,
    feature_row,
    standardised,
)
from musfeat.recording import RATE, Recording, Samples

TRAINING_EXCERPTS = 400
SCORING_EXCERPTS = 100
SCORING_SECONDS = (1, 5)


class Package(NamedTuple):
    name: str
    label: str
    files: str


TRAINING = (
    Package("asterisk-core-sounds-en-wav", "speech", "*.wav"),
    Package("asterisk-core-sounds-it-wav", "speech", "*.wav"),
    Package("asterisk-core-sounds-ru-wav", "speech", "*.wav"),
    Package("fillets-ng-data-cs", "speech", "*.ogg"),
    Package("ktuberling-data", "speech", "*.ogg"),
    Package("drascula-music", "music", "*.ogg"),
    Package("fretsonfire-songs-muldjord", "music", "*.ogg"),
    Package("planetblupi-music-ogg", "music", "*.ogg"),
    Package("singularity-music", "music", "*.ogg"),
    Package("wesnoth-1.16-music", "music", "*.ogg"),
)
HELD_OUT = (
    Package("asterisk-core-sounds-fr-wav", "speech", "*.wav"),
    Package("festvox-ru", "speech", "*.wav"),
    Package("fillets-ng-data-nl", "speech", "*.ogg"),
    Package("pocketsphinx-testdata", "speech", "*.wav"),
    Package("asc-music", "music", "*.mp3"),
    Package("asterisk-moh-opsound-wav", "music", "*.wav"),
    Package("fretsonfire-songs-sectoid", "music", "song.ogg"),
    Package("hyperrogue-music", "music", "music/*.ogg"),
)
# Among the telephone prompts are some that nobody speaks.
_NOT_SPOKEN = ("silence", "beep", "tone", "monkeys")


def recordings(package: Package, folder: Path) -> list[Path]:
    """The package's sound files, fetched and unpacked if they are not there yet."""
    unpacked = folder / package.name
    if not unpacked.exists():
        subprocess.run(["apt-get", "-qq", "download", package.name], cwd=folder, check=True)
        archive = max(folder.glob(f"{package.name}_*.deb"))
        subprocess.run(["dpkg-deb", "-x", archive, folder / "unpacking"], check=True)
        (folder / "unpacking").rename(unpacked)
        archive.unlink()
    return [
        path
        for path in sorted(unpacked.rglob(package.files))
        if not any(word in path.relative_to(unpacked).as_posix() for word in _NOT_SPOKEN)
    ]


def excerpt(files: list[Path], seconds: float, random: np.random.Generator) -> np.ndarray:
    """Sound from a random place; short files, such as single words, are joined to those after."""
    while True:
        parts, wanted, index = [], round(seconds * RATE), random.integers(len(files))
        while wanted > 0:
            with soundfile.SoundFile(files[index % len(files)]) as file:
                length = wanted * file.samplerate // RATE + 2
                file.seek(int(random.integers(max(file.frames - length, 1))))
                mono = file.read(length, "float32", always_2d=True).mean(axis=1)
                parts.append(soxr.resample(mono, file.samplerate, RATE)[:wanted])
            wanted, index = wanted - len(parts[-1]), index + 1
        if (signal := np.concatenate(parts)).std() > 0.003:
            return signal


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


def degraded(signal: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The same chances of a room, noise and a telephone line for both classes.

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


def row(signal: np.ndarray) -> np.ndarray:
    return feature_row(Recording(format="wav", samples=Samples([signal])))


def train(folder: Path) -> SpeechMusicModel:
    random = np.random.default_rng(0)
    sources = [(p.label, partial(excerpt, recordings(p, folder))) for p in TRAINING]
    rows, is_speech = [], []
    for label, draw in [*sources, ("music", solo_melody)]:
        for seconds in np.geomspace(0.3, 8, TRAINING_EXCERPTS):
            rows.append(row(degraded(draw(seconds, random), random)))
            is_speech.append(label == "speech")
    table = np.array(rows)
    centre, scale = table.mean(axis=0), table.std(axis=0)
    fitted = LogisticRegression(C=0.05, class_weight="balanced", max_iter=1000)
    fitted.fit(standardised(table, centre, scale), is_speech)
    return SpeechMusicModel(centre, scale, fitted.coef_[0], fitted.intercept_[0])


def scores(model: SpeechMusicModel, folder: Path) -> Iterator[list[str]]:
    random = np.random.default_rng(1)
    shares = []
    for package in HELD_OUT:
        files = recordings(package, folder)
        shares.append([])
        for seconds in SCORING_SECONDS:
            rows = [row(excerpt(files, seconds, random)) for _ in range(SCORING_EXCERPTS)]
            chosen = model.probabilities(np.array(rows)).argmax(axis=1)
            shares[-1].append(np.mean(chosen == CLASSES.index(package.label)))
        yield [package.name, package.label, *(f"{share:.0%}" for share in shares[-1])]
    yield ["all", "", *(f"{share:.1%}" for share in np.mean(shares, axis=0))]


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model = train(folder)
    model.save(SHIPPED)
    print_table(
        f"speech-music on packages held out, {SCORING_EXCERPTS} excerpts a cell",
        ["Package", "Class", *(f"Right in {seconds} s" for seconds in SCORING_SECONDS)],
        scores(model, folder),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "build/speech-music"))
