"""Known answers and properties of each distance."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest
from rapidfuzz.distance.Levenshtein import distance as edit_distance
from scipy.spatial.distance import cdist

from benchmarks.variations import SHUFFLES, VARIATIONS, melody_of, score_of
from musfeat.melody.similarity.distances import EarthMovers, Levenshtein, Overlap
from musfeat.melody.similarity.resemblance import Alignment, AlignmentOrQuotation
from musfeat.melody.similarity.vectors import Vectors, run_shares
from tests.melody.similarity.lines import all_pairs, melodies, walk
from tests.scores import abc

FIRST, SECOND = np.array([0]), np.array([1])
TUNES = [
    abc("CCGG|AAG2|FFEE|DDC2|"),
    abc("EEFG|GFED|CCDE|E3/2D/D2|EEFG|GFED|CCDE|D3/2C/C2|"),
    abc("A|c2d e3/2f/e|d2B G3/2A/B|c2A A3/2^G/A|B2^G E2|", "Am", "6/8", "1/8"),
    abc("dBAF DFAF|GBAG FDD2|dBAF ABde|fdec d2d2|", "D", "4/4", "1/8"),
]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("tune", TUNES)
def test_every_variation_is_nearer_than_a_shuffle(tune, seed):
    random, melody = Random(seed), melody_of(tune)
    changed = [
        score_of(change(melody, random), tune) for change in (VARIATIONS | SHUFFLES).values()
    ]
    others = np.arange(1, len(changed) + 1)
    distances = Alignment(melodies(tune, *changed), True).distances(0 * others, others)
    assert distances[0] == pytest.approx(0)
    assert distances[: len(VARIATIONS)].max() < distances[len(VARIATIONS) :].min()


@pytest.mark.parametrize("kind", [Alignment, Overlap, EarthMovers])
@pytest.mark.parametrize("seen", [None, "interval+duration", "pitch-class"])
def test_symmetric_and_zero_only_from_itself(kind, seen):
    lines = melodies(*(walk(n, 10 + 3 * n) for n in range(8)), seen=seen or "pitch")
    table = kind(lines, seen is None).distances(*all_pairs(8)).reshape(8, 8)
    assert table == pytest.approx(table.T)
    assert ((table > 1e-9) != np.eye(8)).all()


@pytest.mark.parametrize("kind", [Alignment, Overlap, EarthMovers])
def test_key_and_unit_do_not_count(kind):
    lines = melodies(abc("CDE2|G3/2F/E2|"), abc("def2|a3/2g/f2|", "D", "4/8", "1/8"))
    assert kind(lines, True).distances(FIRST, SECOND) == pytest.approx(0, abs=1e-6)


def test_overlap_is_the_share_of_time_on_other_pitches():
    lines = melodies("C2 D E", "C C D G", seen="pitch")
    assert Overlap(lines, False).distances(FIRST, SECOND) == pytest.approx(1 / 4)


def test_earth_movers_is_the_mean_way_in_semitones():
    lines = melodies("C2 D E", "C C D G", seen="pitch")
    assert EarthMovers(lines, False).distances(FIRST, SECOND) == pytest.approx(3 / 4)


def test_levenshtein_costs_are_those_of_turning_the_query_into_the_match():
    lines = melodies("CDEF", "CDGFAB", seen="pitch")
    measure = Levenshtein(lines, [Fraction(1, 2), Fraction(3), Fraction(5, 4)], False)
    assert measure.distances(np.array([0, 1]), np.array([1, 0])).tolist() == [2.25, 7.25]
    assert not measure.symmetric


def test_levenshtein_anywhere_is_the_least_over_all_stretches():
    lines, costs = melodies(*(walk(n, 4 + 2 * n) for n in range(6)), seen="contour"), (2, 3, 4)
    texts = lines.texts(lines.symbol)
    expected = [
        min(
            edit_distance(query, match[start:stop], weights=costs)
            for stop in range(len(match) + 1)
            for start in range(stop + 1)
        )
        for query in texts
        for match in texts
    ]
    measure = Levenshtein(lines, list(map(Fraction, costs)), False, anywhere=True)
    assert measure.distances(*all_pairs(6)).tolist() == expected


@pytest.mark.parametrize("kind", [Alignment, Overlap, EarthMovers])
def test_a_fragment_is_found_in_another_key_and_unit(kind):
    lines = melodies("C/ E/ G A/ F/ D", f"{walk(1, 9)} G B d2 e c A2 {walk(2, 7)}")
    measure = kind(lines, True, anywhere=True)
    found = measure.stretches(FIRST, SECOND)
    assert measure.distances(FIRST, SECOND) == pytest.approx(0, abs=1e-6)
    assert (found.match_start - lines.start[1], found.match_stop - lines.start[1]) == (9, 15)


def test_a_fragment_prefers_its_own_octaves_and_rhythm():
    lines = melodies(
        "C2 E G A2 F D", "C2 E G A2 F D", "C2 E G A2 F d", "C E G A F D", "C2 E B A2 F D"
    )
    others = np.arange(1, 5)
    distances = Alignment(lines, True, anywhere=True).distances(0 * others, others)
    assert distances[0] == 0 and (np.diff(distances) > 0).all()


def test_an_excerpt_is_found_where_a_whole_melody_was_expected():
    lines = melodies(walk(1, 20), f"{walk(2, 50)} {walk(1, 20)} {walk(3, 50)}")
    assert Alignment(lines, True).distances(FIRST, SECOND) > 0.3
    assert AlignmentOrQuotation(lines, True).distances(FIRST, SECOND) == 0


@pytest.mark.parametrize(
    ("name", "theirs"), [("euclidean",) * 2, ("manhattan", "cityblock"), ("cosine",) * 2]
)
@pytest.mark.parametrize("scale", [1, 1e25])
def test_vectors_agree_with_scipy(name, theirs, scale):
    values = ((np.random.default_rng(0).normal(size=(9, 5)) + 1) * scale).astype(np.float32)
    distances = Vectors(values, np.arange(9), name).distances(*all_pairs(9))
    assert distances == pytest.approx(cdist(values, values, theirs).ravel(), rel=1e-4, abs=1e-6)


def test_run_shares_keep_within_a_line():
    shares = run_shares(melodies("CCCC", "CD", seen="pitch"))
    assert sorted(shares[0] * 4) == [0, 0, 2, 3, 4]
    assert sorted(shares[1] * 2) == [0, 0, 1, 1, 1]
