import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musfeat.tables.folds import fold_numbers, held_out

rows = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 15)), min_size=1, max_size=60)


@given(rows, st.integers(2, 6))
def test_groups_stay_whole_and_no_fold_is_needlessly_empty(rows, folds):
    classes, groups = zip(*rows, strict=True)
    numbers = fold_numbers(classes, groups, folds, 0).tolist()
    assert len(set(zip(groups, numbers, strict=True))) == len(set(groups))
    assert len(set(numbers)) == min(folds, len(set(groups)))


def test_folds_share_every_class_evenly():
    classes = np.repeat([0, 1, 2], [500, 100, 10])
    numbers = fold_numbers(classes, range(610), 10, 0)
    for label, share in enumerate([50, 10, 1]):
        assert np.bincount(numbers[classes == label]).tolist() == [share] * 10


def test_uneven_groups_are_balanced_about_as_well_as_by_scikit_learn():
    from sklearn.model_selection import StratifiedGroupKFold

    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(120), random.geometric(0.25, 120))
    classes = random.integers(0, 4, 120)[groups]
    theirs = np.empty(len(groups), int)
    for fold, (_, test) in enumerate(StratifiedGroupKFold(5).split(groups, classes, groups)):
        theirs[test] = fold

    def spread(numbers):
        return np.mean([np.bincount(numbers[classes == c], minlength=5).std() for c in range(4)])

    assert spread(fold_numbers(classes, groups, 5, 0)) <= spread(theirs) + 0.5


def test_the_seed_decides():
    first, again, other = (fold_numbers([0] * 50, range(50), 5, seed) for seed in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize("size", [0.05, 0.2, 0.9])
def test_a_class_of_two_groups_is_on_both_sides(size):
    test = held_out([0] * 100 + [1] * 4, [*range(100), "a", "a", "a", "b"], size, 0)
    assert set(test[100:]) == {True, False}
    assert test[:100].sum() == pytest.approx(100 * size, abs=3)


def test_rounding_in_many_small_classes_does_not_add_up():
    assert held_out(np.arange(700) // 7, range(700), 0.2, 0).mean() == pytest.approx(0.2, abs=0.03)
