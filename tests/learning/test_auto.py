"""The default learner: its algebra, and the kinds of table that it must cope with."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

from musfeat.learning.learners import auto as module
from musfeat.learning.learners import ridge
from musfeat.learning.learners.auto import auto, auto_without_each
from musfeat.learning.learners.calibration import calibrate
from musfeat.tables.table import Column
from tests.learning.samples import accuracy, blobs, dataset


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_held_out_scores_are_those_of_fitting_again_without_the_group(random):
    points, targets = random.normal(size=(30, 3)), np.eye(3)[random.integers(3, size=30)]
    kernel, groups = rbf_kernel(points), random.integers(15, size=30)
    fit = ridge.Exact(kernel, targets, 0.5)
    held_out = fit.held_out(groups)
    for group, without in zip(np.unique(groups), fit.without_each(groups), strict=True):
        out = groups == group
        peer = KernelRidge(0.5, kernel="precomputed").fit(kernel[~out][:, ~out] + 1, targets[~out])
        np.testing.assert_allclose(held_out[out], peer.predict(kernel[out][:, ~out] + 1), atol=1e-3)
        np.testing.assert_allclose(without.weights[~out], peer.dual_coef_, atol=1e-3)


def test_streaming_with_every_row_a_landmark_is_the_exact_regression(random):
    kernel = rbf_kernel(random.normal(size=(30, 8)), gamma=0.5)
    targets = np.eye(2)[random.integers(2, size=30)]
    sums = ridge.Sums.of([(kernel[:7], targets[:7]), (kernel[7:], targets[7:])], targets.shape)
    exact = ridge.solve(kernel, targets, 0.5)
    np.testing.assert_allclose(sums.solve(kernel, 0.5).weights, exact.weights, atol=0.01)


def test_calibration_finds_the_true_scale_and_never_turns_a_scorer_round(random):
    scores = random.normal(size=(4000, 3))
    labels = (2 * scores + [1, 0, -1] + random.gumbel(size=scores.shape)).argmax(axis=1)
    data, targets = dataset(scores, labels), np.eye(3)[labels]
    found = calibrate([scores], targets, data)
    np.testing.assert_allclose([*found.scales, *found.offsets], [2, 1, 0, -1], atol=0.15)
    assert calibrate([-scores], targets, data).scales[0] == 0


def test_it_finds_one_column_among_many_and_an_exclusive_or(random):
    cells = random.normal(size=(400, 500))
    needle = dataset(cells, cells[:, 7] > 0)
    xor = dataset(cells[:, :2], cells[:, 0] * cells[:, 1] > 0)
    for data in (needle, xor):
        assert accuracy(auto(data[:150], 0), data[150:]) > 0.9


def test_it_finds_a_sharp_rule_among_many_columns(random):
    cells = random.normal(size=(500, 200))
    data = dataset(cells, (abs(cells[:, 3]) < 1) & (cells[:, 4] > -0.5))
    assert accuracy(auto(data[:250], 0), data[250:]) > 0.96


def test_twins_do_not_make_it_sure_of_noise(random):
    cells, labels = random.normal(size=(200, 10)), random.integers(2, size=200)
    data = dataset(np.tile(cells, (2, 1)), np.tile(labels, 2), group=np.arange(400) % 200)
    model = auto(data[data.groups < 100], 0)
    assert model.probabilities(data[100:200]).max(axis=1).mean() < 0.65


def test_a_wide_family_does_not_drown_a_narrow_one(random):
    which = np.arange(300) % 2
    cells = random.normal(size=(300, 2020))
    cells[:, :20] += 0.7 * which[:, None]
    columns = [Column(f"x{n}", attributes={"family": str(n < 20)}) for n in range(2020)]
    data = dataset(cells, which, columns)
    assert accuracy(auto(data[:60], 0), data[60:]) > 0.85


def test_one_piece_of_each_class_is_enough(random):
    which = np.arange(40) % 4
    data = dataset(5 * np.eye(4)[which] + random.normal(size=(40, 4)) / 2, which)
    assert accuracy(auto(data[:4], 0), data[4:]) == 1


def test_a_large_table_is_streamed_with_its_rare_class(monkeypatch):
    monkeypatch.setattr(module, "LANDMARKS", 100)
    cells, labels = blobs(900, ("jig", "reel", "air"))
    labels[0] = "waltz"
    data = dataset(cells, labels)
    model = auto(data[:600], 0)
    assert model.probabilities(data[600:]).shape == (300, 4)
    assert accuracy(model, data[600:]) > 0.98


def test_models_that_share_their_sums_know_the_other_parts_and_not_their_own(monkeypatch, random):
    monkeypatch.setattr(module, "LANDMARKS", 100)
    data = dataset(*blobs(900, apart=2))
    common, parts, new = data[:200], [data[200:500], data[500:800]], data[800:]
    relabelled = replace(parts[0], labels=random.permutation(parts[0].labels))
    before, after = (
        [model.probabilities(new) for model in auto_without_each(common, [first, parts[1]], 0)]
        for first in (parts[0], relabelled)
    )
    np.testing.assert_allclose(before[0], after[0], atol=1e-4)
    assert abs(before[1] - after[1]).max() > 0.02


def test_a_piece_that_is_played_twice_gets_the_same_answer(random):
    columns = [Column(f"interval:{n}", attributes={"counts": "interval"}) for n in range(20)]
    counts = random.poisson(1 + np.eye(2, 20)[np.arange(40) % 2])
    model = auto(dataset(counts, np.arange(40) % 2, columns), 0)
    np.testing.assert_allclose(model.outputs(2 * counts), model.outputs(counts), atol=1e-4)
