"""How a table's columns were made. Its header holds this, so that `--like` can repeat it."""

import json
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from musfeat.errors import MusfeatError
from musfeat.extraction import carried_files
from musfeat.extraction.options import OPTIONS
from musfeat.extraction.request import Request
from musfeat.features import catalogue
from musfeat.features.declaration import Feature
from musfeat.features.family import Family
from musfeat.features.rows import Rows
from musfeat.features.selection import Selection, is_from_outside
from musfeat.piece import Kind
from musfeat.progress import counted, examples
from musfeat.tables import history
from musfeat.tables.table import Column

READING_OPTIONS = ("rows", "reader", "repeats", "trim_silence", "denoise")
"""The options that change what every feature of a row is computed from."""


class ChangedFeatures(MusfeatError):
    """Some columns of an earlier table can no longer be computed as they were."""

    def __init__(self, message: str, names: Sequence[str]) -> None:
        super().__init__(message)
        self.names = list(names)


@dataclass(frozen=True)
class Recipe:
    features: Sequence[str] = ()
    plugins: Sequence[str] = ()
    rows: str = "piece"
    reader: str = "musfeat"
    repeats: str = "written"
    trim_silence: bool = False
    denoise: bool = False
    versions: dict[str, str] = field(default_factory=dict)
    """The checkpoint column of each family."""
    files: dict[str, str] = field(default_factory=dict)
    """For features such as `kernels:FILE`, the file itself, packed."""
    feature_versions: dict[str, str] = field(default_factory=dict)
    """By feature, its version unless that is 1. For a plugin or a file it includes a hash."""

    @classmethod
    def of(cls, columns: Sequence[Column], path: str) -> "Recipe":
        """The one in a table's header; an empty one if the table is not from `extract`."""
        written = next((c.attributes["recipe"] for c in columns if "recipe" in c.attributes), "{}")
        try:
            return cls(**json.loads(written))
        except (ValueError, TypeError):
            raise MusfeatError(
                f"{path}: the recipe in its header is damaged; extract it again"
            ) from None

    def version_of(self, feature: str) -> str:
        return self.feature_versions.get(feature, "1")

    def adapted_to(self, request: Request) -> "Recipe":
        """This recipe, with any options that the request gives in place of its own."""
        recipe = replace(self, **{n: v for n, v in request.options.items() if n in vars(self)})
        return replace(recipe, files=carried_files.pack(request.features) or self.files)

    def with_versions(self, families: Sequence[Family]) -> "Recipe":
        features = (feature for family in families for feature in family.features)
        return replace(
            self,
            versions={family.name: family.stored_as for family in families},
            feature_versions={f.name: str(f.version) for f in features if f.version != 1},
        )

    def reading_options(self) -> dict[str, object]:
        """The values of `READING_OPTIONS`, in a form that can be compared."""
        return {name: getattr(self, name) for name in READING_OPTIONS} | {
            "rows": Rows.parse(self.rows)
        }

    def described(self, name: str) -> str:
        """One of the options, as in "with --rows bars:8" or "without --denoise"."""
        flag, value = OPTIONS[name].flags_for(name)[-1], getattr(self, name)
        return f"{'with' if value else 'without'} {flag}" + (
            f" {value}" if isinstance(value, str) else ""
        )

    def to_json(self) -> str:
        # The first release knows no `repeats`, and can still use a table that does not need it.
        written = {k: v for k, v in vars(self).items() if (k, v) != ("repeats", "written")}
        return json.dumps(written, separators=(",", ":"))


class Like:
    """An earlier table. New pieces get the same columns."""

    def __init__(self, path: str, columns: Sequence[Column] | None = None) -> None:
        """With `columns` nothing is read, and `path` only names the table in messages."""
        from musfeat.tables.read import read_columns

        if columns is None and (of_models := Path(path, "columns.tab")).is_file():
            path = str(of_models)
        self.path = path
        columns = read_columns(path) if columns is None else columns
        self.columns = [column for column in columns if column.role == "feature"]
        self._sources = dict.fromkeys(map(_source, self.columns))
        self.classes = next((column.values for column in columns if column.role == "class"), ())
        self.numeric = any(c.role == "class" and c.type == "continuous" for c in columns)
        self.meta_rules = {
            column.name: column.attributes["rule"]
            for column in columns
            if column.role == "meta" and "rule" in column.attributes and column.name != "group"
        }
        self.recipe = Recipe.of(columns, path)
        if not self.columns:
            raise MusfeatError(f"{path} has no feature columns; name a table from extract")

    def selection(self, request: Request) -> Selection:
        """Names for all the features that the columns need. Plugins run only if given again."""
        needed = dict.fromkeys(map(_built_in_features().get, self._sources))
        names = [name for name in needed if name]
        if None in needed:
            names += self._outside_features(request)
            names += self._own_features(request)
        selection = Selection(tuple(names), request.plugins)
        kind: Kind = selection.kinds()[0] if names else "score"
        known = {
            name for f in (selection.features(kind) if names else []) for name in _names_in_table(f)
        }
        if not known.issuperset(self._sources):
            unknown = [column.name for column in self.columns if _source(column) not in known]
            given = {Path(path).name for path in request.plugins}
            lacking = [path for path in self.recipe.plugins if Path(path).name not in given]
            plugins = " ".join(f"--plugin {path}" for path in lacking)
            if plugins:
                remedy = f"add {plugins}"
            elif self.recipe.versions:
                remedy = "they were renamed or removed since, so extract that table again"
            else:
                remedy = "name a table from extract, or add its --plugin"
            message = (
                f"{self.path} has {counted(len(unknown), 'column')} that no feature gives "
                f"({examples(unknown)}); {remedy}"
            )
            raise MusfeatError(message) if plugins else ChangedFeatures(message, unknown)
        return selection

    def _outside_features(self, request: Request) -> list[str]:
        """Those that the request names, or else the recipe's with the files that it carries."""
        if given := [name for name in request.features if is_from_outside(name)]:
            return given
        files = self.recipe.files
        return [
            carried_files.unpack(name, files[name], request.folder, self.path)
            if name in files
            else name
            for name in dict.fromkeys([*self.recipe.features, *files])
            if is_from_outside(name)
        ]

    def _own_features(self, request: Request) -> list[str]:
        from musfeat.features import plugins

        own = [f for path in request.plugins for f in plugins.from_file(path)] + plugins.installed()
        return [feature.name for feature in self.used(own)]

    def used(self, features: Sequence[Feature]) -> list[Feature]:
        """Those of the features that have a column in the table."""
        return [f for f in features if not self._sources.keys().isdisjoint(_names_in_table(f))]

    def changed_features(self, features: Sequence[Feature]) -> list[Feature]:
        """Those of the features that are computed differently since the table was made."""
        if not self.recipe.versions:
            return []
        return [f for f in features if self.recipe.version_of(f.name) != str(f.version)]

    def check_versions(self, features: Sequence[Feature]) -> None:
        """A column of the same name and another meaning would mislead a model."""
        if not (changed := self.changed_features(features)):
            return
        for feature in (f for f in changed if f.family in carried_files.PREFIXES):
            # The file's hash comes first in the version, and the versions of views after it.
            if not self.recipe.version_of(feature.name).startswith(str(feature.own_version)):
                raise MusfeatError(
                    f"{self.path} was made with another {feature.family} file; name that one with "
                    "--features, or extract and train again"
                )
        names = [f.name for f in changed]
        raise ChangedFeatures(
            f"{examples(names)} changed since {self.path} was made, so its "
            "columns would mean something else; restore the earlier plugin or version, or extract "
            "and train again",
            names,
        )

    def check_table(self, columns: Sequence[Column], path: str) -> None:
        """Refuse a table whose columns have the same names as these but other meanings."""
        other = Recipe.of(columns, path)
        if not (other.versions and self.recipe.versions):
            return
        own, theirs = self.recipe.reading_options(), other.reading_options()
        for name in (name for name in own if own[name] != theirs[name]):
            raise MusfeatError(
                f"{path} was extracted {other.described(name)} and {self.path} "
                f"{self.recipe.described(name)}, so their values cannot be compared; run: "
                f"{self._command_for(columns, path)}"
            )
        present = {column.name for column in columns if column.role != "class"}
        shared = (column for column in self.columns if column.name in present)
        names = dict.fromkeys(_source(column).partition(".")[0] for column in shared)
        if changed := [n for n in names if other.version_of(n) != self.recipe.version_of(n)]:
            raise MusfeatError(
                f"{path} has {examples(changed)} from another plugin, file or version than "
                f"{self.path}; extract it with --like {self.path}, or extract both again"
            )
        if lacking := [column.name for column in self.columns if column.name not in present]:
            raise MusfeatError(
                f"{path} lacks {counted(len(lacking), 'column')} of {self.path}, such as "
                f"{lacking[0]}; run: {self._command_for(columns, path)}"
            )

    def _command_for(self, columns: Sequence[Column], path: str) -> str:
        """The command that makes a table of another's pieces with this table's options."""
        recorded = next((c.attributes["command"] for c in columns if "command" in c.attributes), "")
        if path.startswith("<"):  # a table in memory
            return f"musfeat.extract_frame(..., like={self.path!r})"
        words = ["musfeat", "extract", "SOURCES", "--label", "RULE"]
        with suppress(ValueError):
            words = _without_options(shlex.split(recorded), _DECIDED_BY_LIKE) or words
        if any("split" in column.attributes for column in columns):
            # Its sources hold the other half too, which these models may have been trained on.
            again = shlex.join([*words, "-o", "all.tab", "--like", self.path])
            halves = ("--train", "again-train.tab", "--test", "again-test.tab")
            options = [word for split in history.splits(columns)[-1:] for word in split.options()]
            return f"{again} && {history.command_line('split', 'all.tab', *halves, *options)}"
        return shlex.join(
            [*words, "-o", path if Path(path).suffix else "new.tab", "--like", self.path]
        )


_DECIDED_BY_LIKE = (*READING_OPTIONS, "features", "like", "max_counts")


def _without_options(words: list[str], names: Sequence[str]) -> list[str]:
    kept = list(words)
    for name in names:
        while (flag := OPTIONS[name].flags_for(name)[-1]) in kept:
            at = kept.index(flag)
            del kept[at : at + (1 if OPTIONS[name].default is False else 2)]
    return kept


@cache
def _built_in_features() -> dict[str, str]:
    """By the name of a column, or of a kind of count, the name of the feature that gives it."""
    return {name: f.name for f in catalogue.built_in() for name in _names_in_table(f)}


def _source(column: Column) -> str:
    return column.attributes.get("counts", column.name)


def _names_in_table(feature: Feature) -> Sequence[str]:
    return (feature.name,) if feature.counts else feature.columns
