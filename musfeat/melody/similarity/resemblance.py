"""The default distance: alignment with musical costs."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from musfeat.melody.similarity.alignment import Free, align
from musfeat.melody.similarity.distances import Distance
from musfeat.melody.similarity.keys import Keys
from musfeat.melody.similarity.melodies import Melodies
from musfeat.melody.similarity.scorings import NOTE, STEP, VariantScoring
from musfeat.melody.similarity.stretches import in_best_key
from musfeat.melody.similarity.vectors import closeness
from musfeat.runs import distinct

if TYPE_CHECKING:
    from musfeat.melody.similarity.prefilter import Prefilter

_BY_CHANCE = 0.7
"""The share of their pitches, or of their outline, in which unrelated tunes can agree."""
_ALONE = 0.9
"""The likeness of two lines that agree wholly in one of those, but not note for note."""
_ADDED_NOTE = 0.25
"""How much a note that only the longer line has counts against their pitch order."""
_STEP_COUNTS = 0.9
_OUTLINE_SAMPLES = 96
_OUTLINES_TRIED = 128

_ROOM_TO_QUOTE = 1.5
_FEWEST_RUNS = 0.3
"""A line that holds a smaller share of the query's runs of intervals does not quote it."""


class Alignment(Distance):
    """One minus the score of aligning two lines, as a share of aligning each with itself.

    A new rhythm costs something at every note, and so does an ornament on every note. So pitch
    order alone, or the outline alone, counts instead where it makes two lines more alike.
    """

    def whole(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        # With the shorter line always first, more pairs have one shape and share a batch.
        longer = self.melodies.length[query] > self.melodies.length[match]
        query, match = np.where(longer, (match, query), (query, match))
        own = (self._scoring.own_gain[query] + self._scoring.own_gain[match]) / 2
        if not self.transposed:
            return 1 - align(self.melodies, self._scoring, query, match).score / own
        pair, shift = self._keys.likely(query, match)
        pairs = query[pair], match[pair], shift
        aligned = align(self.melodies, self._scoring, *pairs).score / own[pair]
        likeness = np.max((aligned, self._same_order(*pairs), self._same_outline(*pairs)), axis=0)
        return 1 - np.maximum.reduceat(likeness, pair.searchsorted(np.arange(len(query))))

    def within(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        aligned, _ = in_best_key(self.melodies, self._excerpt_scoring, query, match, Free.MATCH)
        return 1 - aligned.score / (NOTE * self.melodies.length[query])

    def _whole_likeness(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        if not self.transposed:
            unshifted = np.zeros(len(self.melodies), np.int16)
            return np.array([self._prefilter.likeness(line, unshifted)[match] for line in query])
        likeness = np.empty((len(query), len(match)), np.float32)
        tried = min(_OUTLINES_TRIED, len(match))
        nearest = closeness(self._contours, query, match).argpartition(-tried)[:, -tried:]
        for row, line, near in zip(likeness, query, nearest, strict=True):
            shift = self._keys.best(line)
            row[:] = self._prefilter.likeness(line, shift)[match]
            outline = self._same_outline(line, match[near], shift[match[near]])
            row[near] = np.maximum(row[near], outline)
        return likeness

    def _same_order(self, query: np.ndarray, match: np.ndarray, shift: np.ndarray) -> np.ndarray:
        """The share of the shorter line's pitches that the longer has in order, above chance."""
        from rapidfuzz.distance import LCSseq
        from rapidfuzz.process import cpdist

        pitch = self.melodies.pitch
        texts = self.melodies.texts(pitch, query), self.melodies.texts(pitch, match, shift)
        lengths = self.melodies.length[query], self.melodies.length[match]
        notes = np.minimum(*lengths) + _ADDED_NOTE * abs(lengths[0] - lengths[1])
        return _beyond_chance(cpdist(*texts, scorer=LCSseq.similarity) / notes)

    def _same_outline(self, query: np.ndarray, match: np.ndarray, shift: np.ndarray) -> np.ndarray:
        """The share of time in which two lines are within a step of each other, above chance."""
        apart = abs(self._outlines[query] - self._outlines[match] - shift[:, None])
        same, near = ((apart <= most).sum(axis=1, dtype=np.uint8) for most in (0, STEP))
        return _beyond_chance((_STEP_COUNTS * near + (1 - _STEP_COUNTS) * same) / _OUTLINE_SAMPLES)

    @cached_property
    def _scoring(self) -> VariantScoring:
        return VariantScoring(self.melodies, self.transposed)

    @cached_property
    def _keys(self) -> Keys:
        return Keys(self.melodies)

    @cached_property
    def _outlines(self) -> np.ndarray:
        return self.melodies.sampled(self.melodies.pitch, _OUTLINE_SAMPLES)

    @cached_property
    def _prefilter(self) -> "Prefilter":
        from musfeat.melody.similarity.prefilter import Prefilter

        return Prefilter(self._scoring)


class AlignmentOrQuotation(Alignment):
    """For a query that may be a whole melody or an excerpt: much longer lines may also hold it."""

    def __init__(self, melodies: Melodies, transposed: bool) -> None:
        super().__init__(melodies, transposed)
        self.symmetric = False

    def whole(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        distances = super().whole(query, match)
        pairs = np.empty(len(query), bool)
        for line in distinct(query)[:, None]:
            pairs[query == line] = self._quoted(line)[0, match[query == line]] >= _FEWEST_RUNS
        distances[pairs] = np.minimum(distances[pairs], self.within(query[pairs], match[pairs]))
        return distances

    def likeness(self, query: np.ndarray, match: np.ndarray) -> np.ndarray:
        quoted = _beyond_chance(self._quoted(query)[:, match], _FEWEST_RUNS)
        return np.maximum(self._whole_likeness(query, match), quoted)

    def _quoted(self, query: np.ndarray) -> np.ndarray:
        """The share of each query's runs in every line that has room for it."""
        length = self.melodies.length
        return self._runs.held(query) * (length >= _ROOM_TO_QUOTE * length[query, None])


def _beyond_chance(shares: np.ndarray, chance: float = _BY_CHANCE) -> np.ndarray:
    return _ALONE * (shares - chance) / (1 - chance)
