"""Lines drawn from a texture."""

import pytest

from musfeat.melody.note_names import note_name
from musfeat.notes import UNSPELLED
from musfeat.theory.lines import bass_line, melody_line, voice_lines
from tests.scores import abc, played


def test_the_outer_lines_pass_over_what_moves_within_a_held_note():
    score = abc("V:1\ng2 e f|\nV:2\nC D E2|")
    assert melody_line(score).pitch.tolist() == [79, 76, 77]
    assert bass_line(score).pitch.tolist() == [60, 62, 64]
    assert [line.pitch.tolist() for line in voice_lines(score)] == [[79, 76, 77], [60, 62, 64]]


def test_a_spread_chord_is_one_note_and_legato_is_two():
    score = played([(0.003, 1, 60), (0.021, 1, 64), (0.04, 1.1, 72), (1.01, 1, 71)])
    assert melody_line(score).pitch.tolist() == [72, 71]


def test_a_note_lasts_through_the_rest_after_it():
    assert melody_line(abc("C z D/ z/ E|")).duration.tolist() == [2, 1, 1]


def test_beats_are_felt_beats_and_a_pickup_ends_its_bar():
    line = melody_line(abc("G|c2 d e3|", metre="6/8", unit="1/8"))
    assert line.beat == pytest.approx([8 / 3, 1, 5 / 3, 2])


def test_note_names():
    notes = [(60, 12), (59, -7), (66, 6), (70, UNSPELLED)]
    assert [note_name(*note) for note in notes] == ["B#3", "Cb4", "F#4", "Bb4"]


def test_an_accompaniment_between_short_melody_notes_is_not_the_melody():
    score = abc("[C,e]/ G,/ [E,g]/ G,/ [C,f]/ G,/ [E,d]|")
    assert melody_line(score).pitch.tolist() == [76, 79, 77, 74]


def test_an_unaccompanied_melody_keeps_its_leaps():
    assert len(melody_line(abc("e G, g G, f G, d2|"))) == 7
