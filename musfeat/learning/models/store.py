"""Reading a folder of models. Nothing is unpickled, unless the folder has format 1."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from musfeat.errors import MusfeatError, UsageError, suggestion
from musfeat.files import StrPath
from musfeat.learning.dataset import Dataset
from musfeat.learning.models import manifest
from musfeat.learning.models.manifest import COLUMNS, MANIFEST
from musfeat.learning.models.model import AuditModels, Model, leading
from musfeat.learning.models.packing import Fitted, unpack
from musfeat.learning.models.scope import Scope
from musfeat.learning.models.typicality import Typicality
from musfeat.tables.read import StoredTable, read_columns
from musfeat.tables.table import Column

if TYPE_CHECKING:
    from musfeat.learning.models.training import Training


class StoredModels:
    """A folder from `train`. A file is used only if it has the hash that the manifest lists."""

    def __init__(self, path: StrPath) -> None:
        self.folder = Path(path).parent if Path(path).name == MANIFEST else Path(path)
        if self.folder.suffix == ".pkcls":
            raise UsageError(f"{path} is one model; name its folder, and choose with --learner")
        if not (self.folder / MANIFEST).is_file():
            raise MusfeatError(f"{path} is not a folder of models; make one with musfeat train")
        self.manifest = manifest.read_manifest(self.folder / MANIFEST)
        self._pickled = self.manifest.musfeat_models == 1
        self._loaded: dict[str, Model] = {}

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

    @cached_property
    def header(self) -> list[Column]:
        """All columns of the training table."""
        path = self._checked_path(COLUMNS)
        if manifest.PARSED_COLUMNS not in self.manifest.sha256:
            return read_columns(path)
        return msgspec.json.decode(self._read(manifest.PARSED_COLUMNS), type=list[Column])

    def columns(self) -> list[Column]:
        """The feature columns that the models take, in their order."""
        return [c for c in self.header if c.role == "feature" and c.type != "string"]

    def has_only_notation_free_columns(self) -> bool:
        return all(column.attributes.get("notation") != "yes" for column in self.columns())

    def learner(self, wanted: str | None = None) -> str:
        """The name of the learner that `predict` asks; by default the leading one."""
        return leading(self.names([wanted.casefold()] if wanted else ()))

    def model(self, name: str, *, notation_free: bool = False) -> Model:
        name = manifest.notation_free_name(name) if notation_free else name
        if name not in self._loaded:
            self._loaded[name] = self._load(name)
        return self._loaded[name]

    def models_for(self, data: Dataset, learner: str | None = None) -> list[Model]:
        """For each row the model that `predict` asks."""
        name, free = self.learner(learner), self.scope.needs_notation_free(data)
        return [self.model(name, notation_free=each) for each in free.tolist()]

    @cached_property
    def scope(self) -> Scope:
        if manifest.SCOPE in self.manifest.sha256:
            return msgspec.json.decode(self._read(manifest.SCOPE), type=Scope)
        from musfeat.learning.audit.confounds import confound_cautions

        seen, cautions = (
            self.training().seen,
            confound_cautions(self.training().confounds, "", None),
        )
        warnings = [caution.message for caution in cautions]
        return Scope(warnings=warnings, ids=seen.ids, fingerprints=seen.fingerprints)

    def typicality(self, notation_free: bool = False) -> Typicality | None:
        """None in format 1, and if there were too few training pieces."""
        name = manifest.TYPICALITY
        name = manifest.notation_free_name(name) if notation_free else name
        known = not self._pickled and name in self._descriptions
        return self._unpacked(Typicality, name) if known else None

    def audit_models(self) -> AuditModels:
        if self._pickled:
            from musfeat.learning.models import format_1

            return format_1.audit_models(*self._pickle("audit.pickle"))
        rule, notation_free = map(manifest.audit_name, ("rule", "notation_free"))
        stored = notation_free in self._descriptions
        return AuditModels(self.model(rule), self.model(notation_free) if stored else None)

    def training(self) -> "Training":
        from musfeat.learning.models.training import Training

        return msgspec.json.decode(self._read(manifest.TRAINING), type=Training)

    def training_rows(self, *, features: bool = True) -> Dataset | None:
        """The rows that the models were fitted on, with their metas. Format 1 did not keep them."""
        if self._pickled:
            return None
        path = self._checked_path(manifest.ROWS)
        only = None if features else {c.name for c in self.header if c.role != "feature"}
        data = Dataset.of(StoredTable(path).whole(only), str(path))
        return data.with_classes(data.present_classes()) if data.classes else data

    @cached_property
    def _descriptions(self) -> dict[str, dict[str, Any]]:
        return msgspec.json.decode(self._read(manifest.MODELS))

    def _load(self, name: str) -> Model:
        if self._pickled:
            from musfeat.learning.models import format_1

            return format_1.learner_model(*self._pickle(self.manifest.models[name]))
        return self._unpacked(Model, name)

    def _unpacked(self, kind: type[Fitted], name: str) -> Fitted:
        content = self._read(f"{manifest.file_stem(name)}.npz")
        try:
            return unpack(kind, self._descriptions[name], content)
        except (KeyError, TypeError, ValueError):
            raise MusfeatError(
                f"{self.folder} has a model {name} that this musfeat cannot run; upgrade musfeat, "
                f"or train again on {self.folder / manifest.ROWS}"
            ) from None

    def _pickle(self, name: str) -> tuple[bytes, str, str]:
        """A pickle of format 1, its path, and what to do if it no longer works."""
        used = ", ".join(" ".join(pair) for pair in self.manifest.versions.items())
        remedy = f"install what it was made with ({used}), or run: {self.training().command}"
        return self._read(name), str(self.folder / name), remedy

    def _read(self, name: str) -> bytes:
        path = self.folder / name
        content = path.read_bytes() if path.is_file() else b""
        self._check(name, hashlib.sha256(content).hexdigest())
        return content

    def _checked_path(self, name: str) -> Path:
        path = self.folder / name
        self._check(name, manifest.file_hash(path) if path.is_file() else "")
        return path

    def _check(self, name: str, found_hash: str) -> None:
        if found_hash != self.manifest.sha256.get(name):
            raise MusfeatError(
                f"{self.folder / name} is missing or has changed since training; train again"
            )
