"""Tiny scores in every format, one behaviour each, with notes that other readers confirmed."""

import json
from pathlib import Path

import numpy as np
import pytest

from musfeat.piece import Document
from musfeat.readers import formats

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
