"""Cutting pieces into windows."""

from dataclasses import replace

import numpy as np
import pytest

from musfeat.errors import ReadError
from musfeat.features.reencoding import played_timing
from musfeat.features.rows import Rows
from musfeat.score import Pedal
from tests import sounds
from tests.scores import abc, played


def sizes(text, score):
    return {name: len(row.notes) for name, row in Rows.parse(text).of(score).items()}


@pytest.mark.parametrize(
    ("bars", "expected"),
    [
        (1, {"@bars1-1": 4}),
        (8, {"@bars1-4": 16, "@bars5-8": 16}),
        (9, {"@bars1-4": 16, "@bars5-9": 20}),
        (10, {"@bars1-4": 16, "@bars5-10": 24}),
        (11, {"@bars1-4": 16, "@bars5-8": 16, "@bars9-11": 12}),
    ],
)
def test_a_short_remainder_joins_the_window_before(bars, expected):
    assert sizes("bars:4", abc("CDEF|" * bars)) == expected
    assert sizes("bars:4", abc("CDEF|" * bars + "z4|z4|z4|")) == expected


def test_seconds_are_joined_in_the_same_way():
    assert sizes("seconds:4", abc("CDEF|" * 4 + "G|")) == {"@0-4s": 8, "@4-8.5s": 9}
    recording = sounds.recording(sounds.melody())
    size = recording.seconds / 2.2
    _, last = Rows("second", size).of(recording).values()
    assert last.seconds == pytest.approx(1.2 * size, abs=0.01)


def test_a_performance_has_bars_only_if_it_was_played_to_a_click():
    with pytest.raises(ReadError, match="use --rows seconds:N"):
        sizes("bars:4", played_timing(abc("CDEF|" * 8)))
    to_a_click = played([(n + n % 7 / 200, 0.8, 60 + n % 5) for n in range(32)])
    assert to_a_click.played and sizes("bars:4", to_a_click) == {"@bars1-4": 16, "@bars5-8": 16}


def test_a_window_has_its_own_part_of_the_pedal():
    pedal = Pedal(np.array([1.0, 3, 5, 9]), np.zeros(4, int), np.array([0, 127, 0, 127]))
    score = replace(played([(n, 1, 60) for n in range(12)]), sustain_pedal=pedal)
    second = Rows.parse("bars:1").of(score)["@bars2-2"].sustain_pedal
    assert (second.onset.tolist(), second.value.tolist()) == ([0, 1], [127, 0])
