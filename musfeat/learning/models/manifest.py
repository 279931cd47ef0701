"""The list of what a folder of models holds, with the version of its format."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import msgspec

from musfeat.errors import MusfeatError
from musfeat.files import StrPath, read_bytes
from musfeat.tables.table import MemoryTable

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
COLUMNS = "columns.tab"
"""The header of the training table."""
PARSED_COLUMNS = "columns.json"
"""The same, in a form that is read twenty times as fast."""
TRAINING = "training.json"
ROWS = "training.parquet"
"""The rows that the models were fitted on, as a table that `train` takes."""
MODELS = "models.json"
"""The steps of every model. Their arrays are in one .npz file for each model."""
SCOPE = "scope.json"
TYPICALITY = "typicality"


@dataclass(frozen=True)
class Version:
    musfeat_models: int


@dataclass(frozen=True)
class Manifest(Version):
    versions: dict[str, str]
    models: dict[str, str]
    """Each learner's file for Orange."""
    sha256: dict[str, str]


def read_manifest(path: Path) -> Manifest:
    content = read_bytes(path)
    try:
        found = msgspec.json.decode(content, type=Version).musfeat_models
        if not 1 <= found <= FORMAT_VERSION:
            raise MusfeatError(
                f"{path} has format {found} and this musfeat reads formats up to "
                f"{FORMAT_VERSION}; upgrade musfeat, or train again"
            )
        return msgspec.json.decode(content, type=Manifest)
    except msgspec.DecodeError as error:
        raise MusfeatError(f"{path} is damaged ({error}); train again") from None


def file_stem(model: str) -> str:
    """A model's name, such as "knn:k=3", as part of a file's name."""
    return "".join(c if c.isalnum() or c in "_.-" else "_" for c in model)


def notation_free_name(name: str) -> str:
    return f"notation-free-{name}"


def audit_name(check: str) -> str:
    return f"audit-{check}"


def file_hash(path: StrPath) -> str:
    if isinstance(path, MemoryTable):
        return path.digest()
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def library_versions() -> dict[str, str]:
    from importlib.metadata import version

    return {name: version(name) for name in ("musfeat", "Orange3", "scikit-learn", "numpy")}
