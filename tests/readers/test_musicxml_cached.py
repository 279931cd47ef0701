"""Parsing each distinct element of MusicXML once changes nothing that is read or reported."""

import pytest

from musfeat import notes
from musfeat.errors import ReadError
from musfeat.readers.musicxml import cached, document
from tests.readers.written import attributes, heard, musicxml, read

C, D = (
    f'<note default-x="9"><pitch><step>{step}</step><octave>4</octave></pitch>'
    "<duration>1</duration><stem>up</stem></note>\n"
    for step in "CD"
)
LYRIC = "<lyric><text>la</text></lyric>"
STACCATO = "<notations><articulations><staccato/></articulations></notations>"


def ending(note, more):
    return note.replace("</note>", f"{more}</note>")


def text(bar):
    return musicxml(f"<attributes><divisions>1</divisions></attributes>\n{bar}")


def test_a_usual_file_needs_no_second_reading():
    xml = text(f"{C}<!-- bar 2 --><print/>{ending(D, LYRIC)}<sound tempo='60'/>{attributes()}")
    piece = document._read_with_cache(xml.encode())
    assert heard(piece.notes) == [(0, 1, 60), (1, 1, 62)]
    assert (piece.text, piece.tempi) == ("la", [(2, 60)])


@pytest.mark.parametrize("at_once", [1, 1 << 20])
@pytest.mark.parametrize(
    "bar",
    [
        C + D,
        (C + D).replace("\n", ""),
        f"{C}<!-- {D}{C} -->{D}",
        f"<!-- <note><rest/> -->{C}{D}",
        C + ending(D, "<!-- checked -->"),
        C.replace("</note>", "</note >") + D,
        C.replace(' default-x="9"', "\n  color='#000'") + D,
    ],
)
def test_however_notes_are_laid_out(bar, at_once, monkeypatch):
    monkeypatch.setattr(cached, "_BYTES_AT_ONCE", at_once)
    assert heard(read(".xml", text(bar)).notes) == [(0, 1, 60), (1, 1, 62)]


@pytest.mark.parametrize("caching", [True, False])
def test_what_follows_a_lyric_belongs_to_that_note_alone(caching, monkeypatch):
    if not caching:
        monkeypatch.setattr(document, "_read_with_cache", lambda xml: None)
    piece = read(".xml", text(C + ending(C, LYRIC + STACCATO) + C))
    assert piece.notes.marks.tolist() == [0, notes.STACCATO, 0]
    assert [syllable.onset for syllable in piece.syllables] == [1]


def test_reports_keep_the_lines_of_the_file():
    def line_of(mark, xml):
        return xml[: xml.index(mark)].count("\n") + 1

    unpitched = text(C * 5 + "<note><duration>1</duration></note>")
    assert [each.line for each in read(".xml", unpitched).notices] == [line_of("<note>", unpitched)]
    broken = text(C * 5 + D.replace("</step>", "</stop>"))
    with pytest.raises(ReadError, match="broken") as caught:
        read(".xml", broken)
    assert caught.value.line == line_of("</stop>", broken)
