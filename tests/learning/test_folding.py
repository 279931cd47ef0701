"""Folds on several cores, and folds that share work."""

import numpy as np
import pytest

from musfeat.learning.learners import auto
from musfeat.learning.learners.choice import Learner
from musfeat.learning.scoring.folding import Folds
from tests.learning.samples import blobs, dataset


def held_out(data, jobs):
    found = np.full((len(data), 2), np.nan)
    for test, model in Folds(np.arange(len(data)) // 2 % 5, jobs).models(Learner("", "auto"), data):
        found[test] = model.probabilities(data[test])
    return found


def test_the_answers_do_not_depend_on_the_jobs():
    data = dataset(*blobs(apart=1))
    np.testing.assert_array_equal(held_out(data, 1), held_out(data, 3))


@pytest.mark.parametrize(("apart", "low", "high"), [(0, 0.43, 0.57), (2, 0.77, 0.88)])
def test_folds_that_share_work_learn_and_leak_nothing(monkeypatch, apart, low, high):
    monkeypatch.setattr(auto, "LANDMARKS", 150)
    data = dataset(*blobs(600, columns=60, apart=apart))
    assert auto.shares_work(len(data), 5)
    assert low < (held_out(data, 1).argmax(axis=1) == data.labels).mean() < high
