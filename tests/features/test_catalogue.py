"""What holds for every built-in feature, and for the default features on any score."""

from collections import Counter
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from musfeat.features.catalogue import DEFAULT_SETS, built_in, in_set
from musfeat.notes import UNRELEASED, UNSPELLED
from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.readers.builder import ScoreBuilder
from musfeat.score import Dynamic, KeySignature, Metre, Part, Syllable, Tempo
from tests.features.editions import EDITIONS, differing, reworded, row, transposed, with_notes
from tests.scores import abc, played

BUNDLED = Path(find_spec("music21").origin).parent / "corpus"
DEFAULTS = [feature for name in DEFAULT_SETS["score"] for feature in in_set(name)]
NOTATION_FREE = {feature.name for feature in DEFAULTS if not feature.notation}
ABSOLUTE_PITCH = {
    feature.name for feature in DEFAULTS if feature.family in ("pitch", "register", "layout")
} | {
    *("sharps", "key_tonic", "key_accidentals", "part_highest_pitch", "part_mean_pitch", "compass")
}
SCALE = [(onset, 1, 60 + onset) for onset in range(20)]


def read(path):
    return formats.read(Document(path.suffix, path.read_bytes()))


def assert_numbers_or_reasons(score):
    values, reasons = row(score)
    assert not {name: why for name, why in reasons.items() if why.cause == "failed"}
    # An infinity or a NaN that no feature has accounted for gets this reason.
    assert not [name for name, why in reasons.items() if why.reason == "undefined"]
    for name, value in values.items():
        if not isinstance(value, dict):
            assert np.isfinite(value).all() != (name in reasons), name
    assert values["total_number_of_notes"] == len(score.notes) + len(score.drums)


def test_names_and_columns_are_unique():
    for names in ([f.name for f in built_in()], [c for f in built_in() for c in f.columns]):
        assert not [name for name, count in Counter(names).items() if count > 1]


def test_columns_can_be_typed_and_have_no_spaces():
    columns = [column for feature in built_in() for column in feature.columns]
    assert not [c for c in columns if not c.isascii() or set(c) & set(" \t,:\"'")]


def test_every_feature_is_defined_in_sentences():
    assert not [f.name for f in built_in() if len(f.definition) < 15 or "." not in f.definition]


ODD = {
    "no notes": lambda: played([]),
    "one note": lambda: played([(0, 1, 60)]),
    "two notes": lambda: played([(0, 1, 60), (1, 1, 62)]),
    "one chord": lambda: played([(0, 1, 60), (0, 1, 64)], [(0, 1, 60)]),
    "only drums": lambda: replace(played([]), drums=played(SCALE).notes, length=20.0),
    "no metre": lambda: played(SCALE, SCALE[3:], metre=None),
    "no durations": lambda: played([(0, 0, 60), (0, 0, 64), (1, 0, 62)]),
    "no length": lambda: played([(0, 0, 60)]),
    "extreme pitches": lambda: played([(0, 1, 0), (1, 1, 127)], [(0, 2, 127)]),
    "a note a day long": lambda: played([(0, 180_000, 60)], SCALE, metre=None),
    "never released": lambda: with_notes(played(SCALE), marks=np.full(20, UNRELEASED)),
    "silent": lambda: with_notes(played(SCALE, SCALE), velocity=np.zeros(40, int)),
    "absurdly fast": lambda: replace(played(SCALE), tempi=[Tempo(0, 6e7)]),
    "absurdly slow": lambda: replace(played(SCALE), tempi=[Tempo(0, 0.001)]),
    "one tick a quarter": lambda: replace(played(SCALE), resolution=1),
}


@pytest.mark.parametrize("format", ["midi", "kern"])
@pytest.mark.parametrize("name", ODD)
def test_odd_pieces_give_numbers_or_reasons(name, format):
    assert_numbers_or_reasons(replace(ODD[name](), format=format))


@pytest.mark.parametrize("name", ["no notes", "only drums"])
def test_without_pitches_theory_is_missing_and_not_zero(name):
    values, reasons = row(ODD[name](), ("theory",))
    assert reasons.keys() == values.keys()


def test_a_vector_that_lacks_some_values_keeps_the_rest_and_says_why():
    values, reasons = row(abc("CDEF"))
    assert np.array_equal(values["part_range"], [5, np.nan, np.nan], equal_nan=True)
    assert reasons["part_range"] == ("part_range", "partial", "too few parts or notes")


def build(notes, spelled, metre=(3, 4)):
    """Notes are (onset, duration, fifths, octave, part)."""
    builder = ScoreBuilder("musicxml" if spelled else "midi")
    builder.parts = [Part()] * 3
    builder.metres = [Metre(0.0, *metre)] if metre else []
    builder.keys = [KeySignature(0.0, 0)]
    builder.dynamics = [Dynamic(1.0, 0, "p")]
    builder.syllables = [Syllable(onset, 0, 0, "la", False) for onset in (0.0, 1.0)]
    for onset, duration, fifths, octave, part in notes:
        pitch, spelling = 12 * octave + 7 * fifths % 12, fifths if spelled else UNSPELLED
        builder.notes.append((onset, duration, pitch, spelling, part, 0, 64, 0))
    return builder.build()


def scores(onsets, durations, fifths, octaves, metres, least=0):
    note = st.tuples(onsets, st.sampled_from(durations), fifths, octaves, st.integers(0, 2))
    notes = st.lists(note, min_size=least, max_size=40)
    return st.builds(build, notes, st.booleans(), st.sampled_from(metres))


halves = st.integers(0, 40).map(lambda n: n / 2)
plain_scores = scores(halves, [0.5, 1, 2], st.integers(-4, 8), st.integers(4, 6), [(3, 4)], 8)
odd_scores = scores(
    halves | st.floats(0, 20),
    [0, 1e-4, 1 / 3, 1, 2_000],
    st.integers(-40, 40),
    st.integers(0, 9),
    [None, (4, 4), (6, 8), (1, 64), (255, 1), (5, 6)],
)


@given(odd_scores)
def test_random_pieces_give_numbers_or_reasons(score):
    assert_numbers_or_reasons(score)


def assert_only_what_is_declared_matters(score, fifths=2):
    assert differing(score, transposed(score, 7 * fifths % 12, fifths)) <= ABSOLUTE_PITCH
    assert not differing(score, reworded(score))
    for name, edition in EDITIONS.items():
        # jSymbolic rounds times to ticks, and takes the number of ticks for a sample's size.
        assert not differing(score, edition(score), tolerance=0.005) & NOTATION_FREE, name


@settings(max_examples=12)
@given(plain_scores, st.integers(-5, 5))
def test_random_pieces_in_other_keys_words_and_editions(score, fifths):
    assert_only_what_is_declared_matters(score, fifths)


@pytest.mark.parametrize(
    "name",
    [
        "ryansMammoth/DuncanDavidsonStrathspey.abc",
        "bach/bwv66.6.mxl",
        "palestrina/Agnus_01.krn",
        "schumann_robert/dichterliebe_no2.xml",
        "cpebach/h186.mxl",
        "schoenberg/opus19/movement6.mxl",
    ],
)
def test_bundled_scores(name):
    assert_numbers_or_reasons(score := read(BUNDLED / name))
    assert_only_what_is_declared_matters(score)


def test_a_performance(data):
    assert_numbers_or_reasons(score := read(data / "jsymbolic/midi/asap_bach_Shi05M.mid"))
    assert_only_what_is_declared_matters(score)


def test_the_flag_is_not_set_on_everything():
    score = read(BUNDLED / "bach/bwv66.6.mxl")
    assert "mean_rhythmic_value" in differing(score, EDITIONS["longer values"](score))
    assert {"move_pairs", "voicing", "interval"} <= NOTATION_FREE


def test_a_tunes_header_and_words_do_not_show():
    tune = "X:1\n{}M:6/8\nL:1/8\nK:D\nDFA dAF|GBd e3|\nw:{}\n"
    texts = (
        tune.format("T:A Jig\nR:jig\nC:Anon.\nO:Ireland\n", "one two three four"),
        tune.format("T:Reel\nR:hornpipe\nN:Allegro\nZ:me\n", "Ky-ri-e e"),
    )
    assert not differing(*(formats.read(Document(".abc", text.encode())) for text in texts))


# Two parts in G major and 3/4, with an upbeat: bars of (quarter notes, pitches).
UPPER = [[(1, "D5")], [(2, "G4 B4"), (1, "C#5")], [(1, "D5"), (1, ""), (1, "F#4")], [(3, "G4")]]
LOWER = [[(1, "")], [(1, "G3"), (2, "E3")], [(3, "D3 A3")], [(3, "G3 B3")]]


def in_abc():
    upper, lower = "d|[GB]2^c|dzF|G3|]", "z|G,E,2|[D,A,]3|[G,B,]3|]"
    return abc(f"V:1\n{upper}\nV:2\n{lower}", key="G", metre="3/4")


def in_kern():
    records = (
        "**kern **kern|*k[f#] *k[f#]|*G: *G:|*M3/4 *M3/4|4r 4dd|=1 =1|4G 2g,2b|2E .|. 4cc#|=2 =2|"
        "2.D,2.A 4dd|. 4r|. 4f#|=3 =3|2.G,2.B 2.g|== ==|*- *-|"
    )
    return formats.read(Document(".krn", records.translate(str.maketrans(" ,|", "\t \n")).encode()))


def in_musicxml():
    def note(length, pitch, place):
        sound = "<rest/>"
        if pitch:
            sound = f"<pitch><step>{pitch[0]}</step><alter>{pitch.count('#')}</alter>"
            sound += f"<octave>{pitch[-1]}</octave></pitch>"
        return f"<note>{'<chord/>' * bool(place)}{sound}<duration>{length}</duration></note>"

    def bar(chords):
        return "".join(note(n, p, i) for n, chord in chords for i, p in enumerate(chord.split(" ")))

    parts = "".join(
        f"<part id='{id}'><measure><attributes><divisions>1</divisions><key><fifths>1</fifths>"
        "<mode>major</mode></key><time><beats>3</beats><beat-type>4</beat-type></time>"
        f"</attributes>{'</measure><measure>'.join(map(bar, bars))}</measure></part>"
        for id, bars in (("A", UPPER), ("B", LOWER))
    )
    listing = "<part-list><score-part id='A'/><score-part id='B'/></part-list>"
    xml = f"<score-partwise>{listing}{parts}</score-partwise>"
    return formats.read(Document(".xml", xml.encode()))


@pytest.mark.parametrize("other", [in_kern, in_musicxml])
def test_abc_kern_and_musicxml_give_the_same_row(other):
    assert len(other().notes) == 13
    assert not differing(in_abc(), other())
