"""What an extraction was asked for. It is saved in the checkpoint, where `status` finds it."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

from musfeat.corpus.in_memory import InMemory
from musfeat.corpus.sources import Sources, as_arguments, keys_of
from musfeat.errors import MusfeatError, wrong_kind
from musfeat.extraction.arguments import plain_option
from musfeat.extraction.options import OPTIONS, TABLE_OPTIONS, Options
from musfeat.files import StrPath, atomic_write
from musfeat.outputs import claim
from musfeat.tables.names import FileType
from musfeat.tables.table import MemoryTable

FORMAT_VERSION = 2

_SOURCES_SHOWN = 50


@dataclass(frozen=True)
class Request:
    """Each option in `OPTIONS` is an attribute too, as in `request.label`."""

    sources: tuple[str, ...]
    output: str | None
    """None for a table that is wanted only in memory."""
    options: Mapping[str, Any]
    """Those that were given, as strings, numbers, tuples and dicts."""

    @classmethod
    def of(
        cls,
        sources: Sources,
        output: StrPath | None = None,
        **options: Unpack[Options],
    ) -> "Request":
        """From arguments in any of the forms that the public functions take."""
        if not isinstance(output, str | os.PathLike | None):
            raise wrong_kind("output", output, "the path of a table")
        arguments, keys = as_arguments(sources), keys_of(sources)
        keys = keys if len(keys) == len(arguments) else []
        plain = {name: plain_option(name, v, arguments, keys) for name, v in options.items()}
        given = {n: v for n, v in plain.items() if v not in (None, {}, OPTIONS[n].default)}
        return cls(arguments, None if output is None else os.fspath(output), given)

    @property
    def meta(self) -> Mapping[str, Any]:
        return self.options.get("meta", {})

    @property
    def needs_python(self) -> bool:
        """Whether it has pieces in memory or mappings, which no command line can give."""
        values = [*(v for name, v in self.options.items() if name != "meta"), *self.meta.values()]
        return self._has_pieces_in_memory or any(isinstance(value, dict) for value in values)

    @property
    def _has_pieces_in_memory(self) -> bool:
        return any(isinstance(s, InMemory | MemoryTable) for s in (*self.sources, self.like))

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
        for suffix in (".json", ".stamp", ".sources", ".digests"):
            claim(self.saved_file(suffix), lambda _: _is_a_request(file))
        file.parent.mkdir(parents=True, exist_ok=True)
        here, there = Path.cwd().resolve(), file.parent.resolve()
        directory = os.path.relpath(here, there) if there.is_relative_to(here) else str(here)
        request = {"sources": self.sources, "output": self.output, **self._table_options()}
        saved: dict[str, Any] = {
            "version": FORMAT_VERSION,
            "directory": directory,
            "request": request,
        }
        if self._has_pieces_in_memory:
            saved["request"] = None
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
        if saved["request"] is None:
            raise MusfeatError(
                f"{output} was made from objects in memory, so it has no sources to check"
            )
        return cls.of(**saved["request"]), (folder / saved["directory"]).resolve()

    def command(self) -> str:
        """The command line that makes this table."""
        if self.needs_python:
            return "call musfeat.extract again with the same arguments"
        words = self.words(self._table_options())
        at = 2 + len(self._shown_sources)
        words[at:at] = ["-o", str(self.output)]
        listed = len(self.sources) > _SOURCES_SHOWN
        redirection = f" < {shlex.quote(str(self.saved_file('.sources')))}" if listed else ""
        return shlex.join(words) + redirection

    def recorded_command(self) -> str:
        """For the table's header: the command line without the places that it writes to."""
        if self.needs_python:
            return ""
        return shlex.join(self.words(n for n in self._table_options() if n != "checkpoint"))

    def words(self, options: Iterable[str]) -> list[str]:
        """The words of a command line with the sources and these of the given options."""
        words = ["musfeat", "extract", *self._shown_sources]
        for name in options:
            flag, value = OPTIONS[name].flags_for(name)[-1], self.options[name]
            if name == "features":
                words += [flag, ",".join(value)]
            elif name == "meta":
                words += [word for pair in value.items() for word in (flag, "=".join(pair))]
            elif isinstance(value, tuple):
                words += [word for each in value for word in (flag, each)]
            else:
                words += [flag] if value is True else [flag, str(value)]
        return words

    @property
    def _shown_sources(self) -> Sequence[str]:
        return ["-"] if len(self.sources) > _SOURCES_SHOWN else self.sources

    def _table_options(self) -> dict[str, Any]:
        return {name: self.options[name] for name in TABLE_OPTIONS if name in self.options}


def checkpoint_folder(output: StrPath, given: StrPath | None) -> Path:
    """Beside the table, unless one is given. Tables that differ only in format share it."""
    if given:
        return Path(given)
    table = Path(output)
    return (table.with_suffix("") if FileType.of(table).compression else table).with_suffix(
        ".checkpoint"
    )


def _is_a_request(path: Path) -> bool:
    """Whether musfeat wrote it. A folder given with --checkpoint may hold other people's files."""
    if path.parent.suffix == ".checkpoint":
        return True
    return (
        path.is_file() and re.match(rb'{"version": \d+, "directory"', path.read_bytes()) is not None
    )


def _write_if_changed(path: Path, text: str) -> None:
    """Hundreds of shards make the same request, and need not all write it."""
    data = text.encode(errors="surrogateescape")
    if not path.exists() or path.read_bytes() != data:
        with atomic_write(path) as file:
            file.write(data)
