"""MusicXML, construct by construct."""

import pytest

from musfeat import notes
from musfeat.readers import markup
from tests.readers.written import attributes, backup, heard, musicxml, note, read

BAR = attributes() + note("C4") + note("D4")


def score(*parts, **more):
    return read(".musicxml", musicxml(*parts, **more))


def direction(content, after=""):
    return f"<direction><direction-type>{content}</direction-type>{after}</direction>"


def test_timewise():
    second = attributes() + note("C3", 2)
    text = (
        '<score-timewise><part-list><score-part id="a"><part-name>Oboe</part-name></score-part>'
        f'</part-list><measure><part id="a">{BAR}</part><part id="b">{second}</part></measure>'
        f'<measure><part id="b">{note("G2")}</part><part id="a">{note("E4")}</part></measure>'
        "</score-timewise>"
    )
    piece = read(".xml", text)
    assert heard(piece.notes) == [(0, 2, 48), (0, 1, 60), (1, 1, 62), (2, 1, 43), (2, 1, 64)]
    assert piece.notes.part.tolist() == [1, 0, 0, 1, 0]
    assert piece.parts[0][:2] == ("Oboe", 68)


def test_a_large_file_is_read_in_passing_with_the_same_result(monkeypatch):
    text = musicxml(f"{BAR}|{note('E4', 2)}", BAR, listing="<part-name>Viola</part-name>")
    whole = read(".xml", text)
    monkeypatch.setattr(markup, "_PARSED_WHOLE", 0)
    monkeypatch.setattr(markup, "_CHUNK", 50)
    passing = read(".xml", text)
    assert (heard(passing.notes), passing.parts) == (heard(whole.notes), whole.parts)


def test_a_transposing_part_sounds_and_is_spelled_at_concert_pitch():
    bass_clarinet = (
        "<key><fifths>2</fifths><mode>major</mode></key><transpose><diatonic>-1</diatonic>"
        "<chromatic>-2</chromatic><octave-change>-1</octave-change></transpose>"
    )
    in_c = "<attributes><transpose><chromatic>0</chromatic></transpose></attributes>"
    piece = score(f"{attributes(more=bass_clarinet)}{note('C5', 2)}|{in_c}{note('C5')}")
    assert piece.notes.pitch.tolist() == [58, 72]
    assert piece.notes.fifths.tolist() == [-2, 0]
    assert piece.keys == [(0, 0, "major")]


def test_a_transposition_for_one_staff():
    lower = '<transpose number="2"><chromatic>-12</chromatic></transpose>'
    both = note("C4", 2, "<staff>1</staff>") + backup(2) + note("C4", 2, "<staff>2</staff>")
    assert score(attributes(more=lower) + both).notes.pitch.tolist() == [48, 60]


def test_a_printed_accidental_counts_where_alter_is_missing():
    sharp = "<accidental>sharp</accidental>"
    piece = score(attributes() + note("F4", 1, sharp) + note("Fb4", 1, sharp))
    assert piece.notes.pitch.tolist() == [66, 64]


def test_voices_cross_staves_but_equal_numbers_on_two_staves_are_two_voices():
    upper, lower = (f"<voice>1</voice><staff>{staff}</staff>" for staff in (1, 2))
    crossing = attributes() + note("C4", 1, upper) + note("B3", 1, lower)
    assert score(crossing).notes.voice.tolist() == [0, 0]
    apart = attributes() + note("C4", 2, upper) + backup(2) + note("C3", 2, lower)
    assert score(apart).notes.voice.tolist() == [1, 0]


def test_a_pickup_is_not_lengthened_by_a_whole_bar_rest():
    melody = f"{attributes('3/4')}{note('G4')}|{note('C5', 3)}"
    piece = score(melody, f"{attributes('3/4')}{note('r', 4)}|{note('C3', 3)}")
    assert heard(piece.notes) == [(0, 1, 67), (1, 3, 48), (1, 3, 72)]
    assert piece.position_in_bar.tolist() == [2, 0, 0]


@pytest.mark.parametrize("faulty", ["", note("E3"), note("E3", 2) + note("r", 2), note("r", 2) * 2])
def test_parts_stay_together_after_a_bar_of_the_wrong_length(faulty):
    piece = score(f"{BAR}|{note('E4')}", f"{attributes()}{faulty}|{note('C3')}")
    assert heard(piece.notes)[-2:] == [(2, 1, 48), (2, 1, 64)]


@pytest.mark.parametrize(("duration", "next_bar"), [(5, 2), (12, 6)])
def test_a_slip_in_one_part_keeps_the_metre_but_a_cadenza_does_not(duration, next_bar):
    piece = score(f"{attributes(divisions=2)}{note('C5', duration)}|", f"{BAR}|{note('E4')}")
    assert piece.notes.onset[-1] == next_bar


def test_a_surplus_rest_after_triplets_does_not_lengthen_the_bar():
    piece = score(f"{attributes(divisions=9)}{note('C4') * 18}{note('r', 18)}|{note('D4', 9)}")
    assert piece.notes.onset[-1] == 2


def test_six_eight_against_two_four():
    compound = f"{attributes('6/8', 2)}{note('E5', 3) * 2}|{note('F5', 6)}"
    piece = score(compound, f"{BAR}|{note('C4') * 2}")
    assert heard(piece.notes[piece.notes.part == 0]) == [(0, 1, 76), (1, 1, 76), (2, 2, 77)]
    assert piece.metres == [(0, 2, 4)]
    assert "part 1 has a metre of its own" in piece.notices[0].text


def test_parts_whose_bar_lines_do_not_meet():
    in_three = f"{attributes('3/4')}{note('G4', 3)}|{note('A4', 3)}"
    piece = score(in_three, f"{attributes()}{note('C3', 2)}|{note('D3', 2)}|{note('E3', 2)}")
    assert piece.notes.onset.tolist() == [0, 0, 2, 3, 4]


def test_rounded_tuplets_are_made_exact():
    ratio = "<actual-notes>3</actual-notes><normal-notes>2</normal-notes>"
    third = f"<type>eighth</type><time-modification>{ratio}</time-modification>"
    triplet = "".join(note("C5", duration, third) for duration in (85, 86, 85))
    piece = score(attributes(divisions=256) + triplet + backup(171) + note("C4", 171))
    upper = piece.notes[piece.notes.pitch == 72]
    assert upper.duration.tolist() == [1 / 3] * 3
    assert piece.notes.onset.tolist() == [0, 1 / 3, 1 / 3, 2 / 3]


def test_plain_notes_rounded_to_odd_divisions_are_made_exact():
    dotted = note("C4", 25, "<type>quarter</type><dot/>") + note("D4", 8, "<type>eighth</type>")
    assert heard(score(attributes(divisions=17) + dotted).notes) == [(0, 1.5, 60), (1.5, 0.5, 62)]


def test_metres_and_keys():
    key = "<key><fifths>-3</fifths><mode>Dorian</mode></key>"
    piece = score(f"{BAR}|{attributes('3+2/8', 2, key)}{note('C4', 5)}")
    assert piece.metres == [(0, 2, 4), (2, 5, 8)]
    assert piece.keys == [(2, -3, "dorian")]


def test_lyrics_by_verse():
    def lyric(verse, syllabic, text):
        return f'<lyric number="{verse}"><syllabic>{syllabic}</syllabic><text>{text}</text></lyric>'

    first = note("C4", 1, lyric(1, "begin", "Rös") + lyric("part1verse2", "single", "Sah"))
    second = note("D4", 1, lyric(1, "end", "lein") + lyric("part1verse2", "single", "ein"))
    piece = score(attributes() + first + second)
    assert piece.text == "Röslein\nSah ein"
    assert piece.syllables[0] == (0, 0, 0, "Rös", True)


def test_dynamics_and_tempi():
    dotted = "<beat-unit>quarter</beat-unit><beat-unit-dot/><per-minute>c. 60</per-minute>"
    bars = [
        attributes() + direction("<dynamics><pp/></dynamics>"),
        direction(f"<metronome>{dotted}</metronome>") + note("C4"),
        direction('<wedge type="crescendo"/>') + note("C4") + "|",
        direction("<words>poco dim.</words>", '<offset>1</offset><sound tempo="72"/>'),
        note("C4", 2, "<notations><dynamics><sfz/></dynamics></notations>"),
    ]
    piece = score("".join(bars))
    marks = [(mark.onset, mark.mark) for mark in piece.dynamics]
    assert marks == [(0, "pp"), (1, "crescendo"), (2, "sfz"), (3, "diminuendo")]
    assert piece.tempi == [(0, 90), (2, 72)]


def test_slurs_articulation_and_graces():
    start = '<notations><slur type="start"/><ornaments><trill-mark/></ornaments></notations>'
    stop = '<notations><slur type="stop"/><articulations><staccato/></articulations></notations>'
    chord = note("D4", 1, stop) + note("F4", before="<chord/>")
    piece = score(attributes() + note("C4", 1, start) + note("E4", before="<grace/>") + chord)
    assert piece.notes.marks.tolist() == [
        notes.SLUR_START | notes.TRILL,
        notes.SLUR_STOP | notes.STACCATO,
        notes.STACCATO,
    ]
    assert heard(piece.graces) == [(1, 0, 64)]


def test_drums_are_kept_apart():
    kit = '<midi-instrument id="kick"><midi-unpitched>37</midi-unpitched></midi-instrument>'
    stroke = '<note><unpitched/><duration>1</duration><instrument id="kick"/></note>'
    piece = score(attributes() + stroke, listing=kit)
    assert (heard(piece.drums), heard(piece.notes)) == ([(0, 1, 36)], [])


@pytest.mark.parametrize(
    ("name", "number", "program"), [("Violino II", 1, 40), ("Violino II", 74, 73), ("Solo", 1, 0)]
)
def test_the_default_program_yields_to_the_name(name, number, program):
    midi = f"<midi-instrument><midi-program>{number}</midi-program></midi-instrument>"
    assert score(BAR, listing=f"<part-name>{name}</part-name>{midi}").parts[0].program == program


def test_header():
    head = (
        "<work><work-title>Winterreise</work-title></work><movement-title>Rast</movement-title>"
        '<identification><creator type="composer">Schubert</creator>'
        "<encoding><software>MuseScore 4.5.2</software></encoding></identification>"
    )
    piece = score(BAR, head=head)
    assert (piece.title, piece.fields["composer"]) == ("Winterreise: Rast", "Schubert")
    assert piece.encoder == "MuseScore"


def test_what_is_passed_over_is_located():
    piece = score(f"{BAR}|<note><duration>1</duration></note>{note('C4', 0)}{note('E4')}")
    assert [notice.line for notice in piece.notices] == [3, 3]
    assert heard(piece.notes)[-1] == (3, 1, 64)


@pytest.mark.parametrize(
    ("bad", "kept"),
    [
        (note("H4"), []),
        (note("Cx"), []),
        (note("D4", "x", "<type>quarter</type>"), [(1, 1, 62)]),
        (note("D4", -1, "<type>quarter</type>"), [(1, 1, 62)]),
        (note("D4", 10**9, "<type>quarter</type>"), [(1, 1, 62)]),
        (note("D4", -1) + note("r"), []),
        ("<forward/>" + note("r"), []),
        ("<backup/>" + note("r", 2), []),
        ("<attributes><key><fifths>x</fifths></key></attributes>" + note("r"), []),
        ("<attributes><divisions>0</divisions></attributes>" + note("r"), []),
    ],
)
def test_one_bad_value_costs_one_note_at_most(bad, kept):
    piece = read(".xml", musicxml(attributes("3/4") + note("C4") + bad + note("E4")))
    assert heard(piece.notes) == [(0, 1, 60), *kept, (2, 1, 64)]
    assert [notice.line for notice in piece.notices] == [2]


def test_a_tablature_staff_does_not_double_the_notes_above_it():
    tab = '<staves>2</staves><clef number="2"><sign>TAB</sign></clef>'
    upper, lower = "<staff>1</staff>", "<staff>2</staff>"
    bar = note("E3", 2, upper) + backup(2) + note("E3", 1, lower) + note("A2", 1, lower)
    assert heard(score(attributes(more=tab) + bar).notes) == [(0, 2, 52), (1, 1, 45)]
    alone = attributes(more="<clef><sign>TAB</sign></clef>") + note("E3", 2)
    assert heard(score(alone).notes) == [(0, 2, 52)]


def test_a_metronome_mark_with_tied_values():
    mark = (
        "<direction><metronome><beat-unit>quarter</beat-unit><beat-unit-tied><beat-unit>16th"
        "</beat-unit></beat-unit-tied><per-minute>80</per-minute></metronome></direction>"
    )
    assert score(mark + BAR).tempi == [(0, 100)]


def test_doubling_at_the_octave_above():
    double = '<attributes><transpose><double above="yes"/></transpose></attributes>'
    assert score(double + note("C4", 2)).notes.pitch.tolist() == [60, 72]
