"""The audit finds what was planted, and nothing else."""

from dataclasses import replace

import numpy as np
import pytest

from musfeat.features.catalogue import built_in
from musfeat.learning.audit import confounds
from musfeat.learning.audit.confounds import find_confounds
from musfeat.pipeline.evaluate import evaluate
from musfeat.tables.table import Column
from musfeat.tables.write import write_table
from tests.learning.samples import blobs, dataset, saved, table
from tests.tunes import write_files

FIVE = tuple("abcde")


@pytest.mark.parametrize(("meta", "cause"), [("format", "file format"), ("encoder", "encoder")])
def test_one_class_from_another_source_is_a_confound(meta, cause):
    cells, labels = blobs(100, FIVE)
    sources = ["odd" if label == "d" else "usual" for label in labels]
    [found] = find_confounds(dataset(cells, labels, **{meta: sources}), 0)
    assert (found.cause, found.classes, found.serious) == (cause, ["d"], True)


def test_a_transcriber_of_most_of_one_class_is_a_line_and_no_warning(cli):
    cells, labels = blobs(200, FIVE)
    encoders = ["odd" if label == "d" and n < 150 else "usual" for n, label in enumerate(labels)]
    out = cli("evaluate", saved("t.tab", cells, labels, encoder=encoders), "--learner", "knn").out
    assert "Too little for a warning, but the encoder alone" in out
    assert "Warning" not in out


def test_the_errors_of_one_neighbour_are_ranked_by_similarity(tmp_path):
    columns = [Column(f"word:{n}", attributes={"counts": "word"}) for n in range(4)]
    counts = [[9, 1, 0, 0], [9, 5, 0, 0], [0, 0, 9, 1], [0, 0, 9, 2]]
    table = saved(tmp_path / "t.tab", counts, "abab", columns)
    errors = evaluate(table, folds=4, learners="cosine-nn").audit.confident_errors
    assert {error.id for error in errors[:2]} == {"piece2", "piece3"}


def test_missing_values_can_be_a_confound():
    cells, labels = blobs()
    cells[::2, 2] = np.nan
    [found] = find_confounds(dataset(cells, labels), 0)
    assert (found.cause, found.accuracy, found.features) == ("pattern of missing values", 1, ["x2"])


@pytest.mark.parametrize(
    ("metre", "expected"),
    [
        ("4/4", "No sign of another source, but the pattern of values that the music leaves"),
        ("none", "Warning (confound)"),
    ],
)
def test_gaps_are_a_confound_if_the_source_leaves_them_and_not_the_music(cli, metre, expected):
    random = np.random.default_rng(0)
    for n in range(10):
        steps, leaps = ("".join(random.choice([*notes], 32)) for notes in ("CD", "CEGce"))
        tunes = {f"steps/{n}.abc": (metre, steps), f"leaps/{n}.abc": ("4/4", leaps)}
        write_files("t", {k: f"X:1\nM:{m}\nL:1/8\nK:C\n{x}|\n" for k, (m, x) in tunes.items()})
    features = "starter,leap_recovery,accent_on_beats"
    cli("extract", "t", "-o", "t.tab", "--label", "folder", "--features", features, "-j1")
    out = cli("evaluate", "t.tab", "--folds", 2, "--learner", "majority").out
    assert expected in out and ("Warning" in out) == (metre == "none")
    assert ("in time_signature_numerator" if metre == "none" else "in leap_recovery") in out


def test_the_features_that_tell_of_a_source_exist():
    features = built_in()
    assert {feature.family for feature in features} >= confounds.TELLING_FAMILIES
    assert {feature.name for feature in features} >= confounds.TELLING_FEATURES


@pytest.mark.parametrize("seed", range(5))
def test_sources_that_the_classes_share_are_none(seed):
    random = np.random.default_rng(seed)
    cells, labels = blobs(columns=30)
    cells[random.random(cells.shape) < 0.2] = np.nan
    metas = {"format": random.choice(["abc", "midi"], 60), "encoder": random.integers(20, size=60)}
    assert find_confounds(dataset(cells, labels, **metas), 0) == []


def test_the_warning_gives_the_score_without_notation(tmp_path):
    cells, labels = blobs(400)
    columns = [Column("metre", attributes={"notation": "yes"}), Column("a"), Column("b")]
    table = saved(tmp_path / "t.tab", cells, labels, columns, encoder=labels)
    result = evaluate(table, folds=4, learners="logistic")
    [warning] = result.warnings
    assert result.learners["logistic"].accuracy > 0.95
    assert result.audit.notation_free.accuracy < 0.65
    assert warning.kind == "confound"
    assert f"logistic gets {result.audit.notation_free.accuracy:.1%}" in warning.message


def test_a_wrong_label_failures_and_sentinels_are_reported(tmp_path):
    cells, labels = blobs(80)
    labels[4], labels[79] = "reel", None
    cells[[1, 3], 1] = np.nan
    status = ["truncated" if n in range(10, 30, 2) else "ok" for n in range(80)]
    table = saved(tmp_path / "t.tab", cells, labels, status=status)
    result = evaluate(table, folds=4, learners="logistic")
    assert (result.pieces, result.left_out) == (69, {"failed": 10, "unlabelled": 1})
    first = result.audit.confident_errors[0]
    assert (first.id, first.label, first.predicted) == ("piece4", "reel", "jig")
    jig, reel = result.audit.gaps["jig"], result.audit.gaps["reel"]
    assert (jig.failed, jig.missing_share, reel.failed) == (10, 0, 0)
    assert reel.missing_share == 2 / (40 * 3)
    assert [warning.kind for warning in result.warnings] == ["failures"]


def test_the_rule_on_one_column_is_scored_on_unseen_rows(tmp_path):
    cells, labels = blobs(60, columns=2000, apart=0)
    result = evaluate(saved(tmp_path / "t.parquet", cells, labels), folds=5, learners="majority")
    assert result.audit.rule_scores.accuracy < 0.68


def test_feature_sets_are_compared_in_the_same_folds(tmp_path):
    columns = [Column(name, attributes={"sets": name}) for name in ("theory", "ngrams", "lyrics")]
    table = saved(tmp_path / "t.tab", *blobs(), columns)
    names = ["theory", "ngrams", "theory+ngrams+lyrics"]
    result = evaluate(table, folds=3, learners="knn", compare=",".join(names))
    theory, ngrams, together = (result.audit.feature_sets[name] for name in names)
    assert ngrams.accuracy < 0.7 < 0.95 < theory.accuracy
    assert together == result.learners["knn"]


def test_a_trait_is_a_clue_and_the_verdict_leads_with_what_holds_across_encodings(cli):
    cells, labels = blobs()
    columns = [Column("metre", attributes={"notation": "yes"}), Column("a"), Column("b")]
    rows = table(cells, labels, columns, timing=["played", "quantised"] * 30)
    rows.columns = [
        replace(c, attributes={"trait": "yes"}) if c.name == "timing" else c for c in rows.columns
    ]
    write_table("t.tab", rows.columns, [rows])
    *_, verdict, warning = cli("evaluate", "t.tab", "--folds", 3).out.splitlines()
    assert verdict.startswith("On what holds across encodings") and "cannot be told" in verdict
    assert "the timing (played or quantised) alone gets 100.0%" in warning


def test_no_win_is_claimed_while_the_source_predicts_the_class(tmp_path):
    cells, labels = blobs()
    result = evaluate(saved(tmp_path / "t.tab", cells, labels, encoder=labels), folds=2)
    assert result.verdict.scores.p_value < 0.001
    assert result.verdict.outcome == "confounded"


@pytest.mark.parametrize(("name", "warned"), [("edition", True), ("genre", False)])
def test_a_meta_column_that_predicts_the_class_is_named(name, warned):
    cells, labels = blobs()
    [found] = find_confounds(dataset(cells, labels, **{name: labels}), 0)
    assert (found.cause, found.serious) == (f"column {name}", warned)
