from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.family import Family
from musfeat.features.measurer import Measurer
from musfeat.features.missing import Missing, from_stored, to_stored
from tests.scores import abc


def test_the_rows_of_format_1_give_the_same_data():
    text = "a\tno metre\nb\tin some columns, too few parts\nc\tfailed: KeyError: 3\n"
    expected = [
        Missing("a", "undefined", "no metre"),
        Missing("b", "partial", "too few parts"),
        Missing("c", "failed", "KeyError: 3"),
    ]
    assert from_stored(text) == from_stored(to_stored(expected)) == expected
    assert "".join(f"{each.feature}\t{each.description}\n" for each in expected) == text
    assert from_stored(to_stored([])) == []


def test_the_wording_of_a_reason_does_not_decide_its_cause():
    reason = "failed: to find a cadence\nin\tthis piece\n"

    @feature
    def cadence(score):
        raise Undefined(reason)

    family = Family("cadence", (cadence,))
    (stored,) = Measurer([family])([abc("CD")])[family.stored_as]["missing"]
    assert from_stored(stored) == [Missing("cadence", "undefined", reason)]
