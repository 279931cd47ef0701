"""What holds for every theory feature: on odd pieces, in other keys, note values and formats."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musfeat.errors import Undefined
from musfeat.features.catalogue import in_set
from musfeat.notes import UNSPELLED
from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.readers.builder import DRUM, ScoreBuilder
from musfeat.score import Dynamic, KeySignature, Metre, Part, Syllable
from tests.scores import abc

pytestmark = pytest.mark.filterwarnings("error")

FEATURES = in_set("theory")
ABSOLUTE = {"key_tonic", "key_accidentals", "part_highest_pitch", "part_mean_pitch"}


def row(score, features=FEATURES):
    values = {}
    for feature in features:
        try:
            value = feature(score)
        except Undefined:
            value = [np.nan] * len(feature.columns)
        else:
            value = feature.values.index(value) if feature.values else value
        values.update(zip(feature.columns, np.array(value, float).ravel().tolist(), strict=True))
    return values


def same(values):
    return pytest.approx(values, abs=1e-6, nan_ok=True)


def build(notes, *, metre=(3, 4), spelled=True, rise=0, stretch=1, marks=0, word="la"):
    """Notes are (onset, duration, fifths, octave, part); all rise by `rise` fifths."""
    builder = ScoreBuilder("musicxml" if spelled else "midi")
    builder.parts = [Part()] * 3
    builder.metres = [Metre(0.0, *metre)] if metre else []
    builder.keys = [KeySignature(0.0, rise)]
    builder.dynamics = [Dynamic(1.0, 0, "p")]
    builder.syllables = [Syllable(onset, 0, 0, word, False) for onset in (0.0, 1.0)]
    for onset, duration, fifths, octave, part in notes:
        pitch = 12 * octave + 7 * fifths % 12 + 7 * rise
        spelling = fifths + rise if spelled else UNSPELLED
        builder.notes.append(
            (onset * stretch, duration * stretch, pitch, spelling, part, 0, 64, marks)
        )
    return builder.build()


def notes_of(onsets, durations, fifths, octaves, least=0):
    note = st.tuples(onsets, durations, fifths, octaves, st.integers(0, 2))
    return st.lists(note, min_size=least, max_size=40)


halves = st.integers(0, 40).map(lambda n: n / 2)
plain = notes_of(halves, st.sampled_from([0.5, 1, 2]), st.integers(-4, 8), st.integers(4, 6), 8)
odd = notes_of(
    halves | st.floats(0, 20),
    st.sampled_from([0, 1e-4, 1 / 3, 1, 20_000]),
    st.integers(-40, 40),
    st.integers(-3, 20),
)


@given(odd, st.sampled_from([None, (4, 4), (6, 8), (1, 64), (255, 1), (5, 6)]), st.booleans())
def test_odd_pieces_give_numbers_or_are_undefined(notes, metre, spelled):
    assert not np.isinf(list(row(build(notes, metre=metre, spelled=spelled)).values())).any()


@pytest.mark.parametrize("duration", [0, 1])
@pytest.mark.parametrize("onsets", [[0], [0, 0], [0, 1], [0, 0, 0, 1, 1, 1], [0, 1, 2], [0, 0.01]])
def test_the_smallest_pieces(onsets, duration):
    values = row(build([(onset, duration, i % 3, 5, i % 2) for i, onset in enumerate(onsets)]))
    assert not np.isinf(list(values.values())).any()
    assert values["number_of_local_keys"] == 1


@pytest.mark.parametrize("notes", [[], [(0, 1, 0, 3, 0), (1, 1, 2, 3, 0)]])
def test_without_pitched_notes_nothing_is_measured(notes):
    score = replace(build(notes, marks=DRUM), keys=[], dynamics=[])
    assert np.isnan(list(row(score).values())).all()


@given(plain, st.integers(-5, 5), st.booleans())
def test_relative_features_survive_transposition(notes, rise, spelled):
    relative = [feature for feature in FEATURES if feature.name not in ABSOLUTE]
    moved = build(notes, spelled=spelled, rise=rise)
    assert row(moved, relative) == same(row(build(notes, spelled=spelled), relative))


@given(plain)
def test_notation_free_features_ignore_metre_note_values_and_marks(notes):
    free = [feature for feature in FEATURES if not feature.notation]
    edited = replace(build(notes, metre=(4, 2), stretch=2, marks=255), keys=[], syllables=[])
    assert row(edited, free) == same(row(build(notes), free))


@given(plain)
def test_the_words_of_lyrics_do_not_matter(notes):
    assert row(build(notes, word="Kyrie")) == same(row(build(notes)))


def test_abc_kern_and_musicxml_give_the_same_row():
    bars = [[("G", 1)], [("C", 2), ("E", 1)], [("D", 1), ("B", 1), ("G", 1)], [("C", 3)]]
    kern = "**kern\n*k[]\n*M3/4\n"
    xml = (
        "<score-partwise><part-list><score-part id='P'/></part-list><part id='P'><measure>"
        "<attributes><divisions>1</divisions><key><fifths>0</fifths></key>"
        "<time><beats>3</beats><beat-type>4</beat-type></time></attributes>"
    )
    lengths = {1: "4", 2: "2", 3: "2."}
    kern += "=\n".join("".join(f"{lengths[n]}{s.lower()}\n" for s, n in bar) for bar in bars)
    note = "<note><pitch><step>{}</step><octave>4</octave></pitch><duration>{}</duration></note>"
    xml += "</measure><measure>".join("".join(note.format(*each) for each in bar) for bar in bars)
    expected = row(abc("G|C2E|DBG|C3", metre="3/4"))
    assert row(formats.read(Document(".krn", f"{kern}*-\n".encode()))) == same(expected)
    xml += "</measure></part></score-partwise>"
    assert row(formats.read(Document(".xml", xml.encode()))) == same(expected)
