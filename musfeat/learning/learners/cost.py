"""The time and memory that learners will need, roughly, so that a hopeless run never starts."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from musfeat.errors import MusfeatError
from musfeat.learning.dataset import Dataset
from musfeat.learning.learners.auto import LANDMARKS, shares_work
from musfeat.learning.learners.choice import TUNING_FOLDS, Learner
from musfeat.learning.learners.named import COLUMNS_A_TREE
from musfeat.progress import counted, log

_MOST_HOURS = 24
_MINUTES_TO_ANNOUNCE = 5
_BYTES_A_CELL = 28
"""The table, its encoding, and the copies in double precision of Orange and scikit-learn."""
_USUAL_EPOCHS = 50


class _Shape(NamedTuple):
    rows: float
    columns: int
    """With one for each value of a category."""
    classes: int


def check_affordable(data: Dataset, learners: Sequence[Learner], folds: int = 1) -> None:
    """Refuse a learner that would fill the memory or take days, and announce a slow one."""
    rows = len(data) * (1 - 1 / folds) if folds > 1 else len(data)
    shape = _Shape(rows, _encoded_columns(data), len(data.classes))
    size = f"{counted(len(data), 'row')} and {counted(len(data.columns), 'column')}"
    for learner in learners:
        remedies = [
            *["use --learner auto"] * (learner.kind != "auto"),
            *["leave out --tune"] * (len(learner.candidates()) > 1),
            *["lower its parameters"] * bool(learner.settings),
            *["lower --folds"] * (folds > 2),
        ]
        remedy = ", ".join([*remedies, "or take fewer pieces or features"])
        needed = max(_bytes(learner.kind, each, shape) for each in _settings(learner))
        if needed > (memory := machine_memory()):
            raise MusfeatError(
                f"{data.name}: {learner.name} would need about {needed / 1e9:,.0f} GB for {size}, "
                f"and this machine has {memory / 1e9:,.0f}; {remedy}"
            )
        fits = min(folds, 2) if learner.kind == "auto" and shares_work(len(data), folds) else folds
        minutes = fits * _seconds_with_tuning(learner, shape) / 60
        time = f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"
        if minutes > 60 * _MOST_HOURS:
            raise MusfeatError(
                f"{data.name}: {learner.name} would take about {time} on {size}, and the limit "
                f"is {_MOST_HOURS}; {remedy}"
            )
        if minutes > _MINUTES_TO_ANNOUNCE:
            log.info("%s will take about %s on %s", learner.name, time, size)


def affordable_jobs(data: Dataset, learner: Learner, jobs: int) -> int:
    """How many of `jobs` can fit the learner at once, in half of the machine's memory."""
    shape = _Shape(len(data), _encoded_columns(data), len(data.classes))
    needed = max(_bytes(learner.kind, each, shape) for each in _settings(learner))
    rows = min(len(data), LANDMARKS)
    needed += _BYTES_A_CELL * rows * (shape.columns + 2 * rows) * (learner.kind == "auto")
    return int(max(1, min(jobs, machine_memory() / 2 / (needed or 1))))


def _encoded_columns(data: Dataset) -> int:
    return sum(min(len(column.values), len(data)) or 1 for column in data.columns)


def machine_memory() -> float:
    try:
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    except (AttributeError, ValueError, OSError):  # Windows does not say
        return float("inf")


def _settings(learner: Learner) -> list[dict[str, Any]]:
    return [learner.defaults() | candidate for candidate in learner.candidates()]


def _seconds_with_tuning(learner: Learner, shape: _Shape) -> float:
    tried = _settings(learner)
    inner = shape._replace(rows=shape.rows * (1 - 1 / TUNING_FOLDS))
    tuning = TUNING_FOLDS * sum(_nanoseconds(learner.kind, each, inner) for each in tried)
    # The prediction interval of a number takes the inner folds once more.
    interval = tuning / len(tried) * (not shape.classes and learner.kind != "auto")
    return (
        _nanoseconds(learner.kind, tried[0], shape) + tuning * (len(tried) > 1) + interval
    ) / 1e9


def _nanoseconds(kind: str, settings: Mapping[str, Any], shape: _Shape) -> float:
    """To fit once and predict a tenth as many rows. Measured on 2,000 rows of default columns."""
    rows, columns, classes = shape
    cells = rows * columns
    match kind:
        case "majority" | "mean":
            return 0
        case "auto":
            return 150 * cells
        case "knn" | "cosine-nn":
            return cells * (30 + rows * (0.1 if settings.get("metric") == "manhattan" else 0.005))
        case "svm":
            return cells * (30 + 0.37 * rows)
        case "forest":
            return settings["trees"] * (1e6 + 130 * rows * columns**0.5)
        case "boosting":
            trees = settings["trees"] * (classes if classes > 2 else 1)
            return 100 * cells + trees * (1e5 + 20 * rows * min(columns, COLUMNS_A_TREE))
        case "neural":
            return cells * (30 + 0.08 * settings["units"] * min(settings["epochs"], _USUAL_EPOCHS))
        case _:
            return 150 * cells


def _bytes(kind: str, settings: Mapping[str, Any], shape: _Shape) -> float:
    """`auto` and `majority` take the rows in blocks, and need little beside the table."""
    rows, columns, classes = shape
    if kind in ("auto", "majority", "mean"):
        return 0
    bins = settings.get("bins", 0) * columns * (rows + 16 * classes)
    weights = settings.get("units", 0) * 8 * (4 * columns + rows)
    return _BYTES_A_CELL * rows * columns + bins + weights
