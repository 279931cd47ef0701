"""How good some predictions are, and how sure one can be of that."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from musfeat.learning.scoring.intervals import (
    FEW_GROUPS,
    Interval,
    effective_count,
    ratio_interval,
    share_interval,
)
from musfeat.learning.scoring.significance import paired_test
from musfeat.tables.folds import explained_by_groups

_LEAST_PROBABILITY = 1e-15
_MOSTLY = 0.9


@dataclass(frozen=True)
class ClassScores:
    """A score is None if it is undefined, like the precision of a class that is never predicted."""

    pieces: int
    precision: float | None
    recall: float | None
    f1: float | None


@dataclass(frozen=True)
class Scores:
    """The scores of predicted classes. All intervals are 95% confidence intervals."""

    correct: int
    accuracy: float
    interval: Interval
    balanced_accuracy: float
    """The mean recall of the classes that occur among the scored pieces."""
    balanced_interval: Interval
    log_loss: float
    p_value: float
    """Of a paired, two-sided test against the best constant answer for the scored pieces."""
    classes: dict[str, ClassScores]
    confusion: list[list[int]]
    """A row for each true class and a column for each predicted one, in the order of `classes`."""

    @property
    def merit(self) -> float:
        """The main score, so that higher is better."""
        return self.accuracy

    @property
    def chance(self) -> float:
        """The balanced accuracy of guessing."""
        return 1 / sum(of.pieces > 0 for of in self.classes.values())


@dataclass(frozen=True)
class NumberScores:
    """The scores of predicted numbers. An interval is None if there are too few groups."""

    mean_absolute_error: float
    interval: Interval | None
    root_mean_squared_error: float
    r2: float | None
    """The share of the target's variance that is explained. None if the target does not vary."""
    r2_interval: Interval | None
    p_value: float
    """Of a paired, two-sided test of the absolute errors against the best constant answer."""
    coverage: float | None = None
    """The share of the pieces whose true value lies in their prediction interval."""

    @property
    def merit(self) -> float:
        """The main score, so that higher is better."""
        return -self.mean_absolute_error


AnyScores = Scores | NumberScores


@dataclass(frozen=True, eq=False)
class Truth:
    """The right answers for the scored pieces, against which the outputs of models are scored.

    For classes, outputs have a column of probabilities for each class. For numbers, the first
    column is the predicted number, and any two more are the ends of its prediction interval.
    """

    values: np.ndarray
    """Indices into `classes`, or the numbers to predict."""
    groups: np.ndarray
    classes: tuple[str, ...] = ()
    """Empty if the target is a number."""

    def __getitem__(self, rows: np.ndarray) -> "Truth":
        return Truth(self.values[rows], self.groups[rows], self.classes)

    @cached_property
    def best_constant(self) -> np.ndarray:
        """The outputs of the best single answer for all pieces: the commonest class, or median."""
        if not self.classes:
            return np.full((len(self.values), 1), np.median(self.values))
        outputs = np.zeros((len(self.values), len(self.classes)))
        counts = np.bincount(self.values, minlength=len(self.classes))
        outputs[:, counts.argmax()] = 1
        return outputs

    @cached_property
    def groups_nest(self) -> bool:
        """Whether most pieces share a group with others, and a group has one class or value."""
        groups = np.unique(self.groups, return_inverse=True)[1]
        if np.mean(np.bincount(groups)[groups] > 1) < 0.5:
            return False
        return explained_by_groups(self.values, groups, bool(self.classes)) >= _MOSTLY

    @cached_property
    def few_groups(self) -> bool:
        """Whether a few groups, each with its own class or value, are all the evidence.

        Then anything that tells the groups apart also seems to tell the classes apart, however
        many pieces each group has.
        """
        sizes = np.sort(np.unique(self.groups, return_counts=True)[1])[::-1]
        return self.groups_nest and bool(sizes[: FEW_GROUPS - 1].sum() >= _MOSTLY * sizes.sum())

    @property
    def effective_groups(self) -> float:
        return effective_count(np.unique(self.groups, return_counts=True)[1])

    def merits(self, outputs: np.ndarray) -> np.ndarray:
        """For each piece, whether its class is right, or its absolute error with a minus sign."""
        if self.classes:
            return outputs.argmax(axis=1) == self.values
        return -abs(outputs[:, 0] - self.values)

    def main_score(self, outputs: np.ndarray) -> float:
        """The accuracy, or the mean absolute error."""
        return abs(float(self.merits(outputs).mean()))

    def p_value(self, outputs: np.ndarray, others: np.ndarray) -> float:
        """Of the paired test between two sets of outputs."""
        merits = self.merits(outputs), self.merits(others)
        return paired_test(*merits, self.groups, whole_groups=self.few_groups)

    def score(self, outputs: np.ndarray) -> AnyScores:
        return self._class_scores(outputs) if self.classes else self._number_scores(outputs)

    def _class_scores(self, probabilities: np.ndarray) -> Scores:
        labels, count = self.values, len(self.classes)
        right = self.merits(probabilities)
        pairs = labels * count + probabilities.argmax(axis=1)
        confusion = np.bincount(pairs, minlength=count**2).reshape(count, count)
        hits, true, predicted = np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0)
        given = probabilities[np.arange(len(labels)), labels]
        balancing = 1 / (true[labels] * np.count_nonzero(true))
        return Scores(
            correct=int(right.sum()),
            accuracy=float(right.mean()),
            interval=self._interval(right, None, true.max() / len(labels)),
            balanced_accuracy=float(np.mean(hits[true > 0] / true[true > 0])),
            balanced_interval=self._interval(right, balancing, 1 / np.count_nonzero(true)),
            log_loss=float(-np.log(np.maximum(given, _LEAST_PROBABILITY)).mean()),
            p_value=self.p_value(probabilities, self.best_constant),
            classes={
                name: ClassScores(
                    int(n), _share(hit, said), _share(hit, n), _share(2 * hit, n + said)
                )
                for name, hit, n, said in zip(self.classes, hits, true, predicted, strict=True)
            },
            confusion=confusion.tolist(),
        )

    def _interval(self, right: np.ndarray, weights: np.ndarray | None, chance: float) -> Interval:
        low, high = share_interval(right, self.groups, weights, whole_groups=self.few_groups)
        # Holding out a whole group makes its class rarer in training, so a learner that knows
        # nothing is wrong more often than chance. New groups would not be at that disadvantage.
        return low, max(high, float(chance)) if self.groups_nest else high

    def _number_scores(self, outputs: np.ndarray) -> NumberScores:
        true = self.values
        errors, spread = abs(outputs[:, 0] - true), (true - true.mean()) ** 2
        varies = bool(np.ptp(true))
        unexplained = ratio_interval(errors**2, spread, self.groups) if varies else None
        coverage = None
        if outputs.shape[1] == 3 and not np.isnan(outputs).any():
            coverage = float(np.mean((outputs[:, 1] <= true) & (true <= outputs[:, 2])))
        return NumberScores(
            mean_absolute_error=float(errors.mean()),
            interval=ratio_interval(errors, np.ones(len(true)), self.groups),
            root_mean_squared_error=float(np.sqrt(np.mean(errors**2))),
            r2=float(1 - (errors**2).sum() / spread.sum()) if varies else None,
            r2_interval=unexplained and (1 - unexplained[1], 1 - unexplained[0]),
            p_value=self.p_value(outputs, self.best_constant),
            coverage=coverage,
        )


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
