"""Pairs of notes are gone through in blocks, whose size must not show."""

from musfeat import runs
from tests.features.editions import differing, row
from tests.scores import played


def test_the_size_of_blocks_changes_nothing(monkeypatch):
    voices = [
        [(on / 2, 1, low + on * step % 7) for on in range(30)]
        for low, step in ((50, 1), (60, 2), (70, 3))
    ]
    whole = played(*voices)
    row(whole)  # Its views keep what the usual blocks gave.
    monkeypatch.setattr(runs, "PAIRS_AT_ONCE", 5)
    assert not differing(whole, played(*voices))
