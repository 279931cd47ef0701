"""Testing every column against the target, and gathering what is found."""

from dataclasses import asdict

import numpy as np
from scipy.stats import false_discovery_control

from musfeat.learning.contrast import between, within
from musfeat.learning.contrast.checks import cautions, with_units
from musfeat.learning.contrast.effects import Effects
from musfeat.learning.contrast.folding import leaders
from musfeat.learning.contrast.measures import Grouping, Measures, trimmed
from musfeat.learning.contrast.results import FALSE_DISCOVERY_RATE, Contrast, Difference, Finding
from musfeat.learning.dataset import Dataset, sampled_rows
from musfeat.learning.scoring.pooling import Units
from musfeat.runs import first_of_each
from musfeat.tables.folds import numbered

MOST_PLOTTED = 100
_MOST_POINTS = 600
_ROWS_TO_FOLD = 2000
_MARGIN = 2
"""Columns share their random deals and depend on each other, so their p-values are approximate.
Without this factor, random labels give a finding in just about one run in twenty.
"""


def contrast(data: Dataset, by: str, ignore_groups: bool, seed: int) -> Contrast:
    """`data` has only rows with a class or a number."""
    data, grouped_by = with_units(data, ignore_groups, seed)
    measures, grouping, targets = Measures.of(data), Grouping(data.groups), _targets(data)
    spread_within = (targets - grouping.means(targets)[grouping.of_row]).var(axis=0).sum()
    within_groups = bool(spread_within > targets.var(axis=0).sum() / 2)
    if within_groups:
        effects = within.compare(measures, targets, grouping)
    else:
        effects = between.compare(measures, targets, grouping, seed)
    ranked, q = _ranked(measures, effects)
    if len(data.classes) == 2:
        effects = _of_the_smaller_class(effects, data.labels)

    # A point is a group, or what a group has of one class.
    cells = Grouping(numbered(list(zip(data.groups.tolist(), _kinds(data), strict=True))))
    columns = _differences(measures, effects, q, ranked, cells)
    found = ranked[q[ranked] <= FALSE_DISCOVERY_RATE]
    shown = sampled_rows(len(cells), _MOST_POINTS, seed)
    findings: list[Finding] = []
    for place, alike in _folded(data, measures, found, seed).items():
        values = []
        if len(findings) < MOST_PLOTTED:
            values = cells.means(measures.cells(found[[place]]))[shown, 0].tolist()
        findings.append(Finding(columns[place], [columns[n].name for n in alike], values))
    points = cells.means(data.labels if data.targets is None else data.targets)
    return Contrast(
        table=data.name,
        by=by,
        classes=data.classes,
        pieces=len(Units.of(data)),
        rows=len(data),
        groups=len(grouping),
        grouped_by=grouped_by,
        within_groups=within_groups,
        findings=findings,
        columns=columns,
        warnings=[asdict(caution) for caution in cautions(data, grouped_by, within_groups, seed)],
        points=points[shown].tolist(),
    )


def _targets(data: Dataset) -> np.ndarray:
    """A column for the number or for each class. Of two classes, the second says all."""
    if data.targets is not None:
        return trimmed(data.targets[:, None])
    members = data.labels[:, None] == np.arange(len(data.classes))
    return members[:, len(data.classes) == 2 :].astype(float)


def _of_the_smaller_class(effects: Effects, labels: np.ndarray) -> Effects:
    """Of two classes, the second was tested. A reader wants to hear of the special one."""
    if labels.mean() <= 0.6:
        return effects._replace(target=np.ones_like(effects.target))
    return effects._replace(size=-effects.size, low=-effects.high, high=-effects.low)


def _kinds(data: Dataset) -> list[int]:
    """Each row's class or, for a number, its third of the range of pieces: 0, 1 or 2."""
    if data.targets is None:
        return data.labels.tolist()
    low, high = np.quantile(data.targets, [1 / 3, 2 / 3])
    lowest = (data.targets <= low) & (data.targets < data.targets.max())
    return np.where(lowest, 0, np.where(data.targets >= high, 2, 1)).tolist()


def _ranked(measures: Measures, effects: Effects) -> tuple[np.ndarray, np.ndarray]:
    """The best measure of each tested column, in the order of the list, and each measure's q."""
    tested = (np.isfinite(effects.size) & np.isfinite(effects.p)).nonzero()[0]
    q = np.ones(len(measures))
    if len(tested):
        q[tested] = false_discovery_control((_MARGIN * effects.p[tested]).clip(0, 1))
    order = tested[np.lexsort((-abs(effects.size[tested]), q[tested] > FALSE_DISCOVERY_RATE))]
    return first_of_each(order, measures.sources), q


def _differences(
    measures: Measures, effects: Effects, q: np.ndarray, ranked: np.ndarray, cells: Grouping
) -> list[Difference]:
    data = measures.data
    kinds = np.array(_kinds(data))[cells.first_rows, None]
    sides = np.full((2, len(measures)), np.nan)
    for chosen in measures.chunks():
        means = cells.means(measures.cells(chosen))
        inside = kinds == (2 if data.numeric else effects.target[chosen])
        for side, rows in enumerate((inside, kinds == 0 if data.numeric else ~inside)):
            known = rows & np.isfinite(means)
            total = np.where(known, means, 0).sum(axis=0)
            sides[side, chosen] = total / np.maximum(known.sum(axis=0), 1)
    differences = []
    for n in ranked.tolist():
        column = data.columns[measures.sources[n]]
        differences.append(
            Difference(
                name=column.name,
                value=measures.category(n),
                label=None if data.numeric else data.classes[effects.target[n]],
                effect=float(effects.size[n]),
                interval=(float(effects.low[n]), float(effects.high[n])),
                p=float(effects.p[n]),
                q=float(q[n]),
                inside=float(sides[0, n]),
                outside=float(sides[1, n]),
                edition=column.attributes.get("notation") == "yes",
            )
        )
    return differences


def _folded(
    data: Dataset, measures: Measures, found: np.ndarray, seed: int
) -> dict[int, list[int]]:
    """For each place in `found` that leads a finding, the later places that say the same."""
    if not len(found):
        return {}
    if len(data) > _ROWS_TO_FOLD:
        data = data.sample(_ROWS_TO_FOLD, seed)
        measures = Measures.of(data)
    folded: dict[int, list[int]] = {}
    for place, leader in enumerate(leaders(measures.comparable(found), _targets(data)).tolist()):
        folded.setdefault(leader, []).extend([place] * (place != leader))
    return folded
