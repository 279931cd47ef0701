"""The features of `--features kernels:FILE`: the pooled activations of a bank of kernels."""

import hashlib

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import Feature
from musfeat.features.identity import learned_from
from musfeat.files import read_bytes
from musfeat.kernels.bank import Bank
from musfeat.kernels.pooling import POOLS, Pooling
from musfeat.score import Score


def features_for(path: str) -> list[Feature]:
    """One feature, with a column for each pool and kernel."""
    data = read_bytes(path)
    bank = Bank.from_bytes(data, path)
    grid, pooling = bank.settings.grid, Pooling(bank.kernels, bank.settings.resolution)

    def pooled(score: Score) -> np.ndarray:
        if not score.notes:
            raise Undefined("no notes")
        return pooling(grid.roll(score.notes)).ravel()

    return [
        Feature(
            compute=pooled,
            name="kernels",
            family="kernels",
            definition="The share of the notes that falls to each kernel, and their pitch and length.",
            columns=tuple(f"kernels.{p}.{n}" for p in POOLS for n in range(len(bank.kernels))),
            takes="Score",
            version=hashlib.sha256(data).hexdigest()[:16],
            attributes=learned_from(bank.pieces.values()),
        )
    ]
