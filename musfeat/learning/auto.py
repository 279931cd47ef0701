"""The default learner."""

from musfeat.learning import named
from musfeat.learning.dataset import Dataset
from musfeat.learning.model import Model


def auto(data: Dataset, seed: int) -> Model:
    return named.logistic(data, seed, c=0.1)
