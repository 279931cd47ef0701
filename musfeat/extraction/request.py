"""What an extraction was asked for. It is saved in the checkpoint, where `status` finds it."""

import json
import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

from musfeat.corpus.sources import as_arguments
from musfeat.errors import MusfeatError, UsageError, suggestion
from musfeat.extraction.options import OPTIONS, TABLE_OPTIONS, Options
from musfeat.features.selection import split_names
from musfeat.files import StrPath, as_strings, atomic_write
from musfeat.tables.names import FileType

FORMAT_VERSION = 1

_SOURCES_SHOWN = 50


@dataclass(frozen=True)
class Request:
    """Each option in `OPTIONS` is an attribute too, as in `request.label`."""

    sources: tuple[str, ...]
    output: str | None
    """None for a table that is wanted only in memory."""
    options: Mapping[str, Any]
    """Those that were given, as strings, numbers and tuples."""

    @classmethod
    def of(
        cls,
        sources: StrPath | Sequence[StrPath],
        output: StrPath | None = None,
        **options: Unpack[Options],
    ) -> "Request":
        """From arguments in any of the forms that the public functions take."""
        plain = {name: _plain(name, value) for name, value in options.items()}
        given = {n: value for n, value in plain.items() if value not in (None, OPTIONS[n].default)}
        return cls(as_arguments(sources), None if output is None else os.fspath(output), given)

    def __getattr__(self, name: str) -> Any:
        if name not in OPTIONS:
            raise AttributeError(name)
        return self.options.get(name, OPTIONS[name].default)

    def with_options(self, **changes: Any) -> "Request":
        return replace(self, options={**self.options, **changes})

    @property
    def folder(self) -> Path | None:
        """The checkpoint's folder. A table in memory has none unless one is named."""
        if self.output is None:
            return Path(self.checkpoint) if self.checkpoint else None
        return checkpoint_folder(self.output, self.checkpoint)

    def saved_file(self, suffix: str) -> Path:
        """A file in the checkpoint that belongs to this table alone."""
        assert self.output is not None
        return checkpoint_folder(self.output, self.checkpoint) / f"{Path(self.output).name}{suffix}"

    def save(self) -> None:
        """Store it with the working directory, to which its paths are relative."""
        file = self.saved_file(".json")
        file.parent.mkdir(parents=True, exist_ok=True)
        here, there = Path.cwd().resolve(), file.parent.resolve()
        directory = os.path.relpath(here, there) if there.is_relative_to(here) else str(here)
        request = {"sources": self.sources, "output": self.output, **self._table_options()}
        saved = {"version": FORMAT_VERSION, "directory": directory, "request": request}
        _write_if_changed(file, json.dumps(saved))
        if len(self.sources) > _SOURCES_SHOWN:
            _write_if_changed(self.saved_file(".sources"), "\n".join(self.sources))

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
        return cls.of(**saved["request"]), (folder / saved["directory"]).resolve()

    def command(self) -> str:
        """The command line that makes this table."""
        listed = len(self.sources) > _SOURCES_SHOWN
        words = ["musfeat", "extract", *(["-"] if listed else self.sources), "-o", str(self.output)]
        for name, value in self._table_options().items():
            flag = OPTIONS[name].flags_for(name)[-1]
            if name == "features":
                words += [flag, ",".join(value)]
            elif isinstance(value, tuple):
                words += [word for each in value for word in (flag, each)]
            else:
                words += [flag] if value is True else [flag, str(value)]
        redirection = f" < {shlex.quote(str(self.saved_file('.sources')))}" if listed else ""
        return shlex.join(words) + redirection

    def _table_options(self) -> dict[str, Any]:
        return {name: self.options[name] for name in TABLE_OPTIONS if name in self.options}


def _plain(name: str, value: Any) -> Any:
    """An option's value in the one form that is compared and saved."""
    if name not in OPTIONS:
        raise UsageError(f"no option {name}; {suggestion(name, OPTIONS)}")
    option = OPTIONS[name]
    if value is None:
        return None
    if option.choices and value not in option.choices:
        raise UsageError(f"no {name} {value}; {suggestion(str(value), option.choices)}")
    if name == "features":
        return split_names(value)
    if option.default == ():
        return tuple(dict.fromkeys(as_strings(value)))
    if name == "sentinel":
        return str(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def checkpoint_folder(output: StrPath, given: StrPath | None) -> Path:
    """Beside the table, unless one is given. Tables that differ only in format share it."""
    if given:
        return Path(given)
    table = Path(output)
    return (table.with_suffix("") if FileType.of(table).compression else table).with_suffix(
        ".checkpoint"
    )


def _write_if_changed(path: Path, text: str) -> None:
    """Hundreds of shards make the same request, and need not all write it."""
    data = text.encode(errors="surrogateescape")
    if not path.exists() or path.read_bytes() != data:
        with atomic_write(path) as file:
            file.write(data)
