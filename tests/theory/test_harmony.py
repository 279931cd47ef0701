"""The harmonic analysis, its numerals, non-chord notes and cadences."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from benchmarks.analyses import agreement, dcml_piece, labels_of
from benchmarks.measure import BUNDLED
from musfeat.errors import Undefined
from musfeat.piece import Document, together
from musfeat.readers import formats
from musfeat.theory.harmony.listing import listed_chords
from musfeat.theory.harmony.networks import CHORD_FIT
from musfeat.theory.harmony.note_roles import ROLES
from musfeat.theory.harmony.numerals import chord_name, roman_text
from musfeat.theory.harmony.qualities import BASS_ABOVE_ROOT, MEMBERS, PITCH_CLASS_SETS
from musfeat.theory.harmony.views import feature_harmony, shipped_weights, tonal_harmony
from tests.features.editions import transposed
from tests.scores import abc, played

OPENING = "[C,EGc]2[F,FAc]2|[G,,FGB]2[C,EGc]2|"


def bundled(name):
    path = BUNDLED / name
    return formats.read(Document(path.suffix, path.read_bytes()))


def chords_of(score):
    return listed_chords(score, score.harmony)


def test_a_textbook_progression_with_an_applied_chord():
    score = abc(OPENING + "[A,,EAc]2[^F,,DAc]2|[G,,EGc]2[G,,FGB]2|[C,EGc]4|")
    numerals = "I IV V7 I vi V65/V I64 V7 I"
    assert [chord.numeral for chord in chords_of(score)] == numerals.split()
    assert {chord.key for chord in chords_of(score)} == {"C"}


def test_broken_chords_are_chords_and_passing_notes_are_not():
    melody, alberti = "V:1\nc2d2e2f2|g4 G4|d2c2B2A2|c8|", "V:2\nC,G,E,G, C,G,E,G,|"
    bass = alberti + "C,G,E,G, C,G,E,G,|G,,G,D,G, G,,G,D,G,|[C,E,G,]8|"
    score = abc(f"{melody}\n{bass}", unit="1/8")
    assert score.harmony.onset.tolist() == [0, 8, 12]
    assert score.harmony.root.tolist() == [0, 7, 0]
    passing = score.notes.onset[score.harmony.note_role == ROLES.index("passing")]
    assert {1, 3, 9} <= set(passing.tolist())


@pytest.mark.parametrize(
    ("role", "melody"),
    [
        ("neighbour", "e3/f/e2|d4|c4|"),
        ("suspension", "c4-|cB3|c4|"),
        ("anticipation", "e4|d7/c/|c4|"),
        ("appoggiatura", "c4|e/d7/|c4|"),
        ("escape", "e4|d7/e/|c4|"),
    ],
)
def test_kinds_of_non_chord_note(role, melody):
    lower = "[C,G,E]4|[F,A,C]2[G,,G,D]2|[C,G,E]4|[G,,B,,D,G,]4|[C,G,E]4|"
    score = abc(f"V:1\ne4|f2B2|{melody}\nV:2\n{lower}")
    assert [ROLES[n] for n in score.harmony.note_role if n] == [role]


@pytest.mark.parametrize(
    ("ending", "kind"),
    [
        ("[F,,FAd]2[G,,EGc][G,,DFB]|[C,EGc]4|", "PAC"),
        ("[F,,DAd]2[G,,EGc][G,,B,DF]|[C,G,CE]4|", "IAC"),
        ("[E,CGc]2[F,DAd][^F,DAc]|[G,DGB]2z2|[C,EGc]2[F,FAc]2|[C,EGc]4|", "HC"),
        ("[F,,FAd]2[G,,DFB]2|[A,,CEc]4|", ""),
        ("[F,FAc]4|[C,EGc]4|", ""),
    ],
)
def test_cadences(ending, kind):
    arrival = [chord for chord in chords_of(abc(OPENING + ending)) if chord.onset == 12]
    assert arrival[0].cadence == kind


def test_keys_are_spelled_as_in_the_score():
    score = abc(OPENING * 2)
    assert chords_of(transposed(score, 6, 6))[0].key == "F#"
    assert chords_of(transposed(score, 6, -6))[0].key == "Gb"
    assert chords_of(abc(OPENING.replace("B", "=B") * 2, key="Cm"))[0].key == "c"


def test_music21_reads_every_numeral_as_the_chord_that_it_names():
    from music21 import key, roman

    keys = key.Key("C"), key.Key("c")
    for mode, degree, (quality, members) in product((0, 1), range(12), enumerate(MEMBERS.values())):
        inversion = (degree + mode) % len(members)
        chord = roman.RomanNumeral(roman_text(mode, degree, quality, inversion), keys[mode])
        assert chord.root().pitchClass == degree, chord
        assert chord.bass().pitchClass == (degree + BASS_ABOVE_ROOT[quality, inversion]) % 12, chord
        assert sum(1 << n for n in set(chord.pitchClasses)) == PITCH_CLASS_SETS[degree, quality]


@pytest.mark.parametrize(
    ("root", "quality", "tonic", "mode"),
    [(9, "minor", 9, 1), (3, "major", 3, 0), (6, "german_sixth", 0, 1)],
)
def test_a_chord_fits_best_in_the_key_where_it_is_at_home(root, quality, tonic, mode):
    fit = shipped_weights()[CHORD_FIT].reshape(12, len(MEMBERS), 24)
    assert fit[root, list(MEMBERS).index(quality)].argmax() == 2 * tonic + mode


def test_no_two_chords_share_a_name():
    assert len({chord_name(*chord) for chord in product(range(12), range(12))}) == 144


def test_a_piece_gets_the_same_analysis_in_any_key_and_any_batch():
    names = "bach/bwv66.6.mxl", "ryansMammoth/DuncanDavidsonStrathspey.abc", "cpebach/h186.mxl"
    alone = [*map(bundled, names), played([(0, 1, 60)])]
    moved = [transposed(score, 5, -1) for score in alone]
    with together([played([]), *moved]):
        for ours, theirs in zip(alone, moved, strict=True):
            assert ours.harmony.numerals == theirs.harmony.numerals
            assert np.array_equal((ours.harmony.tonic + 5) % 12, theirs.harmony.tonic)
            assert np.array_equal(ours.harmony.note_role, theirs.harmony.note_role)


@pytest.mark.parametrize(
    ("name", "reason"),
    [("schoenberg/opus19/movement6.mxl", "unsure"), ("palestrina/Agnus_01.krn", "modal")],
)
def test_atonal_and_modal_music_has_no_tonal_harmony(name, reason):
    with pytest.raises(Undefined, match=reason):
        tonal_harmony(bundled(name))


def test_the_analysts_of_a_sonata_that_the_model_never_saw_mostly_agree(data):
    piece = dcml_piece(data / "dcml/mozart/K279-1.harmonies.tsv.gz")
    for found in (piece.score.harmony, feature_harmony(replace(piece.score))):
        compared, key, root, numeral = agreement(piece, labels_of(found))
        assert min(key, root) > 0.75 * compared
        assert numeral > 0.5 * compared


def test_a_long_piece_gets_the_same_analysis_in_blocks(monkeypatch):
    score = bundled("cpebach/h186.mxl")
    whole = score.harmony.numerals
    monkeypatch.setattr("musfeat.theory.harmony.analysis._SPANS_AT_ONCE", 50)
    assert len(whole) > 100
    assert replace(score).harmony.numerals == whole
