"""Slices, their spelled chords, and names."""

import pytest

from musfeat.errors import Undefined
from musfeat.theory.chords import MAJOR_THIRD, QUALITIES, slice_chords
from musfeat.theory.lines import bass, melody
from musfeat.theory.names import interval_name, pitch_name
from musfeat.theory.slices import slices
from tests.scores import abc, played


@pytest.mark.parametrize(
    ("chord", "root", "quality", "inversion"),
    [
        ("[CEG]", "C", "major", 0),
        ("[EAc]", "A", "minor", 2),
        ("[CE^G]", "C", "augmented", 0),
        ("[CE_A]", "Ab", "augmented", 1),
        ("[^B,E^G]", "E", "augmented", 2),
        ("[B,DF_A]", "B", "diminished_seventh", 0),
        ("[B,DF^G]", "G#", "diminished_seventh", 1),
        ("[_CDF_A]", "D", "diminished_seventh", 3),
        ("[FGBd]", "G", "dominant_seventh", 3),
        ("[_A,C_E_G]", "Ab", "dominant_seventh", 0),
        ("[_A,C_E^F]", "F#", "augmented_sixth", 1),
        ("[Gc]", "C", "open_fifth", 2),
    ],
)
def test_roots_come_from_stacking_thirds_on_the_spelling(chord, root, quality, inversion):
    found = slice_chords(abc(chord))
    assert pitch_name(found.root_fifths[0]) == root
    assert (QUALITIES[found.quality[0]], found.inversion[0]) == (quality, inversion)


def test_an_unspelled_chord_outside_the_key_is_named_by_its_sound():
    progression = [(48, 64, 67), (48, 64, 67), (56, 60, 63), (55, 59, 62), (48, 64, 67)]
    found = slice_chords(played([(i, 1, p) for i, chord in enumerate(progression) for p in chord]))
    assert found.root.tolist() == [0, 0, 8, 7, 0]
    assert {QUALITIES[quality] for quality in found.quality} == {"major"}


def test_a_performers_spread_chords_and_legato_make_no_slices():
    spread = played([(0, 1.03, 48), (0.02, 1, 64), (0.99, 1, 50), (1.01, 1, 65)])
    assert slices(spread).size.tolist() == [2, 2]
    with pytest.raises(Undefined, match="no notes sound together"):
        slices(played([(0, 1.03, 60), (1, 1, 62)]))


def test_outer_voices_pass_over_notes_under_a_held_one():
    score = played([(0, 2, 72), (2, 1, 74)], [(0, 1, 48), (1, 1, 55), (2, 1, 50)])
    assert melody(score).pitch.tolist() == [72, 74]
    assert bass(score).pitch.tolist() == [48, 55, 50]


def test_whole_chords_have_music21s_roots_and_inversions(chorales):
    compared = 0
    for score, stream in chorales:
        every = slice_chords(score)
        theirs = {float(chord.offset): chord for chord in stream.chordify().flatten().notes}
        for i in (every.quality < MAJOR_THIRD).nonzero()[0]:
            chord = theirs[every.onset[i]]
            assert pitch_name(every.root_fifths[i]) == chord.root().name.replace("-", "b")
            assert every.inversion[i] == chord.inversion()
            compared += 1
    assert compared > 150


def test_interval_names_are_music21s():
    from music21 import interval, pitch

    for fifths in range(-12, 13):
        upper = pitch.Pitch(pitch_name(fifths)[0] + pitch_name(fifths)[1:].replace("b", "-") + "5")
        assert interval_name(fifths) == interval.Interval(pitch.Pitch("C3"), upper).simpleName
