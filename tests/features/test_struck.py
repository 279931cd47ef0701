"""Features of the keys that are struck, on a waltz accompaniment."""

import pytest

from musfeat.errors import Undefined
from musfeat.features.ngrams import struck_ngrams
from musfeat.features.theory import colour, note_pairs, register, variety
from musfeat.report.column_phrases import PHRASES, worded
from musfeat.report.ngram_words import ngram_words
from tests.scores import abc

WALTZ = abc("C, [CEG] [CEG]|" * 4, metre="3/4")


@pytest.mark.parametrize(
    ("name", "term", "count"),
    [
        ("voicing", "0_4_7", 8),
        ("spacing", "4_3", 8),
        ("compass", "C4@F#4@3", 8),
        ("figure", "far-up@3+_same@3+_far-down@1", 3),
        ("interval_pace", "0@same", 4),
    ],
)
def test_known_counts(name, term, count):
    feature = getattr(struck_ngrams, name)
    score = abc("C DD|" * 4 + "C", metre="3/4") if name == "interval_pace" else WALTZ
    codes, counts = feature(score)
    terms = [feature.vocabulary.spell(code) for code in codes]
    assert counts[terms.index(term)] == count
    assert [feature.vocabulary.parse(each) for each in terms] == codes.tolist()
    assert "_" not in ngram_words(name, term)


def test_known_values():
    together = note_pairs.intervals_struck_together(WALTZ) * 28
    assert {n + 1: round(count) for n, count in enumerate(together) if count} == {3: 8, 4: 8, 7: 8}
    assert note_pairs.intervals_to_next_onset(WALTZ)[24 + 19] == pytest.approx(4 / 28)
    assert register.lone_note_register(WALTZ).tolist().index(1) == 8
    assert list(register.opening_texture(WALTZ)[:3]) == [48, 48, 1]
    assert variety.amount_of_material(WALTZ)[:3].tolist() == [1, 1, 1]


def test_a_tune_has_none():
    assert not len(struck_ngrams.voicing(abc("CDEF"))[0])
    with pytest.raises(Undefined):
        register.bass_register(abc("CDEF"))


def test_a_whole_tone_scale_has_that_colour_alone():
    score = abc("[CE] [D^F] [^G^A] " * 12)
    found = dict(
        zip(colour.pitch_class_colour.columns, colour.pitch_class_colour(score), strict=True)
    )
    assert found["pitch_class_colour.whole-tone_48"] == pytest.approx(1)
    assert found["pitch_class_colour.diatonic_48"] == pytest.approx(0, abs=1e-6)
    assert colour.pitch_classes_in_passages(score)[3] == 6


def test_chords_are_put_into_words():
    assert ngram_words("voicing", "0_7_16") == "the chord “C3 G3 E4”, in any transposition,"
    assert ngram_words("voicing", "0_15").endswith("an octave and a minor third apart")
    assert ngram_words("compass", "F#4@F#4@1") == "a single note from F♯4 to B4"
    assert "2 notes (the lowest from C4 to F4" in ngram_words("compass", "C4@F#4@2")


@pytest.mark.parametrize(
    ("feature", "label", "ending"),
    [
        ("intervals_to_next_onset", "-24", "by one two octaves lower"),
        ("pitch_class_colour", "whole-tone_16", "16-note passages to a whole-tone scale"),
        ("root_progressions", "P4", "rising perfect fourths"),
        ("root_progressions", "M6", "falling minor thirds"),
    ],
)
def test_columns_are_put_into_words(feature, label, ending):
    assert worded(PHRASES, feature, label).endswith(ending)
