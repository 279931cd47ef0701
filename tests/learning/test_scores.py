"""Scores, intervals and tests against SciPy and scikit-learn."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import binomtest, fisher_exact, ttest_1samp
from sklearn import metrics

from musfeat.learning.scoring.intervals import share_interval as interval
from musfeat.learning.scoring.scores import Truth
from musfeat.learning.scoring.significance import overlap_by_chance, paired_test


def test_scores_are_the_usual_ones():
    random = np.random.default_rng(0)
    labels = random.integers(3, size=90)
    given = random.dirichlet(np.ones(3), 90) + 0.3 * np.eye(3)[labels]
    given /= given.sum(axis=1, keepdims=True)
    guesses = given.argmax(axis=1)
    scores = Truth(labels, np.arange(90), ("a", "b", "c")).score(given)

    assert scores.accuracy == metrics.accuracy_score(labels, guesses)
    assert scores.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(labels, guesses)
    )
    assert scores.log_loss == pytest.approx(metrics.log_loss(labels, given))
    np.testing.assert_allclose(
        [(of.precision, of.recall, of.f1, of.pieces) for of in scores.classes.values()],
        np.transpose(metrics.precision_recall_fscore_support(labels, guesses)),
    )
    wilson = binomtest(scores.correct, 90).proportion_ci(method="wilson")
    assert scores.interval == pytest.approx(wilson)
    right, majority = guesses == labels, labels == np.bincount(labels).argmax()
    mcnemar = binomtest(int((right & ~majority).sum()), int((right != majority).sum()))
    assert scores.p_value == pytest.approx(mcnemar.pvalue)


def test_a_share_of_nothing_is_not_zero():
    always_a = np.eye(3)[[0, 0]]
    classes = Truth(np.array([0, 1]), np.arange(2), ("a", "b", "c")).score(always_a).classes
    assert (classes["b"].precision, classes["b"].recall) == (None, 0)
    assert (classes["c"].recall, classes["c"].f1) == (None, None)


@pytest.mark.parametrize("wrong", [0, 10])
def test_copies_add_no_certainty(wrong):
    right, other, groups = np.arange(50) >= wrong, np.arange(50) % 2 == 0, np.arange(50)
    copied = [np.repeat(array, 4) for array in (right, other, groups)]
    assert interval(copied[0], copied[2]) == pytest.approx(interval(right, groups), abs=0.005)
    assert paired_test(*copied) == pytest.approx(paired_test(right, other, groups))


def test_a_few_large_groups_can_pass_the_test_and_a_few_small_ones_cannot():
    leads = np.array([60, 45, 70, 55, 20])
    groups = np.repeat(np.arange(5), leads)
    right = np.ones(len(groups), bool)
    assert paired_test(right, ~right, groups) == pytest.approx(ttest_1samp(leads, 0).pvalue)
    assert paired_test(right[:4], ~right[:4], np.arange(4) // 2) == pytest.approx(1 / 8)


def test_the_paired_test_counts_all_ways_of_swapping_groups():
    leads = np.array([3, 1, 2, -1, 4, 2, -2, 1])
    groups, right = np.repeat(np.arange(8), abs(leads)), np.repeat(leads > 0, abs(leads))
    totals = np.array(list(product([-1, 1], repeat=8))) @ leads
    assert paired_test(right, ~right, groups) == pytest.approx((abs(totals) >= leads.sum()).mean())


def test_the_chance_of_an_overlap_is_fishers():
    one, other = np.arange(40) < 15, np.arange(40) % 22 < 9
    cells = [[(a & b).sum() for b in (other, ~other)] for a in (one, ~one)]
    assert overlap_by_chance(one, other) == pytest.approx(fisher_exact(cells, "greater").pvalue)
