"""Distances between lines. Each takes two arrays of line indices and gives one distance a pair."""

from abc import ABC, abstractmethod
from fractions import Fraction
from functools import cached_property
from math import lcm

import numpy as np

from musfeat.melody.similarity.alignment import Aligned, align
from musfeat.melody.similarity.melodies import Melodies
from musfeat.melody.similarity.scorings import (
    EditCosts,
    EditScoring,
    ExcerptScoring,
    VariantScoring,
)

# The pitch classes, moved up by each number of semitones.
_ROTATIONS = (np.arange(12) - np.arange(12)[:, None]) % 12
_SHIFT_TOLERANCE = 0.1
"""Another transposition is tried if it fits nearly as well: this share of the way to the mean."""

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
    """With `transposed`, pitches are compared in whichever key fits; otherwise, the symbols."""

    symmetric = True
    """Whether `whole` is the same both ways."""

    def __init__(self, melodies: Melodies, transposed: bool) -> None:
        self.melodies, self.transposed = melodies, transposed

    @abstractmethod
    def whole(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        """From all of the query to all of the match."""

    def anywhere(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        """From all of the query to the stretch of the match, as long as it, that aligns best."""
        melodies = self.melodies
        length = np.minimum(melodies.length[query], melodies.length[match])
        stop = melodies.start[match] + np.maximum(self._best_stretch(query, match).stop, length)
        excerpts = melodies.excerpts(
            np.concatenate((query, match)),
            np.concatenate((melodies.start[query], stop - length)),
            np.concatenate((melodies.stop[query], stop)),
        )
        pairs = np.arange(len(query))
        return type(self)(excerpts, self.transposed).whole(pairs, pairs + len(pairs))

    def steps(self, query: np.ndarray, match: np.ndarray) -> float:
        """The work of comparing all these lines with all those, in cells of an alignment."""
        return float(self.melodies.length[query].sum()) * float(self.melodies.length[match].sum())

    @cached_property
    def _excerpt_scoring(self) -> ExcerptScoring:
        return ExcerptScoring(self.melodies, self.transposed)

    def _best_stretch(self, query: np.ndarray, match: np.ndarray) -> Aligned:
        """An excerpt's pitch classes say little of its key, so all twelve are tried."""
        keys = 12 if self.transposed else 1
        shift = np.tile(np.arange(keys, dtype=np.int8), len(query))
        pairs = query.repeat(keys), match.repeat(keys)
        score, stop = align(self.melodies, self._excerpt_scoring, *pairs, shift, anywhere=True)
        best = score.reshape(-1, keys).argmax(axis=1) + keys * np.arange(len(query))
        return Aligned(score[best], stop[best])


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

    def anywhere(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        own = self.melodies.totals(self._excerpt_scoring.own_gain)[query]
        within = 1 - self._best_stretch(query, match).score / own
        return np.minimum(within, self.whole(query, match))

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


class Levenshtein(Distance):
    """The least cost of insertions, deletions and substitutions that turn one into the other."""

    def __init__(self, melodies: Melodies, costs: list[Fraction], normalise: bool) -> None:
        super().__init__(melodies, transposed=False)
        self.unit = lcm(*(cost.denominator for cost in costs))
        self.costs = EditCosts(*(int(cost * self.unit) for cost in costs))
        self.normalise = normalise
        self.symmetric = self.costs.insert == self.costs.delete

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

    def anywhere(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        scoring = EditScoring(self.melodies, self.costs)
        cost = abs(align(self.melodies, scoring, query, match, anywhere=True).score)
        return cost / (self.melodies.length[query] * self.costs.delete if self.normalise else self.unit)

    @cached_property
    def _texts(self) -> np.ndarray:
        """The lines as strings, which rapidfuzz reads fastest."""
        melodies = self.melodies
        text = "".join(map(chr, (melodies.symbol.astype(np.int64) % 0x110000).tolist()))
        bounds = zip(melodies.start.tolist(), melodies.stop.tolist(), strict=True)
        return np.array([text[start:stop] for start, stop in bounds], object)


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


def _interval_shares(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For rows of sampled pitch classes, the share of the time at each of the twelve intervals."""
    rows, samples = one.shape
    cells = (one - other + np.int8(12)) + 24 * np.arange(rows)[:, None]
    counts = np.bincount(cells.ravel(), minlength=24 * rows).reshape(rows, 24)
    return (counts[:, :12] + counts[:, 12:]) / samples
