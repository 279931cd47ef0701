"""The rarer formats, and `--reader music21`."""

from pathlib import Path

import pytest

from benchmarks.measure import BUNDLED
from musfeat.errors import NotMusic, ReadError
from musfeat.readers.instruments import program_of
from tests.readers.written import heard, read

CASES = Path(__file__).parent / "cases"


@pytest.mark.parametrize(
    "name",
    [
        "abc_tuplets.abc",
        "kern_split_join.krn",
        "xml_transposing.musicxml",
        "xml_harmony_grace.mxl",
        "xml_chord_partial_tie.musicxml",
        "midi_running_status.mid",
    ],
)
def test_both_readers_agree_where_music21_is_right(name):
    path = CASES / name
    ours, theirs = (read(path.suffix, path.read_bytes(), by) for by in ("musfeat", "music21"))
    assert heard(theirs.notes) == heard(ours.notes)
    assert theirs.format == ours.format


def test_a_chorale_keeps_what_features_need():
    data = (BUNDLED / "bach" / "bwv66.6.mxl").read_bytes()
    ours, theirs = read(".mxl", data), read(".mxl", data, "music21")
    for column in ("onset", "duration", "pitch", "fifths", "part", "marks"):
        assert (getattr(ours.notes, column) == getattr(theirs.notes, column)).all(), column
    assert (ours.metres, ours.keys, ours.tempi) == (theirs.metres, theirs.keys, theirs.tempi)
    assert (ours.position_in_bar == theirs.position_in_bar).all()


def test_the_option_reproduces_what_music21_gets_wrong(cli):
    path = CASES / "xml_cue.musicxml"
    ours, theirs = cli("notes", path), cli("notes", path, "--reader", "music21")
    assert ours.code == theirs.code == 0
    assert len(theirs.out.splitlines()) > len(ours.out.splitlines())


def test_tinynotation_and_volpiano():
    tiny = read(".tntxt", "tinyNotation: 3/4 c4 d8 f#8~ f#4")
    assert heard(tiny.notes) == [(0, 1, 60), (1, 0.5, 62), (1.5, 1.5, 66)]
    assert tiny.metres == [(0, 3, 4)]
    assert read(".vp", "1---c--d---f---4").notes.pitch.tolist() == [60, 62, 65]


@pytest.mark.parametrize(
    ("path", "count"),
    [
        ("noteworthy/cuthbert_test1.nwctxt", 20),
        ("noteworthy/cuthbert_test1.nwc", 20),
        ("capella/Nu_rue_mit_sorgen.capx", 226),
        ("musedata/testPrimitive/test01/05.md", 10),
    ],
)
def test_the_samples_that_come_with_music21(path, count):
    file = BUNDLED.parent / path
    assert len(read(file.suffix, file.read_bytes()).notes) == count


def test_markdown_is_not_musedata():
    with pytest.raises(NotMusic):
        read(".md", "# Notes on this corpus")


def test_a_failure_of_music21_is_one_line():
    with pytest.raises(ReadError, match=r"^music21 cannot read it: .+$"):
        read(".capx", "not an archive")


@pytest.mark.parametrize(
    ("name", "program"),
    [("2 Flöten", 73), ("Bass Clarinet", 71), ("Viola da gamba", 42), ("Basso", 52), ("I", None)],
)
def test_instrument_names(name, program):
    assert program_of(name) == program
