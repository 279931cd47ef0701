"""Humdrum kern, construct by construct, with answers worked out from its reference."""

import pytest
from pytest import approx

from musfeat import notes
from musfeat.errors import ReadError
from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.score import Dynamic, KeySignature, Metre, Tempo


def read(records):
    """With " / " between records and ", " between tokens."""
    text = records.replace(" / ", "\n").replace(", ", "\t")
    return formats.read(Document(".krn", text.encode()))


def melody(tokens):
    return read(" / ".join(["**kern", *tokens.split(), "*-"]))


def starts(score):
    return list(zip(score.notes.onset.round(6).tolist(), score.notes.pitch.tolist(), strict=True))


def test_pitches_are_spelt_in_full_whatever_the_key():
    score = melody("*k[f#] 4CC 4B 4c 4ccc 4f 4f# 4g- 4e-- 4c## 4bn 4B#")
    assert score.notes.pitch.tolist() == [36, 59, 60, 84, 65, 66, 66, 62, 62, 71, 60]
    assert score.notes.fifths.tolist()[4:7] == [-1, 6, -6]


def test_transposing_instruments_are_written_as_they_sound():
    assert melody("*ITrd1c2 4c").notes.pitch.tolist() == [60]


def test_long_dotted_and_rational_durations():
    score = melody("000c 00c 0c 0.c 1c 4..c 12c 3%2c 40%3c 2%3.c c8")
    assert score.notes.duration == approx([32, 16, 8, 12, 4, 1.75, 1 / 3, 8 / 3, 0.3, 9, 0.5])


def test_ties_rests_and_graces():
    score = melody("[4c 4c_ 4c] 4r 4ddr 2ryy 8qd eQ 4c")
    assert starts(score) == [(0, 60), (7, 60)]
    assert score.notes.duration.tolist() == [3, 1]
    assert score.graces.onset.tolist() == [7, 7]
    assert not score.notices


def test_a_chord_shares_a_duration_that_is_written_once():
    assert read("**kern / 2c e 4g b / *-").notes.duration.tolist() == [2, 2, 1, 1]


def test_signs_between_the_letters_of_a_pitch():
    assert melody("4f^fT").notes.pitch.tolist() == [77]


def test_nested_splits_and_a_join_of_three():
    score = read(
        "**kern, **kern / *^, * / *, *^, * / 2C, 4E, 4G, 2c / ., 4F, 4A, . / *v, *v, *v, * / "
        "4D, 4d / *-, *-"
    )
    assert starts(score) == [(0, 48), (0, 52), (0, 55), (0, 60), (1, 53), (1, 57), (2, 50), (2, 62)]
    assert score.notes.part.tolist() == [1, 1, 1, 0, 1, 1, 1, 0]
    assert len(score.lines) == 4


def test_exchanged_added_and_ended_spines():
    score = read(
        "**kern, **text, **kern / 4C, la, 4c / *x, *, *x / 4d, ., 4D / *, *-, *+ / *, *, **kern / "
        "4e, 4E, 4g / *-, *, * / 4F, 4a / *-, *-"
    )
    by_part = [score.notes.pitch[score.notes.part == part].tolist() for part in range(3)]
    assert by_part == [[67, 69], [60, 62, 64], [48, 50, 52, 53]]
    assert not score.notices


def test_other_spines_hold_no_notes():
    score = read(
        "**recip, **kern, **dynam, **text, **text, **harm / 4, 4c, p, Ky-, a, V7d / "
        "!, !bad, !, !, !, ! / 8, 4d, <, -ri-, b, . / 8, ., f, ., ., . / 4, 4e, ., -e, c, 4a / "
        "*-, *-, *-, *-, *-, *-"
    )
    assert starts(score) == [(0, 60), (1, 62), (2, 64)]
    assert score.dynamics == [Dynamic(0, 0, "p"), Dynamic(1, 0, "crescendo"), Dynamic(1.5, 0, "f")]
    assert score.text == "Kyrie\na b c"
    assert not score.notices


def test_bars_metres_keys_and_tempi():
    score = melody("*k[b-] *d: *M3/4 *MM90 4c =1 2.c =2:|! *M3/0 *k[] *G:mix 0c ==")
    assert score.bars.number.tolist() == [0, 1, 2]
    assert score.position_in_bar.tolist() == [2, 0, 0]
    assert score.metres == [Metre(0, 3, 4), Metre(4, 6, 1)]
    assert score.keys == [KeySignature(0, -1, "minor"), KeySignature(4, 0, "mixolydian")]
    assert score.tempi == [Tempo(0, 90)]


def test_marks():
    marks = melody("(4c'L 4dT/ 4e;)J 4f^").notes.marks.tolist()
    opening, closing = notes.SLUR_START | notes.STACCATO, notes.FERMATA | notes.SLUR_STOP
    assert marks == [opening, notes.TRILL, closing, notes.ACCENT]


def test_a_piano_is_one_part_and_a_drum_has_no_pitch():
    score = read(
        "**kern, **kern, **kern, **kern / *clefX, *Ipiano, *Ipiano, *Ivioln / 4e, 4C, 4c, 4g / "
        "*-, *-, *-, *-"
    )
    assert [part.program for part in score.parts] == [40, 0, None]
    assert score.notes.part.tolist() == [1, 1, 0]
    assert score.drums.pitch.tolist() == [notes.SNARE_DRUM]


PIECE = "!!!COM: Fauré\n!!!OTL@@FR: {}\n**kern\n4c\n*-\n!!!ENC: Jo Doe\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_reference_records_of_joined_files_however_they_are_saved(encoding, line_end):
    text = (PIECE.format("Un") + PIECE.format("Deux")).replace("\n", line_end)
    excerpts = formats.split(".krn", text.encode(encoding))
    scores = [formats.read(Document(".krn", each.data)) for each in excerpts]
    assert [(s.title, s.fields["composer"], s.encoder, s.notices) for s in scores] == [
        (title, "Fauré", "Jo Doe", []) for title in ("Un", "Deux")
    ]
    assert [each.line_shift for each in excerpts] == [0, 6]


@pytest.mark.parametrize(
    ("records", "said", "line"),
    [
        ("**kern / 4c / d / *-", "no duration", 3),
        ("**kern / 4c / 4h / *-", "no pitch", 3),
        ("**kern / 4c4e / *-", "two pitches", 2),
        ("**kern, **kern / 2c, 4e / 4d, 4f / *-, *-", "durations disagree", 3),
        ("**kern / 4c / *- / 4d", "after the end", 4),
        ("**kern / 4c", "cut short", 0),
        ("**kern / 4c / 4cccccccc / *-", "outside the range", 0),
    ],
)
def test_what_is_passed_over_is_reported(records, said, line):
    (notice,) = read(records).notices
    assert said in notice.text
    assert notice.line == line


@pytest.mark.parametrize(
    ("records", "said", "line"),
    [
        ("**kern, **kern / 4c, 4e / 4c / *-, *-", "1 tokens for 2 spines", 3),
        ("**kern  **kern / 4c  4e", "tabs", 1),
        ("**mens / sc / *-", "no \\*\\*kern spine", 0),
        ("**kern / c / *-", "has a duration", 0),
        ("**kern / 1%40000c / 1%40000c / *-", "longer than", 3),
        (", ".join(["**kern"] * 1001), "1,000 spines", 1),
        ("!" * 2**24 + " / **kern", "16 MB", 0),
    ],
    ids=lambda value: str(value)[:12],
)
def test_refusals(records, said, line):
    with pytest.raises(ReadError, match=said) as caught:
        read(records)
    assert caught.value.line == line
