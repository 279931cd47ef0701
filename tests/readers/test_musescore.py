import io
import os
import zipfile
from pathlib import Path

import pytest

from musfeat.errors import ReadError
from musfeat.notes import FERMATA
from musfeat.readers.repeats import play_repeats
from tests.readers.written import heard, read

RICH = Path(__file__).with_name("rich")
CLARINET = "<transposeDiatonic>-1</transposeDiatonic><transposeChromatic>-2</transposeChromatic>"
TWO_FOUR = "<TimeSig><sigN>2</sigN><sigD>4</sigD></TimeSig>"


def chord(pitch, value="quarter", more="", in_note=""):
    note = f"<Note><eid>x{pitch}</eid><pitch>{pitch}</pitch>{in_note}</Note>"
    return f"<Chord>{more}<durationType>{value}</durationType>{note}</Chord>"


def bar(voice, signs="", attributes=""):
    return f"<Measure{attributes}>{signs}<voice>{voice}</voice></Measure>"


def mscx(*staves, listed=None, instrument="", version="4.60", after=""):
    """A score of one part in 2/4. Each staff is a string of bars."""
    part = "".join(f"<Staff>{each}</Staff>" for each in listed or [""] * len(staves))
    music = "".join(
        f"<Staff>{s.replace('<voice>', '<voice>' + TWO_FOUR, 1)}</Staff>" for s in staves
    )
    return (
        f'<museScore version="{version}"><Score><Part>{part}<Instrument>{instrument}</Instrument>'
        f"</Part>{music}{after}</Score></museScore>"
    )


def packed(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def facts(score):
    kinds = score.notes, score.graces, score.drums
    columns = "onset", "duration", "pitch", "fifths", "part", "marks"
    lists = "parts", "metres", "keys", "tempi", "dynamics", "syllables", "chord_symbols"
    return {
        "notes": [[getattr(notes, name).tolist() for name in columns] for notes in kinds],
        "bars": [column.tolist() for column in score.bars],
        "played": heard(play_repeats(score).notes),
        **{name: getattr(score, name) for name in (*lists, "title", "text", "length", "notices")},
    }


@pytest.mark.parametrize("version", [2, 3])
def test_a_score_reads_as_the_musicxml_that_musescore_imported_it_from(version):
    score = read(".mscx", (RICH / f"song-{version}.mscx").read_bytes())
    assert facts(score) == facts(read(".musicxml", (RICH / "song.musicxml").read_bytes()))
    assert (score.format, score.fields["composer"]) == ("musescore", "Anon.")
    assert [symbol[1:] for symbol in score.chord_symbols][-1] == (-2, "minor-seventh", -1)
    assert score.notes.pitch.max() == 89
    assert play_repeats(score).length == 23


def test_version_4_keeps_parts_and_style_beside_the_score():
    key = "<KeySig><accidental>2</accidental></KeySig>"
    files = {
        "Excerpts/0_Part/0_Part.mscx": mscx(bar(chord(1))),
        "score.mscx": mscx(bar(key + chord(60)), instrument=CLARINET, version="4.00"),
    }
    score = read(".mscz", packed(files))
    assert (heard(score.notes), score.keys[0].sharps) == ([(0, 1, 60)], 0)
    style = {"score_style.mss": "<Style><concertPitch>1</concertPitch></Style>"}
    assert read(".mscz", packed(files | style)).keys[0].sharps == 2


def test_keys_and_chord_symbols_of_recent_files():
    key = "<KeySig><concertKey>-1</concertKey><actualKey>1</actualKey></KeySig>"
    info = "<harmonyInfo><name>m7</name><root>17</root><bass>15</bass></harmonyInfo>"
    numeral = "<Harmony><harmonyType>1</harmonyType><name>V7</name></Harmony>"
    music = bar(f"{key}<Harmony>{info}</Harmony>{chord(60)}{numeral}{chord(60)}")
    score = read(".mscx", mscx(music, instrument=CLARINET))
    assert (score.keys[0].sharps, score.chord_symbols) == (-1, [(0, 1, "minor-seventh", -1)])


def test_parts_and_rests_of_several_bars_add_nothing():
    rest = bar("<Rest><durationType>measure</durationType></Rest>")
    long_rest = bar("", "<multiMeasureRest>2</multiMeasureRest>", ' len="4/4"')
    part = f"<Score><Staff>{bar(chord(60))}</Staff></Score>"
    score = read(".mscx", mscx(rest + long_rest + rest + bar(chord(60)), after=part))
    assert (heard(score.notes), score.length) == ([(4, 1, 60)], 6)


def test_repeat_bar_signs_are_written_out():
    count = "<measureRepeatCount>{}</measureRepeatCount>".format
    music = bar(chord(60)) + bar("<RepeatMeasure/>") + bar(chord(62)) + bar("", count(1))
    music += bar("<MeasureRepeat><subtype>2</subtype></MeasureRepeat>", count(2))
    assert read(".mscx", mscx(music)).notes.pitch.tolist() == [60, 60, 62, 60, 62]


def test_nested_tuplets_and_a_local_metre():
    triplet = "<Tuplet><normalNotes>2</normalNotes><actualNotes>3</actualNotes></Tuplet>"
    inner = triplet + chord(60, "eighth") * 3 + "<endTuplet/>"
    upper = bar(triplet + inner + chord(62, "half") + "<endTuplet/>")
    stretch = "<stretchN>3</stretchN><stretchD>2</stretchD>"
    lower = bar(f"<TimeSig><sigN>3</sigN><sigD>4</sigD>{stretch}</TimeSig>" + chord(48) * 3)
    notes = read(".mscx", mscx(upper, lower)).notes
    assert (notes.onset * 9).round(6).tolist() == [0, 0, 2, 4, 6, 6, 12]
    assert notes.end.max() == 2


def test_a_grace_note_after_its_note_and_a_fermata_before_it():
    music = bar("<Fermata/>" + chord(62, "16th", "<grace16after/>") + chord(60) + chord(64))
    score = read(".mscx", mscx(music))
    assert heard(score.graces) == [(1, 0, 62)]
    assert score.notes.marks.tolist() == [FERMATA, 0]


@pytest.mark.parametrize(
    ("listed", "more", "in_note"),
    [
        ('<StaffType group="tablature"/>', "", ""),
        ("<linkedTo>1</linkedTo>", "", ""),
        ("<cutaway>1</cutaway><small>1</small>", "", ""),
        ("", "<small>1</small>", "<play>0</play>"),
        ("", "", "<head>slash</head>"),
    ],
)
def test_cues_and_doubles_are_left_out_and_counted(listed, more, in_note):
    second = bar(chord(60, "quarter", more, in_note))
    score = read(".mscx", mscx(bar(chord(60)), second, listed=["<linkedTo>2</linkedTo>", listed]))
    assert (heard(score.notes), score.left_out) == ([(0, 1, 60)], 1)


def test_a_da_capo_after_a_section_break_returns_to_the_minuet():
    jump = "<Jump><jumpTo>start</jumpTo><playUntil>fine</playUntil></Jump>"
    section = "<LayoutBreak><subtype>section</subtype></LayoutBreak>"
    fine = "<Marker><label>fine</label></Marker>"
    music = bar(chord(48), section) + bar(chord(60), fine + section) + bar(chord(62), jump)
    score = read(".mscx", mscx(music))
    assert play_repeats(score).notes.pitch.tolist() == [48, 60, 62, 60]
    assert score.bars.number.tolist() == [1, 1, 1]


def test_one_bad_value_costs_one_note():
    score = read(".mscx", mscx(bar(chord("x") + chord(62)) + bar(chord(64, "y")) + bar(chord(65))))
    assert heard(score.notes) == [(1, 1, 62), (4, 1, 65)]
    assert [notice.text[:9] for notice in score.notices] == ["measure 1", "measure 2"]


def test_comments_hide_chords():
    music = bar(f"<!-- {chord(1)} --> {chord(60)} <!-- <Chord> -->{chord(62)}")
    assert read(".mscx", mscx(music)).notes.pitch.tolist() == [60, 62]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (mscx(bar(chord(60)), version="1.14"), "MuseScore 1"),
        (mscx(bar(chord(60)))[:-70], "cut short"),
        (mscx(""), "no measures"),
        ("<score-partwise/>", "not a MuseScore file"),
        (packed({"a.xml": ""}), "no .mscx file"),
        (packed({"a.mscx": mscx(bar(chord(60)))})[:-30], "damaged"),
        (mscx(bar(chord(60), "", ' len="40000/1"') * 2), "longer than"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_what_cannot_be_read_says_why(content, cause):
    with pytest.raises(ReadError, match=cause):
        read(".mscz", content)


@pytest.mark.skipif("MUSFEAT_DATA" not in os.environ, reason="needs the corpora")
def test_songs_agree_with_their_exports():
    for path in sorted(Path(os.environ["MUSFEAT_DATA"], "musescore4").glob("*.mscz"))[::4]:
        exported = read(".mxl", path.with_suffix(".mxl").read_bytes())
        assert facts(read(".mscz", path.read_bytes()))["notes"] == facts(exported)["notes"]


def test_silent_notes_on_a_small_staff_are_an_ossia():
    silent = "<play>0</play>"
    staves = bar(chord(72, in_note=silent) + chord(74)), bar(chord(60, in_note=silent))
    score = read(".mscx", mscx(*staves, listed=["<StaffType><small>1</small></StaffType>", ""]))
    assert (score.notes.pitch.tolist(), score.left_out) == ([60, 74], 1)


def test_a_multi_bar_rest_of_one_bar_adds_no_bar():
    bars = (
        bar("") + bar("", "<multiMeasureRest>1</multiMeasureRest>") + bar("<Spanner/>" + chord(60))
    )
    score = read(".mscx", mscx(bars))
    assert (heard(score.notes), score.notices) == ([(2, 1, 60)], [])
