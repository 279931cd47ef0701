"""The rows of a table as learners see them: features, targets, groups and meta columns."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from musfeat.errors import MusfeatError, suggestion
from musfeat.progress import counted
from musfeat.tables import fields, history
from musfeat.tables.folds import merged_groups, numbered, quantile_bins
from musfeat.tables.ranges import as_numbers, named_ranges
from musfeat.tables.table import Column, Table

UNLABELLED = -1
_BOOKKEEPING = ("id", "title", "group", "status", "fingerprint", "sketch", "fold")
_MOST_NUMBERED_CLASSES = 12
_BLOCK_CELLS = 1 << 24


@dataclass(frozen=True, eq=False)
class Dataset:
    """A choice of rows and feature columns. Choosing copies no cells, since tables may be huge."""

    name: str
    """What messages call the table."""
    table: Table
    rows: np.ndarray
    columns: list[Column]
    places: np.ndarray
    """Where each of `columns` is in `table.numbers`."""
    classes: tuple[str, ...]
    """Empty if the target is a number."""
    labels: np.ndarray
    """Indices into `classes`, or `UNLABELLED`. With a numeric target, 0 or `UNLABELLED`."""
    groups: np.ndarray
    """A number for each row; rows that share it stay on one side of every fold."""
    targets: np.ndarray | None = None
    """The numbers to predict, NaN where missing. None if the target is a class."""

    @classmethod
    def of(cls, table: Table, name: str) -> "Dataset":
        """All rows of any table."""
        numeric = numeric_columns(table)
        places = [n for n, column in enumerate(numeric) if column.role == "feature"]
        target = next((n for n, column in enumerate(numeric) if column.role == "class"), None)
        labels, targets = np.full(len(table), UNLABELLED), None
        if target is not None and numeric[target].type == "discrete":
            labels = np.nan_to_num(table.numbers[:, target], nan=UNLABELLED).astype(int)
        elif target is not None:
            targets = table.numbers[:, target].astype(float)
            labels[np.isfinite(targets)] = 0
        rows = np.arange(len(table))
        data = cls(
            name,
            table,
            rows,
            [numeric[n] for n in places],
            np.array(places, int),
            () if target is None else numeric[target].values,
            labels,
            rows,
            targets,
        )
        groups = _groups(data)
        for name in (name for split in history.splits(table.columns) for name in split.together):
            groups = merged_groups(groups, data.field(name))
        return replace(data, groups=groups)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Dataset":
        return replace(
            self,
            rows=self.rows[chosen],
            labels=self.labels[chosen],
            groups=self.groups[chosen],
            targets=None if self.targets is None else self.targets[chosen],
        )

    @property
    def numeric(self) -> bool:
        """Whether the target is a number and not a class."""
        return self.targets is not None

    @property
    def target_name(self) -> str:
        return next((column.name for column in self.table.columns if column.role == "class"), "")

    def strata(self) -> np.ndarray:
        """What every fold should have its share of: the classes, or ranges of a numeric target."""
        return self.labels if self.targets is None else quantile_bins(self.targets)

    def in_ranges(self, count: int) -> "Dataset":
        """With a numeric target cut into at most `count` classes, such as "1797 to 1843"."""
        if self.targets is None:
            return self
        classes, labels = named_ranges(self.targets, count)
        return replace(self, classes=classes, labels=labels, targets=None)

    def values(self) -> np.ndarray:
        """The feature cells, NaN where missing."""
        if len(self.places) and (np.diff(self.places) == 1).all():  # as usual; copies only once
            return np.ascontiguousarray(
                self.table.numbers[self.rows, self.places[0] : self.places[-1] + 1]
            )
        return self.table.numbers.take(self.rows, axis=0).take(self.places, axis=1)

    def blocks(self) -> Iterator["Dataset"]:
        size = min(4096, max(1, _BLOCK_CELLS // max(1, self.table.numbers.shape[1])))
        return (self[start : start + size] for start in range(0, len(self), size))

    def with_columns(self, wanted: Callable[[Column], bool]) -> "Dataset":
        kept = [n for n, column in enumerate(self.columns) if wanted(column)]
        return replace(self, columns=[self.columns[n] for n in kept], places=self.places[kept])

    def with_classes(self, classes: Sequence[str]) -> "Dataset":
        """The same rows with another list of classes, which must have all that occur here."""
        if self.numeric:
            return self
        index = {name: n for n, name in enumerate(classes)}
        codes = np.array([*(index.get(name, UNLABELLED) for name in self.classes), UNLABELLED])
        return replace(self, classes=tuple(classes), labels=codes[self.labels])

    def present_classes(self) -> list[str]:
        if self.numeric:
            return []
        return [self.classes[n] for n in np.unique(self.labels) if n != UNLABELLED]

    def sample(self, size: int, seed: int) -> "Dataset":
        """At most `size` rows in table order, with some of every class."""
        if len(self) <= size:
            return self
        order = np.random.default_rng(seed).permutation(len(self))
        few = max(1, size // (4 * len(self.classes) or 1))
        first = np.zeros(len(self), bool)
        for label in np.unique(self.labels):
            first[np.flatnonzero(self.labels[order] == label)[:few]] = True
        return self[np.sort(np.concatenate([order[first], order[~first]])[:size])]

    def missing_by_class(self) -> np.ndarray:
        """For each class and column, how many values are missing. Numbers count as one class."""
        missing = np.zeros((len(self.classes) or 1, len(self.columns)))
        for block in self.blocks():
            gaps = np.isnan(block.values())
            for label in np.unique(block.labels):
                missing[label] += gaps[block.labels == label].sum(axis=0)
        return missing

    def meta(self, name: str) -> list[str]:
        """A meta column as text, empty where it is missing or the table has no such column."""
        if name in self.table.texts:
            cells = self.table.texts[name]
            return [cells[row] for row in self.rows.tolist()]
        for place, column in enumerate(numeric_columns(self.table)):
            if column.name == name and column.role != "feature":
                return [
                    "" if x != x else column.values[int(x)] if column.values else f"{x:.15g}"
                    for x in self.table.numbers[self.rows, place].tolist()
                ]
        return [""] * len(self)

    def metas(self) -> list[Column]:
        return [column for column in self.table.columns if column.role in ("meta", "ignore")]

    def descriptive_metas(self) -> list[str]:
        """The meta columns that say something about a piece, and do not just identify it."""
        return [c.name for c in self.metas() if c.role == "meta" and c.name not in _BOOKKEEPING]

    def meta_name(self, typed: str) -> str:
        """The name of the meta column that a user means, or an error if there is none."""
        names = [column.name for column in self.metas()]
        for name in [name for name in names if name == typed] or names:
            if name.casefold() == typed.strip().casefold():
                return name
        remedy = suggestion(typed, names) if names else "flag it as meta in the third header row"
        if self.attribute("musfeat"):
            remedy += f" (extract adds one with --meta {typed}=RULE)"
        raise MusfeatError(f"{self.name} has no meta column {typed}; {remedy}")

    def field(self, name: str) -> list[str]:
        """Each row's artist, folder or the like, spelled alike where it is the same."""
        is_folder = name.startswith(fields.FOLDER)
        return fields.names(fields.folders(self.meta("id"), name) if is_folder else self.meta(name))

    def group_rule(self) -> str:
        """The `--group` that the table was extracted with."""
        return next((c.attributes.get("rule", "") for c in self.metas() if c.name == "group"), "")

    def groups_were_given(self) -> bool:
        """Whether the user chose the groups. If not, they only join twins, or there are none."""
        if self.attribute("command"):
            return bool(self.group_rule())
        # Tables of musfeat 0.1 record no rule, but name a set of twins after one of its pieces.
        texts = self.table.texts
        names = {*texts.get("group", self.meta("group"))} - {""}
        ids = {name for id_ in texts.get("id", ()) for name in (id_, id_.rpartition("@")[0])}
        return len(names - ids) > len(names) / 2

    def ids(self) -> list[str]:
        return [id_ or f"row {n + 1}" for id_, n in zip(self.meta("id"), self.rows, strict=True)]

    def titles(self) -> list[str]:
        """The titles or, in another program's table, its first column of text."""
        texts = [name for name in self.table.texts if name not in ("id", "group", "status")]
        return self.meta("title" if "title" in texts or not texts else texts[0])

    def failed(self) -> np.ndarray:
        """Which pieces could not be read. `status` means that only in tables from `extract`."""
        statuses = self.meta("status")
        if not self.attribute("musfeat") and not {"id", "status"} <= self.table.texts.keys():
            return np.zeros(len(self), bool)
        return np.array([status not in ("ok", "") for status in statuses], bool)

    def attribute(self, key: str) -> str:
        """A header attribute that describes the whole table, such as `split` or `sources`."""
        return next((c.attributes[key] for c in self.table.columns if key in c.attributes), "")

    def row_hashes(self) -> list[str]:
        """A hash of each row's features."""
        return [
            hashlib.sha256(row).hexdigest()[:16]
            for block in self.blocks()
            for row in block.values().astype(float) + 0.0
        ]


def labelled(data: Dataset) -> Dataset:
    """The rows that can be learned from or scored, or an error that says why there are none."""
    targets = [column for column in data.table.columns if column.role == "class"]
    if not targets and data.name == "<DataFrame>":
        raise MusfeatError(
            "the DataFrame has no column named class or target; say which one to predict, as in "
            "musfeat.as_table(frame, label='genre')"
        )
    if len(targets) != 1:
        raise MusfeatError(
            f"{data.name} has {counted(len(targets), 'class column')}; "
            "flag exactly one column as class in the third header row"
        )
    if targets[0].type == "string":
        raise MusfeatError(
            f"{data.name}: the class {targets[0].name} is declared as text; declare it discrete "
            "or continuous in the second header row"
        )
    usable = data[(data.labels != UNLABELLED) & ~data.failed()]
    if not len(usable):
        what = "a number; check --target" if data.numeric else "a class; extract with --label"
        raise MusfeatError(f"{data.name} has no readable piece with {what}")
    return usable


def for_training(data: Dataset) -> Dataset:
    """The labelled rows, or an error if they are not enough to learn from."""
    usable = labelled(data)
    present = usable.present_classes()
    if usable.targets is not None and not np.ptp(usable.targets):
        raise MusfeatError(
            f"{data.name}: the target is {usable.targets[0]:g} for every piece; it must vary"
        )
    if len(present) < 2 and not data.numeric:
        raise MusfeatError(
            f"{data.name} has only the class {present[0]}; label pieces of two classes or more"
        )
    if not data.columns:
        raise MusfeatError(f"{data.name} has no feature columns; extract it with --features")
    if len(present) > max(20, 0.75 * len(usable)):
        raise MusfeatError(
            f"{data.name} has {len(present):,} classes for {counted(len(usable), 'piece')}; "
            f"choose a label that several pieces share{numbers_hint(present)}"
        )
    return usable.with_classes(present)


def numbers_hint(classes: Sequence[str]) -> str:
    """The end of a message, if many classes are numbers such as years."""
    if len(classes) <= _MOST_NUMBERED_CLASSES or as_numbers(classes) is None:
        return ""
    return "; to predict them as numbers, extract with --target in place of --label"


def _groups(data: Dataset) -> np.ndarray:
    """The column `group`; in a table without one, rows that are copies of each other."""
    if any(named := data.meta("group")):
        return numbered([row if name in ("", "?") else name for row, name in enumerate(named)])
    if any(column.type != "discrete" for column in data.columns):
        hashes = data.row_hashes()
        # If most rows recur, the columns are too coarse to tell that two rows are one piece.
        if len(set(hashes)) > len(data) / 4:
            return numbered(hashes)
    return np.arange(len(data))


def sampled_rows(count: int, size: int, seed: int) -> np.ndarray:
    """At most `size` of `count` rows, in order and whatever their class."""
    return np.sort(np.random.default_rng(seed).permutation(count)[:size])


def numeric_columns(table: Table) -> list[Column]:
    return [column for column in table.columns if column.type != "string"]
