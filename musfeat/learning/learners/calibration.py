"""From the scores that held-out rows got to probabilities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from musfeat.learning.models import steps

_USUAL_SCALE = 5.0
"""What scores of about 0 and 1 are multiplied by when there are too few rows to tell."""
_SCALE_SPREAD = 4.0
_OFFSET_SPREAD = 1.0


class Calibration(NamedTuple):
    """Probabilities in proportion to exp(Σ scale × score + offset)."""

    scales: np.ndarray
    """One for each scorer. None is negative, so that a useless scorer is not turned round."""
    offsets: np.ndarray
    """One for each class."""
    loss: float
    """The log loss of all rows together, with the priors' share."""

    def log_odds(self) -> steps.Step:
        """It takes the scorers' columns side by side."""
        weights = np.kron(self.scales[:, None], np.eye(len(self.offsets)))
        return steps.chain(steps.dot(weights), steps.plus(self.offsets))


def calibrate(scores: Sequence[np.ndarray], labels: np.ndarray) -> Calibration:
    """The likeliest calibration of some scorers, each with a column for each class."""
    # The only row of a class cannot be predicted from the others, and says nothing of a scorer.
    fair = np.bincount(labels)[labels] > 1
    stacked, labels = np.array(scores, float)[:, fair], labels[fair]
    scorers, rows, classes = stacked.shape
    truth = np.eye(classes)[labels]
    usual = np.zeros(scorers + classes)
    usual[0] = _USUAL_SCALE
    precision = np.repeat([_SCALE_SPREAD, _OFFSET_SPREAD], [scorers, classes]) ** -2.0

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(np.tensordot(point[:scorers], stacked, 1) + point[scorers:], axis=1)
        errors, pull = np.exp(logs) - truth, precision * (point - usual)
        slope = np.concatenate([np.tensordot(stacked, errors, 2), errors.sum(axis=0)])
        return pull @ (point - usual) / 2 - logs[np.arange(rows), labels].sum(), slope + pull

    bounds = [(0, None)] * scorers + [(None, None)] * classes
    best = minimize(loss, usual, jac=True, bounds=bounds, method="L-BFGS-B")
    return Calibration(best.x[:scorers], best.x[scorers:], float(best.fun))
