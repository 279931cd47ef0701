"""The verdict claims a win only when there is one, and says what else matters."""

import numpy as np
import pytest

from musfeat.learning.scoring.intervals import ratio_interval, share_interval
from musfeat.learning.scoring.scores import Truth
from musfeat.learning.scoring.verdict import judge
from musfeat.pipeline.evaluate import evaluate
from musfeat.pipeline.train import train
from musfeat.tables.table import Column
from tests.learning.samples import blobs, saved


def outcome(labels, guesses, groups=None):
    groups = np.arange(len(labels)) if groups is None else groups
    return judge(Truth(labels, groups, ("a", "b")), np.eye(2)[guesses], None, "all").outcome


def test_guessing_does_not_win_when_the_test_has_other_shares_than_training(cli):
    train(saved("a.tab", blobs(100, apart=0)[0], "a" * 58 + "b" * 42), "m", learners="knn:k=1")
    saved("b.tab", blobs(200, apart=0, seed=1)[0], "a" * 50 + "b" * 150)
    result = evaluate("b.tab", models="m")
    assert result.learners["knn:k=1"].accuracy > result.learners["majority"].accuracy + 0.15
    assert (result.verdict.outcome, result.verdict.constant) == ("worse", "b")
    assert "worse than always answering b (75.0%)" in cli("evaluate", "b.tab", "--models", "m").out


def test_a_win_needs_a_balanced_accuracy_above_chance():
    labels = np.repeat([0, 1], [900, 100])
    assert outcome(labels, np.repeat([0, 1], [993, 7])) == "unbalanced"
    assert outcome(labels, np.repeat([0, 1], [950, 50])) == "better"


@pytest.mark.parametrize("right", [True, False])
def test_four_groups_that_each_have_one_class_show_nothing(right):
    labels, groups = np.repeat([0, 1], 100), np.arange(200) // 50
    guesses = labels if right else 1 - labels
    low, high = Truth(labels, groups, ("a", "b")).score(np.eye(2)[guesses]).interval
    assert low < 0.5 < high
    assert outcome(labels, guesses, groups) == "too-few-groups"


def test_a_score_below_chance_on_held_out_groups_does_not_exclude_chance():
    labels, groups = np.repeat([0, 1], 60), np.arange(120) // 10
    assert Truth(labels, groups, ("a", "b")).score(np.eye(2)[1 - labels]).interval == (0, 0.5)


def test_five_speakers_who_each_have_every_class_can_show_a_win():
    labels = np.arange(250) % 2
    assert outcome(labels, labels, np.arange(250) // 50) == "better"


@pytest.mark.parametrize("sizes", [[60] + [1] * 40, [40, 20, 10] + [3] * 10])
def test_intervals_cover_when_groups_differ_in_size(sizes):
    random, groups = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    shares = errors = 0
    for _ in range(60):
        chances = random.beta(0.8 * 7 / 3, 0.2 * 7 / 3, len(sizes))[groups]
        low, high = share_interval(random.random(len(groups)) < chances, groups)
        shares += low <= 0.8 <= high
        misses = (
            random.normal(size=len(sizes))[groups] * 0.6 + random.normal(size=len(groups)) * 0.8
        )
        low, high = ratio_interval(abs(misses), np.ones(len(groups)), groups)
        errors += low <= (2 / np.pi) ** 0.5 <= high
    assert min(shares, errors) >= 55


def test_uneven_classes_get_their_balanced_accuracy(cli):
    saved("t.tab", blobs(100, apart=0)[0], "a" * 85 + "b" * 15)
    verdict = cli("evaluate", "t.tab", "--folds", 2).out.splitlines()[-1]
    assert "balanced accuracy" in verdict and "not clearly above chance (50.0%)" in verdict


def test_feature_sets_are_tested_against_each_other(tmp_path):
    about = [{"sets": "marks", "notation": "yes"}, {"sets": "pitch"}, {"sets": "rhythm"}]
    columns = [Column(f"x{n}", attributes=own) for n, own in enumerate(about)]
    table = saved(tmp_path / "t.tab", *blobs(), columns)
    audit = evaluate(table, folds=2, learners="knn", compare="marks,notation-free").audit
    differ = {(pair.better, pair.worse) for pair in audit.comparisons if pair.p_value < 0.05}
    assert differ == {("marks", "notation-free"), ("all columns", "notation-free")}


def test_rounds_use_other_folds_and_start_with_the_usual_ones(tmp_path):
    table = saved(tmp_path / "t.tab", *blobs(apart=1))
    scores = evaluate(table, folds=3, rounds=3, learners="knn").rounds["knn"]
    assert scores[0] == evaluate(table, folds=3, learners="knn").learners["knn"].accuracy
    assert len(scores) == 3 and len(set(scores)) > 1
