"""A bank of kernels, the settings it was learned with, and its .npz file."""

import io
import zipfile
import zlib
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np

from musfeat.errors import MusfeatError, UsageError
from musfeat.files import StrPath, atomic_write, read_bytes
from musfeat.kernels.roll import Grid, Values
from musfeat.kernels.shapes import MOST_CELLS, Box, Kernels

FORMAT_VERSION = 1
MOST_STEPS = 96

_MOST_BYTES = 50_000_000
"""The limit for an unpacked file. The largest bank that can be learned takes a few MB."""

Method = Literal["sparse", "kmeans", "random"]


class Settings(msgspec.Struct, frozen=True):
    method: Method = "sparse"
    count: Annotated[int, msgspec.Meta(ge=2, le=1024)] = 256
    length: Annotated[float, msgspec.Meta(ge=0, le=MOST_STEPS)] = 1.0
    """The longest time from a kernel's first onset to its last, in quarter notes."""
    span: Annotated[int, msgspec.Meta(ge=0, le=87)] = 48
    """The widest interval from a kernel's lowest note to its highest, in semitones."""
    resolution: Annotated[int, msgspec.Meta(ge=1, le=48)] = 12
    values: Values = "on-off"
    seed: Annotated[int, msgspec.Meta(ge=0)] = 0

    @classmethod
    def checked(cls, **given: object) -> "Settings":
        try:
            settings = msgspec.convert(given, cls)
        except msgspec.ValidationError as error:
            reason, _, name = str(error).partition(" - at `$.")
            name = name.rstrip("`")
            raise UsageError(f"--{name} {given[name]}: {reason.replace('`', '')}") from None
        if settings.box.steps > MOST_STEPS + 1:
            raise UsageError(f"--length times --resolution is over {MOST_STEPS} steps; lower one")
        return settings

    @property
    def grid(self) -> Grid:
        return Grid(self.resolution, self.values)

    @property
    def box(self) -> Box:
        return Box(round(self.length * self.resolution) + 1, self.span + 1)


class Correlate(NamedTuple):
    """The hand-made column that correlates best with a kernel's use, and Spearman's rho."""

    column: str = ""
    rho: float = 0.0


@dataclass(frozen=True)
class Bank:
    settings: Settings
    kernels: Kernels
    pieces: dict[str, str]
    """The id and the fingerprint of each piece that the bank was learned from."""
    correlates: list[Correlate]

    def save(self, path: StrPath) -> None:
        with atomic_write(path) as file:
            np.savez_compressed(
                file,
                musfeat_kernels=FORMAT_VERSION,
                settings=msgspec.json.encode(self.settings).decode(),
                step=self.kernels.step.astype("<i2"),
                pitch=self.kernels.pitch.astype("<i2"),
                weight=self.kernels.weight.astype("<f4"),
                ids=np.array(list(self.pieces), str),
                fingerprints=np.array(list(self.pieces.values()), str),
                correlates=np.array([each.column for each in self.correlates], str),
                correlations=np.array([each.rho for each in self.correlates], "<f4"),
            )

    @classmethod
    def load(cls, path: StrPath) -> "Bank":
        return cls.from_bytes(read_bytes(path), path)

    @classmethod
    def from_bytes(cls, data: bytes, path: StrPath) -> "Bank":
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                    raise ValueError
            arrays = np.load(io.BytesIO(data), allow_pickle=False)
            if (version := int(arrays["musfeat_kernels"])) != FORMAT_VERSION:
                raise MusfeatError(
                    f"{path} has kernel format {version} and this musfeat reads {FORMAT_VERSION}; "
                    "upgrade musfeat, or learn the kernels again"
                )
            return cls._from_arrays(arrays)
        except (
            *(ValueError, TypeError, KeyError, EOFError, NotImplementedError, RuntimeError),
            *(zipfile.BadZipFile, zlib.error, msgspec.MsgspecError, UsageError),
        ):
            raise MusfeatError(
                f"{path} is damaged or is not a kernel file; make one with musfeat kernels learn"
            ) from None

    @classmethod
    def _from_arrays(cls, arrays: np.lib.npyio.NpzFile) -> "Bank":
        settings = Settings.checked(**msgspec.json.decode(str(arrays["settings"]), type=dict))
        kernels = Kernels(
            arrays["step"].astype(np.int64),
            arrays["pitch"].astype(np.int64),
            arrays["weight"].astype(np.float32),
        )
        pieces = zip(arrays["ids"].tolist(), arrays["fingerprints"].tolist(), strict=True)
        found = zip(arrays["correlates"].tolist(), arrays["correlations"].tolist(), strict=True)
        correlates = [Correlate(str(column), float(rho)) for column, rho in found]
        if len(correlates) != len(kernels) or not _are_valid(kernels, settings):
            raise ValueError
        return cls(settings, kernels, {str(id): str(own) for id, own in pieces}, correlates)


def _are_valid(kernels: Kernels, settings: Settings) -> bool:
    step, pitch, weight = kernels.step, kernels.pitch, kernels.weight
    count, cells = weight.shape
    return bool(
        step.shape == pitch.shape == weight.shape
        and 0 < count <= settings.count
        and 0 < cells <= MOST_CELLS
        and np.array_equal(weight > 0, np.arange(cells) < kernels.sizes[:, None])
        and np.allclose((weight**2).sum(axis=1), 1, atol=1e-3)
        and step.min() == 0
        and not (step[:, 0].any() or pitch[:, 0].any())
        and kernels.box.steps <= settings.box.steps
        and kernels.box.semitones <= settings.box.semitones
    )
