"""Declining pieces that are unlike the training pieces."""

from dataclasses import replace

import numpy as np
import pytest

from musfeat.learning.models.typicality import Typicality, passing_as_strangers
from musfeat.tables.table import Column
from tests.learning.samples import blobs, dataset


def repertoire(works, seed, movements=1, columns=60):
    """Skewed columns, which the movements of a work nearly share. The first never varies."""
    random = np.random.default_rng(seed)
    work = np.arange(works * movements) % works
    cells = random.gamma(2, size=(works, columns))[work] * random.normal(1, 0.02, (len(work), 1))
    cells[:, 0] = 1
    return cells.astype(np.float32), work


def fitted(cells, groups):
    return Typicality.fit(dataset(cells, groups % 2, group=groups), 0)


@pytest.mark.parametrize(("works", "movements"), [(12, 1), (20, 4), (150, 1)])
def test_new_works_of_the_same_repertoire_pass(works, movements):
    new = repertoire(300, 99)[0]
    judged = [fitted(*repertoire(works, seed, movements)).judge(new) for seed in range(5)]
    assert np.mean([declined for _, declined in judged]) <= 0.03
    assert 0.4 < np.mean([typicality for typicality, _ in judged]) < 0.75


def test_strangers_are_declined_with_the_columns_that_show_it():
    cells, works = repertoire(100, 0)
    cells[:, 1:10] = 1
    typicality, new = fitted(cells, works), repertoire(50, 1)[0]
    new[:, 1:10] = 1
    for change in (2, np.nan):
        strangers = new.copy()
        strangers[:, :10] = change
        assert typicality.judge(strangers)[1].all()
        assert typicality.unusual_columns(strangers[0])[:10] == list(range(10))


def test_a_table_of_counts_declines_another_vocabulary():
    random = np.random.default_rng(0)
    rates = np.repeat([1.0, 0.02], 40)
    columns = [Column(f"word:{n}", attributes={"counts": "word"}) for n in range(80)]
    data = dataset(random.poisson(rates, (100, 80)), np.arange(100) % 2, columns)
    own, foreign = (random.poisson(each, (100, 80)) for each in (rates, rates[::-1]))
    typicality = Typicality.fit(data, 0)
    assert typicality.judge(own)[1].mean() <= 0.05
    assert typicality.judge(foreign)[1].all()


def test_a_pass_is_worth_little_among_close_classes():
    close, distinct = (dataset(*blobs(apart=apart)) for apart in (0.5, 30))
    assert min(passing_as_strangers(close, 0).values()) > 0.9
    assert max(passing_as_strangers(distinct, 0).values()) == 0


def test_a_piece_in_another_key_is_no_stranger():
    cells, works = repertoire(100, 0, columns=4)
    data = dataset(cells, works % 2, group=works)
    keyed = replace(data, columns=[Column("sharps"), *data.columns[1:]])
    cells = cells.copy()
    cells[:, 0] = 3
    assert Typicality.fit(data, 0).judge(cells)[1].all()
    assert Typicality.fit(keyed, 0).judge(cells)[1].mean() <= 0.03
