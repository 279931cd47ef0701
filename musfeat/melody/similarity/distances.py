"""Distances between lines. Each takes two arrays of line indices and gives one distance a pair."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import lcm

import numpy as np

from musfeat.melody.similarity.alignment import Free, Scoring, align
from musfeat.melody.similarity.index import Runs, subsequence_shares
from musfeat.melody.similarity.melodies import Melodies
from musfeat.melody.similarity.scorings import (
    NOTE,
    EditCosts,
    EditScoring,
    ExcerptScoring,
    VariantScoring,
)
from musfeat.melody.similarity.stretches import Stretches, best_stretches, in_best_key

_BLOCK_PAIRS = 1 << 16

# The pitch classes, moved up by each number of semitones.
_ROTATIONS = (np.arange(12) - np.arange(12)[:, None]) % 12
_SHIFT_TOLERANCE = 0.1
"""Another transposition is tried if it fits nearly as well: this share of the way to the mean."""

_ROOM_TO_QUOTE = 1.5

_ROUGH_SAMPLES = 96
_FINE_SAMPLES = 5040
_BLOCK_SAMPLES = 1 << 19
# What a moment counts for an elaboration, by the semitones between the two pitch classes.
_ELABORATING = np.array([1, 0.5, 0.5, 0, 0, 0, 0, 0, 0, 0, 0.5, 0.5])[_ROTATIONS]
_ELABORATING_BY_CHANCE = 0.45

_EARTH_SAMPLES = 64
_EARTH_SPAN = 24
"""Moving weight from the start of a line to its end costs as much as this many semitones."""


class Distance(ABC):
    """A `Measure` of lines. If `transposed`, of pitches in whichever key fits; else of symbols."""

    def __init__(self, melodies: Melodies, transposed: bool, anywhere: bool = False) -> None:
        self.melodies, self.transposed, self.anywhere = melodies, transposed, anywhere
        self.piece, self.symmetric = melodies.piece, not anywhere

    @abstractmethod
    def whole(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        """For each pair, from all of the query to all of the match."""

    def within(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        """For each pair, from the query to the stretch of the match that aligns best with it."""
        found = self.stretches(query, match)
        excerpts = self.melodies.excerpts(
            np.concatenate((query, match)),
            np.concatenate((found.query_start, found.match_start)),
            np.concatenate((found.query_stop, found.match_stop)),
        )
        pairs = np.arange(len(query))
        return type(self)(excerpts, self.transposed).whole(pairs, pairs + len(pairs))

    def stretches(self, query: np.ndarray, match: np.ndarray) -> Stretches:
        """Where each query fits into its match."""
        return best_stretches(self.melodies, self._excerpt_scoring, query, match, Free.MATCH)

    def table(self, query: np.ndarray, match: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        table = np.full(wanted.shape, np.inf, np.float32)
        down, across = wanted.nonzero()
        measure = self.within if self.anywhere else self.whole
        for start in range(0, len(down), _BLOCK_PAIRS):
            cells = down[start : start + _BLOCK_PAIRS], across[start : start + _BLOCK_PAIRS]
            table[cells] = abs(measure(query[cells[0]], match[cells[1]]).round(6))
        return table

    def likeness(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        if self.anywhere:
            return self._runs.held(query)[:, match]
        return self._whole_likeness(query, match)

    def floor(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        return np.zeros((len(query), 1))

    def steps(self, query: np.ndarray, match: np.ndarray) -> float:
        length = self.melodies.length
        keys = 4 if self.anywhere and self.transposed else 1
        return keys * float(length[query].sum()) * float(length[match].sum())

    def _whole_likeness(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        return subsequence_shares(self._texts[query], self._texts[match])

    @cached_property
    def _symbols(self) -> np.ndarray:
        return self.melodies.interval + 128 if self.transposed else self.melodies.symbol

    @cached_property
    def _texts(self) -> np.ndarray:
        return self.melodies.texts(self._symbols)

    @cached_property
    def _runs(self) -> Runs:
        return Runs(self.melodies, self._symbols)

    @cached_property
    def _excerpt_scoring(self) -> Scoring:
        return ExcerptScoring(self.melodies, self.transposed)


class Alignment(Distance):
    """The share of their gain with themselves that two lines lose when aligned with each other."""

    def whole(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        own = (self._own_gain[query] + self._own_gain[match]) / 2
        if not self.transposed:
            return 1 - align(self.melodies, self._scoring, query, match).score / own
        pair, shift = self._likely_shifts(query, match)
        score = align(self.melodies, self._scoring, query[pair], match[pair], shift).score
        best = np.maximum.reduceat(score, pair.searchsorted(np.arange(len(query))))
        return 1 - np.maximum(best / own, self._elaboration(query, match))

    def within(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        aligned, _ = in_best_key(self.melodies, self._excerpt_scoring, query, match, Free.MATCH)
        return 1 - aligned.score / (NOTE * self.melodies.length[query])

    @cached_property
    def _scoring(self) -> VariantScoring:
        return VariantScoring(self.melodies, self.transposed)

    @cached_property
    def _own_gain(self) -> np.ndarray:
        return self.melodies.totals(self._scoring.own_gain)

    @cached_property
    def _profiles(self) -> np.ndarray:
        """For each line, the roots of its pitch classes' shares of the notes and of the time."""
        melodies = self.melodies
        mean_duration = melodies.totals(melodies.duration) / melodies.length
        weights = 1 + melodies.duration / mean_duration[melodies.line]
        sums = np.bincount(melodies.line * 12 + melodies.pitch_class, weights, 12 * len(melodies))
        return np.sqrt(sums.reshape(-1, 12) / melodies.length[:, None])

    def _likely_shifts(self, query: np.ndarray, match: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Indices of pairs, with the transpositions under which their profiles fit best."""
        # Circular correlation is a product of spectra.
        spectra = np.fft.rfft(self._profiles)
        fit = np.fft.irfft(spectra[query] * spectra[match].conj())
        best = fit.max(axis=1, keepdims=True)
        enough = best - _SHIFT_TOLERANCE * (best - fit.mean(axis=1, keepdims=True)) - 1e-9
        pair, shift = (fit >= enough).nonzero()
        return pair, shift.astype(np.int8)

    @cached_property
    def _sampled_pitches(self) -> np.ndarray:
        return self.melodies.sampled(self.melodies.pitch_class, _ROUGH_SAMPLES)

    def _elaboration(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        """How far beyond chance two lines keep within a step of each other as time goes by.

        Many ornaments break an alignment of notes into as many gaps, but leave this as it is.
        Lines with about as many notes are no elaborations, and get a likeness that never wins.
        """
        lengths = self.melodies.length[query], self.melodies.length[match]
        pairs = (np.maximum(*lengths) > 1.15 * np.minimum(*lengths)).nonzero()[0]
        likeness = np.zeros(len(query))
        sampled = self._sampled_pitches
        shares = _interval_shares(sampled[query[pairs]], sampled[match[pairs]])
        likeness[pairs] = (shares @ _ELABORATING).max(axis=1, initial=0)
        return (likeness - _ELABORATING_BY_CHANCE) / (1 - _ELABORATING_BY_CHANCE)


class AlignmentOrQuotation(Alignment):
    """For a query that may be a whole melody or an excerpt: much longer lines may also hold it."""

    def __init__(self, melodies: Melodies, transposed: bool) -> None:
        super().__init__(melodies, transposed)
        self.symmetric = False

    def whole(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        distances = super().whole(query, match)
        longer = self.melodies.length[match] >= _ROOM_TO_QUOTE * self.melodies.length[query]
        distances[longer] = np.minimum(distances[longer], self.within(query[longer], match[longer]))
        return distances

    def likeness(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        guesses = self._whole_likeness(query, match), self._runs.held(query)[:, match]
        return np.maximum(*(guess.argsort().argsort() for guess in guesses))

    def steps(self, query: np.ndarray, match: np.ndarray) -> float:
        return 2 * super().steps(query, match)


class Levenshtein(Distance):
    """The least cost of insertions, deletions and substitutions that turn one into the other."""

    def __init__(
        self, melodies: Melodies, costs: Sequence[Fraction], normalise: bool, anywhere: bool = False
    ) -> None:
        super().__init__(melodies, False, anywhere)
        self.unit = lcm(*(cost.denominator for cost in costs))
        self.costs = EditCosts(*(int(cost * self.unit) for cost in costs))
        self.normalise = normalise
        self.symmetric &= self.costs.insert == self.costs.delete

    def whole(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        from rapidfuzz.distance import Levenshtein
        from rapidfuzz.process import cpdist

        scorer = Levenshtein.normalized_distance if self.normalise else Levenshtein.distance
        found = cpdist(
            self._texts[query].tolist(),
            self._texts[match].tolist(),
            scorer=scorer,
            scorer_kwargs={"weights": tuple(self.costs)},
            dtype=np.float64,
        )
        return found if self.normalise else found / self.unit

    def within(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        aligned, _ = in_best_key(self.melodies, self._excerpt_scoring, query, match, Free.MATCH)
        most = self.melodies.length[query] * self.costs.delete
        return -aligned.score / (most if self.normalise else self.unit)

    @cached_property
    def _excerpt_scoring(self) -> Scoring:
        return EditScoring(self.melodies, self.costs)


class Overlap(Distance):
    """The share of the time in which two lines differ, once they are stretched to one length."""

    def whole(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        same = np.empty(len(query))
        size = _BLOCK_SAMPLES // _FINE_SAMPLES
        for start in range(0, len(query), size):
            pairs = slice(start, start + size)
            one, other = self._sampled(query[pairs]), self._sampled(match[pairs])
            shares = _interval_shares(one, other) if self.transposed else one == other
            same[pairs] = shares.max(axis=1) if self.transposed else shares.mean(axis=1)
        return 1 - same

    def steps(self, query: np.ndarray, match: np.ndarray) -> float:
        return 4.0 * _FINE_SAMPLES * len(query) * len(match)

    def _sampled(self, lines: np.ndarray) -> np.ndarray:
        values = self.melodies.pitch_class if self.transposed else self.melodies.symbol
        return self.melodies.sampled(values, _FINE_SAMPLES, lines)


class EarthMovers(Distance):
    """The mean way, in time and in pitch, by which the sound of one must move to be the other."""

    def whole(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        from scipy.optimize import linear_sum_assignment

        times = np.arange(_EARTH_SAMPLES) * _EARTH_SPAN / _EARTH_SAMPLES
        in_time = abs(times[:, None] - times)
        aspects = () if self.transposed else self.melodies.viewpoint.aspects
        circular = np.array([name in ("pitch-class", "degree") for name in aspects] or [False])
        distances = np.empty(len(query))
        for pair, (one, other) in enumerate(zip(query.tolist(), match.tolist(), strict=True)):
            apart = abs(self._points[one][:, :, None] - self._points[other][:, None, :])
            apart[circular] = np.minimum(apart[circular], 12 - apart[circular])
            ground = in_time + apart.sum(axis=0)
            # With equal weights at as many points, the best transport is an assignment.
            distances[pair] = ground[linear_sum_assignment(ground)].mean()
        return distances

    def steps(self, query: np.ndarray, match: np.ndarray) -> float:
        return 25.0 * _EARTH_SAMPLES**2 * len(query) * len(match)

    @cached_property
    def _points(self) -> np.ndarray:
        """For each line and aspect, its values at equal times."""
        melodies = self.melodies
        if not self.transposed:
            return melodies.sampled(melodies.aspects, _EARTH_SAMPLES).swapaxes(1, 2)
        pitch = melodies.sampled(melodies.pitch, _EARTH_SAMPLES)[:, None, :]
        return pitch - pitch.mean(axis=2, keepdims=True)


BY_NAME: dict[str, type[Distance]] = {
    "alignment": Alignment,
    "overlap": Overlap,
    "emd": EarthMovers,
}


def _interval_shares(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For rows of sampled pitch classes, the share of the time at each of the twelve intervals."""
    rows, samples = one.shape
    cells = (one - other + np.int8(12)) + 24 * np.arange(rows)[:, None]
    counts = np.bincount(cells.ravel(), minlength=24 * rows).reshape(rows, 24)
    return (counts[:, :12] + counts[:, 12:]) / samples
