"""Runs in arrays."""

import numpy as np
import pytest

from musfeat.runs import run_hashes


@pytest.mark.parametrize("length", range(1, 9))
def test_runs_hash_alike_exactly_if_they_are_equal(length):
    symbols = np.random.default_rng(0).integers(-2, 2, 2000)
    runs = list(map(tuple, np.lib.stride_tricks.sliding_window_view(symbols, length)))
    hashes = run_hashes(symbols, length).tolist()
    assert len(set(runs)) == len(set(hashes)) == len(set(zip(runs, hashes, strict=True)))
    assert not len(run_hashes(symbols[: length - 1], length))
