"""Train speech-music and speech-music-birds on Debian's recordings, and score them on others.

`python -m training.speech_music [FOLDER]` needs apt-get, dpkg-deb and pyworld. It downloads
2.8 GB of packages, and keeps their contents and the excerpts' features in the folder.
docs/audio.md credits the packages.
"""

import sys
import warnings
import zlib
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from benchmarks.measure import DATA, print_table
from musfeat.learning.dataset import Dataset
from musfeat.learning.models import steps
from musfeat.learning.models.typicality import Typicality
from musfeat.pipeline.speech_music import (
    CLASSES,
    FEATURES,
    SHIPPED,
    SOUNDS,
    Network,
    SoundModel,
    feature_row,
)
from musfeat.recording import Recording, Samples
from musfeat.tables.table import Column, Table
from training import synthetic_sounds as synthetic
from training.recordings import HELD_OUT, TRAINING, Package, excerpt, recordings
from training.synthetic_sounds import Source

TRAINING_SECONDS = np.geomspace(0.3, 8, 300)
SCORING_EXCERPTS = 100
SCORING_SECONDS = (1, 5)
TYPICAL_ROWS = 1000


def source(package: Package, folder: Path) -> Source:
    return partial(excerpt, recordings(package, folder))


def songs(packages: tuple[Package, ...], folder: Path) -> dict[str, Source]:
    """These packages' voices made to sing, alone and with their music."""

    def sources(label: str) -> list[Source]:
        return [source(package, folder) for package in packages if package.label == label]

    singer = cache(lambda: synthetic.Singer(sources("speech"), np.random.default_rng(0)))

    def voice(seconds: float, random: np.random.Generator) -> np.ndarray:
        return singer()(seconds, random)

    return {"singing": voice, "song": synthetic.accompanied(voice, sources("music"))}


def rows_of(
    name: str, draw: Source, lengths: np.ndarray, folder: Path, change: Callable | None = None
) -> np.ndarray:
    """The features of random excerpts. They are kept, since they take most of the time."""
    columns = " ".join(f"{feature.name} {feature.version}" for feature in FEATURES)
    path = folder / f"{name}-{zlib.crc32(columns.encode() + lengths.tobytes()):08x}.npy"
    if not path.exists():
        random, rows = np.random.default_rng(list(name.encode())), []
        for seconds in lengths:
            signal = change(draw(seconds, random), random) if change else draw(seconds, random)
            rows.append(feature_row(Recording(format="wav", samples=Samples([signal]))))
        np.save(path, np.array(rows, np.float32))
    return np.load(path)


def training_rows(folder: Path) -> Iterator[tuple[str, str, np.ndarray]]:
    """The name, class and features of each source of examples."""
    sources = [
        (p.name + "-noise" * (p.label == "noise"), p.label, source(p, folder)) for p in TRAINING
    ]
    sources += [
        (f"{name}-varied", label, synthetic.as_other_birds(draw))
        for name, label, draw in sources
        if label == "birds"
    ]
    sources += [(name, "music", draw) for name, draw in songs(TRAINING, folder).items()]
    sources += [("solo", "music", synthetic.solo_melody)]
    sources += [(f"noise-{n}", "noise", synthetic.noise) for n in (1, 2)]
    for name, label, draw in sources:
        yield name, label, rows_of(name, draw, TRAINING_SECONDS, folder, synthetic.degraded)


def fit_network(rows: np.ndarray, labels: np.ndarray) -> Network:
    # Clipped, so that no one value unlike any in training decides alone.
    scaled = steps.chain(
        steps.plus(-rows.mean(axis=0)), steps.times(1 / rows.std(axis=0)), steps.clip(3.0)
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = MLPClassifier((64,), alpha=1.0, max_iter=40, random_state=0)
        fitted.fit(scaled(rows), labels)
    (first, second), (first_bias, second_bias) = fitted.coefs_, fitted.intercepts_
    hidden = steps.chain(steps.dot(first), steps.plus(first_bias), steps.positive_part())
    output = steps.chain(steps.dot(second), steps.plus(second_bias), steps.softmax())
    return Network(steps.chain(scaled, hidden, output))


def train(folder: Path) -> SoundModel:
    names, labels, tables = zip(*training_rows(folder), strict=True)
    rows = np.vstack(tables)
    classes = np.repeat([SOUNDS.index(label) for label in labels], len(TRAINING_SECONDS))
    # A whole package is held out at a time when the limit of typicality is set.
    groups = np.repeat([name.removesuffix("-varied") for name in names], len(TRAINING_SECONDS))
    wanted = np.flatnonzero(classes != SOUNDS.index("noise"))
    chosen = np.random.default_rng(0).choice(wanted, TYPICAL_ROWS, replace=False)
    columns = [Column("group", "string", "meta")]
    columns += [Column(n, attributes={"family": f.family}) for f in FEATURES for n in f.columns]
    columns += [Column("class", "discrete", "class", SOUNDS)]
    numbers = np.column_stack([rows, classes])[chosen].astype(np.float32)
    table = Table(columns, numbers, {"group": groups[chosen].tolist()})
    return SoundModel(fit_network(rows, classes), Typicality.fit(Dataset.of(table, "sounds"), 0))


def outcomes(model: SoundModel, rows: np.ndarray, name: str) -> np.ndarray:
    """Each row's class, or "?" if it is declined."""
    answers = model.answers(rows, CLASSES[name])
    return np.array(["?" if doubt else max(given, key=given.get) for given, _, doubt in answers])


def held_out_scores(model: SoundModel, folder: Path) -> Iterator[list[str]]:
    sources = [(p.name, p.label, source(p, folder)) for p in HELD_OUT]
    made = [(f"{name}, resynthesised", "music", s) for name, s in songs(HELD_OUT, folder).items()]
    by_class: dict[str, list[list[float]]] = {}
    for name, label, draw in sources + made:
        lengths = (np.full(SCORING_EXCERPTS, seconds) for seconds in SCORING_SECONDS)
        tables = [rows_of(name, draw, each, folder) for each in lengths]
        shares = [np.mean(outcomes(model, t, "speech-music-birds") == label) for t in tables]
        shares.append(np.mean(outcomes(model, tables[-1], "speech-music-birds") == "?"))
        if not name.endswith("resynthesised"):
            by_class.setdefault(label, []).append(shares)
        yield [name, label, *(f"{share:.0%}" for share in shares)]
    for label, table in by_class.items():
        yield ["all packages", label, *(f"{share:.1%}" for share in np.mean(table, axis=0))]


def other_scores(model: SoundModel, folder: Path) -> Iterator[list[str]]:
    """Synthetic noise, and real sounds that are in none of the packages."""
    sources: dict[str, Source] = {"synthetic noise": synthetic.noise}
    for sounds in sorted(DATA.glob("esc10/*/")) if DATA else ():
        sources[f"ESC-10 {sounds.name}"] = partial(excerpt, sorted(sounds.glob("*.ogg")))
    for name, draw in sources.items():
        given = outcomes(model, rows_of(name, draw, np.full(40, 4.9), folder), "speech-music-birds")
        yield [name, *(f"{np.mean(given == each):.0%}" for each in ("?", *SOUNDS[:3]))]


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model = train(folder)
    model.save(SHIPPED)
    right = [f"Right in {seconds} s" for seconds in SCORING_SECONDS]
    print_table(
        f"speech-music-birds on packages held out, {SCORING_EXCERPTS} excerpts a cell",
        ["Package", "Class", *right, f"Declined in {SCORING_SECONDS[-1]} s"],
        held_out_scores(model, folder),
    )
    print_table("Other sounds", ["Sound", "Declined", *SOUNDS[:3]], other_scores(model, folder))


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "build/speech-music"))
