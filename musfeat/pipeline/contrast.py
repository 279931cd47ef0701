"""`contrast`: the features that differ between classes, or change with a number."""

from dataclasses import replace

import numpy as np

from musfeat.errors import MusfeatError
from musfeat.files import StrPath
from musfeat.learning.contrast import findings
from musfeat.learning.contrast.results import Contrast
from musfeat.learning.dataset import UNLABELLED, Dataset, for_training
from musfeat.outputs import writes
from musfeat.pipeline.datasets import load
from musfeat.pipeline.explain import glossary
from musfeat.report.contrast import contrast_page
from musfeat.report.html import check_page_name, write_page
from musfeat.tables.ranges import as_numbers

_MOST_NUMBERED_CLASSES = 2


@writes("report")
def contrast(
    table: StrPath,
    *,
    by: str | None = None,
    ignore_groups: bool = False,
    seed: int = 0,
    report: StrPath | None = None,
) -> Contrast:
    """Rank the columns of a table by how much they differ between its classes or with its target.

    Args:
        by: A meta column to compare by instead. One of numbers is taken for a numeric target.
        ignore_groups: Count every row as evidence of its own, which finds too much.
        report: Where to write a self-contained HTML page, with a plot for each finding.
    """
    check_page_name(report)
    everything = load(table)
    name = everything.meta_name(by) if by else everything.target_name
    if not by and (everything.labels == UNLABELLED).all():
        raise MusfeatError(
            f"{everything.name} has no classes or numbers to compare; extract it with --label or "
            "--target, or name a meta column with --by"
        )
    data = for_training(everything) if name == everything.target_name else _by(everything, name)
    found = findings.contrast(data, name, ignore_groups, seed)
    if report is not None:
        write_page(report, contrast_page(found, glossary()))
    return found


def _by(data: Dataset, name: str) -> Dataset:
    """The readable rows that have a value in a meta column, with that column as their target."""
    data = data[np.array([bool(cell.strip()) for cell in data.meta(name)], bool) & ~data.failed()]
    cells = [cell.strip() for cell in data.meta(name)]
    values = sorted(set(cells))
    if len(values) < 2:
        has = f"only the value {values[0]}" if values else "no values"
        raise MusfeatError(f"{data.name}: {name} has {has}; there is nothing to compare")
    if not data.columns:
        raise MusfeatError(f"{data.name} has no feature columns; extract it with --features")
    numbers = as_numbers(cells)
    if numbers is not None and len(values) > _MOST_NUMBERED_CLASSES:
        numeric = replace(data, classes=(), labels=np.zeros(len(data), int), targets=numbers)
        return numeric[np.isfinite(numbers)]
    words = [value for value in values if as_numbers([value]) is None]
    if len(values) > 20 and len(words) < len(values) / 2:
        raise MusfeatError(
            f"{data.name}: {name} is mostly numbers, but also has {words[0]!r}; "
            "replace such values by numbers, or leave them empty"
        )
    if len(values) > max(20, 0.75 * len(data)):
        raise MusfeatError(
            f"{data.name}: {name} has {len(values):,} values for {len(data):,} pieces; "
            "choose a column whose values several pieces share"
        )
    index = {value: n for n, value in enumerate(values)}
    labels = np.array([index[cell] for cell in cells])
    return replace(data, classes=tuple(values), labels=labels, targets=None)
