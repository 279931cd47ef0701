"""A folder of models: Orange's .pkcls files, the training table's header, and a manifest."""

import hashlib
import io
import pickle
import re
import warnings
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
from sklearn.exceptions import InconsistentVersionWarning

from musfeat.errors import MusfeatError, UsageError, suggestion
from musfeat.files import StrPath, atomic_write, read_bytes
from musfeat.learning.audit.overlap import Seen
from musfeat.learning.explain.explanation import Branch, Explanation
from musfeat.learning.models.model import Model
from musfeat.learning.scoring.results import Confound
from musfeat.progress import log
from musfeat.tables.read import read_columns
from musfeat.tables.table import Column
from musfeat.tables.write import table_writer

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
COLUMNS = "columns.tab"
_TRAINING = "training.json"
_AUDIT = "audit.pickle"


@dataclass(frozen=True)
class Training:
    """What later steps need to know of the training table, which may be gone by then."""

    seed: int
    command: str
    seen: Seen
    rule: Branch
    confounds: list[Confound]
    explanation: Explanation


@dataclass(frozen=True)
class AuditModels:
    rule: Model
    notation_free: Model | None


@dataclass(frozen=True)
class _Version:
    musfeat_models: int


@dataclass(frozen=True)
class _Manifest(_Version):
    versions: dict[str, str]
    models: dict[str, str]
    """Each learner's file."""
    sha256: dict[str, str]


def library_versions() -> dict[str, str]:
    return {name: version(name) for name in ("musfeat", "Orange3", "scikit-learn", "numpy")}


def check_folder(folder: StrPath) -> None:
    """Raise `UsageError` if models cannot go there, before the work of fitting them."""
    path = Path(folder)
    if path.exists() and not path.is_dir():
        raise UsageError(f"{folder} is a file; name a folder for the models")
    try:
        if (path / MANIFEST).exists():
            msgspec.json.decode(read_bytes(path / MANIFEST), type=_Version)
    except msgspec.ValidationError:
        raise UsageError(f"{path / MANIFEST} is not musfeat's; name another folder") from None
    except msgspec.DecodeError:
        return


def save(
    folder: StrPath,
    columns: list[Column],
    models: dict[str, Model],
    audit: AuditModels,
    training: Training,
) -> dict[str, Path]:
    """Replace the folder's models, and give each learner's file.

    All files are written before any takes its name, and the manifest is renamed last.
    """
    from musfeat.learning.models.in_orange import to_orange

    folder = Path(folder)
    features = [c for c in columns if c.role == "feature" and c.type != "string"]
    class_name = next(column.name for column in columns if column.role == "class")
    names = {name: re.sub(r"[^\w.-]", "_", name) + ".pkcls" for name in models}
    header = io.BytesIO()
    with table_writer(header, COLUMNS, columns):
        pass
    contents = {
        names[name]: pickle.dumps(to_orange(model, name, features, class_name))
        for name, model in models.items()
    } | {
        COLUMNS: header.getvalue(),
        _TRAINING: msgspec.json.encode(training),
        _AUDIT: pickle.dumps([m and (m.classes, m.pipeline) for m in vars(audit).values()]),
    }
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
    manifest = _Manifest(FORMAT_VERSION, library_versions(), names, hashes)
    contents = {MANIFEST: msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"} | contents
    earlier: list[str] = []
    with suppress(MusfeatError):
        earlier = list(StoredModels(folder).manifest.models.values())
    with ExitStack() as stack:
        for name, content in contents.items():
            file = stack.enter_context(atomic_write(folder / name))
            file.write(content)
            file.flush()
    for path in folder.glob("*.pkcls"):
        if path.name in earlier and path.name not in contents:
            path.unlink()
    return {name: folder / file for name, file in names.items()}


class StoredModels:
    """A folder that `save` wrote. Only files that its manifest vouches for are opened."""

    def __init__(self, path: StrPath) -> None:
        self.folder = Path(path).parent if Path(path).name == MANIFEST else Path(path)
        manifest = self.folder / MANIFEST
        if self.folder.suffix == ".pkcls":
            raise UsageError(f"{path} is one model; name its folder, and choose with --learner")
        if not manifest.is_file():
            raise MusfeatError(f"{path} is not a folder of models; make one with musfeat train")
        content = read_bytes(manifest)
        try:
            found = msgspec.json.decode(content, type=_Version).musfeat_models
            if found != FORMAT_VERSION:
                raise MusfeatError(
                    f"{manifest} has format {found} and this musfeat reads {FORMAT_VERSION}; "
                    "upgrade musfeat, or train again"
                )
            self.manifest = msgspec.json.decode(content, type=_Manifest)
        except msgspec.DecodeError as error:
            raise MusfeatError(f"{manifest} is damaged ({error}); train again") from None

    def names(self, wanted: Sequence[str] = ()) -> list[str]:
        """The stored learners, or those of them that are wanted; "knn" also finds "knn:k=3"."""
        stored = list(self.manifest.models)
        found = []
        for name in wanted:
            alike = [name] if name in stored else [s for s in stored if s.split(":")[0] == name]
            if not alike:
                raise MusfeatError(f"{self.folder} has no model {name}; {suggestion(name, stored)}")
            found += alike
        return list(dict.fromkeys(found)) or stored

    def columns(self) -> list[Column]:
        """The feature columns that the models take, in their order."""
        self._read(COLUMNS)
        columns = read_columns(self.folder / COLUMNS)
        return [c for c in columns if c.role == "feature" and c.type != "string"]

    def model(self, name: str) -> Model:
        from musfeat.learning.models.in_orange import from_orange

        return from_orange(self._unpickled(self.manifest.models[name]))

    def audit_models(self) -> AuditModels:
        return AuditModels(*(parts and Model(*parts) for parts in self._unpickled(_AUDIT)))

    def training(self) -> Training:
        return msgspec.json.decode(self._read(_TRAINING), type=Training)

    def _read(self, name: str) -> bytes:
        path = self.folder / name
        content = path.read_bytes() if path.is_file() else b""
        if hashlib.sha256(content).hexdigest() != self.manifest.sha256.get(name):
            raise MusfeatError(f"{path} is missing or has changed since training; train again")
        return content

    def _unpickled(self, name: str) -> Any:
        content = self._read(name)
        try:
            with warnings.catch_warnings(record=True, action="always") as caught:
                loaded = pickle.loads(content)
        except (ImportError, AttributeError, TypeError, ValueError):
            then = ", ".join(f"{name} {number}" for name, number in self.manifest.versions.items())
            raise MusfeatError(
                f"{self.folder / name} was made with {then} and cannot be opened with those "
                "installed; train again"
            ) from None
        if any(warning.category is InconsistentVersionWarning for warning in caught):
            log.warning("%s was made with another scikit-learn; better train again", name)
        return loaded
