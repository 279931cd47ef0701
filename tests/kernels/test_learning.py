"""Kernels planted in synthetic music are found again."""

import numpy as np
import pytest

from musfeat.kernels.dictionary import learn_by_coding
from musfeat.kernels.patches import draw_at_random, learn_by_kmeans
from musfeat.kernels.roll import Grid
from musfeat.kernels.sample import Reservoir
from musfeat.kernels.shapes import Box
from musfeat.progress import silent
from tests.scores import played

PLANTED = [
    [(0, 0), (0, 4), (0, 7)],
    [(0, 0), (1, 2), (2, 4), (3, 5), (4, 7)],
    [(0, 0), (1, 7), (2, 3), (3, 7)],
    [(0, 0), (2, -12)],
    [(0, 0), (0, 11), (3, -5), (4, 1), (4, 6), (4, 13)],
]
BOX = Box(5, 27)


def planted_music(seed, *, values="on-off", dropped=0.0, stray=0, apart=None):
    """Figures at random pitches, one every quarter note on average, so that they overlap."""
    random, passages = np.random.default_rng(seed), []
    for _ in range(30):
        notes = [(random.integers(160) / 4, 1, random.integers(36, 96)) for _ in range(stray)]
        for n in range(40):
            start, low = n * apart if apart else random.integers(160), random.integers(48, 84)
            notes += [
                ((start + step) / 4, 1 if step else 4, low + pitch)
                for step, pitch in PLANTED[random.integers(len(PLANTED))]
                if random.random() >= dropped
            ]
        passages.append(Grid(4, values).roll(played(notes).notes))
    return passages


def cells(kernels):
    return [list(zip(k.step.tolist(), k.pitch.tolist(), strict=True)) for k in kernels]


@pytest.mark.parametrize("seed", range(3))
def test_sparse_coding_recovers_exactly_the_planted_kernels(seed):
    found = learn_by_coding(planted_music(seed), BOX, 6, np.random.default_rng(seed), silent)
    assert sorted(cells(found)) == sorted([[(0, 0)], *PLANTED])


def test_they_are_recovered_among_stray_and_missing_notes():
    music = planted_music(0, dropped=0.05, stray=30)
    found = cells(learn_by_coding(music, BOX, 12, np.random.default_rng(0), silent))
    assert all(figure in found for figure in PLANTED)


def test_planted_durations_are_recovered_as_weights():
    music = planted_music(0, values="duration")
    found = learn_by_coding(music, BOX, 8, np.random.default_rng(0), silent)
    weight = found[cells(found).index(PLANTED[1])].weight
    assert (weight / weight[0]) ** 2 == pytest.approx([1, 0.25, 0.25, 0.25, 0.25], abs=0.03)


def test_kmeans_recovers_figures_that_stand_apart():
    music = planted_music(0, apart=12)
    found = cells(learn_by_kmeans(music, BOX, 64, np.random.default_rng(0), silent))
    assert all(figure in found for figure in PLANTED)


@pytest.mark.parametrize("learn", [learn_by_coding, learn_by_kmeans, draw_at_random])
def test_one_note_gives_one_kernel(learn):
    music = [Grid().roll(played([(0, 1, 60)]).notes)]
    assert cells(learn(music, BOX, 8, np.random.default_rng(0), silent)) == [[(0, 0)]]


def test_a_reservoir_is_bounded_and_even():
    reservoir = Reservoir(400, np.random.default_rng(0))
    for n in range(10_000):
        reservoir.offer(n)
    kept = reservoir.kept()
    assert len(kept) == 400
    assert kept == sorted(kept)
    assert np.bincount(np.array(kept) // 2500) == pytest.approx([100] * 4, abs=30)
