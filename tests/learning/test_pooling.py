"""Windows are judged by their piece, and pieces by any column."""

import numpy as np
import pytest

from musfeat.learning.scoring.pooling import Units
from musfeat.pipeline.evaluate import evaluate
from tests.learning.samples import blobs, dataset, saved

IDS = [f"piece{n % 20}.krn@bars{n}-{n + 7}" for n in range(120)]
WORKS = [f"mass{n % 10}" for n in range(120)]


def test_answers_are_averaged():
    ids = ["a.mid@part1", "b@c.wav@0-2.5s", "a.mid@part2", "d.abc#2"]
    units = Units.of(dataset(np.eye(4), "abab", id=ids))
    assert units.names == ["a.mid", "b@c.wav", "d.abc#2"]
    assert units.pooled(np.array([[1.0], [5], [2], [7]])).tolist() == [[1.5], [5], [7]]


@pytest.mark.parametrize(("per", "count"), [(None, 20), ("Work", 10), ("id", 120)])
def test_each_unit_gets_one_answer_in_one_fold(tmp_path, per, count):
    pieces = [id_.partition("@")[0] for id_ in IDS]
    table = saved(tmp_path / "t.tab", *blobs(120, apart=1.5), id=IDS, group=pieces, work=WORKS)
    result = evaluate(table, folds=5, learners="knn", per=per)
    assert (result.pieces, result.rows, len(result.predictions.ids)) == (count, 120, count)
    assert result.groups == min(count, 20)
    assert (result.learners["knn"].accuracy >= 0.8) == (per != "id")


def test_parts_with_their_own_labels_are_judged_one_by_one(tmp_path):
    ids = [f"piece{n // 2}@part{n % 2 + 1}" for n in range(60)]
    assert evaluate(saved(tmp_path / "t.tab", *blobs(), id=ids), learners="knn").pieces == 60
