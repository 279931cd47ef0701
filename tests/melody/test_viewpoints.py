"""The symbols of each viewpoint."""

from itertools import combinations

import pytest

from musfeat.errors import Undefined, UsageError
from musfeat.melody.viewpoints import ASPECTS, NO_SYMBOL, viewpoint
from musfeat.theory.lines import melody_line
from tests.scores import abc, played

TUNE = "D|G3/2 A/ .B/B/ d|F2 G2|"


def labels(name, score):
    seen = viewpoint(name)
    symbols = seen.symbols(seen.select(melody_line(score))).tolist()
    assert max(symbols) < seen.size
    return " ".join(seen.label(symbol) for symbol in symbols if symbol != NO_SYMBOL)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pitch", "62 67 69 71 71 74 66 67"),
        ("pitch-class", "D G A B B D F# G"),
        ("interval", "+5 +2 +2 0 +3 -8 +1"),
        ("steps", "+3 +1 +1 0 +2 -5 +1"),
        ("degree", "5 1 2 3 3 5 7 1"),
        ("contour", "leap-up step-up step-up same leap-up leap-down step-up"),
        ("duration", "1 3/2 1/2 1/2 1/2 1 2 2"),
        ("inter-onset", "1 3/2 1/2 1/2 1/2 1 2"),
        ("duration-ratio", "3/2 1/3 1 1 2 2 1"),
        ("onset", "0 1 5/2 3 7/2 4 5 7"),
        ("position", "3 0 3/2 2 5/2 3 0 2"),
        ("articulation", "plain plain plain staccato plain plain plain plain"),
        ("beats+pitch", "62 67 71 74 66 67"),
        ("turning-points", "+12 -8 +1"),
        ("interval+duration", "+5@3/2 +2@1/2 +2@1/2 0@1/2 +3@1 -8@2 +1@2"),
    ],
)
def test_known_symbols(name, expected):
    assert labels(name, abc(TUNE, key="G")) == expected


def test_linked_symbols_are_those_of_their_aspects():
    score = abc(TUNE, key="G")
    for one, other in combinations(ASPECTS, 2):
        linked = [label.split("@") for label in labels(f"{one}+{other}", score).split()]
        for name, own in zip((one, other), zip(*linked, strict=True), strict=True):
            assert list(own) == labels(name, score).split()[-len(own) :]


def test_a_performance_gives_the_written_rhythm():
    score = played([(0.01, 1.4, 60), (1.52, 0.3, 62), (1.98, 1.9, 64), (3.97, 1.02, 65)])
    assert labels("duration+position", score) == "3/2@0 1/2@3/2 2@2 1@0"


def test_names_as_people_type_them():
    assert viewpoint(" Scale degree, notes_on_beats").name == "beats+degree"
    with pytest.raises(UsageError, match="did you mean interval"):
        viewpoint("pitch+intervall")


def test_beats_need_bars():
    with pytest.raises(Undefined):
        labels("beats", abc("CDEF", metre="none"))
