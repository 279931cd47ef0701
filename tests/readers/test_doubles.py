"""Notes that a file holds but that do not sound twice, in each format that can write them."""

import pytest

from tests.readers.written import attributes, backup, heard, measure, mei, musicxml, note, read

TRILL = "<notations><ornaments><trill-mark/></ornaments></notations>"
TAB = "<clef><sign>TAB</sign></clef>"


def hidden(name, duration=1, **more):
    return note(name, duration, **more).replace("<note>", '<note print-object="no">')


def harmonic(role):
    return f"<notations><technical><harmonic><{role}-pitch/></harmonic></technical></notations>"


def xml(*parts, divisions=1, **more):
    start = attributes(divisions=divisions)
    return read(".xml", musicxml(*(start + part for part in parts), **more))


def software(*names):
    listed = "".join(f"<software>{name}</software>" for name in names)
    return f"<identification><encoding>{listed}</encoding></identification>"


def pitches(piece):
    return piece.notes.pitch.tolist()


PLAYED_TRILL = "".join(f'<note pname="{p}" oct="5" dur="8" visible="false"/>' for p in "dcdc")
PRINTED = '<note xml:id="a" pname="c" oct="5" dur="2"/>'


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".mei", mei(measure(PRINTED, PLAYED_TRILL, controls='<trill startid="#a"/>'))),
        (".krn", "**kern\n*^\n2cct\t8ddyy\n.\t8ccyy\n.\t8ddyy\n.\t8ccyy\n*v\t*v\n*-"),
        (".abc", "X:1\nM:2/4\nL:1/8\nK:C\nTc4 & " + "!invisible!d!invisible!c" * 2 + "|"),
    ],
    ids=["mei", "kern", "abc"],
)
def test_hidden_notes_that_play_out_a_trill(suffix, text):
    piece = read(suffix, text)
    assert (heard(piece.notes), piece.left_out, piece.left_out_share) == ([(0, 2, 72)], 4, 0.8)
    assert piece.notes.voice.tolist() == [0]


def test_a_hidden_trill_needs_no_sign():
    piece = xml(note("C5", 8) + backup(8) + (hidden("D5") + hidden("C5")) * 4, divisions=4)
    assert pitches(piece) == [72]


def test_other_hidden_notes_are_kept():
    beside_trill = note("C5", 2, TRILL) + backup(2) + hidden("C3", 2)
    assert pitches(xml(f"{beside_trill}|{hidden('D5', 2)}")) == [48, 72, 74]


def test_a_hidden_note_that_is_tied_to_a_printed_one_is_kept():
    trill = note("C5", 2, TRILL) + backup(2) + hidden("D5", 2, more='<tie type="start"/>')
    piece = xml(trill + "|" + note("D5", 2, '<tie type="stop"/>'))
    assert heard(piece.notes) == [(0, 2, 72), (0, 4, 74)]


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (note("E3") + note("G3"), [52, 55]),
        (note("E2") + note("G2"), [52, 55]),
        (note("E3") + note("A3"), [52, 52, 55, 57]),
    ],
    ids=["copy", "copy at sounding pitch", "second player"],
)
def test_tablature_as_a_part_of_its_own(second, expected):
    piece = xml(note("E3") + note("G3"), f"<attributes>{TAB}</attributes>{second}")
    assert pitches(piece) == expected


def test_tablature_alone_is_kept():
    details = "<staff-details><staff-type>alternate</staff-type></staff-details>"
    assert pitches(xml(f"<attributes>{TAB}{details}</attributes>{note('E3', 2)}")) == [52]


@pytest.mark.parametrize(
    ("marks", "expected"),
    [
        ({"A4": "", "D5": harmonic("touching")}, [69]),
        ({"A4": "", "D5": "<notehead>diamond</notehead>"}, [69]),
        ({"A4": harmonic("base"), "D5": harmonic("touching"), "A6": harmonic("sounding")}, [93]),
        ({"D5": harmonic("touching")}, [74]),
    ],
)
def test_harmonics(marks, expected):
    chord = "".join(note(name, 2, more, "<chord/>") for name, more in marks.items())
    assert pitches(xml(chord.replace("<chord/>", "", 1))) == expected


def slash_style(kind):
    return f'<attributes><measure-style><slash type="{kind}"/></measure-style></attributes>'


MEI_C, MEI_B = '<note pname="c" oct="4" dur="4"/>', '<note pname="b" oct="4" dur="4"/>'


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".xml", musicxml(slash_style("start") + note("B4") + slash_style("stop") + note("C4"))),
        (".mei", mei(measure('<note head.shape="slash" dur="4"/>' + MEI_C))),
        (".mei", mei(measure(f'<beam cue="true">{MEI_B}</beam>{MEI_C}'))),
        (".abc", "X:1\nL:1/4\nK:C\n!style=rhythm!BC|"),
        (".abc", "X:1\nL:1/4\nK:C style=rhythm\nB[K:style=normal]C|"),
        (".krn", "**kern\n*^\n*S/ossia\t*S/sic\n4b\t4r\n*v\t*v\n4c\n*-"),
        (".krn", "**kern\n*^\n*S/1\t*S/2\n4r\t4b\n*S/fin\t*S/fin\n4r\t4c\n*v\t*v\n*-"),
    ],
    ids=range(7),
)
def test_slashes_cues_and_strophes(suffix, text):
    piece = read(suffix, text)
    assert (heard(piece.notes), piece.left_out, piece.notices) == ([(1, 1, 60)], 1, [])


@pytest.mark.parametrize(
    "contents",
    [
        f'<staff n="1"><ossia><layer>{MEI_C}</layer><oLayer>{MEI_B}</oLayer></ossia></staff>',
        f'<ossia><staff n="1"><layer>{MEI_C}</layer></staff>'
        f"<staff><layer>{MEI_B}</layer></staff></ossia>",
    ],
    ids=["layer", "MEI 3"],
)
def test_mei_ossias(contents):
    piece = read(".mei", mei(f"<measure>{contents}</measure>"))
    assert (pitches(piece), piece.left_out) == ([60], 1)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["MuseScore 3.4.2"], [60, 62]),
        (["MuseScore 3.5.0"], [60]),
        (["MuseScore 3.10"], [60]),
        (["MuseScore Studio 4.6.5"], [60]),
        (["Finale 3.0"], [60]),
    ],
)
def test_only_old_musescore_writes_small_notes_as_cues(names, expected):
    piece = xml(note("C4") + note("D4", before="<cue/>"), head=software(*names))
    assert pitches(piece) == expected


@pytest.mark.parametrize(
    ("names", "part", "clef_octave", "expected"),
    [
        (["Sibelius 7.1", "Direct export, not from Dolet"], "Lute", -1, 60),
        (["Sibelius 7.1", "Direct export, not from Dolet"], "Tenor", 0, 60),
        (["Sibelius 7.1", "Direct export, not from Dolet"], "Double Bass", 0, 48),
        (["Sibelius 6.1", "Dolet 6.1 for Sibelius"], "Tenor", -1, 48),
        (["Finale 2014"], "Tenor", -1, 48),
    ],
)
def test_only_sibelius_shifts_the_octave_beforehand(names, part, clef_octave, expected):
    settings = (
        f"<attributes><clef><clef-octave-change>{clef_octave}</clef-octave-change></clef>"
        "<transpose><octave-change>-1</octave-change></transpose></attributes>"
    )
    listing = f"<part-name>{part}</part-name>"
    piece = xml(settings + note("C4", 2), head=software(*names), listing=listing)
    assert pitches(piece) == [expected]


def test_a_hidden_note_is_kept_beside_a_trill_of_another_part():
    assert pitches(xml(note("C5", 2, TRILL), hidden("D5") + hidden("C5"))) == [72, 74, 72]


@pytest.mark.parametrize(("name", "expected"), [("Guitar", [52]), ("Bass Guitar", [40, 52])])
def test_tablature_of_another_instrument_is_no_copy(name, expected):
    text = musicxml(note("E3"), f"<attributes>{TAB}</attributes>{note('E2')}")
    for each in ("Guitar", name):
        text = text.replace("<part-name/>", f"<part-name>{each}</part-name>", 1)
    assert pitches(read(".xml", text)) == expected


def test_a_singer_s_diamond_is_a_shape_note():
    chord = note("G4", 2) + note("B4", 2, "<notehead>diamond</notehead>", "<chord/>")
    assert pitches(xml(chord, listing="<part-name>Soprano</part-name>")) == [67, 71]


def test_an_old_mei_ossia_keeps_all_its_numbered_staves():
    layers = ("", MEI_B), (' n="1"', MEI_C), (' n="2"', MEI_C)
    staves = "".join(f"<staff{n}><layer>{notes}</layer></staff>" for n, notes in layers)
    assert pitches(read(".mei", mei(f"<measure><ossia>{staves}</ossia></measure>"))) == [60, 60]
