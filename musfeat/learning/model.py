"""A fitted model, and its form as an Orange model."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import Orange.data
from Orange.base import SklModel
from sklearn.pipeline import Pipeline

from musfeat.learning.dataset import Dataset
from musfeat.learning.portable import chain, side_by_side, take
from musfeat.tables.header import is_number
from musfeat.tables.table import Column


@dataclass(eq=False)
class Model:
    classes: tuple[str, ...]
    """Those that it was trained on."""
    pipeline: Pipeline
    """From feature cells to probabilities, built of `portable` parts."""
    settings: dict[str, Any] = field(default_factory=dict)
    neighbours: list[str] = field(default_factory=list)
    """The ids of the training pieces, in a model that can name the nearest."""

    def probabilities(self, data: Dataset, classes: Sequence[str] | None = None) -> np.ndarray:
        """A column for each of `classes`, which include the model's own."""
        classes = list(classes or self.classes)
        result = np.zeros((len(data), len(classes)))
        if len(data):
            parts = [self.pipeline.predict_proba(block.values()) for block in data.blocks()]
            result[:, [classes.index(name) for name in self.classes]] = np.concatenate(parts)
        return result

    def nearest(self, data: Dataset) -> list[tuple[str, float]]:
        """For each row the nearest training piece, with its cosine similarity."""
        found = []
        for block in data.blocks():
            encoded = self.pipeline[0].transform(block.values())
            distances, indices = self.pipeline[-1].kneighbors(encoded, 1)
            found += [
                (self.neighbours[n], 1 - float(distance))
                for n, distance in zip(indices[:, 0], distances[:, 0], strict=True)
            ]
        return found


def to_orange(model: Model, name: str, columns: Sequence[Column], class_name: str) -> SklModel:
    """The model as Orange's widgets take it. It holds nothing of musfeat, and no table."""
    wrapped = SklModel(chain(*_blanking_sentinels(columns), model.pipeline))
    # Orange takes two domains for equal whatever their lists of values, and then recodes nothing.
    # A meta column that no table has makes it convert every table, value by value.
    wrapped.domain = wrapped.original_domain = Orange.data.Domain(
        [_variable(column) for column in columns],
        Orange.data.DiscreteVariable(class_name, model.classes),
        [Orange.data.StringVariable("(trained by musfeat)")],
    )
    wrapped.name = name
    wrapped.params = model.settings
    wrapped.neighbours = model.neighbours
    wrapped.used_vals = [np.arange(len(model.classes))]
    return wrapped


def from_orange(wrapped: SklModel) -> Model:
    classes = tuple(wrapped.domain.class_var.values)
    return Model(classes, wrapped.skl_model[-1], wrapped.params, wrapped.neighbours)


def _variable(column: Column) -> Orange.data.Variable:
    if column.type == "discrete":
        return Orange.data.DiscreteVariable(column.name, column.values)
    if column.type == "time":
        return Orange.data.TimeVariable(column.name)
    return Orange.data.ContinuousVariable(column.name)


def _blanking_sentinels(columns: Sequence[Column]) -> list[Any]:
    """Steps that make sentinels missing, since Orange loads -999 as a number."""
    places: dict[float | None, list[int]] = defaultdict(list)
    for place, column in enumerate(columns):
        sentinel = column.attributes.get("sentinel", "?")
        numeric = column.type != "discrete" and is_number(sentinel)
        places[float(sentinel) if numeric else None].append(place)
    if not places.keys() - {None}:
        return []
    parts = [
        take(chosen)
        if sentinel is None
        else chain(
            take(chosen),
            partial(np.ma.masked_equal, value=sentinel),
            partial(np.ma.filled, fill_value=np.nan),
        )
        for sentinel, chosen in places.items()
    ]
    return [side_by_side(parts), take(np.argsort(np.concatenate(list(places.values()))))]
