"""`contrast`: known effects, chance, and the group as the unit of evidence."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import pearsonr

import musfeat
from musfeat.learning.contrast.findings import contrast
from musfeat.tables.table import Column
from tests.learning.samples import blobs, dataset, saved


def found_in(*arguments, **settings):
    return contrast(dataset(*arguments, **settings), "class", False, 0)


def leads(found):
    return [finding.lead.name for finding in found.findings]


def test_a_planted_effect_is_found_with_its_size():
    found = found_in(*blobs(400, columns=40, apart=1))
    first = found.columns[0]
    assert leads(found) == ["x0"] and first.label == "reel" and len(found.columns) == 40
    assert first.interval[0] < 1 < first.interval[1] < first.interval[0] + 0.5


def test_the_class_that_stands_out_is_named():
    cells, labels = blobs(150, classes=("a", "b", "c"), columns=10, apart=0)
    cells[np.array(labels) == "b", 4] -= 2
    first = found_in(cells, labels).findings[0].lead
    assert (first.name, first.label) == ("x4", "b") and first.effect < -1.5


def test_groups_with_random_labels_seldom_differ_though_their_pieces_do():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(30), random.integers(1, 12, 30))
    by_group, by_piece = 0, 0
    for _ in range(12):
        cells = random.lognormal(size=(30, 60))[groups] + random.normal(0, 0.2, (len(groups), 60))
        labels = (random.permutation(30) < 8)[groups]
        by_group += bool(found_in(cells, labels, group=groups).findings)
        by_piece += bool(found_in(cells, labels).findings)
    assert by_group <= 1 and by_piece >= 10


def test_columns_that_say_the_same_are_one_finding():
    cells, labels = blobs(200, columns=6, apart=3)
    cells[:, 1] = 5 - 2 * cells[:, 0] + 0.2 * cells[:, 1]
    cells[:, 2] += 3 * (np.arange(200) % 2)
    findings = found_in(cells, labels).findings
    assert sorted(sorted([f.lead.name, *f.alike]) for f in findings) == [["x0", "x1"], ["x2"]]


def test_longer_pieces_do_not_have_more_of_every_figure():
    random = np.random.default_rng(0)
    labels = np.arange(200) % 2
    cells = random.poisson(random.random(50) * (1 + 9 * labels[:, None]))
    columns = [Column(f"word:{n}", attributes={"counts": "word"}) for n in range(50)]
    assert not found_in(cells, labels, columns).findings


def test_classes_within_groups_are_compared_within_them():
    cells, labels = blobs(240, columns=8, apart=1)
    speakers = np.arange(240) // 20
    cells += np.random.default_rng(1).normal(0, 10, (12, 8))[speakers]
    found = found_in(cells, labels, group=speakers)
    assert found.within_groups and leads(found) == ["x0"]
    assert found.columns[0].interval[0] < 1 < found.columns[0].interval[1]


def test_a_forgotten_composer_counts_once():
    random = np.random.default_rng(0)
    composers = np.arange(240) // 10
    cells = 2 * random.normal(size=(24, 60))[composers] + random.normal(size=(240, 60))
    found = found_in(cells, composers % 2, composer=[f"n{n}" for n in composers])
    assert found.groups == 24 and not found.findings and found.warnings[0]["kind"] == "group"


def test_a_column_of_numbers_gives_correlations(cli):
    random = np.random.default_rng(0)
    years, cells = random.integers(1700, 1900, 150), random.normal(size=(150, 5))
    cells[:, 3] -= years / 50
    columns = [Column(f"x{n}", attributes={"notation": "yes"}) for n in range(5)]
    saved("t.tab", cells, [None] * 150, columns, classes=["a", "b"], year=years)
    found = json.loads(cli("contrast", "t.tab", "--by", "Year", "--json").out)
    first, reference = found["columns"][0], pearsonr(years, cells[:, 3])
    assert found["groups"] == 150 and first["name"] == "x3" and first["edition"]
    assert first["effect"] == pytest.approx(reference.statistic, abs=0.02)
    assert first["interval"] == pytest.approx(reference.confidence_interval(), abs=0.03)
    assert "As year rises, x3 is lower" in cli("contrast", "t.tab", "--by", "year").out
    with pytest.raises(musfeat.MusfeatError, match="--label or --target"):
        musfeat.contrast("t.tab")


def test_few_groups_show_nothing_and_say_so():
    cells, _ = blobs(40, apart=0)
    groups = np.arange(40) // 10
    cells[:, 0] += 50 * (groups % 2)
    found = found_in(cells, groups % 2, group=groups)
    assert not found.findings and found.warnings[0]["kind"] == "few-groups"


def test_the_page_has_a_plot_for_each_finding_and_keeps_text_as_text(cli):
    cli(
        "contrast", saved("t.tab", *blobs(classes=("<b>", "reel"), columns=1)), "--report", "c.html"
    )
    page = Path("c.html").read_text()
    assert page.count('<svg class="small"') == 1 and "&lt;b&gt;" in page
