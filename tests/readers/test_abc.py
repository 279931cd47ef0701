"""ABC, construct by construct, with answers worked out from the 2.1 standard."""

import pytest
from pytest import approx

from musfeat import notes
from musfeat.errors import ReadError
from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.score import Dynamic, KeySignature, Metre, Part, Tempo


def read(text):
    return formats.read(Document(".abc", text.encode()))


def tune(body, key="C", header="M:4/4\nL:1/4"):
    return read(f"X:1\nT:Tune\n{header}\nK:{key}\n{body}\n")


def timed(score):
    columns = score.notes.onset, score.notes.duration, score.notes.pitch
    return list(zip(*(column.round(6).tolist() for column in columns), strict=True))


def book(data):
    return [formats.read(Document(".abc", each.data)) for each in formats.split(".abc", data)]


@pytest.mark.parametrize(
    ("key", "body", "pitches"),
    [
        ("C", "C,, C c c' C' c,", [36, 60, 72, 84, 72, 60]),
        ("C", "^^C | __D | ^E | _C", [62, 60, 65, 59]),
        ("C", "^F F f | F", [66, 66, 78, 65]),
        ("G", "=F F | F", [65, 65, 66]),
        ("C", "^F\nF | F", [66, 66, 65]),
        ("C", "{^f}g f", [79, 78]),
        ("C", "%%propagate-accidentals octave\n^F F f", [66, 66, 77]),
        ("C", "I:propagate-accidentals not\n^F F", [66, 65]),
        ("Ador", "F C", [66, 60]),
        ("D MIXOLYDIAN", "F C", [66, 60]),
        ("F#m", "F C G D", [66, 61, 68, 62]),
        ("Bb minor", "G C", [66, 60]),
        ("Cb", "F", [64]),
        ("D Phr ^f", "F E B", [66, 63, 70]),
        ("D =c", "F C", [66, 60]),
        ("D exp _b _e ^f", "B E F C", [70, 63, 66, 60]),
        ("Hp", "f c g", [78, 73, 79]),
        ("none", "F", [65]),
        ("", "F", [65]),
        ("Es", "E A D", [63, 68, 62]),
        ("G clef=bass", "F [K:clef=treble] F", [66, 66]),
        ("C treble-8", "c", [60]),
        ("C octave=-1", "c", [60]),
        ("C transpose=-2", "c", [70]),
        ("C", "F [K:G] F |\nK:F\nF B", [65, 66, 65, 70]),
        ("C", '"Am"A "^Fine"B !coda!c +trill+d [r:a bad edge] y `e % fade', [69, 71, 72, 74, 76]),
        ("C", "“Am”a’ „G“B |", [93, 71]),
        ("C", "m: ~n2 = (3o/n/m/ n\n~A2 |", [69]),
        ("C", "A B|!c d|!\ne$f|", [69, 71, 72, 74, 76, 77]),
        ("C", "A |\n%%begintext\nbad | cage\n%%endtext\ns:!f! * |\nB |", [69, 71]),
        ("C", "|:A|1B:|2c||[1,3d::[2-4e|]", [69, 71, 72, 74, 76]),
    ],
)
def test_pitches(key, body, pitches):
    score = tune(body, key)
    assert score.notes.pitch.tolist() == pitches
    assert not score.notices


@pytest.mark.parametrize(
    ("body", "durations"),
    [
        ("A2 A/ A// A3/2 A/4 A3/", [2, 1 / 2, 1 / 4, 3 / 2, 1 / 4, 3 / 2]),
        ("A>B A<B A>>B A<<<B", [3 / 2, 1 / 2, 1 / 2, 3 / 2, 7 / 4, 1 / 4, 1 / 8, 15 / 8]),
        ("(A>)B A{g}<B z>A", [3 / 2, 1 / 2, 1 / 2, 3 / 2, 1 / 2]),
        ("[CE]>[DF]", [3 / 2, 3 / 2, 1 / 2, 1 / 2]),
        ("(3ABc d", [2 / 3] * 3 + [1]),
        ("(2AB (4ABcd", [3 / 2] * 2 + [3 / 4] * 4),
        ("(5ABcde", [2 / 5] * 5),
        ("[M:6/8] (5ABcde", [3 / 5] * 5),
        ("[M:3/4] (5ABcde", [2 / 5] * 5),
        ("(3:2:2A2B c (3::2A2B", [4 / 3, 2 / 3, 1, 4 / 3, 2 / 3]),
        ("(3zA{g}[Bd] c", [2 / 3] * 3 + [1]),
        ("(3A>Bc", [1, 1 / 3, 2 / 3]),
        ("(3:2:5A2 (3Bcd e2", [4 / 3, 4 / 9, 4 / 9, 4 / 9, 4 / 3]),
        ("(3A2B (3cde", [4 / 3] + [2 / 3] * 4),
        ("[C2E2]3 +CE+2", [6, 6, 2, 2]),
        ("A [L:1/8] A\nL:1/16\nA", [1, 1 / 2, 1 / 4]),
        ("A2-A-|A A", [4, 1]),
        ("A-B A-z A", [1, 1, 1, 1]),
        ("[C-E][CE] [CE]-[CG]", [2, 1, 1, 2, 1, 1]),
    ],
)
def test_durations(body, durations):
    score = tune(body)
    assert score.notes.duration == approx(durations)
    assert not score.notices


@pytest.mark.parametrize(
    ("header", "unit"),
    [("", 1 / 2), ("M:2/4", 1 / 4), ("M:3/4", 1 / 2), ("M:C|", 1 / 2), ("M:none", 1 / 2)],
)
def test_missing_length_follows_from_the_header_metre(header, unit):
    assert tune("A [M:3/8] A", header=header).notes.duration.tolist() == [unit, unit]


def test_every_kind_of_rest_takes_its_time():
    score = tune("z x/ z/ z A | Z2 | X | A")
    assert score.notes.onset.tolist() == [3, 16]
    assert score.bars.onset.tolist() == [0, 4, 8, 12, 16]


def test_a_tie_carries_its_accidental_to_one_note():
    assert timed(tune("^F4-|F F")) == [(0, 5, 66), (5, 1, 65)]


def test_a_chord_lasts_as_long_as_its_first_note():
    assert timed(tune("[CE2] G")) == [(0, 1, 60), (0, 1, 64), (1, 1, 67)]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("c4 & E4 & C4 | d4", [(0, 4, 60), (0, 4, 64), (0, 4, 72), (4, 4, 74)]),
        ("c4- & C4- | c4 & C4 |", [(0, 8, 60), (0, 8, 72)]),
        (
            "c4 | d4 |\n&& C4 | D4 | e4",
            [(0, 4, 60), (0, 4, 72), (4, 4, 62), (4, 4, 74), (8, 4, 76)],
        ),
        (
            "z2 (& c2 | c2 & C2 | D2 &) e2",
            [(2, 2, 60), (2, 2, 72), (4, 2, 62), (4, 2, 72), (6, 2, 76)],
        ),
    ],
)
def test_overlays(body, expected):
    score = tune(body)
    assert timed(score) == expected
    assert len(score.parts) == 1 < len(score.lines)


def test_voices_keep_their_own_time_key_and_accidentals():
    header = 'L:1/4\nV:S name="Flute"\nV:B clef=bass\n%%MIDI voice B instrument=43'
    score = tune("[V:S] ^c [K:G] F |\n[V:B] C F |\nV:S\nF |\nV:B\nF |", header=header)
    assert score.notes.pitch.tolist() == [60, 73, 65, 66, 65, 66]
    assert score.notes.part.tolist() == [1, 0, 1, 0, 1, 0]
    assert score.parts == [Part("Flute", 73), Part("", 42)]


def test_percussion_and_graces_are_kept_apart():
    score = tune("V:1\n{/ga}B\nV:2 clef=perc\nD,,")
    assert [each.pitch.tolist() for each in (score.notes, score.graces, score.drums)] == [
        [71],
        [79, 81],
        [38],
    ]


def test_marks_spelling_and_dynamics():
    score = tune("!p!.^F (T_G !fermata!A) WB", header="L:1/4\nU:W = !tenuto!")
    slurred = [notes.TRILL | notes.SLUR_START, notes.FERMATA | notes.SLUR_STOP]
    assert score.notes.marks.tolist() == [notes.STACCATO, *slurred, notes.TENUTO]
    assert score.notes.fifths.tolist() == [6, -6, 3, 5]
    assert score.dynamics == [Dynamic(0, 0, "p")]


def test_metres_keys_and_tempi():
    header = 'M:(2+3)/8\nL:1/8\nQ:"Lively" 3/8=40'
    score = tune("A5 | [M:C|] [K:Gm] [Q:1/2=50] A8 |", "Edor", header)
    assert score.metres == [Metre(0, 5, 8), Metre(2.5, 2, 2)]
    assert score.keys == [KeySignature(0, 2, "dorian"), KeySignature(2.5, -2, "minor")]
    assert score.tempi == [Tempo(0, 60), Tempo(2.5, 100)]


def test_pickups_and_lines_without_a_closing_bar():
    score = tune("A | B4 | c2 d2\ne2\nf :| g | a4")
    assert score.bars.onset.tolist() == [0, 1, 5, 9, 12, 13]
    assert score.bars.number.tolist() == [0, 1, 2, 3, 3, 4]
    assert score.position_in_bar.tolist() == [3, 0, 0, 2, 0, 2, 3, 0]


def test_lyrics():
    score = tune('A B z c | d e f g | a4 |\nw:Hel-lo_ * of~a | day\nw:two\n+:more\nW:Last \\"uber')
    first_verse = [(s.onset, s.text) for s in score.syllables if s.verse == 0]
    assert first_verse == [(0, "Hel"), (1, "lo"), (5, "of a"), (8, "day")]
    assert score.text == "Hello of a day\ntwo more\nLast über"


def test_header_fields():
    header = "T:Other\nC:Andr\\'e &amp; co % who?\nR:reel\nH:Long\n+:ago\nZ:Transcribed by Jo, 1999"
    score = tune("A", header=header)
    wanted = {"title": "Tune", "composer": "André & co", "R": "reel", "H": "Long ago"}
    assert wanted.items() <= score.fields.items()
    assert score.encoder == "Jo"


BOOK = """%abc-2.1
L:1/4
R:air

Some words about a bad cage.

X:1
T:Première
K:G
F G |

A note between tunes.

X:1
T:Second
L:1/8
R:reel
K:C
F G |

T:Third, with no number
K:F
B |
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_book_however_it_is_saved(encoding, line_end):
    scores = book(BOOK.replace("\n", line_end).encode(encoding))
    assert [(s.title, s.fields["R"], timed(s)[0], s.notices) for s in scores] == [
        ("Première", "air", (0, 1, 66), []),
        ("Second", "reel", (0, 0.5, 65), []),
        ("Third, with no number", "air", (0, 1, 70), []),
    ]


def test_an_error_gives_the_line_in_the_book():
    second = formats.split(".abc", BOOK.replace("K:C", "K:Hmaj").encode())[1]
    with pytest.raises(ReadError, match="K:Hmaj is not a key") as caught:
        formats.read(Document(".abc", second.data))
    assert BOOK.split("\n")[caught.value.line + second.line_shift - 1] == "K:C"


def test_a_double_spaced_tune_ends_at_a_wider_gap():
    score = read("X:1\n\nK:G\n\nF G |\n\nA B\n\nc |\n\n\n\nA bad face")
    assert score.notes.pitch.tolist() == [66, 67, 69, 71, 72]


def test_notes_alone_are_a_tune_but_other_text_is_not():
    assert len(read("CDEF|G4|").notes) == 5
    with pytest.raises(ReadError, match="no music"):
        read("<html><title>404 | Page not found</title>")


def test_tunes_saved_from_mail():
    assert tune("f=3DB|", "F").notes.pitch.tolist() == [77, 71]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("A ^ B |", "'^'"),
        ("A0 B |", "'A0'"),
        ("A2>B |", "unequal length"),
        ("(3ABc>d |", "unequal length"),
        ("A B rit |", "'r'"),
        ("A B!cd!e |", "'!cd!'"),
        ("k:G", "write K:"),
        ("m: Q = abcd\nQ |", "macro"),
        ("Play this slowly", "for text"),
    ],
)
def test_what_is_passed_over_is_reported_with_its_line(line, said):
    notice = tune(f"C4 |\n{line}").notices[0]
    assert said in notice.text
    assert notice.line == 7


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("", "no music"),
        ("L:0\nA", "not a note length"),
        ("Z9999 " * 99, "longer than"),
        ("".join(f"[V:{n}]A" for n in range(201)), "200 voices"),
        ("A" * 2**21, "2 MB"),
    ],
    ids=lambda value: value[:12],
)
def test_refusals(body, said):
    with pytest.raises(ReadError, match=said):
        tune(body)


@pytest.mark.parametrize(
    ("header", "tunes", "said"), [(0, 200_001, "200,000 pieces"), (10_000, 10_000, "header")]
)
def test_refusals_of_a_book(header, tunes, said):
    with pytest.raises(ReadError, match=said):
        formats.split(".abc", b"N:note\n" * header + b"X:1\n" * tunes)


def test_surplus_syllables_stay_in_order():
    document = Document(".abc", b"X:1\nK:C\nCD|\nw:ring mer-ri-ly")
    assert formats.read(document).text == "ring merrily"
