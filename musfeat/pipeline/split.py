"""Splitting a table into training and test rows, without holding it in memory."""

import hashlib
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from musfeat.errors import MusfeatError, UsageError, suggestion
from musfeat.files import StrPath, atomic_write
from musfeat.outputs import writes
from musfeat.progress import Progress, counted, log, silent
from musfeat.tables.folds import held_out
from musfeat.tables.read import StoredTable
from musfeat.tables.table import Column, rows_of
from musfeat.tables.write import check_output_name, table_writer

METHODS = ("grouped", "random", "alternate")
_LEFT_OUT = -1


class SplitSizes(NamedTuple):
    """The rows written to each table, those without a label or that failed included."""

    train: int
    test: int


class _Rows(NamedTuple):
    """The columns that decide which side a row goes to."""

    class_names: tuple[str, ...]
    """Empty if the table has no discrete class."""
    classes: np.ndarray
    """Indices into `class_names`, or `_LEFT_OUT` for a row that nothing will learn from."""
    failed: int
    groups: list[str]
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
    progress: Progress = silent,
) -> SplitSizes:
    """Write each row of any Orange table to `train` or to `test`: both files, or neither.

    Args:
        method: "grouped" keeps each group on one side and gives both sides their share of every
            class. "random" draws rows regardless of group and class. "alternate" sends rows
            1, 3, 5 ... to `train` and rows 0, 2, 4 ... to `test`.
        test_size: The share of the rows that is for testing, except with "alternate".
    """
    _check_arguments(table, train, test, method, test_size)
    stored = StoredTable(table)
    rows = _read_rows(stored)
    _check_classes(rows, table)
    for_test = _test_rows(rows, method, test_size, seed)
    _check_halves(rows, for_test, method, table)
    columns = _with_split_hash(stored.columns, rows, for_test)

    with atomic_write(train) as train_file, atomic_write(test) as test_file, ExitStack() as stack:
        # The writers finish and flush both files before either is renamed.
        to_train = stack.enter_context(table_writer(train_file, train, columns))
        to_test = stack.enter_context(table_writer(test_file, test, columns))
        done = 0
        for block in stored.blocks(exact=True):
            chosen = for_test[done : done + len(block)]
            done += len(block)
            if done > len(for_test):
                break
            to_train(rows_of(block, ~chosen))
            to_test(rows_of(block, chosen))
            progress("rows", done, len(for_test))
        if done != len(for_test):
            raise MusfeatError(f"{table} changed while it was being split; split it again")

    sizes = SplitSizes(int((~for_test).sum()), int(for_test.sum()))
    log.info("%s in %s, %s in %s", counted(sizes.train, "row"), train, f"{sizes.test:,}", test)
    _log_summary(rows, for_test)
    return sizes


def _check_arguments(
    table: StrPath, train: StrPath, test: StrPath, method: str, test_size: float
) -> None:
    if method not in METHODS:
        raise UsageError(f"no split method {method}; {suggestion(method, METHODS)}")
    if not 0 < test_size < 1:
        raise UsageError(f"the test size {test_size} is not between 0 and 1; a fifth is 0.2")
    check_output_name(train)
    check_output_name(test)


def _read_rows(stored: StoredTable) -> _Rows:
    target = next((c for c in stored.columns if c.role == "class" and c.type == "discrete"), None)
    metas = [
        column.name
        for column in stored.columns
        if column.role == "meta" and column.name in ("group", "status", "fingerprint")
    ]
    table = stored.whole([*metas, target.name] if target else metas)
    numeric = [column for column in table.columns if column.type != "string"]
    numbers = dict(zip((column.name for column in numeric), table.numbers.T, strict=True))

    codes = numbers[target.name] if target else np.zeros(len(table))
    classes = np.nan_to_num(codes, nan=_LEFT_OUT).astype(int)
    statuses = table.texts.get("status") if stored.is_extracted else None
    failed = np.array([status != "ok" for status in statuses or ["ok"] * len(table)], bool)
    classes[failed] = _LEFT_OUT
    if "group" in numbers:
        groups = ["" if np.isnan(number) else str(number) for number in numbers["group"]]
    else:
        groups = table.texts.get("group", [""] * len(table))
    # A row without a group is named by its number. No real name starts with a space.
    groups = [f" {row}" if group in ("", "?") else group for row, group in enumerate(groups)]
    if target and len(table) and np.isnan(codes).all():
        raise MusfeatError(f"{stored.path}: no row has a class; extract it with --label")
    names = target.values if target else ()
    return _Rows(names, classes, int(failed.sum()), groups, table.texts.get("fingerprint", []))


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
    one_sided = np.setxor1d(rows.classes[for_test], rows.classes[~for_test])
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
    if len(members) == 1:
        raise MusfeatError(
            f"{table}: the class {name}{others} is too small to split, with 1 piece; "
            "add pieces, merge it with another class, or leave it out"
        )
    if method == "grouped":
        groups = counted(len({rows.groups[row] for row in members}), "group")
        raise MusfeatError(
            f"{table}: the class {name}{others} is too small to split, with its {len(members):,} "
            f"pieces in {groups}; add pieces, extract with another --group, or use --method random"
        )
    log.warning("the class %s%s is on one side only; --method grouped avoids that", name, others)


def _with_split_hash(columns: Sequence[Column], rows: _Rows, for_test: np.ndarray) -> list[Column]:
    """The columns, marked with a hash that tells later steps which two tables belong together."""
    marked = list(columns)
    position = next((n for n, column in enumerate(columns) if column.name == "id"), 0)
    attributes = columns[position].attributes
    names = [column.name for column in columns]
    facts = (names, attributes.get("split"), rows.fingerprints, rows.classes.tolist())
    digest = hashlib.sha256(ascii(facts).encode() + for_test.tobytes()).hexdigest()[:16]
    marked[position] = replace(columns[position], attributes={**attributes, "split": digest})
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
