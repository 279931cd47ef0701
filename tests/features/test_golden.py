"""Checkpoints trust versions, so no feature's values may change while its version stays."""

import pytest

from tests.features import golden
from tests.features.editions import row


@pytest.fixture(scope="module")
def now():
    return golden.current()


def test_values_change_only_with_the_version(now):
    names = golden.changed_unannounced(now, golden.stored())
    assert not names, "raise their versions, and run: python -m tests.features.golden"


def test_a_key_of_the_first_release_still_has_its_values(now):
    """Users' checkpoints hold these, whatever golden.json has been refreshed to since."""
    released = golden.stored(golden.FILE.parents[1] / "stored/feature-values-1.json")
    assert not golden.changed_unannounced(now, released), "raise a feature's or a view's version"


def test_every_family_has_stored_values(now):
    assert now.keys() == golden.stored().keys(), "run: python -m tests.features.golden"


def test_a_small_change_in_one_value_of_a_vector_is_noticed(now, monkeypatch):
    def slightly_off(piece, sets):
        values, reasons = row(piece, sets)
        if "basic_pitch_histogram" in values:
            values["basic_pitch_histogram"][67] *= 1.01
        return values, reasons

    monkeypatch.setattr(golden, "row", slightly_off)
    assert golden.changed_unannounced(golden.current(), now) == ["basic_pitch_histogram"]
