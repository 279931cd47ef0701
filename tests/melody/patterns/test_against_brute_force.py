"""Searches on small inputs against the plainest way to get the same answer."""

from collections import defaultdict
from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance.Levenshtein import distance

from musfeat.melody.patterns.mining import mine
from musfeat.melody.patterns.repertoire import voices_of
from musfeat.melody.patterns.search import Search
from musfeat.melody.patterns.sequence import Symbols
from tests.scores import played

tunes = st.lists(st.text("<>@A", min_size=6, max_size=24), min_size=1, max_size=3)
"""A letter's code is a pitch."""


def patterns(texts, exhaustive=True, **limits):
    """Each as a list of tune, start and stop."""
    search = Search("pitch", **{"min_pieces": 1, **limits})
    scores = [played([(n, 1, ord(letter)) for n, letter in enumerate(text)]) for text in texts]
    voices = [voices_of(score, search.view, "top") for score in scores]
    return [
        [(o.piece, o.notes.notes[0], o.notes.notes[-1] + 1) for o in pattern.occurrences]
        for pattern in mine(range(len(texts)), voices, search, None, exhaustive)
    ]


def stretches(texts, lengths):
    return [
        (tune, start, start + length)
        for tune, text in enumerate(texts)
        for length in lengths
        for start in range(len(text) - length + 1)
    ]


def overlap(one, other):
    return one[0] == other[0] and one[1] < other[2] and other[1] < one[2]


def inside(inner, outer):
    return inner[0] == outer[0] and outer[1] <= inner[1] and inner[2] <= outer[2]


@given(tunes, st.text("<>@A", min_size=4, max_size=8), st.integers(0, 2))
def test_matches_have_their_true_distance_and_include_the_nearest(texts, figure, most):
    symbols = Symbols([np.array(list(text.encode())) for text in texts])
    letters = symbols.spell(np.array(list(figure.encode())))
    matches = symbols.matches(letters, most)
    for start, stop, edits in matches:
        assert symbols.in_one_line(start, stop)
        assert distance(letters, symbols.text[start:stop]) == edits <= most
    nearest = min(distance(figure, texts[t][a:b]) for t, a, b in stretches(texts, range(1, 11)))
    assert [match.distance for match in matches[:1]] == [nearest] * (nearest <= most)


@given(tunes, st.booleans(), st.integers(2, 3), st.integers(0, 2), st.sampled_from([None, 6]))
def test_every_pattern_keeps_every_limit(texts, exhaustive, support, most, longest):
    limits = {"min_support": support, "max_distance": most, "max_length": longest}
    for pattern in patterns(texts, exhaustive, min_length=4, **limits):
        assert len(pattern) >= support
        assert all(4 <= stop - start <= (longest or 99) for _, start, stop in pattern)
        for one, other in combinations(pattern, 2):
            assert not overlap(one, other)
            assert distance(*(texts[t][a:b] for t, a, b in (one, other))) <= most


@given(st.lists(st.text("<>@A", min_size=6, max_size=24), min_size=2, max_size=4), st.data())
def test_shared_patterns_are_in_enough_pieces(texts, data):
    fewest = data.draw(st.integers(2, len(texts)))
    for pattern in patterns(texts, False, min_length=3, min_pieces=fewest):
        assert len({tune for tune, _, _ in pattern}) >= fewest


@given(tunes, st.integers(2, 3), st.sampled_from([None, 5]))
def test_exact_patterns_are_the_repeats_that_no_longer_one_contains(texts, support, longest):
    places = defaultdict(list)
    for tune, start, stop in stretches(texts, range(3, (longest or 24) + 1)):
        places[texts[tune][start:stop]].append((tune, start, stop))
    tangled = [own for own in places.values() if any(overlap(*two) for two in combinations(own, 2))]
    closed = [
        own
        for figure, own in places.items()
        if len(own) >= support
        and not any(figure in f != figure and len(places[f]) == len(own) for f in places)
    ]
    found = patterns(texts, min_length=3, max_length=longest, min_support=support)
    assert all(own in found for own in closed if own not in tangled)
    if not tangled:
        assert sorted(found) == sorted(closed)


@given(
    st.lists(st.text("<>@ACEG", min_size=6, max_size=20), min_size=2, max_size=2), st.integers(1, 2)
)
def test_a_window_with_a_near_match_in_another_tune_lies_in_a_pattern(texts, most):
    found = [
        each for pattern in patterns(texts, min_length=6, max_distance=most) for each in pattern
    ]
    for one, other in combinations(stretches(texts, [6]), 2):
        if one[0] != other[0] and distance(*(texts[t][a:b] for t, a, b in (one, other))) <= most:
            assert any(inside(one, each) for each in found)
            assert any(inside(other, each) for each in found)
