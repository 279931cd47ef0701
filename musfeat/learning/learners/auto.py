"""The default learner: two kernel ridge regressions, combined on held-out groups."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.learners import intervals, named, ridge, space
from musfeat.learning.learners.calibration import calibrate
from musfeat.learning.learners.conversion import kernel_regression
from musfeat.learning.learners.focus import focused
from musfeat.learning.learners.settings import CHOICES, Settings, choose_settings
from musfeat.learning.learners.targets import Targets
from musfeat.learning.models import steps
from musfeat.learning.models.model import Model, apply
from musfeat.learning.models.steps import Step, chain
from musfeat.learning.scoring.validation import inner_folds, inner_groups

LANDMARKS = 4000
"""New pieces are compared with this many training pieces at most."""
_ROWS_TO_CALIBRATE = 3000
_INNER_FOLDS = 4
_CHOICES_BY_HELD_OUT = 4
"""Roughly how many free parameters the settings and the calibration amount to."""


class _Scorer(NamedTuple):
    step: Step
    """From the points of the space to a score for each class, or the standardised number."""
    held_out: np.ndarray


class _Landmarks(NamedTuple):
    """What is fitted on the pieces that new ones will be compared with."""

    space: space.Block
    targets: Targets
    settings: Settings
    kernel: np.ndarray
    scorers: dict[str, _Scorer]


def auto(data: Dataset, seed: int) -> Model:
    """Kernel ridge regression, with calibrated probabilities or a prediction interval."""
    if len(data) > LANDMARKS:
        return next(auto_without_each(data, [data[:0]], seed))
    fitted = _fit_landmarks(data, seed)
    return _model(fitted, data) if fitted else named.baseline(data, seed)


def auto_without_each(common: Dataset, parts: Sequence[Dataset], seed: int) -> Iterator[Model]:
    """For each part, a model of a large table: of the common rows and of all the other parts.

    The space, the landmarks and the rows for calibration come from `common` alone. So every row
    is compared with the landmarks only once, and no model has seen anything of its own part.
    """
    reserved = _rows_for_calibration(common, seed)
    judged, fitted = (
        common[reserved],
        _fit_landmarks(common[~reserved].sample(LANDMARKS, seed), seed),
    )
    if not fitted:
        yield from [named.baseline(common, seed)] * len(parts)
        return
    points, encoded, gamma = fitted.space.points, fitted.space.encoding.step, fitted.settings.gamma
    compare = chain(encoded, steps.squared_distances(points), steps.gaussian(gamma))
    targets = fitted.targets(judged)

    def sums(rows: Dataset) -> ridge.Sums:
        blocks = ((compare(block.values()), fitted.targets(block)) for block in rows.blocks())
        return ridge.Sums.of(blocks, (len(points), targets.shape[1]))

    total, by_part = sums(common[~reserved]), list(map(sums, parts))
    judged_kernel = apply(compare, judged)

    def held_out(rows: ridge.Sums, settings: Settings) -> np.ndarray:
        return rows.solve(fitted.kernel, settings.ridge)(judged_kernel)

    options = [fitted.settings._replace(penalty=penalty) for penalty in CHOICES["penalty"]]
    settings = min(options, key=lambda s: calibrate([held_out(total, s)], targets, judged).loss)
    focus = fitted.scorers["focus"].step
    scorers = {"focus": _Scorer(focus, apply(chain(encoded, focus), judged))}
    last = ridge.Sums.of([(judged_kernel, targets)], total.moments.shape)
    for part in by_part:
        total = total.plus(part)
    for part in by_part:
        rest = total.minus(part)
        solution = rest.plus(last).solve(fitted.kernel, settings.ridge)
        first = _Scorer(kernel_regression(points, gamma, solution), held_out(rest, settings))
        yield _model(
            fitted._replace(settings=settings, scorers={"kernel": first} | scorers), judged
        )


def _fit_landmarks(data: Dataset, seed: int) -> _Landmarks | None:
    """None if no column varies."""
    if not (blocks := space.blocks(data.columns, data.values())):
        return None
    scale = Targets.of(data)
    targets = scale(data)
    distances = {name: space.distances_within(block.points) for name, block in blocks.items()}
    settings = choose_settings(data, targets, distances, seed)
    whole, kernel = space.mixed(blocks, settings.counts), settings.kernel(distances)
    fit = ridge.Exact(kernel, targets, settings.ridge)
    regression = kernel_regression(whole.points, settings.gamma, fit.solution)
    folds = inner_folds(data, _INNER_FOLDS, seed)
    scorers = {
        "kernel": _Scorer(regression, fit.held_out(inner_groups(data))),
        "focus": _Scorer(*focused(whole.points, targets, folds, fit)),
    }
    return _Landmarks(whole, scale, settings, kernel, scorers)


def _model(fitted: _Landmarks, judged: Dataset) -> Model:
    """`judged` are the rows that the scorers' held-out scores belong to."""
    held_out = [scorer.held_out for scorer in fitted.scorers.values()]
    calibration = calibrate(held_out, fitted.targets(judged), judged)
    blend = calibration.step()
    margin = None
    if judged.targets is not None:
        blend = chain(blend, fitted.targets.restoring())
        errors = judged.targets - blend(np.hstack(held_out))[:, 0]
        margin = intervals.margin(errors, inner_groups(judged), _CHOICES_BY_HELD_OUT)
    encoded = fitted.space.encoding.step
    scores = steps.side_by_side([scorer.step for scorer in fitted.scorers.values()])
    uses = [name for name, scale in zip(fitted.scorers, calibration.scales, strict=True) if scale]
    return Model(
        judged.classes,
        chain(encoded, scores, blend),
        log_odds=not judged.numeric,
        settings=fitted.settings._asdict() | {"uses": uses},
        space=encoded,
        margin=margin,
    )


def _rows_for_calibration(data: Dataset, seed: int) -> np.ndarray:
    """Whole groups, but never all of a class."""
    folds = inner_folds(data, max(5, len(data) // _ROWS_TO_CALIBRATE), seed)
    return (folds == 0) & np.isin(data.labels, data.labels[folds != 0])
