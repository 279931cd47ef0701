"""Learners of a numeric target, and their prediction intervals."""

import numpy as np
import pytest

from musfeat.errors import UsageError
from musfeat.learning.dataset import Dataset
from musfeat.learning.learners.choice import NUMBER_LEARNERS, for_target, parse_learners
from musfeat.tables.table import Column
from tests.learning.samples import blobs, dataset, table


def dated_table(composers, songs=1, seed=0, own_style=3.0):
    """The first column tells the year, apart from a shift that a composer's songs share."""
    random = np.random.default_rng(seed)
    composer = np.arange(composers * songs) % composers
    cells = random.normal(size=(composers, 3))[composer]
    years = 1800 + 30 * cells[:, 0] + random.normal(0, own_style, composers)[composer]
    cells += random.normal(0, 0.02, cells.shape)
    rows = table(cells, ["any"] * len(cells), group=composer)
    rows.columns[-1], rows.numbers[:, -1] = Column("year", role="class"), years
    return rows


def dated(*arguments, **settings):
    return Dataset.of(dated_table(*arguments, **settings), "songs")


def fitted(name, data):
    return for_target(parse_learners(name), data)[-1](data)


@pytest.mark.parametrize("kind", NUMBER_LEARNERS)
def test_every_learner_finds_the_year_and_its_interval_covers(kind):
    quick = {"forest": ":trees=20", "boosting": ":trees=30", "neural": ":units=20,epochs=300"}
    model, new = fitted(kind + quick.get(kind, ""), dated(120)), dated(400, seed=1)
    error = abs(model.numbers(new) - new.targets).mean()
    assert 20 < error < 28 if kind == "mean" else error < 16
    low, high = model.intervals(new).T
    assert 0.83 < ((low <= new.targets) & (new.targets <= high)).mean() < 0.98


def test_intervals_are_for_new_composers_and_not_for_more_songs_of_known_ones():
    covered = []
    for seed in range(12):
        model = fitted("auto", dated(20, songs=4, seed=seed, own_style=20))
        new = dated(200, seed=100 + seed, own_style=20)
        covered.append((abs(model.numbers(new) - new.targets) <= model.margin).mean())
    assert 0.87 < np.mean(covered) < 0.97


def test_the_baseline_follows_the_target_and_a_learner_of_the_other_kind_is_refused():
    assert [each.name for each in for_target(parse_learners("knn"), dated(5))] == ["mean", "knn"]
    with pytest.raises(UsageError, match="logistic predicts classes, and songs has a number"):
        for_target(parse_learners("logistic"), dated(5))
    with pytest.raises(UsageError, match="linear predicts a number"):
        for_target(parse_learners("linear"), dataset(*blobs()))


@pytest.mark.parametrize("composers", [2, 3])
def test_a_few_pieces_give_a_wide_interval(composers):
    data = dated(composers)
    assert fitted("auto", data).margin > np.ptp(data.targets)
