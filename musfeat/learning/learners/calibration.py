"""Combining scorers into probabilities or a number, by the scores that held-out rows got."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.models import steps

_USUAL_SCALE = 5.0
"""What scores of about 0 and 1 are multiplied by when there are too few rows to tell."""
_SCALE_SPREAD = 4.0
_OFFSET_SPREAD = 1.0
_NUMBER_SCALE_SPREAD = 0.25
_SCALES_DIFFER = 0.3
"""How far the scorers' scales are expected to differ, as a part of how far they are uncertain."""
_RANGES = (-np.inf, 0.0, 0.2, 0.5, np.inf)
_BEND = 0.3
"""How far a range's scale is expected to differ from the common one, as a part of that."""
_FEW_LONE_ROWS = 0.2
_NEWTON_STEPS = 30


class Calibration(NamedTuple):
    """Σ scale × score + offset, which is the log-odds of a class, or the number."""

    scales: np.ndarray
    """One for each scorer. None is negative, so that a useless scorer is not turned round."""
    offsets: np.ndarray
    """One for each class."""
    loss: float
    """The negative log likelihood of all rows together, with the priors' share."""
    shrinkage: float = 1.0
    """The factor by which the log-odds should shrink, for having been fitted to these rows."""

    def step(self) -> steps.Step:
        """It takes the scorers' columns side by side."""
        weights = np.kron(self.scales[:, None], np.eye(len(self.offsets)))
        return steps.chain(steps.dot(weights), steps.plus(self.offsets))


def calibrate(scores: Sequence[np.ndarray], targets: np.ndarray, data: Dataset) -> Calibration:
    """The likeliest calibration of some scorers, each with a column for each of `targets`."""

    def fit(used: np.ndarray) -> Calibration:
        if data.numeric:
            return _for_numbers(used[:, :, 0], targets[:, 0])
        return _for_classes(
            used, data.labels, *_scale_prior(len(used), _USUAL_SCALE, _SCALE_SPREAD)
        )

    return _without_negative_scales(fit, np.array(scores, float))


def bent(straight: Calibration, scores: Sequence[np.ndarray], labels: np.ndarray) -> steps.Step:
    """Like `straight.step()`, with a scale of its own for each range of the combined score.

    With one scale, classes that are easy to tell make the answers too sure among the hard ones.
    """
    if not (scale := straight.scales.sum()):
        return straight.step()
    mean = Calibration(straight.scales / scale, 0 * straight.offsets, 0).step()
    combined = mean(np.hstack(scores))

    def fit(used: np.ndarray) -> Calibration:
        precision = np.eye(len(used)) / (_BEND * scale) ** 2
        return _for_classes(used, labels, np.full(len(used), scale), precision)

    found = _without_negative_scales(fit, np.array([combined.clip(*r) for r in pairwise(_RANGES)]))
    line = steps.broken_line(np.array(_RANGES), found.scales)
    return steps.chain(mean, line, steps.plus(found.offsets), steps.times(found.shrinkage))


def _without_negative_scales(
    fit: Callable[[np.ndarray], Calibration], scores: np.ndarray
) -> Calibration:
    used = np.arange(len(scores))
    while ((found := fit(scores[used])).scales < 0).any():
        used = np.delete(used, found.scales.argmin())
    scales = np.zeros(len(scores))
    scales[used] = found.scales
    return found._replace(scales=scales)


def _scale_prior(scorers: int, usual: float, spread: float) -> tuple[np.ndarray, np.ndarray]:
    """The mean and precision of the scales. On few rows, equal shares beat fitted ones."""
    count = max(scorers, 1)
    together = np.full((scorers, scorers), 1 / count)
    precision = (count * together + (np.eye(scorers) - together) / _SCALES_DIFFER**2) / spread**2
    return np.full(scorers, usual / count), precision


def _for_numbers(scores: np.ndarray, targets: np.ndarray) -> Calibration:
    usual, precision = _scale_prior(len(scores), 1.0, _NUMBER_SCALE_SPREAD / _SCALES_DIFFER)
    scales = usual
    for _ in range(2):
        noise = np.mean((targets - scales @ scores) ** 2) + 1e-9
        pull = scores @ (targets - usual @ scores) / noise
        scales = usual + np.linalg.solve(scores @ scores.T / noise + precision, pull)
    errors, moved = targets - scales @ scores, scales - usual
    loss = (len(errors) * np.log(np.mean(errors**2) + 1e-9) + moved @ precision @ moved) / 2
    return Calibration(scales, np.array([np.median(errors)]), float(loss))


def _for_classes(
    scores: np.ndarray, labels: np.ndarray, usual_scales: np.ndarray, scale_precision: np.ndarray
) -> Calibration:
    """A softmax regression with a scale for each scorer, by Newton's method."""
    # The only row of a class cannot be predicted from the others, and says nothing of a scorer.
    # But a few such rows stand for the new pieces whose class training lacks, and so they stay.
    fair = np.bincount(labels)[labels] > 1
    fair |= fair.mean() > 1 - _FEW_LONE_ROWS
    scores, labels = scores[:, fair], labels[fair]
    scorers, rows, classes = scores.shape
    own = np.arange(rows), labels
    usual, precision = np.zeros(scorers + classes), np.eye(scorers + classes) / _OFFSET_SPREAD**2
    usual[:scorers], precision[:scorers, :scorers] = usual_scales, scale_precision

    def tried(point: np.ndarray) -> tuple[float, np.ndarray]:
        given = steps.softmax()(np.tensordot(point[:scorers], scores, 1) + point[scorers:])
        prior = (point - usual) @ precision @ (point - usual) / 2
        return float(prior - np.log(given[own] + 1e-300).sum()), given

    point, (loss, given) = usual, tried(usual)
    for _ in range(_NEWTON_STEPS):
        centred = scores - np.einsum("src,rc->sr", scores, given)[:, :, None]
        weighted, totals = centred * given, given.sum(axis=0)
        slope = np.concatenate(
            [-centred[:, *own].sum(axis=1), totals - np.bincount(labels, minlength=classes)]
        ) + precision @ (point - usual)
        across = weighted.sum(axis=1)
        curvature = np.block(
            [
                [np.tensordot(weighted, centred, ([1, 2], [1, 2])), across],
                [across.T, np.diag(totals) - given.T @ given],
            ]
        )
        move = np.linalg.solve(curvature + precision, slope)
        if move @ slope < 1e-3:
            break
        while (after := tried(point - move))[0] > loss + 1e-9:
            move /= 2
        point, (loss, given) = point - move, after
    # Van Houwelingen and Le Cessie's estimate: each free parameter adds 1 to chi-square by chance.
    parameters = np.trace(np.linalg.solve(curvature + precision, curvature))
    chi_square = 2 * np.log(classes * given[own] + 1e-300).sum()
    shrinkage = 1 - parameters / max(chi_square, 2 * parameters, 1e-9)
    return Calibration(point[:scorers], point[scorers:], loss, float(shrinkage))
