"""The batched alignment, against the textbook's loops over one pair."""

import numpy as np
import pytest

from musfeat.melody.similarity.alignment import Free, align
from musfeat.melody.similarity.scorings import ExcerptScoring, PassageScoring, VariantScoring
from tests.melody.similarity.lines import all_pairs, melodies, walk


def gotoh(lines, scoring, query, match, shift, free):
    notes = [np.arange(lines.start[n], lines.stop[n]) for n in (query, match)]
    down, across = scoring.side(notes[0][:, None], None), scoring.side(notes[1][None], shift)
    shape = len(notes[0]), len(notes[1])
    gain = scoring.gain(*([np.broadcast_to(t, shape) for t in s.traits] for s in (down, across)))
    (open_down, skip_down), (open_across, skip_across) = (
        [costs.ravel().tolist() for costs in side[1:]] for side in (down, across)
    )
    best, gap_down, gap_across = np.full((3, shape[0] + 1, shape[1] + 1), -np.inf)
    for i, j in np.ndindex(best.shape):
        if i:
            opened = best[i - 1, j] - open_down[i - 1] if j or i == 1 else -np.inf
            gap_down[i, j] = max(gap_down[i - 1, j], opened) - skip_down[i - 1]
        if j:
            opened = best[i, j - 1] - open_across[j - 1] if i or j == 1 else -np.inf
            gap_across[i, j] = max(gap_across[i, j - 1], opened) - skip_across[j - 1]
        starts = free is Free.BOTH or (i == 0 and (j == 0 or free is Free.MATCH))
        paired = best[i - 1, j - 1] + gain[i - 1, j - 1] if i and j else -np.inf
        best[i, j] = max(0 if starts else -np.inf, paired, gap_down[i, j], gap_across[i, j])
    return {Free.NEITHER: best[-1, -1], Free.MATCH: best[-1, 1:].max(), Free.BOTH: best.max()}[free]


@pytest.mark.parametrize("transposed", [True, False])
@pytest.mark.parametrize(
    ("kind", "free"),
    [(VariantScoring, Free.NEITHER), (ExcerptScoring, Free.MATCH), (PassageScoring, Free.BOTH)],
)
def test_scores_are_the_textbook_s(kind, free, transposed):
    lines = melodies(*(walk(seed % 3, notes) for seed, notes in enumerate((1, 2, 9, 11, 12, 30))))
    scoring, (query, match) = kind(lines, transposed), all_pairs(len(lines))
    shift = np.resize(np.array([0, 0, 0, 5, 11], np.int8), len(query))
    found = align(lines, scoring, query, match, shift, before=free, after=free)
    pairs = zip(query, match, shift, strict=True)
    assert found.score.tolist() == [gotoh(lines, scoring, *pair, free) for pair in pairs]


def test_a_long_line_does_not_overflow():
    lines, first = melodies(walk(0, 900)), np.zeros(1, int)
    scoring = VariantScoring(lines, True)
    assert align(lines, scoring, first, first).score == scoring.own_gain > 2**15
