"""Features of the chord symbols in a lead sheet."""

import pytest

from musfeat.features.catalogue import DEFAULT_SETS, in_set
from tests.features.editions import row
from tests.scores import abc

FEATURES = {feature.name: feature for feature in in_set("chord_symbols")}
SHEET = '"C"CEGE|"C"CD"Dm7"FA|"D7/F#"D2"G7"G2|"N.C."B4|"C"c4|'


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ("symbol_numerals.major_I", 10 / 16),
        ("symbol_numerals.major_V7/V", 2 / 16),
        ("symbol_functions.subdominant", 2 / 16),
        ("symbol_kinds.dominant", 4 / 16),
        ("symbol_root_progressions.P4", 2 / 3),
        ("slash_chord_fraction", 1 / 5),
        ("symbols_per_bar", 1),
        ("notes_outside_symbols", 1 / 11),
    ],
)
def test_known_answers(column, expected):
    name = column.partition(".")[0]
    values = row(abc(SHEET), ("chord_symbols",))[0][name]
    assert values[FEATURES[name].columns.index(column)] == pytest.approx(expected)


def test_progressions_are_named_by_numeral():
    feature = FEATURES["symbol_progression"]
    names = set(map(feature.vocabulary.spell, feature(abc(SHEET))[0]))
    assert {"ii7_V7/V_V7_I", "I"} <= names
    assert "I_I" not in names


def test_without_symbols_all_are_missing_and_none_is_a_default():
    _, reasons = row(abc("CDEF|G4"), ("chord_symbols",))
    assert {why.reason for why in reasons.values()} == {"no chord symbols"}
    assert reasons.keys() == FEATURES.keys()
    assert "chord_symbols" not in DEFAULT_SETS["score"]
