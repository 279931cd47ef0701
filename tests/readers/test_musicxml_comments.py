from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.readers.musicxml import document

NOTE = "<note>{}<pitch><step>{}</step><octave>4</octave></pitch><duration>1</duration></note>"


def test_comments_inside_notes_do_not_force_the_slow_way(monkeypatch):
    monkeypatch.delattr(document, "_read_as_tree")
    notes = "".join(NOTE.format(f"<!--index {n} - 1-->", step) for n, step in enumerate("CEG"))
    part = f'<part id="P"><measure number="1">{notes}</measure></part>'
    xml = f"<score-partwise>{part}</score-partwise>"
    assert formats.read(Document(".xml", xml.encode())).notes.pitch.tolist() == [60, 64, 67]
