"""The shipped models that tell speech, music and birds apart, kept as plain arrays."""

import json
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from musfeat.errors import MusfeatError
from musfeat.extraction.plan import Plan
from musfeat.extraction.request import Request
from musfeat.extraction.table import table_of
from musfeat.features.audio import bands, harmonicity, modulation, spectral
from musfeat.files import StrPath, atomic_write
from musfeat.learning.models.packing import pack, unpack
from musfeat.learning.models.predictions import Prediction
from musfeat.learning.models.steps import Transform
from musfeat.learning.models.typicality import Typicality
from musfeat.progress import Progress
from musfeat.recording import Recording

SOUNDS = ("birds", "music", "speech", "noise")
"""What the one network behind both models knows. A model declines those that it does not offer."""

CLASSES = {"speech-music": ("music", "speech"), "speech-music-birds": ("birds", "music", "speech")}
SHIPPED = Path(__file__).with_suffix(".zip")
FORMAT_VERSION = 2

FEATURES = (
    bands.band_level,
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


@dataclass(frozen=True)
class Network:
    probabilities: Transform
    """From rows of features to the probabilities of `SOUNDS`."""


@dataclass(frozen=True)
class SoundModel:
    network: Network
    typicality: Typicality

    def answers(
        self, rows: np.ndarray, classes: tuple[str, ...]
    ) -> Iterator[tuple[dict[str, float], float, str]]:
        """For each row: the probabilities of the classes, its typicality, and why to decline it."""
        shares = self.network.probabilities(rows) + 1e-30
        offered = shares[:, [SOUNDS.index(name) for name in classes]]
        offered /= offered.sum(axis=1, keepdims=True)
        judged = zip(
            offered.tolist(), shares.argmax(axis=1), *self.typicality.judge(rows), strict=True
        )
        for given, likeliest, typicality, is_strange in judged:
            doubt = "unlike the training recordings" if is_strange else ""
            if SOUNDS[likeliest] not in classes:
                doubt = f"unlike the training recordings: it sounds like {SOUNDS[likeliest]}"
            yield dict(zip(classes, given, strict=True)), float(typicality), doubt

    def save(self, path: StrPath) -> None:
        description: dict[str, object] = {"version": FORMAT_VERSION, "columns": _COLUMNS}
        with (
            atomic_write(path) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
        ):
            for name, part in vars(self).items():
                description[name], arrays = pack(part)
                archive.writestr(f"{name}.npz", arrays)
            archive.writestr("model.json", json.dumps(description))

    @classmethod
    def load(cls, path: StrPath = SHIPPED) -> "SoundModel":
        with zipfile.ZipFile(path) as archive:
            description = json.loads(archive.read("model.json"))
            if description["version"] != FORMAT_VERSION or description["columns"] != _COLUMNS:
                raise MusfeatError(f"{path} is from another version; run: make speech-music")
            return cls(
                unpack(Network, description["network"], archive.read("network.npz")),
                unpack(Typicality, description["typicality"], archive.read("typicality.npz")),
            )


def classify(name: str, request: Request, always: bool, progress: Progress) -> list[Prediction]:
    """Ask one of the models of `CLASSES` about the request's recordings."""
    table = table_of(Plan(request, progress))
    numeric = [column.name for column in table.columns if column.type != "string"]
    rows = table.numbers[:, [numeric.index(column) for f in FEATURES for column in f.columns]]
    measured = np.isfinite(rows).all(axis=1)
    answers = SoundModel.load().answers(rows[measured], CLASSES[name])
    predictions = []
    about = (table.texts[meta] for meta in ("id", "title", "status"))
    for id_, title, status, is_measured in zip(*about, measured, strict=True):
        if not is_measured:
            predictions.append(Prediction(id_, title, "too short" if status == "ok" else status))
            continue
        given, typicality, doubt = next(answers)
        if doubt and not always:
            predictions.append(Prediction(id_, title, doubt, typicality=typicality))
        else:
            answer = max(given, key=given.__getitem__)
            predictions.append(
                Prediction(id_, title, status, answer, given, typicality=typicality, note=doubt)
            )
    return predictions
