"""Many scores at once, for features and views that are computed across a batch.

NumPy takes longer to start an operation than to run it over a tune's notes. Code written for
`Scores` starts each operation once for hundreds of pieces. It differs from code for one `Score`
in three ways:

- A number becomes an array with an entry for each piece, and a vector a row for each piece.
- An array of notes, intervals or the like becomes a `ByPiece`, which holds those of all pieces.
- `if not x: raise Undefined(reason)` becomes `require(x, reason)`. The code then goes on, and
  what it computes for the pieces that failed the requirement is thrown away.

A piece's result must not depend on the others by so much as a rounding error. So take no running
sum of floats across pieces, and no matrix product of floats.
"""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from functools import wraps
from typing import Any, Generic, NamedTuple, TypeVar, overload

import numpy as np

from musfeat.errors import Undefined
from musfeat.notes import Notes
from musfeat.runs import changes, expand, run_lengths
from musfeat.score import Score

T = TypeVar("T")

Unmet = list[tuple[np.ndarray, str]]
"""Requirements that some pieces did not meet, in order: which pieces met each, and its reason."""

_unmet: ContextVar[Unmet] = ContextVar("unmet")


class Outcome(NamedTuple, Generic[T]):
    value: T | None
    """None if it is undefined for every piece."""
    unmet: Unmet
    """A piece's reason is that of the first requirement that it did not meet."""


def require(met: np.ndarray, reason: str) -> None:
    """Make what is being computed undefined for the pieces whose entry in `met` is 0 or false."""
    if (count := np.count_nonzero(met)) < len(met):
        unmet = _unmet.get()
        unmet.append((met.astype(bool, copy=False), reason))
        if not count or (len(unmet) > 1 and not np.logical_and.reduce([m for m, _ in unmet]).any()):
            raise Undefined(reason)


def outcome_of(function: Callable[["Scores"], T], scores: "Scores") -> Outcome[T]:
    """Call a function of many scores, and note the pieces for which it is undefined."""
    unmet: Unmet = []
    token = _unmet.set(unmet)
    try:
        return Outcome(function(scores), unmet)
    except Undefined as error:
        return Outcome(None, [*unmet, (np.zeros(len(scores), bool), str(error))])
    finally:
        _unmet.reset(token)


@overload
def batch_view(compute: Callable[["Scores"], T], /) -> Callable[["Scores"], T]: ...
@overload
def batch_view(
    *, version: int | str
) -> Callable[[Callable[["Scores"], T]], Callable[["Scores"], T]]: ...
def batch_view(compute: Any = None, /, *, version: int | str = 1) -> Any:
    """A `view` of many scores. What it requires is also required of whatever uses it."""

    def declare(function: Any) -> Any:
        @wraps(function)
        def cached(scores: "Scores") -> Any:
            if (outcome := scores.views.get(function)) is None:
                outcome = scores.views[function] = outcome_of(function, scores)
            return _adopted(outcome)

        vars(cached)["version"] = version
        return cached

    return declare if compute is None else declare(compute)


def _adopted(outcome: Outcome[T]) -> T:
    if outcome.unmet:
        unmet = _unmet.get()
        known = {id(met) for met, _ in unmet}
        unmet += [each for each in outcome.unmet if id(each[0]) not in known]
        if outcome.value is None:
            raise Undefined(outcome.unmet[-1][1])
    return outcome.value  # type: ignore[return-value]


class Groups:
    """Says which of some consecutive groups, such as pieces, each entry of an array belongs to."""

    __slots__ = ("count", "index", "start")

    def __init__(self, index: np.ndarray, count: np.ndarray) -> None:
        self.index = index
        """For each entry, its group. It never falls."""
        self.count = count
        """For each group, how many entries it has."""
        self.start = count.cumsum() - count

    @classmethod
    def of(cls, index: np.ndarray, size: int) -> "Groups":
        bounds = index.searchsorted(np.arange(size + 1))
        return cls(index, bounds[1:] - bounds[:-1])

    @classmethod
    def sized(cls, count: np.ndarray) -> "Groups":
        return cls(np.arange(len(count)).repeat(count), count)

    def __len__(self) -> int:
        return len(self.count)

    def __call__(self, values: np.ndarray) -> "ByPiece":
        return ByPiece(values, self)

    def where(self, chosen: np.ndarray | slice) -> "Groups":
        """The groups of some of the entries, which a mask, a slice or sorted indices choose."""
        return Groups.of(self.index[chosen], len(self.count))

    def runs(self, length: int) -> "ByPiece":
        """The index of the first entry of each run of `length` entries within a group."""
        count = np.maximum(self.count - (length - 1), 0)
        return ByPiece(expand(self.start, count), Groups.sized(count))

    def previous(self) -> np.ndarray:
        """For each entry, the index of the one before it; its own if it is first in its group."""
        return np.maximum(np.arange(len(self.index)) - 1, self.each(self.start))

    def following(self) -> np.ndarray:
        """For each entry, the index of the one after it; its own if it is last in its group."""
        return np.minimum(np.arange(len(self.index)) + 1, self.each(self.start + self.count - 1))

    def places(self) -> np.ndarray:
        """For each entry, its place in its group."""
        return np.arange(len(self.index)) - self.each(self.start)

    def span(self, group: int) -> slice:
        """Where one group's entries are."""
        return slice(self.start[group], self.start[group] + self.count[group])

    def each(self, of_groups: np.ndarray) -> np.ndarray:
        """For each entry, the value of its group."""
        return of_groups.repeat(self.count, axis=0)


class ByPiece:
    """The values of all pieces, one piece after another. Its statistics have an entry a piece.

    A piece without values has a sum of 0, and a mean, median and deviation that are meaningless.
    """

    __slots__ = ("pieces", "values")

    def __init__(self, values: np.ndarray, pieces: Groups) -> None:
        self.values, self.pieces = values, pieces

    @property
    def count(self) -> np.ndarray:
        return self.pieces.count

    def where(self, chosen: np.ndarray) -> "ByPiece":
        return ByPiece(self.values[chosen], self.pieces.where(chosen))

    def required(self, reason: str) -> "ByPiece":
        """The same values, but undefined for the pieces that have none."""
        require(self.pieces.count, reason)
        return self

    def differences(self) -> "ByPiece":
        """From each value to the next of its piece."""
        pieces, before, after = self.neighbours()
        return ByPiece(after - before, pieces)

    def neighbours(self) -> tuple[Groups, np.ndarray, np.ndarray]:
        """Each two successive values of a piece: their pieces, the first ones and the second."""
        first = self.pieces.runs(2)
        return first.pieces, self.values[first.values], self.values[1:][first.values]

    def occurrences(self) -> "ByPiece":
        """How often each distinct value occurs in its piece. The values are from 0 to 2**40."""
        keys = np.sort(self.pieces.index << 40 | self.values)
        starts = changes(keys).nonzero()[0]
        return ByPiece(run_lengths(starts, len(keys)), self.pieces.where(starts))

    def sum(self) -> np.ndarray:
        return self._reduced(np.add, 0, np.promote_types(self.values.dtype, int))

    def min(self) -> np.ndarray:
        return self._reduced(np.minimum, 0)

    def max(self) -> np.ndarray:
        """It is 0 for a piece without values."""
        return self._reduced(np.maximum, 0)

    def first(self) -> np.ndarray:
        return self.at(0)

    def last(self) -> np.ndarray:
        return self.at(self.count - 1)

    def at(self, place: np.ndarray | int) -> np.ndarray:
        """For each piece, the value at a place among its own."""
        if not len(self.values):
            return np.zeros(len(self.pieces), self.values.dtype)
        return self.values.take(self.pieces.start + place, mode="clip")

    def search(self, sought: "ByPiece") -> np.ndarray:
        """`searchsorted` within each piece, as indices into `values`."""
        own, theirs = self.pieces, sought.pieces
        bounds = (each.tolist() for each in (own.start, own.count, theirs.start, theirs.count))
        places = [
            self.values[start : start + count].searchsorted(sought.values[first : first + size])
            for start, count, first, size in zip(*bounds, strict=True)
        ]
        return np.concatenate(places) + theirs.each(own.start)

    def argmax(self) -> np.ndarray:
        """The index into `values` of each piece's first highest value; 0 if it has no values."""
        highest = (self.values == self.pieces.each(self.max())).nonzero()[0]
        return ByPiece(highest, self.pieces.where(highest)).first() * (self.count > 0)

    def mean(self) -> np.ndarray:
        return self.sum() / self.count

    def average(self) -> np.ndarray:
        """The mean, undefined for a piece without values."""
        return self.required("nothing to average").mean()

    def fraction(self) -> np.ndarray:
        """The share of true values, undefined for a piece without values."""
        return self.required("nothing to count").mean()

    def shares(self, size: int, weights: np.ndarray | None = None) -> np.ndarray:
        """`tally`, with each row scaled to a sum of 1. It is undefined where the sum is 0."""
        require(
            total := self.count if weights is None else self.pieces(weights).sum(),
            "nothing to count",
        )
        return self.tally(size, weights) / total[:, None]

    def median(self) -> np.ndarray:
        """Of two middle values, the higher."""
        return self.sorted().at(self.count // 2)

    def sorted(self) -> "ByPiece":
        values = self.values.copy()
        for start, count in zip(self.pieces.start.tolist(), self.count.tolist(), strict=True):
            if count > 1:
                values[start : start + count].sort()
        return ByPiece(values, self.pieces)

    def deviation(self, sample: bool = False) -> np.ndarray:
        """The standard deviation. That of a `sample` divides by n - 1, and is 0 for one value."""
        centred = self.values - self.pieces.each(self.mean())
        squares = ByPiece(centred * centred, self.pieces).sum()
        return np.sqrt(squares / np.maximum(self.count - sample, 1))

    def sample_deviation(self) -> np.ndarray:
        return self.deviation(sample=True)

    def tally(self, size: int, weights: np.ndarray | None = None) -> np.ndarray:
        """A row for each piece: how often it has each whole number from 0 to `size` - 1."""
        pieces = len(self.pieces)
        if len(self.values) and not 0 <= self.values.min() <= self.values.max() < size:
            raise ValueError(f"a value is not from 0 to {size - 1}")
        bins = self.pieces.index * size + self.values if pieces > 1 else self.values
        counts = np.bincount(bins, weights, pieces * size).reshape(pieces, size)
        # Without any values, NumPy gives integers whatever the weights are.
        return counts if weights is None else counts.astype(float, copy=False)

    def _reduced(self, function: np.ufunc, empty: int, dtype: Any = None) -> np.ndarray:
        count, start = self.pieces.count, self.pieces.start
        if np.count_nonzero(count) == len(count):
            return function.reduceat(self.values, start, dtype=dtype)
        result, filled = np.full(len(count), empty, dtype or self.values.dtype), count > 0
        result[filled] = function.reduceat(self.values, start[filled], dtype=dtype)
        return result


class Scores(Sequence[Score]):
    """A batch of scores. A feature whose argument is annotated so gives a value for each."""

    def __init__(self, scores: Sequence[Score]) -> None:
        self._scores = list(scores)
        self.views: dict[object, Outcome] = {}
        self.notes = JoinedNotes([score.notes for score in scores])

    def __len__(self) -> int:
        return len(self._scores)

    def __getitem__(self, index: Any) -> Any:
        return self._scores[index]

    def __iter__(self) -> Iterator[Score]:
        return iter(self._scores)

    def each(self, function: Callable[[Score], T], otherwise: Any = None) -> list[T]:
        """A function's result for each score, or `otherwise` where it is undefined.

        What is being computed is then undefined for those scores too, for the same reason.
        """
        results = []
        unmet: dict[str, np.ndarray] = {}
        for number, score in enumerate(self._scores):
            try:
                results.append(function(score))
            except Undefined as error:
                results.append(otherwise)
                if (reason := str(error)) not in unmet:
                    unmet[reason] = np.ones(len(self), bool)
                unmet[reason][number] = False
        for reason, met in unmet.items():
            require(met, reason)
        return results

    def numbers(self, function: Callable[[Score], Any], otherwise: Any = 0) -> np.ndarray:
        """`each`, as an array."""
        return np.array(self.each(function, otherwise))

    def of_notes(self, function: Callable[[Score], np.ndarray]) -> np.ndarray:
        """`each` for a function with an entry for each note, lined up with `notes`.

        The array is kept for later calls with the same function, so it must not be changed.
        """
        if (outcome := self.views.get(key := ("of_notes", function))) is None:
            outcome = outcome_of(lambda _: self.lined_up(function, self.notes.pieces), self)
            self.views[key] = outcome
        return _adopted(outcome)

    def lined_up(self, function: Callable[[Score], np.ndarray], pieces: Groups) -> np.ndarray:
        """`each` for a function with an entry for each of `pieces`; ones where it is undefined."""
        arrays = self.each(function)
        blank = next(each for each in arrays if each is not None)
        sizes = pieces.count.tolist()
        return np.concatenate(
            [
                np.ones(n, blank.dtype) if each is None else each
                for each, n in zip(arrays, sizes, strict=True)
            ]
        )

    def gather(self, function: Callable[[Score], np.ndarray]) -> ByPiece:
        """`each` for a function that gives an array, such as a view of one score."""
        arrays = self.each(function)
        counts = np.array([0 if each is None else len(each) for each in arrays])
        values = np.concatenate([each for each in arrays if each is not None])
        return ByPiece(values, Groups.sized(counts))

    def chosen_notes(self, function: Callable[[Score], np.ndarray]) -> ByPiece:
        """`gather` for a function that gives indices into a score's notes: indices into `notes`."""
        own = self.gather(function)
        return own.pieces(own.values + own.pieces.each(self.notes.pieces.start))


class JoinedNotes:
    """The columns of several `Notes`, one piece after another. Each is joined when first read."""

    def __init__(self, tables: Sequence[Notes]) -> None:
        self._tables = tables
        self.pieces = Groups.sized(np.array([len(table) for table in tables]))

    def __getattr__(self, name: str) -> np.ndarray:
        if name not in Notes.__dataclass_fields__:
            raise AttributeError(name)
        columns = [getattr(table, name) for table in self._tables]
        joined = vars(self)[name] = columns[0] if len(columns) == 1 else np.concatenate(columns)
        return joined
