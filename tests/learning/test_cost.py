"""A run that cannot end is refused before it starts, and an ordinary one never is."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from musfeat.errors import MusfeatError
from musfeat.learning.learners import cost
from musfeat.learning.learners.choice import LEARNERS, parse_learners
from tests.learning.samples import blobs, dataset, saved


def check(learners, rows, memory, monkeypatch, *, folds=1, tune=False):
    """As if the table had these rows of 6,000 columns, and the machine this many GB."""
    monkeypatch.setattr(cost, "machine_memory", lambda: memory * 1e9)
    small = dataset(*blobs())
    data = replace(small[np.arange(rows) % len(small)], columns=small.columns * 2000)
    cost.check_affordable(data, parse_learners(learners, tune=tune), folds)


def test_only_the_hopeless_is_refused(monkeypatch):
    check(LEARNERS, 10_000, 8, monkeypatch, folds=10, tune=True)
    check("auto", 100_000, 8, monkeypatch, folds=10)
    check("forest", 100_000, 64, monkeypatch, folds=10)
    with pytest.raises(MusfeatError, match=r"forest would need about 17 GB.*--learner auto"):
        check("forest", 100_000, 8, monkeypatch)
    with pytest.raises(MusfeatError, match=r"svm would take about \d+ hours.*lower --folds"):
        check("svm", 100_000, 64, monkeypatch, folds=10)


@pytest.mark.parametrize(
    "learner", ["forest:trees=900000000", "neural:units=900000000", "naive-bayes:bins=900000000"]
)
def test_an_absurd_parameter_gets_one_line(cli, monkeypatch, learner):
    monkeypatch.setattr(cost, "machine_memory", lambda: 16e9)
    table = saved("t.tab", *blobs())
    for command in (["train", table, "-o", "m"], ["evaluate", table]):
        code, _, err = cli(*command, "--learner", learner)
        assert code == 1 and err.count("\n") == 1 and "lower its parameters" in err
    assert not Path("m").exists()
