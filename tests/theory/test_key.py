"""Keys, modulations and estimated spellings."""

from dataclasses import replace

import numpy as np
import pytest

from musfeat.notes import UNSPELLED
from musfeat.theory.key import MAJOR, MINOR, key
from musfeat.theory.local_keys import local_keys
from musfeat.theory.names import pitch_name
from musfeat.theory.spelling import spelling, staff_steps
from tests.scores import abc, played


@pytest.mark.parametrize(
    ("body", "signature", "tonic", "mode"),
    [
        ("CDEF|GABc|GEDB,|C4", "C", "C", MAJOR),
        ("ABcd|e2^GB|cAe^G|A4", "C", "A", MINOR),
        ("FGAB|cdef|cAGE|F4", "F#", "F#", MAJOR),
        ("GABc|defg|dBAF|G4", "Gb", "Gb", MAJOR),
        ("EFGA|B2=DF|GEB=D|E4", "Ebm", "Eb", MINOR),
        ("CDEF|GABc|GCGD|CGE2", "C", "C", MAJOR),
    ],
)
def test_the_key_is_found_from_the_notes_and_spelled_as_they_are(body, signature, tonic, mode):
    found = key(abc(body, key=signature))
    assert (pitch_name(found.fifths), found.mode) == (tonic, mode)


def test_a_chromatic_scale_has_no_clarity():
    assert key(played([(i, 1, 60 + i) for i in range(12)])).clarity == pytest.approx(0, abs=1e-6)


def test_a_passage_in_the_dominant_is_a_local_key():
    home, away = "CEGc|FAcF|GFDB,|CEFC|" * 2, "GBdg|^FAd^F|GBd^f|gd^FG|" * 2
    passages = local_keys(abc(home + away + home))
    assert passages.tonic.tolist() == [0, 7, 0]
    assert passages.start.tolist() == [0, 32, 64]


def test_unspelled_notes_are_spelled_in_their_key():
    pitches = [62, 65, 69, 70, 69, 67, 65, 64, 61, 62, 57, 62]
    score = played([(i, 1, pitch) for i, pitch in enumerate(pitches)])
    assert " ".join(map(pitch_name, spelling(score))) == "D F A Bb A G F E C# D A D"


def test_estimated_spellings_are_nearly_all_bachs(chorales):
    right = []
    for score, _ in chorales:
        notes = replace(score.notes, fifths=np.full(len(score.notes), UNSPELLED))
        right.extend(spelling(replace(score, notes=notes)) == score.notes.fifths)
    assert np.mean(right) > 0.99


def test_keys_of_chorales_are_music21s(chorales):
    for score, stream in chorales:
        expected, found = stream.analyze("key"), key(score)
        assert (found.tonic, found.mode) == (expected.tonic.pitchClass, expected.mode == "minor")


def test_staff_steps_tell_an_augmented_second_from_a_minor_third():
    assert staff_steps(np.array([3, 3, -12, 1]), np.array([9, -3, 0, 7])).tolist() == [1, 2, -7, 0]
