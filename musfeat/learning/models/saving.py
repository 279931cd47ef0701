"""Writing a folder of models."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec

from musfeat.errors import UsageError
from musfeat.files import StrPath, atomic_write
from musfeat.learning.dataset import Dataset
from musfeat.learning.models import manifest
from musfeat.learning.models.fitting import ForNewPieces
from musfeat.learning.models.manifest import MANIFEST, Manifest, file_stem
from musfeat.learning.models.model import AuditModels, Model
from musfeat.learning.models.packing import pack
from musfeat.learning.models.training import Training
from musfeat.outputs import claim
from musfeat.tables.table import rows_of
from musfeat.tables.write import table_writer


def check_folder(folder: StrPath) -> None:
    """Raise `UsageError` if models cannot go there, before the work of fitting them."""
    path = Path(folder)
    if path.exists() and not path.is_dir():
        raise UsageError(f"{folder} is a file; name a folder for the models")
    fixed = (MANIFEST, manifest.COLUMNS, manifest.TRAINING, manifest.ROWS, manifest.MODELS)
    for name in (*fixed, manifest.SCOPE, manifest.PARSED_COLUMNS):
        claim(path / name, _is_own)


def _is_own(path: Path) -> bool:
    """Whether the folder's manifest is musfeat's and names the file. It may be damaged."""
    listing = path.with_name(MANIFEST)
    text = listing.read_bytes() if listing.is_file() else b""
    return b'"musfeat_models"' in text and (path == listing or f'"{path.name}"'.encode() in text)


def save(
    folder: StrPath,
    data: Dataset,
    models: dict[str, Model],
    audit: AuditModels,
    training: Training,
    extras: ForNewPieces,
) -> dict[str, Path]:
    """Replace the folder's models with these, fitted on `data`. Give each one's file for Orange.

    All files are written before any takes its name, and the manifest is renamed last.
    """
    check_folder(folder := Path(folder))
    exports = {name: f"{file_stem(name)}.pkcls" for name in models}
    earlier: dict[str, str] = {}
    with suppress(OSError, msgspec.DecodeError):
        earlier = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest).sha256
    hashes = {}
    with ExitStack() as stack:
        listing = stack.enter_context(atomic_write(folder / MANIFEST))
        for name, content in _contents(data, models, exports, audit, training, extras):
            claim(folder / name, _is_own)
            file = stack.enter_context(atomic_write(folder / name))
            file.write(content)
            file.flush()
            hashes[name] = hashlib.sha256(content).hexdigest()
        for name, blocks in {manifest.COLUMNS: (), manifest.ROWS: data.blocks()}.items():
            file = stack.enter_context(atomic_write(folder / name))
            with table_writer(file, name, data.table.columns) as write:
                for block in blocks:
                    write(rows_of(data.table, block.rows))
            hashes[name] = manifest.file_hash(file.name)
        listed = Manifest(manifest.FORMAT_VERSION, manifest.library_versions(), exports, hashes)
        listing.write(msgspec.json.format(msgspec.json.encode(listed)) + b"\n")
        listing.flush()
    for path in folder.iterdir():
        if path.name in earlier and path.name not in hashes:
            path.unlink()
    return {name: folder / file for name, file in exports.items()}


def _contents(
    data: Dataset,
    models: dict[str, Model],
    exports: dict[str, str],
    audit: AuditModels,
    training: Training,
    extras: ForNewPieces,
) -> Iterator[tuple[str, bytes]]:
    """The name and content of each file that is not a table."""
    from musfeat.learning.models.export import pickled_for_orange

    free = extras.notation_free | {manifest.TYPICALITY: extras.notation_free_typicality}
    fitted = {
        **models,
        manifest.TYPICALITY: extras.typicality,
        **{manifest.notation_free_name(name): each for name, each in free.items()},
        **{manifest.audit_name(name): each for name, each in vars(audit).items()},
    }
    descriptions = {}
    for name in filter(fitted.get, fitted):
        descriptions[name], arrays = pack(fitted[name])
        yield f"{file_stem(name)}.npz", arrays
    yield manifest.MODELS, msgspec.json.encode(descriptions)
    yield manifest.PARSED_COLUMNS, msgspec.json.encode(data.table.columns)
    yield manifest.SCOPE, msgspec.json.encode(extras.scope)
    yield manifest.TRAINING, msgspec.json.encode(training)
    for name, model in models.items():
        yield exports[name], pickled_for_orange(model, name, data)
