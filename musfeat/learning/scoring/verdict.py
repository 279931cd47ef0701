"""Whether a learner has shown that it learned something."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from musfeat.learning.scoring.scores import AnyScores, Scores, Truth
from musfeat.learning.scoring.significance import SIGNIFICANT

Outcome = Literal[
    "better",
    "worse",
    "unclear",
    "unbalanced",
    "confounded",
    "too-few-groups",
    "one-answer",
    "no-new-pieces",
]
Basis = Literal["all", "notation-free", "new-pieces"]

_ENOUGH_GROUPS = 5


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    """How the learner compares with the best constant answer.

    "unbalanced" means that its accuracy is higher, but its balanced accuracy could be chance.
    "confounded" means that it would win, but the source of the pieces predicts the target too.
    "one-answer" means that all scored pieces have the same class or value, and "no-new-pieces"
    that nearly all have a relative among the training pieces.
    """
    basis: Basis
    """What `scores` are of: the whole test, the notation-free columns after a confound warning,
    or the test pieces that have no relative among the training pieces."""
    pieces: int
    groups: int
    scores: AnyScores
    constant: str | float
    """The best single answer for these pieces: their commonest class, or their median."""
    constant_score: float
    """Its accuracy, or its mean absolute error."""
    rule_score: float | None
    """The score of the rule on one column, if that is good and the learner is no better."""


def judge(truth: Truth, outputs: np.ndarray, rule: np.ndarray | None, basis: Basis) -> Verdict:
    """`outputs` are the learner's, and `rule` those of the best rule on one column."""
    scores, constant = truth.score(outputs), truth.best_constant
    outcome = _outcome(truth, scores)
    rule_score = None
    if rule is not None:
        its = truth.score(rule)
        ahead = scores.merit > its.merit and truth.p_value(outputs, rule) < SIGNIFICANT
        if not ahead and _outcome(truth, its) == "better":
            rule_score = abs(its.merit)
    return Verdict(
        outcome=outcome,
        basis=basis,
        pieces=len(outputs),
        groups=len(np.unique(truth.groups)),
        scores=scores,
        constant=truth.classes[constant[0].argmax()] if truth.classes else float(constant[0, 0]),
        constant_score=truth.main_score(constant),
        rule_score=rule_score,
    )


def balanced_above_chance(scores: Scores) -> bool:
    return scores.balanced_interval[0] > scores.chance


def _outcome(truth: Truth, scores: AnyScores) -> Outcome:
    if not np.ptp(truth.values):
        return "one-answer"
    significant = scores.p_value < SIGNIFICANT
    ahead = scores.merit > truth.merits(truth.best_constant).mean()
    if significant and ahead and (not isinstance(scores, Scores) or balanced_above_chance(scores)):
        return "better"
    grouped = len(np.unique(truth.groups)) < len(truth.groups)
    if truth.few_groups or (grouped and truth.effective_groups < _ENOUGH_GROUPS):
        return "too-few-groups"
    if significant:
        return "unbalanced" if ahead else "worse"
    return "unclear"
