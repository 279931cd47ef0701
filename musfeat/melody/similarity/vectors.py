"""Euclidean, Manhattan and cosine distances between rows of features."""

import numpy as np

from musfeat.melody.similarity.melodies import Melodies

_LONGEST_RUN = 3
_MOST_RUNS = 2000

METRICS = {"euclidean": "euclidean", "manhattan": "cityblock", "cosine": "sqeuclidean"}
"""SciPy's names. Between unit vectors, half the squared distance is the cosine distance."""


class Vectors:
    """A `Measure` whose index is the Euclidean distance, which is one matrix product."""

    symmetric = True

    def __init__(self, values: np.ndarray, piece: np.ndarray, distance: str) -> None:
        self.piece, self.metric = piece, METRICS[distance]
        if distance == "cosine":
            lengths = np.linalg.norm(values, axis=1, keepdims=True)
            values = values / np.where(lengths > 0, lengths * 2**0.5, 1)
        self.values = values

    def table(self, query: np.ndarray, match: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        from scipy.spatial.distance import cdist

        table = np.full(wanted.shape, np.inf, np.float32)
        for row, own, chosen in zip(table, self.values[query], wanted, strict=True):
            row[chosen] = cdist(own[None], self.values[match[chosen]], self.metric)[0]
        return table

    def likeness(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        return closeness(self.values, query, match)

    def floor(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        return np.zeros((len(query), 1))

    def steps(self, query: np.ndarray, match: np.ndarray) -> float:
        return self.values.shape[1] / 2 * len(query) * len(match)


def closeness(values: np.ndarray, query: np.ndarray, match: np.ndarray) -> np.ndarray:
    """For each query, what falls as the Euclidean distance to the matches grows."""
    return (values[query] @ values.T - np.einsum("ij,ij->i", values, values) / 2)[:, match]


def run_shares(melodies: Melodies) -> np.ndarray:
    """For each line, how often a note it has each of the commonest runs of one to three symbols."""
    notes = np.arange(len(melodies.line))
    into_line = notes - melodies.start[melodies.line]
    symbols = np.unique(melodies.symbol, return_inverse=True)[1]
    runs, kinds, lines = symbols, [], []
    for back in range(_LONGEST_RUN):
        if back:
            runs = np.unique(runs << 32 | np.roll(symbols, back), return_inverse=True)[1]
        kinds.append(runs[into_line >= back] * _LONGEST_RUN + back)
        lines.append(melodies.line[into_line >= back])
    kind, line = np.concatenate(kinds), np.concatenate(lines)
    counts = np.bincount(kind)
    column = np.argsort(np.argsort(-counts, kind="stable"))[kind]
    shares = np.zeros((len(melodies), min(int(np.count_nonzero(counts)), _MOST_RUNS)), np.float32)
    np.add.at(shares, (line[column < _MOST_RUNS], column[column < _MOST_RUNS]), 1)
    shares /= melodies.length[:, None]
    return shares
