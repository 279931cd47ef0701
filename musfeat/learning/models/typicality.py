"""How much a new piece is like the training pieces, so that a stranger can be declined.

The learners' own spaces will not do for this. They drop the columns that never varied, and take a
missing value for an ordinary one, and those are the clearest signs of another repertoire.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.learners import encoding
from musfeat.learning.models import steps
from musfeat.learning.models.steps import Step, Transform, chain
from musfeat.learning.scoring.validation import inner_folds, inner_groups
from musfeat.tables.table import Column

_ROWS = 2000
_FOLDS = 5
_FEWEST_GROUPS = 4
_NEIGHBOURS = 3
_OWN_PIECES_KEPT = 0.975
"""In the folds. The final fit has more pieces to compare with, and keeps a little more."""
_SOFT_LIMIT = 6.0
"""Standard scores are bent towards this, so that no single column decides."""
_GAP_WEIGHT = 0.5
_SMALL_FAMILY = 2
_LEAST_OUTSIDE = 0.02
_DISTANCE_OF_ANY_TWO = 2.0
"""The mean squared difference of two pieces' standard scores."""
_FEW_MEASURES = 100
"""Count columns are consulted only in a table with fewer other columns than this."""
_ROWS_WITHOUT_A_CLASS = 400
_CLASSES_LEFT_OUT = 12
_OF_THE_KEY = (
    *("sharps", "key_accidentals", "key_tonic", "first_pitch_class", "last_pitch_class"),
    *("mean_pitch_class", "most_common_pitch_class", "folded_fifths_pitch_class_histogram"),
    *("basic_pitch_histogram", "interval_between_most_prevalent_pitch_classes"),
    *(
        f"pitch_class_{moment}{folded}"
        for moment in ("variability", "skewness", "kurtosis")
        for folded in ("", "_after_folding")
    ),
)
"""A piece in another key is no stranger, so these features are not looked at."""


@dataclass(frozen=True, eq=False)
class Typicality:
    strangeness: Transform
    """From feature cells to one column, which is higher for a piece that is less typical."""
    usual: np.ndarray
    """The strangeness of the training pieces, each while its group was held out, in order."""
    limit: float
    outside: Transform
    """From feature cells to a column for each of `places`: 1 if no training piece came near."""
    places: np.ndarray

    @classmethod
    def fit(cls, data: Dataset, seed: int, folds: int = _FOLDS) -> "Typicality | None":
        """None if there are too few groups to tell what is typical."""
        data = data.sample(_ROWS, seed)
        if (groups := len(np.unique(inner_groups(data)))) < _FEWEST_GROUPS:
            return None
        values, numbers = data.values(), inner_folds(data, folds, seed)
        layout = _Layout.of(data.columns)
        overall, outside = _signs(layout, values)
        held_out = np.zeros((len(data), overall(values[:1]).shape[1]))
        for test in (numbers == number for number in np.unique(numbers)):
            held_out[test] = _signs(layout, values[~test])[0](values[test])
        # Each sign counts by how much it varies among the stranger half of the training pieces.
        middle, high = np.quantile(held_out, [0.5, 0.9], axis=0)
        weights = 1 / np.maximum(high - middle, 0.05)
        usual = np.sort(held_out @ weights)
        strangeness = chain(overall, steps.dot(weights[:, None]))
        limit = _limit(usual, groups)
        if len(weights) == 1 and not layout.counts:
            # In a few coarse columns most pieces have copies, and any new one would stand out.
            limit = max(limit, float(weights[0] * np.log(_DISTANCE_OF_ANY_TWO)))
        return cls(strangeness, usual, limit, outside, layout.measures)

    def judge(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row the share of training pieces that are stranger, and whether to decline."""
        found = self.strangeness(values)[:, 0]
        return 1 - self.usual.searchsorted(found - 1e-4) / len(self.usual), found > self.limit

    def unusual_columns(self, row: np.ndarray) -> list[int]:
        """The columns in which one row lies outside the range of the training pieces."""
        return self.places[self.outside(row[None])[0] > 0].tolist()

    def on_columns(self, places: np.ndarray) -> "Typicality":
        """The same for a wider table, which has these columns at these places."""
        first = steps.take(places)
        return replace(
            self,
            strangeness=chain(first, self.strangeness),
            outside=chain(first, self.outside),
            places=places[self.places],
        )


def passing_as_strangers(data: Dataset, seed: int) -> dict[str, float]:
    """For each class, the share of its pieces that pass as typical if training lacks the class.

    A new piece by an unknown but close contemporary will pass about as often.
    """
    passing = {}
    sizes = np.bincount(data.labels, minlength=len(data.classes))
    for label in np.sort(
        np.argsort(-sizes[: len(data.classes)], kind="stable")[:_CLASSES_LEFT_OUT]
    ):
        own, others = (
            data[rows].sample(_ROWS_WITHOUT_A_CLASS, seed)
            for rows in (data.labels == label, data.labels != label)
        )
        if len(own) and (without := Typicality.fit(others, seed, folds=3)):
            passing[data.classes[label]] = float(1 - without.judge(own.values())[1].mean())
    return passing


class _Layout(NamedTuple):
    """Which columns are looked at, and how much each weighs."""

    measures: np.ndarray
    """The places of all columns but counts and those that name the key."""
    weights: np.ndarray
    discrete: np.ndarray
    counts: list[int]

    @classmethod
    def of(cls, columns: Sequence[Column]) -> "_Layout":
        measures = [n for n, column in enumerate(columns) if "counts" not in column.attributes]
        keyless = [n for n in measures if columns[n].name.partition(".")[0] not in _OF_THE_KEY]
        measures = keyless or measures
        counts = [n for n, column in enumerate(columns) if "counts" in column.attributes]
        families = [columns[n].attributes.get("family") for n in measures]
        sizes = Counter(families)
        weights = 1 / np.array([sizes[family] + _SMALL_FAMILY for family in families], np.float32)
        return cls(
            np.array(measures, int),
            weights / weights.sum(),
            np.array([columns[n].type == "discrete" for n in measures], bool),
            counts if len(measures) < _FEW_MEASURES else [],
        )


def _signs(layout: _Layout, values: np.ndarray) -> tuple[Step, Step]:
    """A step that gives the logarithm of each sign of strangeness, and `Typicality.outside`.

    The signs are the distance to the nearest training pieces, and the share of the columns that
    lie outside the training pieces' range.
    """
    cells = values.take(layout.measures, axis=1)
    low, high, gaps = np.fmin.reduce(cells), np.fmax.reduce(cells), np.isnan(cells).mean(axis=0)
    outside = chain(steps.take(layout.measures), steps.outside_range(low, high, gaps > 0))
    signs = []
    if len(layout.measures):
        space = chain(steps.take(layout.measures), _space(layout, cells, low, gaps))
        signs.append(_nearness(chain(space, steps.squared_distances(space(values))), len(values)))
    # With a few columns, the share is a poor measure: 1 of 4 says nothing about how far out.
    if len(layout.measures) >= 1 / _LEAST_OUTSIDE:
        signs.append(chain(outside, steps.dot(layout.weights[:, None]), steps.plus(_LEAST_OUTSIDE)))
    if layout.counts:
        terms = encoding.tf_idf(values, layout.counts).step
        cosines = chain(terms, steps.dot(terms(values).T))
        signs.append(_nearness(chain(cosines, steps.times(-1.0), steps.plus(1.0)), len(values)))
    return chain(steps.side_by_side(signs), steps.log()), outside


def _nearness(distances: Step, rows: int) -> Step:
    return chain(distances, steps.mean_of_smallest(min(_NEIGHBOURS, rows)), steps.plus(0.01))


def _space(layout: _Layout, cells: np.ndarray, low: np.ndarray, gaps: np.ndarray) -> Step:
    """Standard scores, in which a column that never varied and a rare gap lie far out."""
    root = steps.signed_root((low >= 0) & ~layout.discrete)
    mean, deviation = encoding.mean_and_deviation(root(cells))
    scale = 1 / np.maximum(deviation, 1e-6 * np.abs(mean) + 1e-12) / _SOFT_LIMIT
    scale[gaps == 1] = 1e12  # so that any value, where there never was one, lies far out
    gap_score = np.sqrt((1 - gaps) / np.maximum(gaps, 1e-6)) / _SOFT_LIMIT
    return chain(
        root,
        steps.plus(-mean.astype(cells.dtype)),
        steps.clip(1e20),
        steps.times(scale.astype(cells.dtype)),
        steps.tanh(),
        steps.fill_missing((-_GAP_WEIGHT * np.tanh(gap_score)).astype(cells.dtype)),
        steps.times(_SOFT_LIMIT * layout.weights**0.5),
        steps.single_precision(),
    )


def _limit(usual: np.ndarray, groups: int) -> float:
    """The strangeness that about 2% of the pieces of new groups exceed.

    A quantile of few groups is too low too often, so a normal tail gives a second estimate.
    """
    from scipy.special import ndtri, stdtrit

    level = min(1, _OWN_PIECES_KEPT * (groups + 1) / groups)
    middle, high, quantile = np.quantile(usual, [0.5, 0.9, level])
    deviation = (high - middle) / ndtri(0.9) * np.sqrt(1 + 1 / groups)
    return float(max(quantile, middle + stdtrit(groups - 1, _OWN_PIECES_KEPT) * deviation) + 1e-3)
