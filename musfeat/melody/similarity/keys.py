"""The transpositions under which one line uses the same pitches as another."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from musfeat.melody.similarity.melodies import Melodies

_REACH = 20
"""Notes further than this many semitones from a line's mean pitch are left out."""
_MOST_LAG = 7
"""How far apart the mean pitches of two lines may be when they are in one key."""
_NEARLY_AS_WELL = 0.96
_MOST_SHIFTS = 3


class Keys:
    """A shift is the number of semitones to add to the match."""

    def __init__(self, melodies: Melodies) -> None:
        self._mean = (melodies.totals(melodies.pitch) // melodies.length).astype(np.int16)
        height = melodies.pitch - self._mean[melodies.line]
        mean_duration = melodies.totals(melodies.duration) / melodies.length
        weights = (1 + melodies.duration / mean_duration[melodies.line]) * (abs(height) <= _REACH)
        size = 2 * (_REACH + _MOST_LAG) + 1
        cells = melodies.line * size + height.clip(-_REACH, _REACH) + size // 2
        sums = np.bincount(cells, weights, size * len(melodies)).reshape(-1, size)
        self._padded = np.sqrt(sums, dtype=np.float32)
        self._profiles = self._padded[:, _MOST_LAG:-_MOST_LAG].copy()
        self._columns = self._profiles.T.copy()

    def likely(self, query: np.ndarray, match: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Indices of pairs, each with its best shift and with any that fit nearly as well."""
        fit = np.einsum("plh,ph->pl", self._lagged(query), self._profiles[match])
        ranked = np.sort(fit)
        enough = np.maximum(_NEARLY_AS_WELL * ranked[:, -1], ranked[:, -_MOST_SHIFTS])
        # With a margin for rounding, so that a pair gets the same shifts either way round.
        pair, lag = (fit >= enough[:, None] * (1 - 1e-5)).nonzero()
        return pair, self._shift(query[pair], match[pair], lag)

    def best(self, query: int) -> np.ndarray:
        """The best shift of every line."""
        fit = (self._lagged(query).copy() @ self._columns).view(np.int32)
        # Positive floats sort as their bits do. With the lag in the lowest, max is a fast argmax.
        fit &= ~15
        fit |= np.arange(len(fit), dtype=np.int32)[:, None]
        lag = fit.max(axis=0) & 15
        return self._shift(query, slice(None), lag)

    def _lagged(self, lines: np.ndarray | int) -> np.ndarray:
        return sliding_window_view(self._padded[lines], 2 * _REACH + 1, axis=-1)

    def _shift(
        self, query: np.ndarray | int, match: np.ndarray | slice, lag: np.ndarray
    ) -> np.ndarray:
        return (self._mean[query] - self._mean[match] + lag - _MOST_LAG).astype(np.int16)
