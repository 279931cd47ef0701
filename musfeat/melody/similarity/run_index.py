"""The index for a query within a piece: which lines hold each run of a few symbols."""

from functools import cached_property

import numpy as np

from musfeat.melody.similarity.melodies import Melodies
from musfeat.runs import distinct, run_hashes

_RUN = 3


class RunIndex:
    def __init__(self, melodies: Melodies, symbols: np.ndarray) -> None:
        self.melodies = melodies
        self.code = np.zeros(len(symbols), np.int64)
        # Each note has the 31-bit hash of the run that ends on it.
        self.code[_RUN - 1 :] = run_hashes(symbols, _RUN) >> np.uint64(33)

    @cached_property
    def _postings(self) -> np.ndarray:
        return distinct(self.code << 32 | self.melodies.line)

    def held(self, query: np.ndarray) -> np.ndarray:
        """For each query and every line, the share of the query's runs that the line holds."""
        melodies = self.melodies
        held = np.zeros((len(query), len(melodies)), np.float32)
        for row, line in zip(held, query.tolist(), strict=True):
            codes = set(self.code[melodies.start[line] + _RUN : melodies.stop[line]].tolist())
            for code in codes:
                low, high = self._postings.searchsorted([code << 32, code + 1 << 32])
                row[self._postings[low:high] & 0xFFFFFFFF] += 1
            row[:] = row / len(codes) if codes else 1
        return held
