"""Models in the form that Orange takes, and `auto` as one of Orange's learners."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import Orange.base
import Orange.data
from Orange.base import SklModel

from musfeat.learning.dataset import Dataset, for_training
from musfeat.learning.learners.choice import Learner
from musfeat.learning.models.model import Model
from musfeat.learning.models.portable import chain, side_by_side, take
from musfeat.tables.header import is_number
from musfeat.tables.table import Column, Role, Table


class AutoLearner(Orange.base.Learner):
    """`auto` for Orange's scripts: `CrossValidation(k=5)(table, [AutoLearner()])`.

    It chooses its settings with the table's meta column `group` kept together. Orange's own
    folds know no groups; `evaluate` does.
    """

    name = "auto"

    def __init__(self, seed: int = 0) -> None:
        super().__init__()
        self.seed = seed

    def __call__(self, data: Orange.data.Table, progress_callback: Any = None) -> SklModel:
        rows = for_training(Dataset.of(_table(data), data.name))
        model = Learner(self.name, "auto", seed=self.seed)(rows)
        return to_orange(model, self.name, rows.columns, data.domain.class_var.name)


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


def _table(data: Orange.data.Table) -> Table:
    domain = data.domain
    features = [_column(variable, "feature") for variable in domain.attributes]
    numbers = np.column_stack([data.to_dense().X, data.Y])
    if blanking := _blanking_sentinels(features):
        numbers[:, : len(features)] = chain(*blanking).transform(numbers[:, : len(features)])
    texts = {
        variable.name: list(map(str, data.get_column(variable)))
        for variable in domain.metas
        if variable.is_string
    }
    classes = [_column(variable, "class") for variable in domain.class_vars]
    metas = [Column(name, "string", "meta") for name in texts]
    return Table(features + classes + metas, numbers, texts)


def _column(variable: Orange.data.Variable, role: Role) -> Column:
    attributes = {key: str(value) for key, value in variable.attributes.items()}
    if variable.is_discrete:
        return Column(variable.name, "discrete", role, tuple(variable.values), attributes)
    return Column(variable.name, "time" if variable.is_time else "continuous", role, (), attributes)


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
