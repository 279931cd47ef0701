"""Counting and naming n-grams."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musfeat.features.ngrams.grams import LONGEST, Grams, count_grams
from musfeat.features.ngrams.melodic_ngrams import degree, interval, interval_ratio
from musfeat.features.ngrams.rhythmic_ngrams import duration_position, duration_ratio
from musfeat.features.ngrams.texture_ngrams import bass_interval, chord
from musfeat.melody.viewpoints import NO_SYMBOL
from tests.scores import abc

SYMBOLS = st.sampled_from([NO_SYMBOL, 0, 1, 2, 32_767])
NUMBERS = Grams(str, 32_768)


def named(vocabulary, counts):
    return {vocabulary.spell(code): count for code, count in zip(*counts, strict=True)}


@given(st.lists(st.lists(SYMBOLS, max_size=12), min_size=1, max_size=3))
def test_counts_are_those_of_a_plain_loop(sequences):
    runs = [
        each[start : start + length]
        for each in sequences
        for length in range(1, LONGEST + 1)
        for start in range(len(each) - length + 1)
    ]
    expected = Counter("_".join(map(str, run)) for run in runs if NO_SYMBOL not in run)
    counts = count_grams(np.array(each, np.int64) for each in sequences)
    assert named(NUMBERS, counts) == expected
    assert [NUMBERS.parse(NUMBERS.spell(code)) for code in counts[0]] == counts[0].tolist()


@pytest.mark.parametrize("name", ["", "1_x", "1_1_1_1_1"])
def test_other_names_are_refused(name):
    with pytest.raises(ValueError, match="not an n-gram"):
        NUMBERS.parse(name)


@pytest.mark.parametrize(
    ("feature", "gram", "count"),
    [
        (interval, "+2_-2", 1),
        (degree, "2_1", 2),
        (interval_ratio, "-2@2", 1),
        (duration_ratio, "1", 5),
        (duration_position, "1@0_1@1", 2),
        (bass_interval, "+7_-7", 2),
        (chord, "V_I", 2),
    ],
)
def test_known_counts(feature, gram, count):
    score = abc("[CEGc] [GBd] [CEGc] [FAcf]|[CEGe] [GBd] [CEGc]2|")
    assert named(feature.vocabulary, feature(score))[gram] == count


def test_an_unaccompanied_melody_has_no_bass():
    assert not len(bass_interval(abc("CDEF"))[0])
