"""From a table's cells to the numbers that a learner takes, fitted on training rows."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from musfeat.learning.models import steps
from musfeat.learning.models.steps import Step, chain, side_by_side, take
from musfeat.tables.table import Column

_LARGEST_SINGLE = 1e30


class Encoding(NamedTuple):
    step: Step
    sources: np.ndarray
    """For each column that comes out, the column that it came from."""
    categories: np.ndarray
    """For each column that comes out, the discrete value that it indicates, or -1."""

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return self.step(values)


class Kinds(NamedTuple):
    """The places of the columns that vary among the training rows, by how they are encoded."""

    amounts: list[int]
    categories: list[int]
    counts: dict[str, list[int]]
    """By viewpoint, or by whatever else was counted."""

    @classmethod
    def of(cls, columns: Sequence[Column], values: np.ndarray) -> "Kinds":
        kinds = cls([], [], defaultdict(list))
        varies = np.fmax.reduce(values) > np.fmin.reduce(values)
        for place in np.flatnonzero(varies).tolist():
            column = columns[place]
            if column.type == "discrete":
                kinds.categories.append(place)
            elif "counts" in column.attributes:
                kinds.counts[column.attributes["counts"]].append(place)
            else:
                kinds.amounts.append(place)
        return kinds

    def all_counts(self) -> list[int]:
        return [place for places in self.counts.values() for place in places]


def joined(parts: Sequence[Encoding]) -> Encoding:
    parts = [part for part in parts if len(part.sources)]
    return Encoding(
        chain(side_by_side([part.step for part in parts]), steps.single_precision()),
        np.concatenate([part.sources for part in parts]),
        np.concatenate([part.categories for part in parts]),
    )


def each(places: Sequence[int], *later: Step) -> Encoding:
    """Steps that give one column for each of these columns."""
    return Encoding(
        chain(take(np.array(places, int)), *later), np.array(places, int), np.full(len(places), -1)
    )


def then(encoding: Encoding, *later: Step) -> Encoding:
    return encoding._replace(step=chain(encoding.step, *later))


def mean_and_deviation(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the known values of each column; both are 0 for a column without any."""
    gaps = np.isnan(values)
    counts = np.maximum(len(values) - gaps.sum(axis=0), 1)
    mean = np.where(gaps, 0, values).sum(axis=0, dtype=float) / counts
    centred = np.where(gaps, 0, values - mean)
    return mean, np.sqrt(np.einsum("ij,ij->j", centred, centred) / counts)


def standardising(values: np.ndarray, limit: float) -> list[Step]:
    """Steps to standard scores within ±`limit`. A missing value is taken for the mean."""
    mean, deviation = mean_and_deviation(values)
    scale = 1 / np.where(deviation > 1e-30, deviation, np.inf)
    return [
        steps.plus(-mean.astype(values.dtype)),
        steps.times(scale.astype(values.dtype)),
        steps.clip(limit),
        steps.fill_missing(0.0),
    ]


def standardised(values: np.ndarray, places: Sequence[int], limit: float) -> Encoding:
    return each(places, *standardising(values.take(places, axis=1), limit))


def one_hot(values: np.ndarray, places: Sequence[int]) -> Encoding:
    """A column of 0 and 1 for each value seen. A missing or new value has none of them."""
    seen = [
        (place, value)
        for place in places
        for value in np.unique(values[:, place]).tolist()
        if value == value
    ]
    sources, categories = np.array(seen, int).reshape(-1, 2).T
    step = chain(take(sources), steps.equals(categories))
    return Encoding(step, sources, categories)


def tf_idf(values: np.ndarray, places: Sequence[int], *, damped: bool = True) -> Encoding:
    """Counts, or their square roots, weighted by rarity and scaled to length 1.

    With roots, unlike logarithms, a piece stays where it is if it is played twice.
    """
    pieces_with_term = (values.take(places, axis=1) > 0).sum(axis=0)
    rarity = np.log((1 + len(values)) / (1 + pieces_with_term)) + 1
    return each(
        places,
        steps.positive_part(),
        *([steps.power(0.5)] if damped else []),
        steps.times(rarity.astype(np.float32)),
        steps.unit_length(),
    )


def unscaled(columns: Sequence[Column], values: np.ndarray) -> Encoding:
    """For trees, which need no scale and send missing values down a branch."""
    kinds = Kinds.of(columns, values)
    numbers = each(sorted(kinds.amounts + kinds.all_counts()), steps.clip(_LARGEST_SINGLE))
    return joined([one_hot(values, kinds.categories), numbers])


def scaled(columns: Sequence[Column], values: np.ndarray) -> Encoding:
    """For learners that measure distances: a column has a variance of about 1, or is 0 or 1."""
    kinds = Kinds.of(columns, values)
    counts = [
        then(tf_idf(values, places), steps.times(len(places) ** 0.5))
        for places in kinds.counts.values()
    ]
    return joined(
        [standardised(values, kinds.amounts, limit=6), one_hot(values, kinds.categories), *counts]
    )


def for_cosines(columns: Sequence[Column], values: np.ndarray) -> Encoding:
    """Plain TF-IDF of all count columns together; without any, the scaled columns."""
    # Stems would count the words a second time.
    places = [n for n, c in enumerate(columns) if c.attributes.get("counts") not in (None, "stem")]
    return joined([tf_idf(values, places, damped=False)]) if places else scaled(columns, values)
