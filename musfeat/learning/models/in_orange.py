"""`auto` as one of Orange's learners."""

from typing import Any, NoReturn

import Orange.base
import Orange.data

from musfeat.errors import UsageError, wrong_kind
from musfeat.learning.dataset import Dataset, for_training
from musfeat.learning.learners.choice import Learner
from musfeat.learning.models.export import to_orange
from musfeat.tables.orange import from_orange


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
        if not isinstance(data, Orange.data.Table):
            raise wrong_kind("data", data, "an Orange table, or use musfeat.AutoClassifier")
        rows = for_training(Dataset.of(from_orange(data), data.name))
        model = Learner(self.name, "auto", seed=self.seed)(rows)
        return to_orange(model, self.name, rows)

    def fit(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise UsageError("AutoLearner is for Orange; in scikit-learn use musfeat.AutoClassifier")

    score = __sklearn_clone__ = __sklearn_tags__ = fit
