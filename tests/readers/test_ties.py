"""Ties across a gap, and ties around a whole chord."""

import pytest

from tests.readers.written import heard, measure, mei, read


def kern(records):
    return heard(read(".krn", "\n".join(["**kern", *records.split(","), "*-"])).notes)


def abc(music):
    return heard(read(".abc", f"X:1\nL:1/4\nK:C\n{music}").notes)


def test_an_arpeggio_tied_into_a_chord():
    expected = [(0, 4, 61), (1, 3, 64)]
    assert kern("[4c#,[4e,=,2c#] 2e]") == abc("^C-E-|[CE]2|") == expected
    first = (
        '<note xml:id="a" pname="c" accid="s" oct="4" dur="4"/><note pname="e" oct="4" tie="i"/>'
    )
    chord = '<chord dur="2"><note xml:id="b" pname="c" oct="4"/><note pname="e" oct="4"/></chord>'
    text = mei(measure(first, controls='<tie startid="#a" endid="#b"/>') + measure(chord))
    assert heard(read(".mei", text).notes) == expected


@pytest.mark.parametrize(
    "records",
    ["[4c,4c,4c]", "[4c,4d,=:|!,4c]", "[4c,0d,4c]"],
    ids=["struck again", "second ending", "too far"],
)
def test_gaps_that_a_tie_does_not_cross(records):
    assert kern(records)[0] == (0, 1, 60)


def test_abc_ties_typed_for_slurs_join_nothing():
    assert abc("C-D E-C|C-D-C2|") == [(n, 1, p) for n, p in enumerate([60, 62, 64, 60, 60, 62])] + [
        (6, 2, 60)
    ]


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ("[4c 4e 4g,4c 4e 4g]", [(0, 2, 60), (0, 2, 64), (0, 2, 67)]),
        ("[4c 4e,4c 4e_,4c 4e]", [(0, 3, 60), (0, 3, 64)]),
        ("[4c 4e,4e 4c]", [(0, 2, 60), (0, 1, 64), (1, 1, 64)]),
    ],
)
def test_an_old_kern_tie_brackets_the_whole_chord(records, expected):
    assert kern(records) == expected
