"""The search, against sorting all distances."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest

from benchmarks.variations import VARIATIONS, melody_of, score_of
from musfeat.errors import MusfeatError
from musfeat.melody.similarity import search
from musfeat.melody.similarity.distances import Levenshtein
from musfeat.melody.similarity.resemblance import Alignment, AlignmentOrQuotation
from musfeat.melody.similarity.vectors import Vectors
from musfeat.progress import silent
from tests.melody.similarity.lines import all_pairs, melodies, walk
from tests.scores import abc

TUNES = [abc(walk(seed, 20 + seed % 25)) for seed in range(150)]


@pytest.fixture
def indexed(monkeypatch):
    monkeypatch.setattr(search, "_QUICK_STEPS", 0)


@pytest.mark.parametrize("costs", [(1, 1, 1), (1, 2, 1)])
def test_small_blocks_give_the_sorted_distances_between_the_nearest_voices(monkeypatch, costs):
    monkeypatch.setattr(search, "_BLOCK_CELLS", 70)
    duets = [f"V:1\n{walk(n, 9)}|\nV:2\n{walk(n + 50, 10)}|" for n in range(12)]
    measure = Levenshtein(melodies(*duets, line="parts"), list(map(Fraction, costs)), False)
    table = measure.distances(*all_pairs(24)).reshape(12, 2, 12, 2).min(axis=(1, 3))
    np.fill_diagonal(table, np.inf)
    lines = np.arange(24)
    found = search.nearest(measure, lines, lines, 4, silent)
    assert found.match.tolist() == table.argsort(kind="stable")[:, :4].ravel().tolist()
    assert found.distance.tolist() == table[found.query, found.match].tolist()


@pytest.mark.parametrize(
    ("measure", "recall"),
    [
        (lambda: Alignment(melodies(*TUNES), True), 0.9),
        (lambda: Alignment(melodies(*TUNES, seen="interval"), False), 0.9),
        (lambda: Levenshtein(melodies(*TUNES, seen="interval"), [Fraction(1)] * 3, False), 1),
        (lambda: Vectors(np.random.default_rng(0).random((150, 9)), np.arange(150), "cosine"), 1),
    ],
)
def test_the_index_finds_what_the_exhaustive_search_finds(indexed, measure, recall):
    measure, lines = measure(), np.arange(150)
    pruned, full = (
        search.nearest(measure, lines, lines, 3, silent, exhaustive=each) for each in (False, True)
    )
    assert (pruned.query != pruned.match).all() and (pruned.distance >= full.distance).all()
    assert (pruned.distance <= full.distance.reshape(-1, 3)[:, 2].repeat(3)).mean() >= recall


def test_the_index_finds_every_kind_of_variation(indexed):
    changed = [
        score_of(change(melody_of(tune), Random(0)), tune)
        for tune, change in zip(TUNES, VARIATIONS.values(), strict=False)
    ]
    query = np.arange(len(changed)) + 150
    found = search.nearest(
        Alignment(melodies(*TUNES, *changed), True), query, np.arange(150), 1, silent
    )
    assert found.match.tolist() == list(range(len(changed)))


def test_the_index_finds_an_excerpt(indexed):
    lines = melodies(*TUNES, " ".join(walk(124, 44).split()[20:32]))
    for measure in (Alignment(lines, True, anywhere=True), AlignmentOrQuotation(lines, True)):
        assert search.nearest(measure, np.array([150]), np.arange(150), 1, silent).match == 124


def test_an_endless_search_is_refused_before_it_starts():
    rows = np.arange(100)
    measure = Vectors(np.ones((len(rows), 1), np.float32), rows, "euclidean")
    measure.steps = lambda query, match: 1e15
    with pytest.raises(MusfeatError, match=r"1,000 hours.*--exhaustive"):
        search.nearest(measure, rows, rows, 1, silent, exhaustive=True)
