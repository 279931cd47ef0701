"""Fitting a model without each fold, on several cores."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from musfeat.learning.dataset import Dataset
from musfeat.learning.learners.auto import auto_without_each, shares_work
from musfeat.learning.learners.choice import Learner
from musfeat.learning.learners.cost import affordable_jobs
from musfeat.learning.models.model import Model

Fitted = TypeVar("Fitted")


@dataclass(frozen=True, eq=False)
class Folds:
    numbers: np.ndarray
    """For each row, its fold."""
    jobs: int = 1

    def models(self, learner: Learner, data: Dataset) -> Iterator[tuple[np.ndarray, Model]]:
        """For each fold, which rows it holds and a model that has seen none of them."""
        if learner.kind == "auto" and shares_work(len(data), len(self._tests())):
            return self._sharing_work(data, learner.seed)
        return Folds(self.numbers, affordable_jobs(data, learner, self.jobs)).each(learner, data)

    def each(
        self, fit: Callable[[Dataset], Fitted], data: Dataset
    ) -> Iterator[tuple[np.ndarray, Fitted]]:
        """The same for any function of the training rows.

        Threads share the table, and the libraries do their heavy work outside Python's lock. Each
        fit gets one core, so the results do not depend on `jobs`.
        """
        tests = self._tests()
        # The threads' own filters for warnings can get mixed up, and this restores them.
        with threadpool_limits(1), warnings.catch_warnings(), ThreadPool(self.jobs) as pool:
            spread = pool.imap if self.jobs > 1 else map
            yield from zip(tests, spread(lambda test: fit(data[~test]), tests), strict=True)

    def _sharing_work(self, data: Dataset, seed: int) -> Iterator[tuple[np.ndarray, Model]]:
        """The models for one half of the folds share what is fitted on the other half."""
        tests = self._tests()
        with threadpool_limits(self.jobs):
            for half in tests[: len(tests) // 2], tests[len(tests) // 2 :]:
                common, parts = data[~np.any(half, axis=0)], [data[test] for test in half]
                yield from zip(half, auto_without_each(common, parts, seed), strict=True)

    def _tests(self) -> list[np.ndarray]:
        return [self.numbers == number for number in np.unique(self.numbers)]
