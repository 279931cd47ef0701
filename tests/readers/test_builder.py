"""What the score readers share: ties, voices, bars and credits."""

import pytest

from musfeat.notes import TIED
from musfeat.readers.builder import ScoreBuilder
from musfeat.readers.credits import encoder_name
from musfeat.readers.marks import TIE_START, TIE_STOP
from musfeat.score import Metre, Part


def built(*notes, metres=()):
    """From onset, duration, part, voice and marks, all on middle C."""
    builder = ScoreBuilder("test")
    builder.parts, builder.metres = [Part(), Part()], list(metres)
    builder.notes = [(on, length, 60, 0, p, v, 64, marks) for on, length, p, v, marks in notes]
    return builder.build()


def test_a_tie_crosses_voices_but_not_parts():
    notes = built((0, 1, 0, 0, TIE_START), (1, 2, 1, 0, TIE_STOP), (1, 1, 0, 5, TIE_STOP)).notes
    assert notes.duration.tolist() == [2, 2]
    assert notes.marks.tolist() == [TIED, 0]


def test_a_tie_with_one_end_leaves_no_trace():
    assert built((0, 1, 0, 0, TIE_STOP)).notes.marks.tolist() == [0]


def test_voices_are_numbered_through_the_score():
    notes = built((0, 1, 1, 0, 0), (0, 1, 0, 7, 0), (0, 1, 0, 3, 0)).notes
    assert (notes.part.tolist(), notes.voice.tolist()) == ([0, 0, 1], [0, 1, 2])
    assert notes.order.tolist() == [2, 1, 0]


def test_equal_times_are_equal_floats():
    first, second = built((sum([0.1] * 30), 1, 0, 0, 0), (3, 1, 1, 0, 0)).notes.onset
    assert first == second


def test_without_bar_lines_bars_follow_the_metres():
    score = built((0, 10, 0, 0, 0), metres=[Metre(0, 3, 4), Metre(6, 2, 4)])
    assert score.bars.onset.tolist() == [0, 3, 6, 8]


@pytest.mark.parametrize(
    ("credit", "name"),
    [
        ("Contributed 20000424 by Jo Doe jo@example.org", "Jo Doe"),
        ("transcribed by Jo Doe, March 3rd 1998", "Jo Doe"),
        ("<jo@example.org>", "jo@example.org"),
    ],
)
def test_an_encoder_is_named_without_what_changes_from_piece_to_piece(credit, name):
    assert encoder_name(credit) == name
