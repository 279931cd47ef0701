"""Splitting a table into training and test rows, without holding it in memory."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from musfeat.errors import MusfeatError, UsageError, suggestion
from musfeat.files import StrPath
from musfeat.learning.audit.groups import find_forgotten_group, grouped_by
from musfeat.learning.dataset import UNLABELLED, Dataset, numbers_hint
from musfeat.outputs import writes
from musfeat.progress import Progress, counted, log, silent
from musfeat.tables import history
from musfeat.tables.dividing import chosen_rows, divide
from musfeat.tables.fields import field_words
from musfeat.tables.folds import held_out, merged_groups
from musfeat.tables.read import StoredTable
from musfeat.tables.table import Column
from musfeat.tables.write import check_output_name

if TYPE_CHECKING:
    import pandas as pd

METHODS = ("grouped", "random", "alternate")
_LEFT_OUT = UNLABELLED


class SplitSizes(NamedTuple):
    """The rows written to each table, those without a label or that failed included."""

    train: int
    test: int


class _Rows(NamedTuple):
    """The columns that decide which side a row goes to."""

    class_names: tuple[str, ...]
    """Empty if the table has no discrete class."""
    classes: np.ndarray
    """Indices into `class_names`, or ranges of a numeric target. `_LEFT_OUT` marks a row that
    nothing will learn from."""
    failed: int
    groups: list[int]
    fingerprints: list[str]


@writes("train", "test")
def split(
    table: StrPath,
    train: StrPath,
    test: StrPath,
    *,
    method: str = "grouped",
    test_size: float = 0.2,
    seed: int = 0,
    ignore_groups: bool = False,
    progress: Progress = silent,
) -> SplitSizes:
    """Write each row of any Orange table to `train` or to `test`: both files, or neither.

    Args:
        method: "grouped" keeps each group on one side and gives both sides their share of every
            class. It also keeps together an artist, album, composer, work or folder that would
            give the class away. "random" draws rows regardless of group and class.
            "alternate" sends rows 1, 3, 5 ... to `train` and rows 0, 2, 4 ... to `test`.
        test_size: The share of the rows that is for testing, except with "alternate".
        ignore_groups: Deal single rows by class, which can make the scores too high.
    """
    check_output_name(train)
    check_output_name(test)
    stored, rows, for_test, columns = _decided(table, method, test_size, seed, ignore_groups)
    sizes = SplitSizes(int((~for_test).sum()), int(for_test.sum()))

    divide(stored, columns, (train, test), for_test.astype(int), progress)
    log.info("%s in %s, %s in %s", counted(sizes.train, "row"), train, f"{sizes.test:,}", test)
    _log_summary(rows, for_test)
    return sizes


def split_frame(
    table: StrPath,
    *,
    method: str = "grouped",
    test_size: float = 0.2,
    seed: int = 0,
    ignore_groups: bool = False,
) -> tuple["pd.DataFrame", "pd.DataFrame"]:
    """The training rows and the test rows of `split` as two DataFrames. No file is written."""
    stored, rows, for_test, columns = _decided(table, method, test_size, seed, ignore_groups)
    _log_summary(rows, for_test)
    frame = replace(stored.whole(), columns=columns).to_frame()
    return frame[~for_test], frame[for_test]


def _decided(
    table: StrPath, method: str, test_size: float, seed: int, ignore_groups: bool
) -> tuple[StoredTable, _Rows, np.ndarray, list[Column]]:
    """The table, its rows, whether each is for testing, and the columns of both halves."""
    _check_arguments(method, test_size)
    stored = StoredTable(table)
    data = _metas_and_target(stored)
    rows = _read_rows(stored, data)
    _check_classes(rows, table)
    forgotten: dict[str, Any] = {}
    if method == "grouped" and not ignore_groups:
        rows, forgotten = _with_forgotten_group(stored, data, rows, seed)
    dealt = rows._replace(groups=list(range(len(data)))) if ignore_groups else rows
    for_test = _test_rows(dealt, method, test_size, seed)
    _check_halves(dealt, for_test, method, table)
    sizes = SplitSizes(int((~for_test).sum()), int(for_test.sum()))
    record = history.Split(
        method, test_size, seed, *sizes, ignore_groups=ignore_groups, **forgotten
    )
    columns = _with_split_record(stored.columns, rows, for_test, record)
    return stored, rows, for_test, columns


def _check_arguments(method: str, test_size: float) -> None:
    if method not in METHODS:
        raise UsageError(f"no split method {method}; {suggestion(method, METHODS)}")
    if not 0 < test_size < 1:
        raise UsageError(f"the test size {test_size} is not between 0 and 1; a fifth is 0.2")


def _metas_and_target(stored: StoredTable) -> Dataset:
    wanted = [c.name for c in stored.columns if c.role in ("meta", "class") and c.name != "sketch"]
    return Dataset.of(stored.whole(wanted), str(stored.path))


def _read_rows(stored: StoredTable, data: Dataset) -> _Rows:
    has_target = data.numeric or bool(data.classes)
    if data.target_name and len(data) and (data.labels == UNLABELLED).all():
        what = "a number; check --target" if data.numeric else "a class; extract it with --label"
        raise MusfeatError(f"{stored.path}: no row has {what}")
    failed = data.failed() if stored.is_extracted else np.zeros(len(data), bool)
    classes = data.labels.copy() if has_target else np.zeros(len(data), int)
    classes[failed] = _LEFT_OUT
    if data.numeric:
        classes[classes != _LEFT_OUT] = data[classes != _LEFT_OUT].strata()
    fingerprints = data.table.texts.get("fingerprint", [])
    return _Rows(data.classes, classes, int(failed.sum()), data.groups.tolist(), fingerprints)


def _with_forgotten_group(
    stored: StoredTable, data: Dataset, rows: _Rows, seed: int
) -> tuple[_Rows, dict[str, Any]]:
    """The rows with any group that the user forgot, and what the header should say of it."""
    usable = rows.classes != _LEFT_OUT

    def with_features(some: Dataset) -> Dataset:
        return replace(Dataset.of(chosen_rows(stored, some.rows), some.name), groups=some.groups)

    if not (data.numeric or data.classes):
        return rows, {}
    found = find_forgotten_group(data[usable], seed, with_features=with_features)
    if not found:
        return rows, {}
    names = np.full(len(data), "", object)
    names[usable] = grouped_by(data[usable], found.fields).groups
    log.info(
        "each %s stays on one side, since a learner could score by recognising it; "
        "extract with --group to choose other groups",
        field_words(found.fields),
    )
    scores = {"held_out": round(found.held_out, 4), "mixed": round(found.mixed, 4)}
    merged = merged_groups(rows.groups, names.tolist()).tolist()
    return rows._replace(groups=merged), {"together": found.fields, **scores}


def _check_classes(rows: _Rows, table: StrPath) -> None:
    usable = rows.classes[rows.classes != _LEFT_OUT]
    if len(usable) < 2:
        raise MusfeatError(f"{table} has {counted(len(usable), 'usable row')}; add more pieces")
    if rows.class_names and usable.min() == usable.max():
        raise MusfeatError(
            f"{table} has one class only, {rows.class_names[usable[0]]}; "
            "add pieces of another, or extract with another --label"
        )


def _test_rows(rows: _Rows, method: str, test_size: float, seed: int) -> np.ndarray:
    count = len(rows.classes)
    if method == "alternate":
        return np.arange(count) % 2 == 0
    if method == "random":
        size = min(max(round(count * test_size), 1), count - 1)
        return np.random.default_rng(seed).permutation(count) < size
    # Balance the classes on the usable rows alone. The other rows then follow their groups.
    usable = rows.classes != _LEFT_OUT
    groups = np.array(rows.groups, object)
    for_test = np.zeros(count, bool)
    for_test[usable] = held_out(rows.classes[usable], groups[usable], test_size, seed)
    side = dict(zip(groups[usable], for_test[usable], strict=True))
    alone = np.array([group not in side for group in groups])
    for_test[alone] = held_out(rows.classes[alone], groups[alone], test_size, seed)
    for_test[~alone] = [side[group] for group in groups[~alone]]
    return for_test


def _check_halves(rows: _Rows, for_test: np.ndarray, method: str, table: StrPath) -> None:
    # A range of a numeric target may lie on one side, as long as both sides have rows.
    classes = rows.classes if rows.class_names else np.minimum(rows.classes, 0)
    one_sided = np.setxor1d(classes[for_test], classes[~for_test])
    one_sided = one_sided[one_sided != _LEFT_OUT]
    if not len(one_sided):
        return
    if not rows.class_names:
        raise MusfeatError(
            f"{table} has one group only; correct its groups, or use --method random"
        )
    name = rows.class_names[one_sided[0]]
    members = np.flatnonzero(rows.classes == one_sided[0])
    others = f" (like {counted(len(one_sided) - 1, 'other class')})" if len(one_sided) > 1 else ""
    hint = numbers_hint(rows.class_names)
    if len(members) == 1:
        raise MusfeatError(
            f"{table}: the class {name}{others} is too small to split, with 1 piece; "
            f"add pieces, merge it with another class, or leave it out{hint}"
        )
    if method == "grouped":
        groups = counted(len({rows.groups[row] for row in members}), "group")
        raise MusfeatError(
            f"{table}: the class {name}{others} is too small to split, with its {len(members):,} "
            f"pieces in {groups}; add pieces, extract with another --group, or use --method random"
            f"{hint}"
        )
    log.warning("the class %s%s is on one side only; --method grouped avoids that", name, others)


def _with_split_record(
    columns: Sequence[Column], rows: _Rows, for_test: np.ndarray, record: history.Split
) -> list[Column]:
    """The columns, with how they were split and a hash that the two halves share."""
    marked = list(columns)
    position = next((n for n, column in enumerate(columns) if column.name == "id"), 0)
    attributes = columns[position].attributes
    names = [column.name for column in columns]
    facts = (names, attributes.get("split"), rows.fingerprints, rows.classes.tolist())
    digest = hashlib.sha256(ascii(facts).encode() + for_test.tobytes()).hexdigest()[:16]
    added = {"split": digest, **history.with_split(columns, record)}
    marked[position] = replace(columns[position], attributes={**attributes, **added})
    return marked


def _log_summary(rows: _Rows, for_test: np.ndarray) -> None:
    if left_out := int((rows.classes == _LEFT_OUT).sum()):
        log.info(
            "training and scoring will leave out %s: %s failed, %s without a class",
            counted(left_out, "row"),
            f"{rows.failed:,}",
            f"{left_out - rows.failed:,}",
        )
    groups = np.array(rows.groups, object)
    if divided := set(groups[for_test]) & set(groups[~for_test]):
        log.warning(
            "this split divides %s of twins or related pieces, which flatters the scores; "
            "--method grouped keeps them together",
            counted(len(divided), "group"),
        )
