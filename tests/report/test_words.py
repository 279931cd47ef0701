"""Trees, rules and n-grams as sentences."""

import pytest

from musfeat.features.catalogue import built_in
from musfeat.learning.explain.explanation import Branch
from musfeat.pipeline.explain import glossary
from musfeat.report.column_phrases import FACTS, PHRASES
from musfeat.report.explanation import rule_sentence, tree_lines
from tests.learning.samples import blobs, saved


def leaf(name):
    return Branch({name: 3})


def cut(above, yes, no, column="x", missing=None):
    return Branch({"any": 1}, column, None, above, missing, yes, no)


def test_a_tree_reads_as_sentences():
    tree = cut(0.14, leaf("Bach"), leaf("Monteverdi"), "basic_pitch_histogram.F#3")
    assert [text for _, text in tree_lines(tree, glossary())] == [
        "the share of notes on F♯3 is more than 14% → Bach (3 of 3)",
        "the share of notes on F♯3 is at most 14% → Monteverdi (3 of 3)",
    ]


@pytest.mark.parametrize(
    ("column", "words"),
    [
        ("interval:+2_-1_0", "the melodic move “tone up, semitone down, the same note”"),
        ("bass_interval:-19", "the bass move “19 semitones down”"),
        ("chord:ii_V7_bVI", "the chord progression “ii, V7, ♭VI”"),
        ("duration_position:3/4@0_1/4@3/4", "the rhythm “dotted eighth on 1, 16th on 1¾”"),
        ("interval_ratio:+5@2", "the melodic move “fourth up (length ×2)”"),
        ("word:grace", "the word “grace”"),
        ("interval:edited", "the interval “edited”"),
        ("petal.width", "petal.width"),
        ("stepwise_motion", "the share of melodic intervals that are one or two semitones"),
        ("closing_intervals.2", "the melody's second-last interval (in semitones)"),
        ("spelled_melodic_intervals.m3", "the share of melodic intervals that are minor thirds"),
        ("chroma.mean_Cs", "the mean of the strength of the pitch class C♯"),
    ],
)
def test_columns_in_words(column, words):
    assert glossary().subject(column) == words


def test_a_fact_is_denied_in_plain_words():
    question = cut(0.5, leaf("reel"), leaf("jig"), "simple_initial_meter")
    assert glossary().condition(question, False).startswith("the opening metre is not simple")


def test_every_phrase_belongs_to_a_feature_and_fits_its_columns():
    features = {feature.name: feature for feature in built_in()}
    words = glossary()
    for key in [*PHRASES, *FACTS]:
        feature = features[key.partition(".")[0]]
        assert "." not in key or key in feature.columns
        assert all(map(words.explained, feature.columns)), key


def test_a_rule_lists_its_ranges_in_order_and_joins_equal_neighbours():
    upper, lower = cut(9, leaf("a"), leaf("b")), cut(1, leaf("b"), leaf("c"), missing=False)
    assert rule_sentence(cut(5, upper, lower, missing=False), glossary()) == (
        "x is more than 9 → a; more than 1 → b; otherwise c; missing → c"
    )


def test_explain_gives_the_tree_and_the_weights(cli):
    cli("train", saved("t.tab", *blobs(apart=20)), "-o", "m", "--learner", "knn")
    lines = cli("explain", "m", "--top", 1).out.splitlines()
    assert "  x0 is more than 10 → reel (30 of 30)" in lines
    assert lines[lines.index("jig") + 1].startswith("  x0 is lower: ")
