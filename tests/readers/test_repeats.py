"""Playing out repeats, endings and jumps. Each bar is one whole note, named by its letter."""

import random

import numpy as np
import pytest

from musfeat.errors import ReadError
from musfeat.readers.builder import ScoreBuilder
from musfeat.readers.repeats import play_repeats
from musfeat.repeat_signs import Ending, Jump, Marker, RepeatEnd
from tests.readers.written import attributes, heard, mei, musicxml, note, read


def letters(score):
    return "".join("C D EF G A B"[pitch % 12] for pitch in play_repeats(score).notes.pitch)


def abc(music, header=""):
    return read(".abc", f"X:1\nM:4/4\nL:1/1\n{header}K:C\n{music}")


@pytest.mark.parametrize(
    ("music", "played"),
    [
        ("C|D:|E|]", "CDCDE"),
        ("C|:D::E:|", "CDDEE"),
        ("C:|D:|", "CCDD"),
        ("C:|D||E:|", "CCDEE"),
        ("|:C::|", "CCC"),
        ("|:C[|]:|D: |", "CCDD"),
        ("|:C|1D|E:|2F||G|]", "CDECFG"),
        ("|:C|[1D:|E|]", "CDCE"),
        ("|:C|1,3D:|2E:|4F|]", "CDCECDCF"),
        ("|:C|1D:|2E||F|1G:|2A|]", "CDCEFGFA"),
        ("|:C|:D:|E:|", "CDDECDDE"),
        ("|:C!fine!:|:D!D.C.!:|", "CCDDC"),
        ('|:C|1D:|2"Fine"E||"^D.C. al Fine"F|]', "CDCEFCE"),
        ("C|SD|E!D.S.!|]", "CDEDE"),
        ("C|!segno!D!dacoda!|E!D.S.alcoda!||!coda!|:F:|", "CDEDFF"),
        ("C O|D!D.C.!||OE|]", "CDCE"),
        ("C!fine!|D!D.C.!||E|]", "CDCE"),
        ("C|D!D.S.!|E|]", "CDE"),
        ("|:C|1D:|2E!D.C.!||[3F|]", "CDCECF"),
    ],
)
def test_abc(music, played):
    assert letters(abc(music)) == played


@pytest.mark.parametrize(
    ("order", "played"),
    [("ABA", "GCCDCC"), ("B(AB)2", "GDCCDCCD"), ("A2.B", "GCCCCD"), ("Play twice", "GCCD")],
)
def test_abc_order_of_parts(order, played):
    assert letters(abc("G|\nP:A\n|:C:|\nP:B\nD|]", f"P:{order}\n")) == played


@pytest.mark.parametrize(
    ("first", "played"), [("*", "CDCE"), ("*>norep[A,A2],*>[A,A1,A,A2,A,A2]", "CDCECE")]
)
def test_kern_labels_and_expansion_lists(first, played):
    lines = [
        *first.replace("],", "] ").split(),
        "*>A",
        "1c",
        "=",
        "*>A1",
        "1d",
        "=:|!",
        "*>A2",
        "1e",
    ]
    assert letters(read(".krn", "\n".join(["**kern", *lines, "*-"]))) == played


def bar_line(side, inside):
    return f'<barline location="{side}">{inside}</barline>'


def words(text):
    return f"<direction><direction-type><words>{text}</words></direction-type></direction>"


C, D, E, F = (note(f"{name}4", 2) for name in "CDEF")
BACK = bar_line("right", '<repeat direction="backward"/>')
FIRST, SECOND = (bar_line("left", f'<ending number="{n}" type="start"/>') for n in "12")
XML_ENDINGS = f"{C}|{FIRST}{D}|{E}{BACK}|{SECOND}{F}"
XML_DA_CAPO = f"{C}{words('Fine')}|{words('D.C. al Fine')}{D}"


@pytest.mark.parametrize(
    ("bars", "played"),
    [
        (XML_ENDINGS, "CDECF"),
        (XML_DA_CAPO, "CDC"),
        (C + BACK.replace("/>", ' times="3"/>'), "CCC"),
        (
            f'{C}|<sound segno="a"/>{D}<sound tocoda="b"/>|<sound dalsegno="a"/>{E}'
            f'|<sound coda="b"/>{F}',
            "CDEDF",
        ),
    ],
    ids=range(4),
)
def test_musicxml(bars, played):
    assert letters(read(".xml", musicxml(attributes() + bars))) == played


def test_through_music21():
    assert letters(read(".xml", musicxml(attributes() + XML_DA_CAPO), "music21")) == "CDC"
    stop = '<ending number="1" type="stop"/><repeat'
    bars = XML_ENDINGS.replace("<repeat", stop) + bar_line(
        "right", '<ending number="2" type="stop"/>'
    )
    assert letters(read(".xml", musicxml(attributes() + bars), "music21")) == "CDECF"


def mei_bar(name, line="", more=""):
    layer = f'<layer><note pname="{name}" oct="4" dur="2"/></layer>'
    return f'<measure right="{line}"><staff n="1">{layer}</staff>{more}</measure>'


MEI_ENDINGS = (
    f'<section xml:id="a">{mei_bar("c")}</section><ending xml:id="b" n="1">'
    f'{mei_bar("d", "rptend")}</ending><ending xml:id="c" n="2">{mei_bar("e")}</ending>'
)


@pytest.mark.parametrize(
    ("section", "played"),
    [
        (MEI_ENDINGS, "CDCE"),
        ('<expansion plist="#a #b #a #c #a"/>' + MEI_ENDINGS, "CDCEC"),
        (
            mei_bar("c", more="<dir>Fine</dir>") + mei_bar("d", more='<repeatMark func="daCapo"/>'),
            "CDC",
        ),
    ],
    ids=range(3),
)
def test_mei(section, played):
    assert letters(read(".mei", mei(section))) == played


def test_all_else_follows_the_notes():
    signs = '"G"!f!C/|[M:2/4][K:G][Q:1/4=60]{A}D/'
    written = abc(f"[Q:1/4=90]G/4|:{signs}:|\nw:a b c")
    played = play_repeats(written)
    assert heard(played.notes) == [(0, 1, 67), (1, 2, 60), (3, 2, 62), (5, 2, 60), (7, 2, 62)]
    assert (played.length, played.graces.onset.tolist()) == (9, [3, 7])
    assert played.metres == [(0, 4, 4), (3, 2, 4), (5, 4, 4), (7, 2, 4)]
    assert [key.sharps for key in played.keys] == [0, 1, 0, 1]
    assert played.tempi == [(0, 90), (3, 60), (5, 90), (7, 60)]
    assert [sign.onset for sign in played.dynamics + played.chord_symbols] == [1, 5, 1, 5]
    assert [syllable.text for syllable in played.syllables] == list("abcbc")
    assert played.bars.number.tolist() == written.bars.number[[0, 1, 2, 1, 2]].tolist()
    assert (played.text, bool(played.repeats), written.length) == (written.text, False, 5)


@pytest.mark.parametrize(
    ("music", "durations"),
    [("|:C-|1C:|2C|]", [8, 8]), ("|:C-|1C:|2D|]", [8, 4, 4]), ("C-|:C|D:|", [8, 4, 4, 4])],
)
def test_ties_at_a_repeat(music, durations):
    assert play_repeats(abc(music)).notes.duration.tolist() == durations


def test_a_score_without_repeats_is_returned_as_it_is():
    score = abc("C|D|]")
    assert play_repeats(score) is score


def test_repeats_that_multiply_are_refused():
    with pytest.raises(ReadError, match="too many"):
        play_repeats(abc("|:C" * 40 + "D:|" * 40))


def test_any_signs_give_a_sound_score():
    choose = random.Random(0)

    def onsets():
        return [float(choose.randrange(9)) for _ in range(choose.randrange(4))]

    for _ in range(300):
        builder = ScoreBuilder("test")
        builder.notes = [(n, 1.0, 60 + n, 0, 0, 0, 64, 0) for n in range(8)]
        signs = builder.repeats
        signs.starts, signs.ends = onsets(), [RepeatEnd(at) for at in onsets()]
        signs.endings = [Ending(at, at + 1, (choose.randint(1, 3),)) for at in onsets() if at < 8]
        labels = "segno", "coda", "to coda", "fine", "start"
        signs.markers = [Marker(at, choose.choice(labels)) for at in onsets()]
        signs.jumps = [
            Jump(at, choose.choice(["start", "segno"]), with_repeats=choose.random() < 0.5)
            for at in onsets()
        ]
        played = play_repeats(builder.build())
        assert np.array_equal(played.notes.onset, np.arange(played.length)), signs


@pytest.mark.parametrize(
    ("music", "lengths"),
    [
        ("|:C|D|C-:|E|]", [4, 4, 8, 4, 4, 4]),
        ("|:C-|1D:|2C|]", [4, 4, 8]),
        ("C-|:C|C:|", [8, 4, 4, 4]),
    ],
    ids=["back to the start", "into the second ending only", "into the repeat only"],
)
def test_a_tie_leads_to_the_note_that_is_played_next(music, lengths):
    assert play_repeats(abc(music)).notes.duration.tolist() == lengths


@pytest.mark.parametrize(
    ("music", "played"), [("P:A\nC|\nP:B\nD|\nP:A\nE|", "CDE"), ("C|\nP:B\nD|", "CDC")]
)
def test_abc_parts_labelled_twice_or_not_at_all(music, played):
    assert letters(abc(music, "P:A-B-A\n")) == played


def test_an_absurd_order_of_parts_gets_a_notice():
    piece = abc("P:A\nC|", "P:A99999\n")
    assert letters(piece) == "C" and "P:A99999" in piece.notices[0].text


def test_an_absurd_count_is_refused():
    sign = '<barline><repeat direction="backward" times="999999999"/></barline>'
    with pytest.raises(ReadError, match="too many"):
        play_repeats(read(".xml", musicxml(attributes() + note("C4", 2) + sign)))


@pytest.mark.parametrize(
    ("records", "played"),
    [
        ("*>[A,A,B] *>A 1c *>B 1d == *>A *>[A,A] 1e ==", "CCDEE"),
        ("!!LO:TX:a:t=Fine 1c =2|| !!LO:TX:a:t=D.C. 1d ==", "CDC"),
    ],
    ids=["a list for each movement", "printed words"],
)
def test_kern_movements_and_words(records, played):
    assert letters(read(".krn", "\n".join(["**kern", *records.split(), "*-"]))) == played


def movements(bars, numbers=None):
    """MusicXML in which "]" is a final bar line, "(" and ")" repeat signs, "=..." printed words."""
    signs = {
        "]": "<barline><bar-style>light-heavy</bar-style></barline>",
        "(": '<barline location="left"><repeat direction="forward"/></barline>',
        ")": '<barline><repeat direction="backward"/></barline>',
        "<": '<sound forward-repeat="yes"/>',
    }
    measures = []
    for bar in bars.split("|"):
        music, _, words = bar.partition("=")
        said = f"<direction><direction-type><words>{words}</words></direction-type></direction>"
        measures.append(said + "".join(signs.get(each) or note(f"{each}4", 4) for each in music))
    text = musicxml("|".join(measures))
    for old, new in enumerate(numbers or (), 1):
        text = text.replace(f'<measure number="{old}">', f'<measure  number="{new}">')
    return read(".xml", text)


@pytest.mark.parametrize(
    ("bars", "numbers", "played"),
    [
        ("C)|D]|E)|F]", None, "CCDEEF"),
        ("C|D|E)|F", "1212", "CDEEF"),
        ("C|D|E|F)", "1213", "CDEFCDEF"),
        ("C]|D]=Fine|E]=D.C.|F]", None, "CDEDF"),
        ("C|D|E|F=D.C.", "1212", "CDEFEF"),
        ("C|D=Fine|E|F)=Menuetto D.C.", "1212", "CDEFEFCD"),
        ("C]|D]=D.C.", None, "CDCD"),
        ("(C]|D)", None, "CDCD"),
        ("C|<D)", None, "CDD"),
        ("C=tacet on D.C.|D=no repeat in the Da Capo|E", None, "CDE"),
        ("C=To Coda on D.C.|D=D.C. al Coda|E=Coda", None, "CDCE"),
    ],
)
def test_movements_and_remarks(bars, numbers, played):
    assert letters(movements(bars, numbers)) == played
