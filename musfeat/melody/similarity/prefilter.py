"""A rough alignment of a query with every line, to choose those worth aligning exactly.

Lines of about one length are stored side by side, so that the processor aligns dozens at once.
It keeps to a band around the diagonal, tries one key, and treats ornaments as other notes.
Loading Numba takes longer than a small search, so only large ones import this module.
"""

from contextlib import suppress

import numba
import numpy as np

from musfeat.melody.similarity.scorings import VariantScoring, variant_gain

_LANES = 128
_BAND = 0.18
"""How far ahead of the other one line may be, as a share of its length."""
_WIDEST_RATIO = 2.0
"""Lines whose lengths differ by more are not aligned."""
_LONGEST = 240
"""Only so many notes of a line count, which keeps scores within 16 bits."""
_OPENING, _SKIPPING = 66, 6

_gain = numba.njit(variant_gain)


class Prefilter:
    def __init__(self, scoring: VariantScoring) -> None:
        melodies = scoring.melodies
        # Symbols are spread out, so that none is taken for a pitch near another.
        pitch = melodies.pitch if scoring.transposed else melodies.symbol.astype(np.int64) * 17
        self._notes = np.array([pitch, *scoring.traits]).astype(np.int16)
        self._start, self._length = melodies.start, np.minimum(melodies.length, _LONGEST)
        gains = np.concatenate(([0], 10 * self._notes[1].cumsum()))
        self._own_gain = gains[self._start + self._length] - gains[self._start]
        order = melodies.length.argsort(kind="stable")
        self._place = order.argsort()
        self._lines = np.pad(order, (0, -len(order) % _LANES), "edge").reshape(-1, _LANES)
        self._widths = self._length[self._lines]
        rows = [
            self._start[lines] + np.minimum(np.arange(widths[-1])[:, None], widths - 1)
            for lines, widths in zip(self._lines, self._widths, strict=True)
        ]
        self._packed = np.ascontiguousarray(self._notes[:, np.concatenate(rows)].swapaxes(0, 1))

    def likeness(self, query: int, shift: np.ndarray) -> np.ndarray:
        """For every line, given its shift, roughly 1 less the distance."""
        notes = self._notes[:, self._start[query] :][:, : self._length[query]].T.copy()
        scores = _scores(notes, self._packed, self._widths, shift[self._lines])
        own = (self._own_gain[query] + self._own_gain[self._lines]) / 2
        return (scores / own).ravel()[self._place]


@numba.njit
def _scores(
    query: np.ndarray, packed: np.ndarray, widths: np.ndarray, shift: np.ndarray
) -> np.ndarray:
    """Each step is cast back to 16 bits, so that the processor does more lanes at once."""
    short, byte, height, end = np.int16, np.int8, len(query), 0
    scores = np.full(widths.shape, -np.inf, np.float32)
    # Leaving a note out is free here and aligning two earns that back, which is undone at the end.
    best, open_gap = np.empty((height + 1, _LANES), short), np.empty((height + 1, _LANES), short)
    diagonal, gap = np.empty(_LANES, short), np.empty(_LANES, short)
    for group in range(len(widths)):
        width, end = widths[group, -1], end + widths[group, -1]
        if height > _WIDEST_RATIO * width or widths[group, 0] > _WIDEST_RATIO * height:
            continue
        best[:] = open_gap[:] = -_OPENING
        best[0] = 0
        for column in range(width):
            match = packed[end - width + column]
            middle, reach = column * height // width, int(_BAND * height) + 3
            low, high = max(middle - reach, 0), min(middle + reach + 1, height)
            for lane in range(_LANES):
                diagonal[lane] = best[low, lane]
                gap[lane] = best[low, lane] = open_gap[low, lane]
            for row in range(low, high):
                pitch, tenth = query[row, 0], query[row, 1]
                level, doubling = query[row, 2], query[row, 3]
                for lane in range(_LANES):
                    apart = short(abs(short(pitch - match[0, lane] - shift[group, lane])))
                    gain = _gain(
                        byte(min(apart, short(127))),
                        byte(min(tenth, match[1, lane])),
                        byte(level - match[2, lane]),
                        byte(doubling - match[3, lane]),
                    )
                    gain = short(gain + 2 * _SKIPPING)
                    skipped = max(gap[lane], open_gap[row + 1, lane])
                    score = max(short(diagonal[lane] + gain), skipped)
                    diagonal[lane], best[row + 1, lane] = best[row + 1, lane], score
                    gap[lane] = open_gap[row + 1, lane] = max(skipped, short(score - _OPENING))
            if column + 1 >= widths[group, 0]:
                for lane in range(_LANES):
                    if widths[group, lane] == column + 1:
                        scores[group, lane] = best[high, lane] - _SKIPPING * (height + column + 1)
    return scores


# Where neither the installation nor the user's cache can be written, it is compiled each time.
with suppress(RuntimeError):
    _scores.enable_caching()
