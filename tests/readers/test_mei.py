"""MEI, construct by construct."""

import pytest

from musfeat import notes
from musfeat.errors import ReadError
from musfeat.readers.mei import tree
from tests.readers.written import heard, measure, mei, read


def note(name, dur=4, more="", inside=""):
    return f'<note pname="{name[0]}" oct="{name[1]}" dur="{dur}" {more}>{inside}</note>'


def score(section, **more):
    return read(".mei", mei(section, **more))


def test_key_bar_and_tie_give_the_accidental():
    first = note("f4", 8) + note("c5", 8, 'accid="s"') + note("c4", 8) + note("c5", 8, 'tie="i"')
    second = note("c5", 8, 'tie="t"') + note("c5", 8) + note("f4", 4, "", '<accid accid="n"/>')
    piece = score(measure(first) + measure(second), key="1s")
    assert piece.notes.pitch.tolist() == [66, 73, 60, 73, 72, 65]
    assert piece.notes.duration[3] == 1
    assert piece.notes.fifths[0] == 6


def test_an_accidental_reaches_later_notes_of_other_layers():
    piece = score(measure(note("b4") * 2, note("g4", 8) + note("b4", 8, 'accid="f"')))
    assert piece.notes.pitch.tolist() == [67, 71, 70, 70]


def test_changes_of_key_and_metre():
    change = '<scoreDef><keySig sig="1f" mode="minor"/><meterSig count="3" unit="8"/></scoreDef>'
    piece = score(measure(note("b4", 2)) + change + measure("<mRest/>") + measure(note("b4")))
    assert heard(piece.notes) == [(0, 2, 71), (3.5, 1, 70)]
    assert (piece.keys[1], piece.metres[1]) == ((2, -1, "minor"), (2, 3, 8))


def test_a_transposing_staff_follows_the_score_key_in_its_own():
    clarinet = '<staffDef n="1" keysig="0" trans.semi="-3" trans.diat="-2" label="Clarinet"/>'
    section = '<scoreDef keysig="3s"/>' + measure(note("c5", 2))
    section += '<scoreDef keysig="4s"/>' + measure(note("f5", 2))
    piece = score(section, key="3s", staves=clarinet)
    assert piece.notes.pitch.tolist() == [69, 75]
    assert [key.sharps for key in piece.keys] == [3, 4]
    assert piece.parts[0].program == 71


@pytest.mark.parametrize(("element", "span"), [(True, False), (False, True), (True, True)])
def test_a_tuplet_as_an_element_a_span_or_both(element, span):
    three = note("c4", 8, 'xml:id="a"') + note("d4", 8) + note("e4", 8, 'xml:id="z"')
    layer = f'<tuplet num="3" numbase="2">{three}</tuplet>' if element else three
    controls = '<tupletSpan num="3" numbase="2" startid="#a" endid="#z"/>' * span
    piece = score(measure(layer + note("f4"), controls=controls))
    assert piece.notes.onset.tolist() == [0, 1 / 3, 2 / 3, 1]


def test_spaces_without_a_length_fill_the_bar():
    piece = score(measure(f"<beam><space/><space/><space/>{note('c4', 8)}</beam>"))
    assert heard(piece.notes) == [(1.5, 0.5, 60)]


def test_copies_shared_notes_and_repeat_signs():
    chord = f'<chord xml:id="c">{note("c4")}{note("e4")}</chord>'
    shared = measure(note("g4", 2, 'xml:id="g"'), '<note sameas="#g"/>')
    piece = score(measure(chord + '<chord copyof="#c"/>') + shared + measure("<mRpt/>"))
    assert heard(piece.notes)[2:] == [(1, 1, 60), (1, 1, 64), (2, 2, 67), (4, 2, 67)]
    beats = score(measure(note("c4", 8) + note("d4", 8) + "<beatRpt/>"))
    assert heard(beats.notes)[2:] == [(1, 0.5, 60), (1.5, 0.5, 62)]


def test_one_reading_of_an_edition():
    variants = f"<app><rdg>{note('c4')}</rdg><lem>{note('d4')}</lem></app><del>{note('e4')}</del>"
    corrected = f"<choice><sic>{note('f4')}</sic><corr>{note('g4')}</corr></choice>"
    assert heard(score(measure(variants + corrected)).notes) == [(0, 1, 62), (1, 1, 67)]


def test_graces_cues_tremolos_and_drums():
    layer = note("d4", 8, 'grace="acc"') + note("c4", 4, 'cue="true"')
    piece = score(measure(f"{layer}<fTrem>{note('e4')}{note('g4')}</fTrem>"))
    assert heard(piece.notes) == [(1, 0.5, 64), (1.5, 0.5, 67)]
    assert heard(piece.graces) == [(0, 0, 62)]
    drum = score(measure(note("c5")), staves='<staffDef n="1" clef.shape="perc"/>')
    assert (len(drum.drums), len(drum.notes)) == (1, 0)


def test_control_events():
    controls = (
        '<slur startid="#a" staff="1" tstamp2="0m+2"/><dynam staff="1" tstamp="2">ff</dynam>'
        '<octave staff="1" dis="8" dis.place="above" tstamp="2" tstamp2="0m+2"/>'
        '<tempo tstamp="1" mm="40" mm.unit="2"/>'
    )
    layer = note("c4", 4, 'xml:id="a" artic="stacc"') + note("d4")
    piece = score(measure(layer, controls=controls))
    assert piece.notes.pitch.tolist() == [60, 74]
    assert piece.notes.marks.tolist() == [notes.SLUR_START | notes.STACCATO, notes.SLUR_STOP]
    assert (piece.dynamics, piece.tempi) == ([(1, 0, "ff")], [(0, 80)])


def test_header_parts_and_lyrics():
    head = (
        "<titleStmt><title>Lied<titlePart>an edition</titlePart></title>"
        "<composer><persName>Hensel</persName></composer></titleStmt>"
        "<application><name>Verovio</name></application>"
    )
    piano = '<staffGrp><label>Piano</label><staffDef n="2"/><staffDef n="3"/></staffGrp>'
    sung = note("c4", 4, "", '<verse n="1"><syl wordpos="i">Mor</syl></verse>')
    sung += note("c4", 4, 'syl="gen//ja"')
    piece = score(measure(sung), head=head, staves=f'<staffDef n="1" label="Voice"/>{piano}')
    assert (piece.title, piece.fields["composer"], piece.encoder) == ("Lied", "Hensel", "Verovio")
    assert [part[:2] for part in piece.parts] == [("Voice", 52), ("Piano", 0)]
    assert piece.text == "Morgen\nja"


@pytest.mark.parametrize(
    ("layer", "words"),
    [('<note dur="4"/>', "pitch"), ('<note pname="c"/>', "octave"), ("<mRpt2/>", "mRpt2")],
)
def test_what_is_passed_over_or_guessed_is_located(layer, words):
    (notice,) = score(measure("\n" + layer)).notices
    assert words in notice.text and notice.line == 2


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        (measure(note("c4", "brevis")), "common notation"),
        (measure("<syllable/>"), "neume"),
        (measure('<beam xml:id="b"><beam copyof="#b"/></beam>'), "copyof"),
        ("", "no measures"),
    ],
    ids=["mensural", "neumes", "circular", "empty"],
)
def test_refusals(section, cause):
    with pytest.raises(ReadError, match=cause):
        score(section)


def test_copies_of_copies_are_limited(monkeypatch):
    monkeypatch.setattr(tree, "_MAX_COPIED", 1000)
    twice = '<beam xml:id="b{1}"><beam copyof="#b{0}"/><beam copyof="#b{0}"/></beam>'
    with pytest.raises(ReadError, match="multiply"):
        score(measure("".join(twice.format(n, n + 1) for n in range(40))))


def test_limit_on_size(monkeypatch):
    monkeypatch.setattr(tree, "MAX_BYTES", 1 << 20)
    with pytest.raises(ReadError, match="1 MB, the limit for MEI"):
        score(" " * (1 << 20))


@pytest.mark.parametrize(
    ("tempo", "rate"),
    [('mm="30" mm.unit="breve"', 240), ('midi.mspb="600000"', 100), ('mm="60"', 120)],
)
def test_tempo_units(tempo, rate):
    section = '<scoreDef meter.count="1" meter.unit="2"/>'
    assert score(section + measure(note("c4"), controls=f"<tempo {tempo}/>")).tempi == [(0, rate)]


def test_instrument_by_its_general_midi_name():
    staves = '<staffDef n="1"><instrDef midi.instrname="Acoustic_Guitar_steel"/></staffDef>'
    assert score(measure(note("c4")), staves=staves).parts[0].program == 25


def test_lyrics_come_from_one_reading():
    verse = "<verse><app><lem><syl>day</syl></lem><rdg><syl>night</syl></rdg></app></verse>"
    assert score(measure(note("c4", 4, "", verse))).text == "day"


@pytest.mark.parametrize(
    ("count", "value", "length"), [(5, 16, 0.2), (6, 16, 1 / 6), (7, 16, 1 / 7)]
)
def test_tuplets_given_by_attributes(count, value, length):
    places = ["i1", *["m1"] * (count - 2), "t1"]
    tuplet = "".join(note("c4", value, f'tuplet="{place}"') for place in places)
    piece = score(measure(tuplet + note("d4")))
    assert piece.notes.duration.tolist() == pytest.approx([length] * count + [1])


@pytest.mark.parametrize("bad", [note("d4", 3), note("h4", 4), '<rest dur="-4"/>'])
def test_one_bad_value_costs_one_note(bad):
    piece = score(measure(note("c4", 8) + bad + note("e4", 8)))
    assert (heard(piece.notes), len(piece.notices)) == ([(0, 0.5, 60), (1.5, 0.5, 64)], 1)


def test_a_copied_bar_has_its_own_ties():
    tied = note("c4", 4, 'xml:id="a"') + note("c4", 4, 'xml:id="b"')
    first = measure(tied, controls='<tie startid="#a" endid="#b"/>')
    piece = score(first.replace("<measure>", '<measure xml:id="m">') + '<measure copyof="#m"/>')
    assert heard(piece.notes) == [(0, 2, 60), (2, 2, 60)]
