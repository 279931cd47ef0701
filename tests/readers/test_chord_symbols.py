"""Chord symbols, whose roots and basses are on the line of fifths."""

import pytest

from musfeat.readers.chord_symbols import parse_chord_symbol
from tests.readers.written import attributes, measure, mei, musicxml, note, read


@pytest.mark.parametrize(
    ("text", "chord"),
    [
        ("C", (0, "major", 0)),
        ("F#m7/A", (6, "minor-seventh", 3)),
        ("B♭maj7", (-2, "major-seventh", -2)),
        ("Bm7b5", (5, "half-diminished", 5)),
        ("Bm7(b5)", (5, "half-diminished", 5)),
        ("G7(#9)", (1, "dominant", 1)),
        ("G(Em)", (1, "major", 1)),
        ("D/f#", (2, "major", 6)),
        ("Eb6/9", (-3, "major-sixth", -3)),
        ("A7sus4", (3, "suspended-fourth", 3)),
        ("Cadd9", (0, "major", 0)),
        ("Cmadd9", (0, "minor", 0)),
        ("CmMaj7", (0, "major-minor", 0)),
        ("Edim7", (4, "diminished-seventh", 4)),
        ("C+", (0, "augmented", 0)),
        ("N.C.", (0, "none", 0)),
        *[(text, None) for text in ("Fine", "Coda", "Chorus", "^A", "3", "", "Allegro")],
    ],
)
def test_parsing(text, chord):
    assert parse_chord_symbol(text) == chord


HARMONY = (
    "<harmony><root><root-step>B</root-step><root-alter>-1</root-alter></root>"
    "<kind>dominant</kind><bass><bass-step>F</bass-step></bass><offset>1</offset></harmony>"
)
HARM = '<harm staff="1" tstamp="2">B♭<rend>7</rend>/F</harm>'


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".xml", musicxml(*[attributes() + HARMONY + note("C4", 2)] * 2)),
        (".mei", mei(measure('<note pname="c" oct="4" dur="2"/>', controls=HARM))),
        (".abc", 'X:1\nL:1/4\nK:C\n"^slow"C"Bb7/F"C|'),
        (".abc", 'X:1\nL:1/6\nK:C transpose=-2\nC>"C7/G"C|'),
        (".krn", "**kern\t**mxhm\n4c\t.\n4c\tB- dominant/F\n*-\t*-"),
        (".krn", "**kern\t**harte\n4c\t.\n4c\tBb:7/5\n*-\t*-"),
    ],
    ids=range(6),
)
def test_every_format_gives_the_same_symbol(suffix, text):
    assert read(suffix, text).chord_symbols == [(1, -2, "dominant", -1)]
