"""N-grams of small tunes, counted by eye."""

import pytest

from musfeat.features.ngrams.grams import LineGrams
from musfeat.theory.lines import melody_line
from tests.scores import abc


def counted(viewpoint, body):
    grams = LineGrams(viewpoint)
    codes, counts = grams.count(melody_line(abc(body)))
    assert [grams.parse(grams.spell(code)) for code in codes] == codes.tolist()
    return dict(zip(map(grams.spell, codes), counts.tolist(), strict=True))


def test_all_runs_of_one_to_four_symbols_are_counted():
    assert counted("interval", "CDCD|CD2z|") == {
        "+2": 3,
        "-2": 2,
        "+2_-2": 2,
        "-2_+2": 2,
        "+2_-2_+2": 2,
        "-2_+2_-2": 1,
        "+2_-2_+2_-2": 1,
        "-2_+2_-2_+2": 1,
    }


@pytest.mark.parametrize(
    ("viewpoint", "body", "run"),
    [
        ("degree", "GECC|", "5_3_1_1"),
        ("duration-ratio", "C>DE2|", "1/3_4"),
        ("interval+duration-ratio", "G,C2C|", "+5@2_0@1/2"),
        ("duration+position", "C/D/E3|", "1/2@0_1/2@1/2_3@1"),
        ("articulation+position", "(CD).EF|", "slur@0_slur-end@1_staccato@2_plain@3"),
    ],
)
def test_each_viewpoint_names_its_runs(viewpoint, body, run):
    assert counted(viewpoint, body)[run] == 1
