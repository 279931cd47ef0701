"""The default learner: two kernel ridge regressions, combined on held-out groups."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.learners import focus, intervals, named, ridge, space, thresholds
from musfeat.learning.learners.calibration import Calibration, bent, calibrate
from musfeat.learning.learners.conversion import kernel_regression
from musfeat.learning.learners.settings import Settings, choose_settings, improved
from musfeat.learning.learners.targets import Targets
from musfeat.learning.models import steps
from musfeat.learning.models.model import Model, apply
from musfeat.learning.models.steps import Step, chain
from musfeat.learning.scoring.validation import inner_folds, inner_groups

LANDMARKS = 4000
"""New pieces are compared with this many training pieces at most."""
_ROWS_TO_CALIBRATE = 3000
_INNER_FOLDS = 4
_COST_OF_TREE = 2.0
"""The tree is used only if it lowers the log loss of all rows together by this much."""
_CHOICES_BY_HELD_OUT = 4
"""Roughly how many free parameters the settings and the calibration amount to."""


class _Scorer(NamedTuple):
    step: Step
    """From the points of the space to a score for each class, or the standardised number."""
    held_out: np.ndarray


class _Landmarks(NamedTuple):
    """The pieces that new ones will be compared with."""

    space: space.Block
    targets: Targets
    settings: Settings
    kernel: np.ndarray


def auto(data: Dataset, seed: int) -> Model:
    """Kernel ridge regression, with calibrated probabilities or a prediction interval."""
    if len(data) > LANDMARKS:
        return next(auto_without_each(data, [data[:0]], seed))
    if not (landmarks := _landmarks(data, seed)):
        return named.baseline(data, seed)
    points, targets = landmarks.space.points, landmarks.targets(data)
    first = ridge.Exact(landmarks.kernel, targets, landmarks.settings.ridge)
    folds = inner_folds(data, _INNER_FOLDS, seed)
    scorers = {
        "kernel": _Scorer(
            kernel_regression(points, landmarks.settings.gamma, first.solution),
            first.held_out(inner_groups(data)),
        ),
        "focus": _Scorer(
            focus.fit(points, targets, first.solution),
            focus.held_out(points, targets, first, folds),
        ),
    }
    if not data.numeric:
        tree = thresholds.fit(points, targets)
        # Usually it does worse on its own training rows than the regressions on held-out ones.
        smooth = sum(scorer.held_out for scorer in scorers.values())
        if _right(tree(points), data) > _right(np.asarray(smooth), data):
            scorers["tree"] = _Scorer(tree, thresholds.held_out(points, targets, folds))
    return _model(landmarks, scorers, data)


def shares_work(rows: int, folds: int) -> bool:
    """Whether half of the folds have rows enough to be the `common` of `auto_without_each`."""
    return folds > 3 and rows * (folds // 2) / folds > 1.25 * LANDMARKS


def auto_without_each(common: Dataset, parts: Sequence[Dataset], seed: int) -> Iterator[Model]:
    """For each part, a model of a large table: of the common rows and of all the other parts.

    The space, the landmarks and the rows for calibration come from `common` alone. So every row
    is compared with the landmarks only once, and no model has seen anything of its own part.
    """
    reserved = _rows_for_calibration(common, seed)
    judged, sample = common[reserved], common[~reserved].sample(LANDMARKS, seed)
    if not (landmarks := _landmarks(sample, seed)):
        yield from [named.baseline(common, seed)] * len(parts)
        return
    (encoded, points), targets_of, settings, kernel = landmarks
    compare = chain(steps.squared_distances(points), steps.gaussian(settings.gamma))
    judged_points, judged_targets = apply(encoded.step, judged), targets_of(judged)
    judged_kernel, shape = compare(judged_points), (len(points), judged_targets.shape[1])

    def sums(rows: Dataset) -> ridge.Sums:
        blocks = ((compare(encoded(b.values())), targets_of(b)) for b in rows.blocks())
        return ridge.Sums.of(blocks, shape)

    first = ridge.solve(kernel, targets_of(sample), settings.ridge)
    focused = focus.fit(points, targets_of(sample), first)
    others = {"focus": _Scorer(focused, focused(judged_points))}
    if not common.numeric:
        tree = thresholds.fit(points, targets_of(sample))
        others["tree"] = _Scorer(tree, tree(judged_points))
    total, by_part = sums(common[~reserved]), list(map(sums, parts))

    @cache
    def loss(tried: Settings) -> float:
        scores = total.solve(kernel, tried.ridge)(judged_kernel)
        return calibrate([scores], judged_targets, judged).loss

    landmarks = landmarks._replace(settings=improved(settings, "penalty", loss))
    penalty, last = (
        landmarks.settings.ridge,
        ridge.Sums.of([(judged_kernel, judged_targets)], shape),
    )
    for part in by_part:
        total = total.plus(part)
    for part in by_part:
        rest = total.minus(part)
        scorer = _Scorer(
            kernel_regression(points, settings.gamma, rest.plus(last).solve(kernel, penalty)),
            rest.solve(kernel, penalty)(judged_kernel),
        )
        yield _model(landmarks, {"kernel": scorer} | others, judged)


def _landmarks(data: Dataset, seed: int) -> _Landmarks | None:
    """None if no column varies."""
    if not (blocks := space.blocks(data.columns, data.values())):
        return None
    targets = Targets.of(data)
    distances = {name: space.distances_within(block.points) for name, block in blocks.items()}
    settings = choose_settings(data, targets(data), distances, seed)
    whole = space.mixed(blocks, settings.counts)
    return _Landmarks(whole, targets, settings, settings.kernel(distances))


def _model(landmarks: _Landmarks, scorers: dict[str, _Scorer], judged: Dataset) -> Model:
    """`judged` are the rows that the scorers' held-out scores belong to."""
    targets = landmarks.targets(judged)

    def calibrated(names: list[str]) -> Calibration:
        return calibrate([scorers[name].held_out for name in names], targets, judged)

    options = [["kernel", "focus"], *[["tree"], list(scorers)] * ("tree" in scorers)]
    kept = min(
        options, key=lambda names: calibrated(names).loss + _COST_OF_TREE * ("tree" in names)
    )
    calibration, scorers = calibrated(kept), {name: scorers[name] for name in kept}
    held_out = [scorer.held_out for scorer in scorers.values()]
    if judged.targets is None:
        blend, margin = bent(calibration, held_out, judged.labels), None
    else:
        blend = chain(calibration.step(), landmarks.targets.restoring())
        errors = judged.targets - blend(np.hstack(held_out))[:, 0]
        margin = intervals.margin(errors, inner_groups(judged), _CHOICES_BY_HELD_OUT)
    encoded = landmarks.space.encoding.step
    uses = [name for name, scale in zip(scorers, calibration.scales, strict=True) if scale]
    return Model(
        judged.classes,
        chain(encoded, steps.side_by_side([scorer.step for scorer in scorers.values()]), blend),
        log_odds=not judged.numeric,
        settings=landmarks.settings._asdict() | {"uses": uses},
        space=encoded,
        margin=margin,
    )


def _right(scores: np.ndarray, data: Dataset) -> int:
    return int((scores.argmax(axis=1) == data.labels).sum())


def _rows_for_calibration(data: Dataset, seed: int) -> np.ndarray:
    """Whole groups, but never all of a class."""
    folds = inner_folds(data, max(5, len(data) // _ROWS_TO_CALIBRATE), seed)
    return (folds == 0) & np.isin(data.labels, data.labels[folds != 0])
