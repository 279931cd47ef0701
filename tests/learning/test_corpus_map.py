"""`map`: planted clusters and outliers, and none in shapeless data."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import musfeat
from musfeat.learning.corpus_map.clusters import clusters
from musfeat.learning.corpus_map.layout import components
from musfeat.learning.dataset import Dataset
from tests.learning.samples import saved, table


def planted(count=120):
    which = np.arange(count) % 3
    cells = np.random.default_rng(0).normal(size=(count, 12))
    return cells + 6 * (which[:, None] == np.arange(12) // 3), which


def labels_of(cells, groups=None):
    data = Dataset.of(table(cells, ["a"] * len(cells)), "sample")
    return clusters(components(data, 0).points, data.groups if groups is None else groups, 0).labels


@pytest.mark.parametrize("shape", ["normal", "uniform", "exponential"])
@pytest.mark.parametrize("size", [(600, 2), (80, 40)])
def test_shapeless_data_has_no_clusters(shape, size):
    assert not labels_of(getattr(np.random.default_rng(0), shape)(size=size)).any()


def test_the_pieces_of_one_group_are_no_cluster():
    random = np.random.default_rng(0)
    groups = np.arange(320) // 10
    cells = random.normal(size=(32, 10))[groups] + random.normal(0, 0.05, (320, 10))
    assert not labels_of(cells, groups).any() and labels_of(cells).any()


def test_clusters_outliers_and_twins_are_found_and_written(cli):
    from Orange.data import Table

    cells, which = planted()
    cells[7, 9:] += 15
    cells[3], groups = cells[0], [0, 1, 2, 0, *range(4, 120)]
    formats = np.where(which == 0, "midi", "kern")
    saved("t.tab", cells, [None] * 120, classes=["a", "b"], format=formats, group=groups)
    found = json.loads(cli("map", "t.tab", "--json", "-o", "m.tab", "--report", "m.html").out)
    assert adjusted_rand_score(which, [point["cluster"] for point in found["points"]]) > 0.95
    assert all(cluster["stability"] > 0.9 for cluster in found["clusters"])
    midi = next(
        cluster for cluster in found["clusters"] if cluster["mostly"].get("format") == "midi"
    )
    assert {mark["column"] for mark in midi["marks"][:3]} == {"x0", "x1", "x2"}
    assert [outlier["id"] for outlier in found["outliers"]] == ["piece7"]
    assert found["twins"] == [["piece0", "piece3"]]
    assert "follow the format" in found["warnings"][0]["message"]
    written = Table("m.tab")
    assert [column.name for column in written.domain.attributes] == ["x", "y"]
    assert len(written) == 120 and len(written.domain["cluster"].values) == 3
    page = Path("m.html").read_text()
    assert page.count("<circle") == 120 and "> format</label>" in page


def test_equal_pieces_and_tiny_tables_are_mapped(cli):
    for count in (2, 40):
        found = musfeat.map(saved("t.tab", np.ones((count, 3)), ["a"] * count), "m.tab")
        assert not found.clusters and np.isfinite(found.coordinates).all()
    with pytest.raises(musfeat.MusfeatError, match="fewer than two"):
        musfeat.map(saved("t.tab", np.ones((1, 3)), ["a"]))
