"""The beat histogram: how strongly onsets recur at each rate from 40 to 200 a minute."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from musfeat.features.jsymbolic.playing import clock, levels, onsets, played
from musfeat.runs import pairs
from musfeat.score import DEFAULT_TEMPO
from musfeat.scores import ByPiece, Groups, Scores, batch_view, require

RATES = range(40, 201)
RELATIVELY_STRONG = 0.3
# Faster than any real tempo. It limits the number of pairs of onsets to compare.
FASTEST_TEMPO = 10_000
_MULTIPLES = np.array([2, 3, 4, 6, 8])
_TOLERANCE = 3
_ROUNDING = 1e-7


class Pulse(NamedTuple):
    """One pulse for each piece."""

    rate: np.ndarray
    strength: np.ndarray


class Pulses:
    """A beat histogram for each piece, and its peaks."""

    def __init__(self, shares: np.ndarray) -> None:
        self.shares = shares
        self.strongest = Pulse(shares.argmax(axis=1) + RATES[0], shares.max(axis=1))
        piece, place = np.divmod((shares > 0).ravel().nonzero()[0], len(RATES))
        self._pieces = Groups.of(piece, len(shares))
        self._rate, self._strength = place + RATES[0], shares[piece, place]

    @property
    def spread(self) -> np.ndarray:
        return self.shares.std(axis=1, ddof=1)

    @property
    def second(self) -> Pulse:
        require(self._second.strength, "only one rhythmic pulse")
        return self._second

    @cached_property
    def _second(self) -> Pulse:
        rate, strength = self.peaks(0)
        others = strength.values * (rate.values != rate.pieces.each(self.strongest.rate))
        best = rate.pieces(others).argmax()
        return Pulse(rate.values[best], others[best])

    @property
    def harmonicity(self) -> np.ndarray:
        rates = self.strongest.rate, self.second.rate
        return np.maximum(*rates) / np.minimum(*rates)

    @cached_property
    def relatively_strong(self) -> tuple[ByPiece, ByPiece]:
        return self.peaks(self._pieces.each(RELATIVELY_STRONG * self.strongest.strength))

    @property
    def looseness(self) -> np.ndarray:
        rate, strength = self.relatively_strong
        floor, width = RELATIVELY_STRONG * strength.values, np.zeros(len(rate.values), int)
        padded = np.zeros((len(self.shares), len(RATES) + 2))
        padded[:, 1:-1] = self.shares
        for step in (-1, 1):
            peak, place = np.arange(len(width)), rate.values - RATES[0] + 1
            while len(peak):
                goes_on = padded[rate.pieces.index[peak], place + step] > floor[peak]
                peak, place = peak[goes_on], place[goes_on] + step
                width[peak] += 1
        return rate.pieces(width).mean()

    @property
    def related_share(self) -> np.ndarray:
        rate, _ = self.relatively_strong
        top = rate.pieces.each(self.strongest.rate)[:, None]
        related = np.hstack((top, top * _MULTIPLES, top // _MULTIPLES * (top % _MULTIPLES == 0)))
        return rate.pieces((abs(related - rate.values[:, None]) <= _TOLERANCE).sum(axis=1)).mean()

    def peak_count(self, floor: float) -> np.ndarray:
        return self.peaks(floor)[0].count

    def peaks(self, floor: float | np.ndarray) -> tuple[ByPiece, ByPiece]:
        """The rates stronger than `floor`, and their strengths.

        Going up, a rate next to the latest peak replaces it if it is stronger, and is otherwise
        dropped. So where strengths fall over adjacent rates, every second rate is a peak.
        """
        above = (self._strength > floor).nonzero()[0]
        strength, place = self._strength[above], np.arange(len(above))
        rate = self._rate[above] + self._pieces.index[above] * 2 * RATES.stop
        adjacent, falls = np.zeros((2, len(above) + 1), bool)
        adjacent[1:-1] = rate[1:] == rate[:-1] + 1
        falls[1:-1] = adjacent[1:-1] & (strength[1:] <= strength[:-1])
        taken = (place - np.maximum.accumulate(place * ~falls[:-1])) % 2 == 0
        kept = above[taken & ~(adjacent & ~falls)[1:]]
        pieces = self._pieces.where(kept)
        return pieces(self._rate[kept]), pieces(self._strength[kept])


@batch_view
def standard_pulses(scores: Scores) -> Pulses:
    return _pulses(scores, np.full(len(scores), DEFAULT_TEMPO))


@batch_view
def timed_pulses(scores: Scores) -> Pulses:
    notes = played(scores)
    tempo = 60 * notes.length / notes.resolution / clock(scores).length
    is_standard = abs(tempo - DEFAULT_TEMPO) < 1e-9
    if is_standard.all():
        return standard_pulses(scores)
    return _pulses(scores, np.where(is_standard, DEFAULT_TEMPO, tempo))


@batch_view
def _accents(scores: Scores) -> tuple[Groups, np.ndarray, np.ndarray]:
    """The distinct onsets' pieces and times, counted through all pieces, and their loudness."""
    notes, (order, starts) = played(scores), onsets(scores)
    pieces = notes.pieces.where(starts)
    weights = np.add.reduceat(levels(scores)[order], starts, dtype=float)
    return pieces, notes.onset[order[starts]] + pieces.each(notes.origin), weights


def _pulses(scores: Scores, tempo: np.ndarray) -> Pulses:
    """Autocorrelation, summed over the pairs of onsets because most ticks have none."""
    pieces, onset, weight = _accents(scores)
    minute = pieces.each(np.where(tempo <= FASTEST_TEMPO, tempo, 0) * played(scores).resolution)
    too_slow = np.maximum((minute / (RATES[0] - 1) + _ROUNDING).astype(int), 1)
    stop = np.minimum(
        onset.searchsorted(onset + too_slow), pieces.each(pieces.start + pieces.count)
    )
    # Each row has one more bin, for rates that are too fast.
    sums = np.zeros((len(scores), len(RATES) + 1))
    first_bin = pieces.index * sums.shape[1] + 1 - RATES[0]
    for earlier, later in pairs(stop):
        # The fastest rate whose period, rounded down to ticks, is longer than the time between.
        slower = (minute[earlier] / (onset[later] - onset[earlier] + (1 - _ROUNDING))).astype(int)
        bins = first_bin[earlier] + slower.clip(RATES[0] - 1, RATES[-1])
        np.add.at(sums.ravel(), bins, weight[earlier] * weight[later])
    total = sums[:, :-1].sum(axis=1)
    require(total, "no rhythmic pulse")
    return Pulses(sums[:, :-1] / np.where(total, total, 1)[:, None])
