"""The rules that give pieces their labels and groups."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from musfeat.corpus.items import Item, short_name
from musfeat.corpus.sheet_rule import given_values, sheet_values
from musfeat.errors import UsageError, suggestion

Fields = Mapping[str, str]

_FORMS = {"folder": "folder", "field": "field:NAME", "name": "name:REGEX", "csv": "csv:FILE:COLUMN"}
_INVISIBLE = re.compile("[\\u00ad\\u200b\\u200e\\u200f\\u2060\\ufeff]")
_CASE_MATTERS = re.compile(r"[a-h][#b♯♭-]?m?|[iv]+", re.IGNORECASE)


@dataclass(frozen=True)
class Rule:
    kind: str
    argument: str = ""
    sheet: Path | None = None
    given: tuple[tuple[str, str], ...] = ()
    """Of the kind "mapping": each piece's id or path, with its value."""

    @classmethod
    def of(cls, rule: str | Mapping[str, str]) -> "Rule":
        return (
            cls.parse(rule) if isinstance(rule, str) else cls("mapping", given=tuple(rule.items()))
        )

    @classmethod
    def parse(cls, text: str, folder: str = "") -> "Rule":
        """A rule as typed. The path of a sheet is relative to `folder`."""
        kind, _, argument = text.partition(":")
        kind = kind.strip().lower()
        if kind not in _FORMS:
            raise UsageError(f"{text} is not a rule; {suggestion(kind, _FORMS.values())}")
        path, _, column = argument.rpartition(":")
        if (kind == "folder") == bool(argument) or (kind == "csv" and not (path and column)):
            raise UsageError(f"{text} is not a rule; write {_FORMS[kind]}")
        if kind == "csv":
            return cls(kind, column, Path(folder) / Path(path.replace("\\", "/")).expanduser())
        if kind == "name":
            try:
                re.compile(argument)
            except re.error as error:
                raise UsageError(f"{text} is not a regular expression: {error}") from None
        return cls(kind, argument)

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.kind, self.sheet, self.argument) if part)

    @property
    def needs_reading(self) -> bool:
        return self.kind == "field"

    def values(self, items: Sequence[Item], fields: Sequence[Fields], report: bool) -> list[str]:
        """Each item's value, or "". With `report`, a sheet's unmatched rows are logged."""
        if self.sheet:
            found = sheet_values(self.sheet, self.argument, items, report)
        elif self.given:
            found = given_values(dict(self.given), items, report)
        elif self.kind == "field":
            found = [field_value(each, self.argument.strip()) for each in fields]
        elif self.kind == "name":
            found = [_in_name(item, self.argument) for item in items]
        else:
            found = _folders(items)
        tidied = {value: _tidy(value) for value in set(found)}
        return [tidied[value] for value in found]


def _tidy(value: str) -> str:
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", value)).split())


def field_value(fields: Fields, name: str) -> str:
    """A header field in any case, or "" if the piece has none of that name."""
    if name in fields:
        return fields[name]
    # In ABC, r: is a remark and not R: in another case; it counts only where R: is absent.
    folded = name.casefold()
    return next((value for key, value in fields.items() if key.casefold() == folded), "")


def _in_name(item: Item, pattern: str) -> str:
    match = re.search(pattern, item.file.name.rpartition("/")[2])
    return next((group for group in match.groups() if group), match[0]) if match else ""


def _folders(items: Sequence[Item]) -> list[str]:
    """The first folder below the source. With several sources, a file at the top gets the
    name of its source.
    """
    sources = dict.fromkeys(item.source for item in items)
    own_names = {source: short_name(source) if len(sources) > 1 else "" for source in sources}
    # Packing a folder puts that folder around everything in the archive.
    wrapped = {
        source
        for source in sources
        if source.files[0].member
        and len({file.name.partition("/")[0] for file in source.files}) == 1
        and any(file.name.count("/") > 1 for file in source.files)
    }
    folders = (item.file.name.split("/")[item.source in wrapped : -1] for item in items)
    return [
        above[0] if above else own_names[item.source]
        for item, above in zip(items, folders, strict=True)
    ]


def one_spelling(values: Sequence[str], preferred: Sequence[str] = ()) -> list[str]:
    """Values that differ only in case, spelt as in `preferred` or else as most of them are.

    Keys and Roman numerals stay apart, since their case tells major from minor.
    """

    def folded(value: str) -> str:
        return value if _CASE_MATTERS.fullmatch(value) else value.casefold()

    counts = Counter(values)
    spellings: dict[str, str] = {}
    for value in (
        *preferred,
        *sorted(counts, key=lambda value: (-counts[value], value.swapcase())),
    ):
        spellings.setdefault(folded(value), value)
    spelt = {value: spellings[folded(value)] for value in counts}
    return [spelt[value] for value in values]
