"""The features of `--features kernels:FILE`: the pooled activations of a bank of kernels."""

import hashlib

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import Feature
from musfeat.features.identity import learned_from
from musfeat.files import read_bytes
from musfeat.kernels.bank import Bank
from musfeat.kernels.pooling import POOLS, RHYTHMIC_POOLS, Pooling
from musfeat.piece import view
from musfeat.score import Score


def features_for(path: str) -> list[Feature]:
    """A column for each pool and kernel. The version is the file's hash."""
    data = read_bytes(path)
    bank, version = Bank.from_bytes(data, path), hashlib.sha256(data).hexdigest()[:16]
    grid, pooling = bank.settings.grid, Pooling(bank.kernels, bank.settings.resolution)

    def pool(score: Score) -> np.ndarray:
        if not score.notes:
            raise Undefined("no pitched notes")
        return pooling(grid.roll(score.notes))

    # A view is known by its name, and each bank needs its own.
    pool.__qualname__ += version
    pooled = view(pool)

    def declared(name: str, pools: slice, notation: bool) -> Feature:
        numbers = range(len(bank.kernels))
        return Feature(
            compute=lambda score: pooled(score)[pools].ravel(),
            name=name,
            family="kernels",
            definition="The share of the notes that falls to each kernel, their pitch and length.",
            columns=tuple(f"kernels.{each}.{n}" for each in POOLS[pools] for n in numbers),
            takes="Score",
            own_version=version,
            notation=notation,
            attributes=learned_from(bank.pieces.values()),
        )

    return [
        declared("kernels", slice(RHYTHMIC_POOLS), notation=True),
        declared("kernels_in_any_rhythm", slice(RHYTHMIC_POOLS, None), notation=False),
    ]
