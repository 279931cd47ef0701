"""How good some predictions are, and how sure one can be of that."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import binom, t
from sklearn.metrics import confusion_matrix

_Z_95 = 1.959964
_FEW_GROUPS = 8
_LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class ClassScores:
    """A score is None if it is undefined, like the precision of a class that is never predicted."""

    pieces: int
    precision: float | None
    recall: float | None
    f1: float | None


@dataclass(frozen=True)
class Scores:
    correct: int
    accuracy: float
    interval: tuple[float, float]
    """The 95% confidence interval of the accuracy."""
    balanced_accuracy: float
    """The mean recall of the classes that occur among the scored pieces."""
    log_loss: float
    p_value: float
    """The p-value of a paired, two-sided test against the majority learner."""
    classes: dict[str, ClassScores]
    confusion: list[list[int]]
    """A row for each true class and a column for each predicted one, in the order of `classes`."""


def score(
    labels: np.ndarray,
    groups: np.ndarray,
    classes: tuple[str, ...],
    probabilities: np.ndarray,
    majority: np.ndarray,
) -> Scores:
    """Score the probabilities of a learner beside those of the majority learner."""
    guesses = probabilities.argmax(axis=1)
    right = guesses == labels
    confusion = confusion_matrix(labels, guesses, labels=range(len(classes)))
    hits, true, predicted = np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0)
    given = probabilities[np.arange(len(labels)), labels]
    return Scores(
        correct=int(right.sum()),
        accuracy=float(right.mean()),
        interval=interval(right, groups),
        balanced_accuracy=float(np.mean(hits[true > 0] / true[true > 0])),
        log_loss=float(-np.log(np.maximum(given, _LEAST_PROBABILITY)).mean()),
        p_value=paired_test(right, majority.argmax(axis=1) == labels, groups),
        classes={
            name: ClassScores(int(n), _share(hit, said), _share(hit, n), _share(2 * hit, n + said))
            for name, hit, n, said in zip(classes, hits, true, predicted, strict=True)
        },
        confusion=confusion.tolist(),
    )


def interval(right: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """Wilson's interval. Pieces whose errors go together in groups count as fewer pieces."""
    accuracy = right.mean()
    group_of_row = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(group_of_row)
    size = float(len(right))
    if 1 < len(sizes) < size:
        if accuracy in (0, 1):
            size = size**2 / (sizes**2).sum()
        else:
            excess = np.bincount(group_of_row, right - accuracy)
            variance = (excess**2).sum() / size**2 * len(sizes) / (len(sizes) - 1)
            # A variance from a few groups is uncertain itself, hence Student's t.
            variance *= (t.ppf(0.975, len(sizes) - 1) / t.ppf(0.975, size - 1)) ** 2
            size = min(size, accuracy * (1 - accuracy) / max(variance, 1e-300))
    spread = _Z_95**2 / size
    middle = (accuracy + spread / 2) / (1 + spread)
    half = np.sqrt(spread * accuracy * (1 - accuracy) + spread**2 / 4) / (1 + spread)
    return float(max(0, middle - half)), float(min(1, middle + half))


def paired_test(right: np.ndarray, other_right: np.ndarray, groups: np.ndarray) -> float:
    """The chance of so large a lead if each group were as likely to favour either learner.

    With one piece a group, this is McNemar's exact test. A few large groups, such as five
    speakers, could never pass it; there it is Student's t-test on the groups' leads, but no
    surer than McNemar's on the pieces.
    """
    group_of_row = np.unique(groups, return_inverse=True)[1]
    leads = np.bincount(group_of_row, right.astype(int) - other_right).astype(int)
    if len(leads) < min(_FEW_GROUPS, len(right)):
        on_pieces = paired_test(right, other_right, np.arange(len(right)))
        if len(leads) < 2:
            return 1.0
        error = max(leads.std(ddof=1) / len(leads) ** 0.5, 1e-9)
        return max(on_pieces, float(2 * t.sf(abs(leads.mean()) / error, len(leads) - 1)))
    gains: np.ndarray = np.ones(1)  # the distribution of the sum of the leads that favour the first
    for size, count in zip(*np.unique(abs(leads[leads != 0]), return_counts=True), strict=True):
        spaced = np.zeros(size * count + 1)
        spaced[::size] = binom.pmf(np.arange(count + 1), count, 0.5)
        gains = np.convolve(gains, spaced)
    smaller = min(leads[leads > 0].sum(), -leads[leads < 0].sum())
    return float(min(1, 2 * gains[: smaller + 1].sum()))


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
