from collections import Counter

import numpy as np
import pytest

from musfeat.corpus.twins import (
    SKETCH_SIZE,
    merge_groups,
    similarity,
    sketch_cell,
    sketch_of_cell,
    twins_between,
)

NOTHING = np.empty(0, np.uint32)
HASHES = np.random.default_rng(0).permutation(1 << 20).astype(np.uint32) * np.uint32(4093)


def sketch(start, size=60):
    return np.sort(HASHES[start : start + size])[:SKETCH_SIZE]


def merged(sketches, given=None, fingerprints=None):
    ids = [str(n) for n in range(len(sketches))]
    return merge_groups(ids, given or [""] * len(ids), fingerprints or ids, sketches)


def test_twins_share_the_first_id():
    assert merged([sketch(0), sketch(100), sketch(10), sketch(150)]) == ["0", "1", "0", "3"]


def test_no_pieces_and_one_piece():
    assert merged([]) == []
    assert merged([sketch(0)]) == ["0"]


def test_equal_fingerprints_merge_but_failed_and_empty_pieces_do_not():
    assert merged([NOTHING] * 5, fingerprints=["a", "", "a", "", "b"]) == ["0", "1", "0", "3", "4"]


def test_a_twin_joins_given_groups_under_the_first_given_name():
    sketches = [sketch(0), sketch(5), sketch(100), sketch(105), sketch(200), sketch(300)]
    assert merged(sketches, ["", "op1", "op1", "op2", "op2", "op3"]) == ["op1"] * 5 + ["op3"]


def test_an_id_is_not_taken_for_a_given_name():
    assert len(set(merged([sketch(0), sketch(100)], ["", "0"]))) == 2


def test_a_chain_of_variants_is_cut():
    groups = merged([sketch(8 * n) for n in range(500)])
    assert max(Counter(groups).values()) <= 30
    assert len(set(groups)) < 80


def test_given_groups_are_kept_whole_and_not_chained(caplog, monkeypatch):
    monkeypatch.setattr("musfeat.progress.log.propagate", True)
    monkeypatch.setattr("musfeat.progress.log.handlers", [])
    given = [f"work {n // 2}" for n in range(400)]
    groups = merged([sketch(100 * ((n + 1) // 2)) for n in range(400)], given)
    assert groups[0::2] == groups[1::2]
    assert 2 < max(Counter(groups).values()) <= 40
    assert "stay apart" in caplog.text


def test_thousands_of_near_copies_are_one_group():
    copies = [np.union1d(sketch(0), sketch(100 + 10 * n, 10)) for n in range(2000)]
    groups = merged([*copies, sketch(500_000)])
    assert groups == ["0"] * 2000 + ["2000"]


def test_pieces_in_a_narrow_style_are_not_twins():
    random = np.random.default_rng(0)
    sketches = [np.sort(random.choice(HASHES[:150], 60, replace=False)) for _ in range(200)]
    assert len(set(merged(sketches))) > 195


def test_every_planted_pair_is_found_among_strangers():
    sketches = [sketch(200 * (n % 1000) + 20 * (n // 1000)) for n in range(2000)]
    assert merged(sketches) == [str(n % 1000) for n in range(2000)]


def test_similarity_is_jaccard_also_for_samples_of_large_sets():
    assert similarity(sketch(0), sketch(20)) == 0.5
    assert similarity(sketch(0, 6000), sketch(2000, 6000)) == pytest.approx(0.5, abs=0.12)
    assert similarity(sketch(0, 6000), sketch(0, 1000)) == pytest.approx(1 / 6, abs=0.08)


def test_long_pieces_need_less_in_common():
    sketches = [sketch(0, 600), sketch(400, 600), sketch(2000, 60), sketch(2040, 60)]
    assert merged(sketches) == ["0", "0", "2", "3"]


def table(fingerprints, sketches):
    return {"fingerprint": fingerprints, "sketch": list(map(sketch_cell, sketches))}


def test_twins_are_found_between_tables():
    known = table(["a", "b", ""], [sketch(0), sketch(100), NOTHING])
    new = table(["c", "a", "d", ""], [sketch(105), NOTHING, sketch(300), NOTHING])
    assert twins_between(new, known) == [1, 0, -1, -1]
    assert twins_between(new, {"fingerprint": known["fingerprint"]}) == [-1, 0, -1, -1]
    assert twins_between(new, table([], [])) == [-1] * 4


def test_a_sketch_survives_its_cell_and_a_damaged_cell_is_empty():
    cell = sketch_cell(sketch(0))
    assert sketch_of_cell(cell).tolist() == sketch(0).tolist()
    assert not any(len(sketch_of_cell(damaged)) for damaged in (cell[:-3], "?", "", "s1:é"))


def test_many_performances_of_a_few_pieces_are_not_taken_for_a_narrow_style():
    random = np.random.default_rng(0)
    takes = [
        np.sort(random.choice(HASHES[2000 * (n % 3) :][:900], 500, replace=False))[:SKETCH_SIZE]
        for n in range(66)
    ]
    assert merged(takes) == ["0", "1", "2"] * 22
