"""A number as the target, through split, evaluate and the report."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

from musfeat.pipeline.evaluate import evaluate
from musfeat.tables.read import read_table
from musfeat.tables.table import Column
from musfeat.tables.write import write_table
from tests.learning.samples import blobs, saved, table

CELLS = blobs(100, apart=0)[0]
YEARS = (1800 + 30 * CELLS[:, 0] + np.random.default_rng(1).normal(0, 8, 100)).round()


def dated(path, years=YEARS, **metas):
    rows = table(CELLS, "ab" * 50, **metas)
    rows.columns[-1] = Column("target", role="class")
    rows.numbers[:, -1] = years
    write_table(path, rows.columns, [rows])
    return path


def test_scores_are_the_usual_ones(cli):
    result = evaluate(dated("t.tab"), folds=3, predictions="p.tab")
    written = read_table("p.tab")
    given = written.numbers[:, [c.name for c in written.columns[2:]].index("auto")]
    auto = result.learners["auto"]
    assert auto.mean_absolute_error == pytest.approx(metrics.mean_absolute_error(YEARS, given))
    assert auto.r2 == pytest.approx(metrics.r2_score(YEARS, given))
    assert auto.interval[0] < auto.mean_absolute_error < auto.interval[1] < 12
    assert auto.r2_interval[0] < auto.r2 < auto.r2_interval[1]
    assert (result.baseline, result.verdict.outcome) == ("mean", "better")


def test_noise_does_not_beat_the_mean(tmp_path):
    shuffled = np.random.default_rng(0).permutation(YEARS)
    assert evaluate(dated(tmp_path / "t.tab", shuffled), folds=3).verdict.outcome != "better"


def test_a_split_is_trained_scored_and_reported(cli):
    dated("t.tab", np.where(np.arange(100) < 5, np.nan, YEARS))
    cli("split", "t.tab", "--train", "a.tab", "--test", "b.tab")
    assert cli("train", "a.tab", "-o", "m").code == 0
    result = json.loads(
        cli("evaluate", "b.tab", "--models", "m", "--json", "--report", "r.html").out
    )
    assert 18 <= result["pieces"] <= 20
    assert result["learners"]["auto"]["r2"] > 0.7 > result["learners"]["mean"]["r2"]
    assert "Predicted against true values" in Path("r.html").read_text(encoding="utf-8")
    saved("classes.tab", *blobs(seed=3))
    assert "--target" in cli("evaluate", "classes.tab", "--models", "m").err


def test_a_format_that_goes_with_the_number_is_a_confound(tmp_path):
    formats = np.where(np.median(YEARS) < YEARS, "midi", "kern")
    [warning] = evaluate(dated(tmp_path / "t.tab", format=formats), folds=2).warnings
    assert warning.kind == "confound" and "file format" in warning.message


def test_years_as_classes_point_to_the_target_option(cli):
    saved("t.tab", CELLS, (YEARS // 4 * 4).astype(int))
    assert "--target" in cli("evaluate", "t.tab", "--folds", 2, "--learner", "knn").out
    assert "--target" in cli("split", "t.tab", "--train", "a.tab", "--test", "b.tab").err
