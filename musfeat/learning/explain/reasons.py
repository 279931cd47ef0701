"""The columns that speak for and against one answer, found by hiding them from the model itself."""

from collections.abc import Callable

import numpy as np

from musfeat.learning.contrast.folding import leaders
from musfeat.learning.contrast.measures import Measures
from musfeat.learning.dataset import Dataset
from musfeat.learning.explain.results import Reason
from musfeat.learning.models.model import Model

_ROWS_OF_A_PIECE = 4
_TRAINING_ROWS = 1500
_PLOTTED_ROWS = 400
_TRIED_ALONE = 320
_HIDDEN_TOGETHER = 10
_ROWS_AT_ONCE = 256
_CANDIDATES_A_REASON = 6
_RANGES = 3
_NEGLIGIBLE = 0.02
"""A reason is left out if it has less than this share of the weight of the weightiest."""


class Reasons:
    """Finds the reasons for one piece after another, and describes them by the training rows."""

    def __init__(self, training: Dataset) -> None:
        self._training = training.sample(_TRAINING_ROWS, 0)
        self._all_labels = training.labels
        self._in_classes = self._training.in_ranges(_RANGES)
        self._measures = Measures.of(self._training)
        self._values = self._training.values()
        self._varies = np.fmax.reduce(self._values) > np.fmin.reduce(self._values)
        self._counted = np.array(["counts" in c.attributes for c in training.columns], bool)
        self._plotted = np.random.default_rng(0).permutation(len(self._values))[:_PLOTTED_ROWS]

    @property
    def plotted_targets(self) -> list[float]:
        data = self._training
        return (data.labels if data.targets is None else data.targets)[self._plotted].tolist()

    def of(
        self, model: Model, piece: Dataset, answer: int, rival: int | None, top: int
    ) -> list[Reason]:
        """`piece` has the rows of one piece. `answer` and `rival` index the model's classes."""
        piece = piece[np.unique(np.linspace(0, len(piece) - 1, _ROWS_OF_A_PIECE).astype(int))]
        rows = piece.values()

        scores_of = (
            self._nearest_by_class(model) if model.classes and model.neighbours else model.scores
        )

        def lead(values: np.ndarray) -> np.ndarray:
            scores = scores_of(values)
            return scores[:, answer] - (0 if rival is None else scores[:, rival])

        present = np.where(self._counted, rows > 0, np.isfinite(rows)).any(axis=0)
        places = (present & self._varies).nonzero()[0]
        weights = _weights(lead, rows, places, np.full(rows.shape[1], np.nan))
        if not weights.any():
            # A tree sends a missing value down one branch, and that may be the piece's own.
            places = self._varies.nonzero()[0]
            weights = _weights(lead, rows, places, self._usual_of_rival(model, rival))
        totals = Measures.of(piece).totals.mean(axis=0)
        least = _NEGLIGIBLE * abs(weights).max(initial=0)
        reasons = []
        for sign, count in ((1, top), (-1, top if rival is None else (top + 1) // 2)):
            order = np.argsort(-sign * weights, kind="stable")[: count * _CANDIDATES_A_REASON]
            order = order[sign * weights[order] > least]
            first = leaders(self._cells(places[order]), self._targets())
            for n in np.unique(first)[:count]:
                own, *alike = places[order[first == n]]
                reasons.append(self._reason(own, weights[order[n]], alike, rows[:, own], totals))
        return reasons

    def _nearest_by_class(self, model: Model) -> Callable[[np.ndarray], np.ndarray]:
        """The cosine of each class's nearest piece. One hidden word seldom moves the vote."""
        members = [self._all_labels == self._training.classes.index(name) for name in model.classes]

        def cosines(values: np.ndarray) -> np.ndarray:
            assert model.similarities
            found = model.similarities(values)
            return np.column_stack([found[:, own].max(axis=1, initial=0) for own in members])

        return cosines

    def _targets(self) -> np.ndarray:
        return np.eye(len(self._in_classes.classes))[self._in_classes.labels]

    def _cells(self, places: np.ndarray) -> np.ndarray:
        """Of the training rows, with counts as shares."""
        return self._values[:, places] / self._measures.totals[:, self._measures.total_of[places]]

    def _usual_of_rival(self, model: Model, rival: int | None) -> np.ndarray:
        rows = self._values
        if rival is not None:
            rows = rows[self._training.labels == self._training.classes.index(model.classes[rival])]
        middle = np.maximum(np.isfinite(rows).sum(axis=0) - 1, 0) // 2
        return np.sort(rows, axis=0)[middle, np.arange(rows.shape[1])]

    def _reason(
        self, place: int, weight: float, alike: list[int], own: np.ndarray, totals: np.ndarray
    ) -> Reason:
        columns, data = self._training.columns, self._in_classes
        cells = self._cells(np.array([place]))[:, 0] * totals[self._measures.total_of[place]]

        def summary(values: np.ndarray) -> float | str | None:
            if not len(values := values[np.isfinite(values)]):
                return None
            if columns[place].type == "discrete":
                return columns[place].values[np.bincount(values.astype(int)).argmax()]
            return float(values.mean() if self._counted[place] else np.median(values))

        value = summary(own)
        frequency = {}
        if isinstance(value, str):
            plotted = np.where(np.isnan(cells), np.nan, cells == columns[place].values.index(value))
            for n, name in enumerate(data.classes):
                if len(known := plotted[(data.labels == n) & np.isfinite(plotted)]):
                    frequency[name] = float(known.mean())
        else:
            plotted = cells
        return Reason(
            column=columns[place].name,
            weight=float(weight),
            value="missing" if value is None else value,
            usual={name: summary(cells[data.labels == n]) for n, name in enumerate(data.classes)},
            alike=[columns[other].name for other in alike],
            edition=columns[place].attributes.get("notation") == "yes",
            frequency=frequency,
            training=plotted[self._plotted].tolist(),
        )


def _weights(
    lead: Callable[[np.ndarray], np.ndarray],
    rows: np.ndarray,
    places: np.ndarray,
    hidden: np.ndarray,
) -> np.ndarray:
    """For each of the columns at `places`, how much the lead falls when it gets its hidden value.

    Thousands of columns are first hidden ten at a time, in two different deals. Only those that
    were in a telling lot both times are then hidden alone.
    """
    whole = lead(rows).mean()

    def falls(lots: list[np.ndarray]) -> np.ndarray:
        found = []
        for start in range(0, len(lots), size := max(_ROWS_AT_ONCE // len(rows), 1)):
            block = np.repeat(rows[None], len(some := lots[start : start + size]), axis=0)
            for changed, lot in zip(block, some, strict=True):
                changed[:, lot] = hidden[lot]
            found.append(lead(block.reshape(-1, rows.shape[1])).reshape(len(some), -1).mean(axis=1))
        return whole - np.concatenate(found)

    weights, tried = np.zeros(len(places)), np.arange(len(places))
    if len(places) > 2 * _TRIED_ALONE:
        promise, random = np.ones(len(places)), np.random.default_rng(0)
        for _ in range(2):
            lots = np.array_split(random.permutation(tried), len(tried) // _HIDDEN_TOGETHER)
            for lot, fall in zip(lots, falls([places[lot] for lot in lots]), strict=True):
                promise[lot] *= abs(fall)
        tried = np.argsort(-promise, kind="stable")[:_TRIED_ALONE]
    if len(tried):
        weights[tried] = falls(list(places[tried, None]))
    # Single precision leaves a little noise between blocks of different sizes.
    return np.where(abs(weights) > 1e-5 * max(abs(whole), 1e-3), weights, 0)
