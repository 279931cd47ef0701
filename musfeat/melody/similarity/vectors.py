"""Euclidean, Manhattan and cosine distances between rows of features."""

import numpy as np

from musfeat.melody.similarity.melodies import Melodies
from musfeat.runs import run_hashes

_LONGEST_RUN = 3
_MOST_RUNS = 2000
_BLOCK_CELLS = 1 << 16

METRICS = {
    "euclidean": lambda apart: np.sqrt(np.vecdot(apart, apart)),
    "manhattan": lambda apart: abs(apart).sum(axis=1),
    # Between vectors of length 1, this is 1 less their cosine.
    "cosine": lambda apart: np.vecdot(apart, apart) / 2,
}


class Vectors:
    """A `Measure` whose index is the Euclidean distance, which is one matrix product."""

    symmetric = True

    def __init__(self, values: np.ndarray, piece: np.ndarray, distance: str) -> None:
        self.piece, self.length = piece, METRICS[distance]
        if distance == "cosine":
            lengths = np.sqrt(np.einsum("ij,ij->i", values, values, dtype=float))[:, None]
            values = values / np.where(lengths > 0, lengths, 1).astype(values.dtype)
        # Single precision is twice as fast, and enough once large offsets are gone.
        values = values - values.mean(axis=0, dtype=float).astype(values.dtype)
        self.values = values.astype(np.float32 if abs(values).max() < 1e15 else float, copy=False)

    def distances(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        distances = np.empty(len(query))
        size = _BLOCK_CELLS // self.values.shape[1] + 1
        for start in range(0, len(query), size):
            pairs = slice(start, start + size)
            apart = self.values[query[pairs]]
            apart -= self.values[match[pairs]]
            distances[pairs] = self.length(apart)
        return distances

    def likeness(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        return closeness(self.values, query, match)

    def steps(self, query: np.ndarray, match: np.ndarray) -> float:
        return self.values.shape[1] / 8 * len(query) * len(match)


def closeness(values: np.ndarray, query: np.ndarray, match: np.ndarray) -> np.ndarray:
    """For each query and match, a number that is higher the nearer they are in Euclidean terms."""
    return (values[query] @ values.T - np.einsum("ij,ij->i", values, values) / 2)[:, match]


def run_shares(melodies: Melodies) -> np.ndarray:
    """For each line, the frequency of each of the commonest runs of one to three symbols."""
    notes = np.arange(len(melodies.line))
    into_line = notes - melodies.start[melodies.line]
    hashes, lines = [], []
    for back in range(_LONGEST_RUN):
        within_line = into_line[back:] >= back
        hashes.append(run_hashes(melodies.symbol, back + 1)[within_line])
        lines.append(melodies.line[back:][within_line])
    kind, line = np.unique(np.concatenate(hashes), return_inverse=True)[1], np.concatenate(lines)
    counts = np.bincount(kind)
    column = np.argsort(np.argsort(-counts, kind="stable"))[kind]
    shares = np.zeros((len(melodies), min(int(np.count_nonzero(counts)), _MOST_RUNS)), np.float32)
    np.add.at(shares, (line[column < _MOST_RUNS], column[column < _MOST_RUNS]), 1)
    shares /= melodies.length[:, None]
    return shares
