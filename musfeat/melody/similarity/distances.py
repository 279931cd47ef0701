"""Distances between lines. Each takes two arrays of line indices and gives one distance a pair."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import lcm

import numpy as np

from musfeat.melody.similarity.alignment import Free, Scoring
from musfeat.melody.similarity.melodies import Melodies
from musfeat.melody.similarity.run_index import RunIndex
from musfeat.melody.similarity.scorings import EditCosts, EditScoring, ExcerptScoring
from musfeat.melody.similarity.stretches import Stretches, best_stretches, in_best_key
from musfeat.melody.similarity.vectors import closeness

_FINE_SAMPLES = 5040
"""Divisible by all the usual numbers of beats, so that their overlap is exact."""
_BLOCK_NOTES = 1 << 22
_BLOCK_SAMPLES = 1 << 19
_ROUGH_SAMPLES = 48

_EARTH_SAMPLES = 64
_EARTH_SPAN = 24
"""Moving weight from the start of a line to its end costs as much as this many semitones."""


class Distance(ABC):
    """A `Measure` that compares symbols or, if `transposed`, pitches in the key that fits best."""

    def __init__(self, melodies: Melodies, transposed: bool, anywhere: bool = False) -> None:
        self.melodies, self.transposed, self.anywhere = melodies, transposed, anywhere
        self.piece, self.symmetric = melodies.piece, not anywhere

    @abstractmethod
    def whole(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        """For each pair, from all of the query to all of the match."""

    @abstractmethod
    def within(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        """For each pair, from the query to the stretch of the match that it fits best."""

    def stretches(self, query: np.ndarray, match: np.ndarray) -> Stretches:
        """Where each query fits into its match."""
        return best_stretches(self.melodies, self._excerpt_scoring, query, match, Free.MATCH)

    def distances(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        measure, length = self.within if self.anywhere else self.whole, self.melodies.length
        cuts = np.diff((length[query] + length[match]).cumsum() // _BLOCK_NOTES).nonzero()[0] + 1
        return np.concatenate(list(map(measure, np.split(query, cuts), np.split(match, cuts))))

    def likeness(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        if self.anywhere:
            return self._runs.held(query)[:, match]
        return self._whole_likeness(query, match)

    def steps(self, query: np.ndarray, match: np.ndarray) -> float:
        length = self.melodies.length
        keys = 12 if self.anywhere and self.transposed else 1
        return keys * float(length[query].sum()) * float(length[match].sum())

    def _whole_likeness(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        return closeness(self._contours, query, match)

    @cached_property
    def _contours(self) -> np.ndarray:
        """Each line's values sampled at equal times, so that similar lines have similar rows."""
        melodies = self.melodies
        values = melodies.centred(melodies.pitch) if self.transposed else melodies.aspects
        sampled = melodies.sampled(values.astype(np.float32), _ROUGH_SAMPLES)
        return sampled.reshape(len(melodies), -1)

    @cached_property
    def _runs(self) -> RunIndex:
        melodies = self.melodies
        return RunIndex(melodies, melodies.interval if self.transposed else melodies.symbol)

    @cached_property
    def _excerpt_scoring(self) -> Scoring:
        return ExcerptScoring(self.melodies, self.transposed)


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

    def steps(self, query: np.ndarray, match: np.ndarray) -> float:
        # With equal costs, rapidfuzz does 64 cells at once.
        equal = len(set(self.costs)) == 1 and not self.anywhere
        return super().steps(query, match) / (64 if equal else 3) + 50.0 * len(query) * len(match)

    def _whole_likeness(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        """An estimate, with whichever of the two fast kinds of cost in rapidfuzz is nearer."""
        from rapidfuzz.distance import Indel, Levenshtein
        from rapidfuzz.process import cdist

        insert, delete, substitute = self.costs
        kind = Indel if substitute > 0.75 * (insert + delete) else Levenshtein
        scorer = kind.normalized_distance if self.normalise else kind.distance
        texts = self._texts[query].tolist(), self._texts[match].tolist()
        edits = cdist(*texts, scorer=scorer, dtype=np.float32)
        if self.normalise:
            return -edits
        longer = self.melodies.length[match] - self.melodies.length[query, None]
        return -edits - longer * (insert - delete) / (insert + delete)

    @cached_property
    def _texts(self) -> np.ndarray:
        return np.array(self.melodies.texts(self.melodies.symbol), object)

    @cached_property
    def _excerpt_scoring(self) -> Scoring:
        return EditScoring(self.melodies, self.costs)


class _InTime(Distance):
    """A distance that stretches two lines to one length. An alignment finds excerpts for it."""

    def within(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        found = self.stretches(query, match)
        excerpts = self.melodies.excerpts(
            np.concatenate((query, match)),
            np.concatenate((found.query_start, found.match_start)),
            np.concatenate((found.query_stop, found.match_stop)),
        )
        pairs = np.arange(len(query))
        return type(self)(excerpts, self.transposed).whole(pairs, pairs + len(pairs))

    def stretches(self, query: np.ndarray, match: np.ndarray) -> Stretches:
        """Stretches as long as the query at least, since a few stretched notes fit anything."""
        found, melodies = super().stretches(query, match), self.melodies
        fewest = np.minimum(melodies.length[query], melodies.length[match])
        stop = np.maximum(found.match_stop, melodies.start[match] + fewest)
        start = np.minimum(found.match_start, stop - fewest)
        return found._replace(match_start=start, match_stop=stop)


class Overlap(_InTime):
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


class EarthMovers(_InTime):
    """How far on average, in time and pitch, one line's notes must move to become the other's."""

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
