"""Computing across a batch gives each piece exactly what it would get alone."""

from dataclasses import replace

import numpy as np
import pytest

from musfeat.errors import Undefined
from musfeat.features import measurer
from musfeat.features.declaration import feature
from musfeat.features.family import Family
from musfeat.features.measurer import Measurer
from musfeat.features.missing import from_stored
from musfeat.features.selection import Selection, families_of
from musfeat.scores import Groups, Scores, batch_view, require
from tests.features import golden
from tests.features.test_catalogue import ODD
from tests.scores import abc


def test_a_piece_has_the_same_bytes_alone_and_among_others(monkeypatch):
    scores = [*golden.pieces("score"), *(make() for make in ODD.values()), *golden.pieces("score")]
    measure = Measurer(families_of(Selection().features("score")))
    alone = [measure([replace(score)]) for score in scores]
    # A fault in a batch would be hidden by computing its pieces one by one.
    monkeypatch.setattr(measurer, "_together", lambda f, s: measurer.outcome_of(f.for_scores, s))
    together = measure.records([[score] for score in scores])
    for number, (one, other) in enumerate(zip(alone, together, strict=True)):
        for column, lists in one.items():
            for name, values in lists.items():
                same = np.array(values).tobytes() == np.array(other[column][name]).tobytes()
                assert same, (number, column, name)


@batch_view
def pitches(scores):
    return scores.notes.pieces(scores.notes.pitch).required("no pitches")


@feature
def mean_step(scores: Scores):
    found = pitches(scores)
    require(found.count > 1, "one note")
    if 61 in found.values:
        raise KeyError("C sharp")
    return found.differences().mean()


@pytest.mark.parametrize("last", ["CG", "^CG"])
def test_each_piece_gets_its_first_unmet_requirement_and_a_fault_costs_one_piece(last):
    scores = [abc("z4"), abc("C"), abc("CDE"), abc(last)]
    records = Measurer([Family("f", (mean_step,))]).records([[score] for score in scores])
    lists = [next(iter(record.values())) for record in records]
    reasons = [[each.reason for each in from_stored(own["missing"][0])] for own in lists]
    assert reasons == [["no pitches"], ["one note"], [], ["KeyError: 'C sharp'"] * ("^" in last)]
    assert lists[2]["values"] == [2] and np.isnan(lists[1]["values"]).all()
    with pytest.raises(Undefined, match="one note"):
        mean_step(abc("C"))


def test_the_statistics_of_each_piece_are_numpys():
    random = np.random.default_rng(0)
    arrays = [random.integers(0, 9, size) for size in (0, 5, 1, 0, 40, 2, 0)]
    found = Groups.sized(np.array([len(each) for each in arrays]))(np.concatenate(arrays))
    with np.errstate(all="ignore"):
        results = found.min(), found.max(), found.mean(), found.deviation(), found.median()
    for n, own in enumerate(arrays):
        assert list(found.tally(9)[n]) == list(np.bincount(own, minlength=9))
        assert found.sum()[n] == own.sum()
        if len(own):
            expected = own.min(), own.max(), own.mean(), own.std(), np.sort(own)[len(own) // 2]
            assert [each[n] for each in results] == pytest.approx(expected)
            assert found.argmax()[n] - found.pieces.start[n] == own.argmax()
