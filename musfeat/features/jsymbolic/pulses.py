"""The beat histogram: how strongly onsets recur at each rate from 40 to 200 a minute."""

from bisect import bisect
from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.jsymbolic.playing import clock, levels, onsets, played
from musfeat.features.statistics import sample_deviation
from musfeat.piece import view
from musfeat.runs import pairs
from musfeat.score import DEFAULT_TEMPO, Score

RATES = range(40, 201)
RELATIVELY_STRONG = 0.3
# Faster than any real tempo. It limits the number of pairs of onsets to compare.
FASTEST_TEMPO = 10_000
_EDGE_RATES = np.arange(RATES[-1], RATES[0] - 2, -1)
_MULTIPLES = (1, 2, 3, 4, 6, 8)
_TOLERANCE = 3


class Pulse(NamedTuple):
    rate: int
    strength: float


class Pulses:
    """A beat histogram and its peaks."""

    def __init__(self, shares: np.ndarray) -> None:
        self.shares = shares
        self.spread = sample_deviation(shares)
        used = shares.nonzero()[0]
        self._bins = dict(zip((used + RATES[0]).tolist(), shares[used].tolist(), strict=True))
        self.strongest = Pulse(RATES[shares.argmax()], max(self._bins.values()))
        self.relatively_strong = self.peaks(RELATIVELY_STRONG * self.strongest.strength)
        others = [rate for rate in self.peaks(0) if rate != self.strongest.rate]
        self._second = max(others, key=self._bins.__getitem__, default=None)

    @property
    def second(self) -> Pulse:
        if self._second is None:
            raise Undefined("only one rhythmic pulse")
        return Pulse(self._second, self._bins[self._second])

    @property
    def harmonicity(self) -> float:
        slower, faster = sorted((self.strongest.rate, self.second.rate))
        return faster / slower

    @property
    def looseness(self) -> float:
        bins, width = self._bins, 0
        for rate in self.relatively_strong:
            floor = RELATIVELY_STRONG * bins[rate]
            low = high = rate
            while bins.get(low - 1, 0) > floor:
                low -= 1
            while bins.get(high + 1, 0) > floor:
                high += 1
            width += high - low
        return width / len(self.relatively_strong)

    @property
    def related_share(self) -> float:
        top, peaks = self.strongest.rate, self.relatively_strong
        related = {top * k for k in _MULTIPLES} | {top // k for k in _MULTIPLES if top % k == 0}
        near = (bisect(peaks, r + _TOLERANCE) - bisect(peaks, r - _TOLERANCE - 1) for r in related)
        return sum(near) / len(peaks)

    def peaks(self, floor: float) -> list[int]:
        """The rates stronger than `floor`. Of two adjacent rates, only the stronger is kept."""
        peaks: list[int] = []
        for rate, strength in self._bins.items():
            if strength > floor:
                if not peaks or peaks[-1] != rate - 1:
                    peaks.append(rate)
                elif strength > self._bins[rate - 1]:
                    peaks[-1] = rate
        return peaks


@view
def standard_pulses(score: Score) -> Pulses:
    return _pulses(score, DEFAULT_TEMPO)


@view
def timed_pulses(score: Score) -> Pulses:
    tempo = 60 * played(score).length / score.resolution / clock(score).length
    return standard_pulses(score) if abs(tempo - DEFAULT_TEMPO) < 1e-9 else _pulses(score, tempo)


@view
def _accents(score: Score) -> tuple[np.ndarray, np.ndarray]:
    """The distinct onsets, and the total loudness at each."""
    order, starts = onsets(score)
    weights = np.add.reduceat(levels(score)[order], starts, dtype=float)
    return played(score).onset[order[starts]], weights


def _pulses(score: Score, tempo: float) -> Pulses:
    """Autocorrelation, summed over the pairs of onsets because most ticks have none."""
    if tempo > FASTEST_TEMPO:
        raise Undefined("no rhythmic pulse")
    onset, weight = _accents(score)
    periods = (tempo * score.resolution / _EDGE_RATES + 1e-7).astype(int)
    sums = np.zeros(len(periods) + 1)
    for earlier, later in pairs(onset.searchsorted(onset + max(periods[-1], 1))):
        bins = periods.searchsorted(onset[later] - onset[earlier], "right")
        sums += np.bincount(bins, weight[earlier] * weight[later], len(sums))
    sums = sums[-2:0:-1]
    total = np.add.reduce(sums)
    if not total:
        raise Undefined("no rhythmic pulse")
    return Pulses(sums / total)
