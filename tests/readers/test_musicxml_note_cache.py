"""Taking notes out of MusicXML before it is parsed changes nothing that is read or reported."""

import pytest

from musfeat import notes
from musfeat.errors import ReadError
from musfeat.readers.musicxml import document, note_cache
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


def test_a_run_ends_at_a_lyric_or_at_anything_between_notes():
    xml, runs = note_cache.without_notes(text(C + D + ending(C, LYRIC) + D + attributes()).encode())
    assert [len(run) for run in runs.values()] == [3, 1]
    assert b"<pitch>" not in xml
    assert LYRIC.encode() in xml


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
    monkeypatch.setattr(note_cache, "_BYTES_AT_ONCE", at_once)
    assert heard(read(".xml", text(bar)).notes) == [(0, 1, 60), (1, 1, 62)]


@pytest.mark.parametrize("abbreviating", [True, False])
def test_what_follows_a_lyric_belongs_to_that_note_alone(abbreviating, monkeypatch):
    if not abbreviating:
        monkeypatch.setattr(document, "without_notes", lambda xml: (xml, {}))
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
