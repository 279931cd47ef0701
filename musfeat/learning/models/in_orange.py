"""`auto` as one of Orange's learners."""

from typing import Any

import numpy as np
import Orange.base
import Orange.data

from musfeat.learning.dataset import Dataset, for_training
from musfeat.learning.learners.choice import Learner
from musfeat.learning.models.export import blanking_sentinels, to_orange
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

    def __call__(self, data: Orange.data.Table, progress_callback: Any = None) -> Orange.base.Model:
        rows = for_training(Dataset.of(_table(data), data.name))
        model = Learner(self.name, "auto", seed=self.seed)(rows)
        return to_orange(model, self.name, rows)


def _table(data: Orange.data.Table) -> Table:
    domain = data.domain
    features = [_column(variable, "feature") for variable in domain.attributes]
    numbers = np.column_stack([data.to_dense().X, data.Y])
    numbers[:, : len(features)] = blanking_sentinels(features)(numbers[:, : len(features)])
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
