"""Telling how a piece is encoded."""

import pytest

from musfeat.features.reencoding import REENCODERS, one_midi_track, padded_pickup, played_timing
from musfeat.features.traits import NAMES, traits
from musfeat.piece import Piece
from tests.features.test_catalogue import BUNDLED, read
from tests.scores import abc, played

PLAIN = {
    "timing": "quantised",
    "voices": "separate",
    "repeats": "once",
    "pickup": "unpadded",
    "spelling": "spelled",
}
CHANGES = {
    "one MIDI track": {"voices": "merged", "spelling": "unspelled"},
    "merged voices": {"voices": "merged"},
    "repeats played": {"repeats": "written-out"},
    "padded pickup": {"pickup": "padded"},
    "played timing": {"timing": "played", "voices": "merged", "spelling": "unspelled"},
}


@pytest.mark.parametrize("name", REENCODERS)
def test_each_reencoder_changes_its_own_traits(name):
    chorale = read(BUNDLED / "bach/bwv269.mxl")
    assert traits(chorale) == PLAIN and tuple(PLAIN) == NAMES["score"]
    assert traits(REENCODERS[name](chorale)) == PLAIN | CHANGES[name]


def test_a_tune_has_no_voices_to_merge_and_its_played_repeats_are_heard():
    tune = read(BUNDLED / "ryansMammoth/7thRegimentReel.abc")
    assert traits(played_timing(tune))["voices"] == "separate"
    assert traits(played_timing(REENCODERS["repeats played"](tune)))["repeats"] == "written-out"


def test_padding_a_pickup_keeps_the_places_in_the_bar():
    tune = abc("G|cdef|g4|")
    assert padded_pickup(tune).notes.onset[0] == 3
    assert padded_pickup(tune).position_in_bar.tolist() == tune.position_in_bar.tolist()


def test_tuplets_and_rounding_to_ticks_are_not_a_performance():
    assert not one_midi_track(abc("(5:4:5C/4D/4E/4F/4G/4 " * 12)).played
    assert not one_midi_track(abc("(3C/D/E/ (7:4:7C/4D/4E/4F/4G/4A/4B/4 CD|" * 8)).played


def test_what_has_no_notes_has_no_traits():
    assert traits(played([])) == traits(Piece(format="text", text="la")) == {}


def test_a_phrase_and_its_answer_are_no_written_out_repeat():
    phrase = "L:1/8\nGABd eged|BdAc BGEF|DGBG cAdc|BGAF "
    once, twice = (phrase + "GBdg|" + phrase[6:] + end for end in ("GBAG|", "GBdg|"))
    assert traits(abc(once))["repeats"] == "once"
    assert traits(abc(twice))["repeats"] == "written-out"
