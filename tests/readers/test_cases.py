"""Tiny scores in every format, one behaviour each, with notes that other readers confirmed."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from musfeat.piece import Document
from musfeat.readers import formats
from tests.readers.written import heard, measure, mei, musicxml, note, read

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_case(name):
    path, expected = CASES / name, EXPECTED[name]
    pieces = [path.read_bytes()]
    if formats.FORMATS[path.suffix].several:
        pieces = [excerpt.data for excerpt in formats.split(path.suffix, pieces[0])]
    score = formats.read(Document(path.suffix, pieces[0]))
    notes = np.column_stack([score.notes.onset, score.notes.duration, score.notes.pitch])
    assert len(pieces) == expected["pieces"]
    assert sorted(notes.round(6).tolist()) == sorted(expected["notes"]), expected["why"]


def test_every_case_has_an_expectation():
    assert {path.name for path in CASES.iterdir()} == {*EXPECTED, "expected.json"}


def tied(kind):
    return f'<notations><tied type="{kind}"/></notations>'


@pytest.mark.parametrize(
    ("suffix", "text", "expected"),
    [
        (
            ".xml",
            musicxml(
                note("F4", 1, "<accidental>sharp</accidental>" + tied("start"))
                + f"|{note('F4', 1, tied('continue'))}|{note('F4', 1, tied('stop'))}{note('F4')}"
            ),
            [(0, 3, 66), (3, 1, 65)],
        ),
        (".xml", musicxml(note("F4", 1, "<accidental>quarter-sharp</accidental>")), [(0, 1, 65)]),
        (".krn", "**kern\n[[4c\n0e\n4c]]\n*-", [(0, 10, 60), (1, 8, 64)]),
    ],
    ids=["tied accidental", "Turkish comma", "long kern tie"],
)
def test_further_cases(suffix, text, expected):
    assert heard(read(suffix, text).notes) == expected


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".abc", "X:1\nL:1/4\nK:C\nC[K:Xq]\nL:0\nD"),
        (".krn", "**kern\n4c\n1%999999e\n4d\n*-"),
        (".krn", "**kern\t**kern\n4c\te\n4d\t4r\n*-\t*-"),
    ],
    ids=["ABC fields", "endless note", "no duration"],
)
def test_one_bad_value_moves_no_other_note(suffix, text):
    piece = read(suffix, text)
    assert heard(piece.notes) == [(0, 1, 60), (1, 1, 62)]
    assert piece.notices


def test_each_strophe_of_a_kern_text_is_a_verse():
    rows = "**kern **text/* *^/* *S/1 *S/2/4c hel- good/4d -lo bye/* *v *v/*- *-"
    text = re.sub(r"(?<!S)/", "\n", rows).replace(" ", "\t")
    assert read(".krn", text).text == "hello\ngood bye"


def test_nested_mei_tuplets_given_by_attributes():
    events = (4, "i1"), (8, "m1 i2"), (8, "m1 m2"), (8, "m1 t2"), (4, "t1")
    layer = "".join(f'<note pname="c" oct="4" dur="{d}" tuplet="{t}"/>' for d, t in events)
    lengths = read(".mei", mei(measure(layer))).notes.duration * 9
    assert lengths.tolist() == pytest.approx([6, 2, 2, 2, 6])
