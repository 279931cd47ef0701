"""Corpora with a name: the packaged `corpora.yaml`, and the user's on top of it."""

import re
from pathlib import Path
from typing import Annotated, Any

import msgspec
import yaml

from musfeat.errors import MusfeatError, suggestion
from musfeat.files import StrPath, decode, read_bytes

FILE_NAME = "corpora.yaml"

Count = Annotated[int, msgspec.Meta(ge=1)]


class Corpus(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """One entry; docs/corpora.md says what each key means."""

    source: str
    description: str = ""
    citation: str = ""
    licence: str = ""
    include: str | list[str] = []
    exclude: str | list[str] = []
    first: Count | None = None
    label: str = ""
    target: str = ""
    group: str = ""
    labels: dict[str, str | list[str]] = {}
    unlabelled: str = ""
    classes: list[str] = []
    at_most: dict[str, Count] = {}
    folder: str = ""
    """The folder of its YAML file. Its paths are relative to that."""


_KEYS = [key for key in Corpus.__struct_fields__ if key != "folder"]


class _Loader(getattr(yaml, "CBaseLoader", yaml.BaseLoader)):  # type: ignore[misc]
    """Leaves every scalar a string, so that the labels `no` and `6:8` stay as typed."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[str, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"{key.value} is there twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def named_corpora(extra: StrPath | None = None) -> dict[str, Corpus]:
    """By name: the packaged corpora, those of the working directory and those of `extra`."""
    here = Path(__file__).parent
    # A wheel has the file beside this module; a checkout has it at the top.
    packaged = next(p for p in (here / FILE_NAME, here.parents[1] / FILE_NAME) if p.exists())
    local = [Path(FILE_NAME)] if Path(FILE_NAME).is_file() else []
    corpora: dict[str, Corpus] = {}
    for path in (packaged, *local, *([Path(extra)] if extra else [])):
        corpora |= _load(path)
    return corpora


def _load(path: Path) -> dict[str, Corpus]:
    text = decode(read_bytes(path)).expandtabs(2).replace("\N{NO-BREAK SPACE}", " ")
    try:
        entries = yaml.load(text, _Loader) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        problem = getattr(error, "problem", None) or "not YAML"
        raise MusfeatError(f"{where}: {problem}; check indentation, colons and quotes") from None
    if not isinstance(entries, dict):
        raise MusfeatError(f"{path} must hold names of corpora, each with its source below it")
    return {name: _corpus(path, name, entry) for name, entry in entries.items()}


def _corpus(path: Path, name: str, entry: object) -> Corpus:
    where = f"{path}, corpus {name}"
    if not isinstance(entry, dict):
        raise MusfeatError(
            f"{where}: put its keys on indented lines below it, starting with source"
        )
    fields = {
        key.lower().replace("-", "_").replace("license", "licence"): entry[key] for key in entry
    }
    for key in fields:
        if key not in _KEYS:
            raise MusfeatError(f"{where}: no key {key}; {suggestion(key, _KEYS)}")
    if not fields.get("source"):
        raise MusfeatError(f"{where} has no source; add one, such as source: path/to/folder")
    given = {key: value for key, value in fields.items() if value != ""}
    try:
        return msgspec.convert(given | {"folder": str(path.parent)}, Corpus, strict=False)
    except msgspec.ValidationError as error:
        problem = re.sub(r"`(\$\.)?", "", str(error))
        raise MusfeatError(f"{where}: {problem}; correct that value") from None
