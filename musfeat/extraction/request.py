"""What `extract` was asked for: all that decides the table, kept for `status` and for Slurm."""

import json
import os
import shlex
from dataclasses import MISSING, dataclass, fields
from pathlib import Path

from musfeat.errors import MusfeatError
from musfeat.files import StrPath, atomic_write
from musfeat.piece import Kind
from musfeat.tables.names import FileType

FORMAT_VERSION = 1
DEFAULT_MAX_COUNTS = 4000

_SOURCES_SHOWN = 50


@dataclass(frozen=True)
class Request:
    sources: tuple[str, ...]
    output: str
    features: tuple[str, ...] = ()
    label: str | None = None
    group: str | None = None
    fold: str | None = None
    kind: Kind | None = None
    rows: str | None = None
    max_counts: int = DEFAULT_MAX_COUNTS
    sentinel: str | None = None
    like: str | None = None
    plugins: tuple[str, ...] = ()
    corpora: str | None = None
    reader: str | None = None
    trim_silence: bool = False
    denoise: bool = False
    checkpoint: str | None = None

    @property
    def folder(self) -> Path:
        return checkpoint_folder(self.output, self.checkpoint)

    def save(self) -> None:
        """Keep it in the checkpoint, with the way from there to the working directory."""
        self.folder.mkdir(parents=True, exist_ok=True)
        here, there = Path.cwd().resolve(), self.folder.resolve()
        way = os.path.relpath(here, there) if there.is_relative_to(here) else str(here)
        text = json.dumps({"version": FORMAT_VERSION, "directory": way, "request": vars(self)})
        _keep(self.folder / f"{Path(self.output).name}.json", text)
        if len(self.sources) > _SOURCES_SHOWN:
            _keep(self._source_list, "\n".join(self.sources))

    @classmethod
    def load(cls, output: StrPath, checkpoint: StrPath | None) -> tuple["Request", Path]:
        """The last request for a table, and the directory that its paths are relative to."""
        folder = checkpoint_folder(output, checkpoint)
        try:
            saved = json.loads((folder / f"{Path(output).name}.json").read_bytes())
        except (OSError, ValueError):
            raise MusfeatError(
                f"{folder} has no record of {Path(output).name}; run extract with -o {output} first"
            ) from None
        if saved["version"] > FORMAT_VERSION:
            raise MusfeatError(f"{folder} was written by a later musfeat; upgrade, or delete it")
        settings = {k: tuple(v) if isinstance(v, list) else v for k, v in saved["request"].items()}
        return cls(**settings), (folder / saved["directory"]).resolve()  # type: ignore[arg-type]

    def command(self) -> str:
        """The command line that makes this request."""
        listed = len(self.sources) > _SOURCES_SHOWN
        words = ["musfeat", "extract", *(["-"] if listed else self.sources), "-o", self.output]
        for field in fields(self):
            value, option = getattr(self, field.name), "--" + field.name.replace("_", "-")
            if field.default is MISSING or value == field.default:
                continue
            if field.name == "plugins":
                words += [word for plugin in value for word in ("--plugin", plugin)]
            elif field.name == "features":
                words += [option, ",".join(value)]
            else:
                words += [option] if value is True else [option, str(value)]
        return shlex.join(words) + (f" < {shlex.quote(str(self._source_list))}" if listed else "")

    @property
    def _source_list(self) -> Path:
        return self.folder / f"{Path(self.output).name}.sources"


def checkpoint_folder(output: StrPath, given: StrPath | None) -> Path:
    """Beside the table, unless one is given. Tables that differ only in format share it."""
    if given:
        return Path(given)
    table = Path(output)
    return (table.with_suffix("") if FileType.of(table).compression else table).with_suffix(
        ".checkpoint"
    )


def _keep(path: Path, text: str) -> None:
    """Hundreds of shards make the same request, and need not all write it."""
    data = text.encode(errors="surrogateescape")
    if not path.exists() or path.read_bytes() != data:
        with atomic_write(path) as file:
            file.write(data)
