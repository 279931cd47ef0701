"""The shipped model that tells speech from music: a logistic regression kept as plain arrays."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from musfeat.errors import MusfeatError
from musfeat.extraction.plan import Plan
from musfeat.extraction.request import Request
from musfeat.extraction.table import table_of
from musfeat.features.audio import bands, harmonicity, modulation, spectral
from musfeat.files import StrPath, atomic_write
from musfeat.progress import Progress
from musfeat.recording import Recording

CLASSES = ("music", "speech")
SHIPPED = Path(__file__).with_suffix(".npz")
FORMAT_VERSION = 1

# How a sound moves says more here than its average spectrum, which says most about the microphone.
FEATURES = (
    bands.band_moments,
    bands.band_change_moments,
    modulation.modulation_depth,
    modulation.spectrotemporal_modulation,
    harmonicity.harmonic_ratio,
    harmonicity.spectral_contrast,
    harmonicity.pitch_motion,
    spectral.spectral_flux,
)
_COLUMNS = [f"{column}@{feature.version}" for feature in FEATURES for column in feature.columns]


def feature_row(recording: Recording) -> np.ndarray:
    """What the model is given of a recording."""
    return np.concatenate([feature(recording) for feature in FEATURES])


def standardised(rows: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Clipped, so that no one value unlike any in training decides alone."""
    return np.clip((rows - centre) / scale, -3, 3)


class SpeechMusicModel(NamedTuple):
    centre: np.ndarray
    scale: np.ndarray
    weights: np.ndarray
    intercept: np.ndarray

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        """For each row of features, the probabilities of `CLASSES`."""
        log_odds = standardised(rows, self.centre, self.scale) @ self.weights + self.intercept
        speech = (1 + np.tanh(log_odds / 2)) / 2
        return np.stack([1 - speech, speech], axis=-1)

    def save(self, path: StrPath) -> None:
        with atomic_write(path) as file:
            np.savez_compressed(file, version=FORMAT_VERSION, columns=_COLUMNS, **self._asdict())

    @classmethod
    def load(cls, path: StrPath = SHIPPED) -> "SpeechMusicModel":
        with np.load(path) as arrays:
            if arrays["version"] != FORMAT_VERSION or arrays["columns"].tolist() != _COLUMNS:
                raise MusfeatError(f"{path} is from another version; run: make speech-music")
            return cls(*(arrays[name] for name in cls._fields))


def classify(
    sources: Sequence[StrPath], jobs: int | None, corpora: StrPath | None, progress: Progress
) -> Iterator[tuple[tuple[str, str, str], dict[str, float]]]:
    """Each recording's id, title and status, with its probabilities if it could be measured."""
    model = SpeechMusicModel.load()
    names = [feature.name for feature in FEATURES]
    table = table_of(
        Plan(Request.of(sources, features=names, jobs=jobs, corpora=corpora), progress)
    )
    numeric = [column.name for column in table.columns if column.type != "string"]
    rows = table.numbers[:, [numeric.index(name) for f in FEATURES for name in f.columns]]
    about = zip(table.texts["id"], table.texts["title"], table.texts["status"], strict=True)
    for (id_, title, status), shares in zip(about, model.probabilities(rows), strict=True):
        if np.isfinite(shares).all():
            yield (id_, title, status), dict(zip(CLASSES, shares.tolist(), strict=True))
        else:
            yield (id_, title, "too short" if status == "ok" else status), {}
