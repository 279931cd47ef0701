"""`musfeat harmony`, its RomanText, and the analysis under a piano roll."""

from pathlib import Path

import pytest

import musfeat
from benchmarks.analyses import numeral_in_key
from benchmarks.measure import BUNDLED

PHRASE = "[C,EGc]2[F,FAc]2|[G,,FGB]2[C,EGc]2|[F,,FAd]2[G,,EGc][G,,DFB]|[C,EGc]4|"
I, IV, V = "[C,EGc]", "[F,FAc]", "[G,,DGB]"  # noqa: E741


def tune(body, metre="4/4", number=1):
    return f"X:{number}\nT:A phrase\nM:{metre}\nL:1/4\nK:C\n{body}\n\n"


def test_the_table(cli, tmp_path):
    (tmp_path / "a.abc").write_text(tune(PHRASE))
    header, *rows = (line.split("\t") for line in cli("harmony", tmp_path).out.splitlines())
    assert header == ["id", "onset", "bar", "beat", "key", "numeral", "cadence"]
    assert rows[4][1:] == ["8", "3", "1", "C", "ii6", ""]
    assert rows[-2][1:] == ["11", "3", "4", "C", "V7", ""]
    assert rows[-1][1:] == ["12", "4", "1", "C", "I", "PAC"]


def read_back(text):
    """Each chord that music21 finds, but not its copies in the bars that it is held through."""
    from music21 import converter, stream

    found = []
    for bar in converter.parseData(text, format="romantext")[stream.Measure]:
        for chord in bar.getElementsByClass("RomanNumeral"):
            sound = chord.key.tonic.pitchClass, chord.root().pitchClass, chord.bass().pitchClass
            if not found or found[-1][2:] != (*sound, chord.figure):
                place = bar.number, round(float(chord.offset + bar.paddingLeft), 2)
                found.append((*place, *sound, chord.figure))
    return found


@pytest.mark.parametrize(
    "source",
    [
        BUNDLED / "bach/bwv269.mxl",
        tune(f"{V}/|{I}3/{IV}{V}/|{I}3|{I}3|{IV}/{V}/{V}/{I}3/|", "6/8"),
        tune(f"{I}{IV}/|{V}/{V}/{I}/|\nM:2/2\n{I}4|{I}3{V}|{I}4|", "3/8"),
        tune(f"{I}2{IV}2|{I}2{IV}2{V}2{I}2{V}2|{I}4|"),
        tune(f"{I}2{IV}2{V}2{I}2{V}2{I}2|", "none"),
    ],
    ids=["chorale", "compound", "changing", "cadenza", "free"],
)
def test_music21_reads_the_roman_text_back(source, tmp_path):
    if not isinstance(source, Path):
        (tmp_path / "a.abc").write_text(source)
        source = tmp_path / "a.abc"
    (analysis,) = musfeat.harmony(source)
    bars, expected = analysis.score.bars, []
    for chord in analysis.chords:
        position = chord.onset - bars.downbeat[bars.onset.searchsorted(chord.onset, "right") - 1]
        tonic, _, root, bass, _ = numeral_in_key(chord.key, chord.numeral)
        expected.append((chord.bar, round(position, 2), tonic, root, bass, chord.numeral))
    assert len(expected) > 3
    assert read_back(analysis.roman_text()) == expected


def test_a_pickup_that_is_played_again_completes_the_bar_before_it(tmp_path):
    from music21 import converter

    (tmp_path / "a.abc").write_text(tune(f"{V}|{I}2{IV}2|{V}4|{I}3:|"))
    (analysis,) = musfeat.harmony(tmp_path / "a.abc", repeats="played")
    read = converter.parseData(analysis.roman_text(), format="romantext").flatten()
    onsets = [chord.offset for chord in read.getElementsByClass("RomanNumeral")]
    assert onsets == [chord.onset for chord in analysis.chords]


def test_several_pieces_are_movements(cli, tmp_path):
    from music21 import converter

    (tmp_path / "a.abc").write_text(tune(PHRASE) + tune("z4|", number=2) + tune(PHRASE, number=3))
    outcome = cli("harmony", tmp_path, "--format", "rntxt")
    assert len(converter.parseData(outcome.out, format="romantext").scores) == 2


def test_modal_music_is_analysed_with_a_warning(cli):
    outcome = cli("harmony", BUNDLED / "palestrina/Agnus_01.krn", "--as-features")
    assert outcome.code == 0
    assert "modal" in outcome.err
    assert len(outcome.out.splitlines()) > 20


def test_plot_writes_the_analysis_under_the_roll(tmp_path):
    (tmp_path / "a.abc").write_text(tune(PHRASE))
    musfeat.plot(tmp_path / "a.abc", tmp_path / "a.svg", harmony=True)
    picture = (tmp_path / "a.svg").read_text()
    assert "ii6" in picture
    assert "PAC" in picture
