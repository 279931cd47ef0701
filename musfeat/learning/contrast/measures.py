"""A table's columns as numbers that can be averaged and compared between pieces."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.runs import changes

_CELLS_AT_ONCE = 1 << 22
_TRIMMED = 0.01
"""This share of the values at either end is moved in, so that one odd piece decides nothing."""


@dataclass(frozen=True, eq=False)
class Measures:
    """An amount is itself. A count is a share of all that its feature counted in the piece, so
    that long pieces do not have more of everything. Each category is a measure of 0 and 1.
    """

    data: Dataset
    sources: np.ndarray
    """For each measure, its index into `data.columns`."""
    categories: np.ndarray
    """For each measure, the discrete value that it indicates, or -1."""
    totals: np.ndarray
    """For each row, the sum of each count feature's columns; the last column is all 1."""
    total_of: np.ndarray
    """For each of `data.columns`, its column of `totals`."""

    @classmethod
    def of(cls, data: Dataset) -> "Measures":
        pairs = [
            (place, category)
            for place, column in enumerate(data.columns)
            for category in (_categories(column.values) if column.type == "discrete" else [-1])
        ]
        counted = [column.attributes.get("counts") for column in data.columns]
        features = [*filter(None, dict.fromkeys(counted)), None]
        total_of = np.array([features.index(feature or None) for feature in counted], int)
        members = (total_of[:, None] == np.arange(len(features))).astype(np.float32)
        members[:, -1] = 0
        totals = np.concatenate([np.nan_to_num(b.values()) @ members for b in data.blocks()])
        totals[:, -1] = 1
        totals[totals == 0] = np.nan
        sources, categories = np.array(pairs, int).reshape(-1, 2).T
        return cls(data, sources, categories, totals, total_of)

    def __len__(self) -> int:
        return len(self.sources)

    def cells(self, chosen: np.ndarray) -> np.ndarray:
        """A row for each piece and a column for each chosen measure, NaN where missing."""
        sources, categories = self.sources[chosen], self.categories[chosen]
        cells = self.data.table.numbers[np.ix_(self.data.rows, self.data.places[sources])]
        cells = cells.astype(float) / self.totals[:, self.total_of[sources]]
        cells[np.isinf(cells)] = np.nan
        return np.where((categories < 0) | np.isnan(cells), cells, cells == categories)

    def comparable(self, chosen: np.ndarray) -> np.ndarray:
        """The cells as they are tested. Amounts are trimmed, and a count becomes its surplus over
        what the piece's length leads one to expect, since a short piece seldom has a rare figure.
        """
        cells, total_of = self.cells(chosen), self.total_of[self.sources[chosen]]
        counted = total_of < self.totals.shape[1] - 1
        shares, totals = cells[:, counted], self.totals[:, total_of[counted]]
        with np.errstate(invalid="ignore"):
            usual = np.nansum(shares * totals, axis=0) / np.nansum(totals + 0 * shares, axis=0)
        cells[:, counted] = (shares - usual) * np.sqrt(totals)
        cells[:, ~counted] = trimmed(cells[:, ~counted])
        return cells

    def chunks(self) -> Iterator[np.ndarray]:
        """The indices of the measures, few enough at a time to keep memory bounded."""
        size = max(1, _CELLS_AT_ONCE // len(self.data))
        return (np.arange(n, min(n + size, len(self))) for n in range(0, len(self), size))

    def category(self, measure: int) -> str | None:
        code = self.categories[measure]
        return self.data.columns[self.sources[measure]].values[code] if code >= 0 else None


def _categories(values: tuple[str, ...]) -> range:
    """Of two values, one says all."""
    return range(len(values) == 2, len(values))


def trimmed(cells: np.ndarray) -> np.ndarray:
    """With the extreme values of each column moved in, unless the rest are all equal."""
    ordered, known = np.sort(cells, axis=0), np.isfinite(cells).sum(axis=0)
    cut, columns = np.round(known * _TRIMMED + 0.3).astype(int), np.arange(cells.shape[1])
    low, high = ordered[cut, columns], ordered[np.maximum(known - 1 - cut, 0), columns]
    return np.where(low < high, cells.clip(low, high), cells)


class Grouping:
    """Sums and means of the rows of each group."""

    def __init__(self, groups: np.ndarray) -> None:
        self._order = groups.argsort(kind="stable")
        firsts = changes(groups[self._order])
        self._starts = firsts.nonzero()[0]
        self.of_row = np.empty(len(groups), int)
        self.of_row[self._order] = firsts.cumsum() - 1
        self.first_rows = self._order[self._starts]

    def __len__(self) -> int:
        return len(self._starts)

    def sums(self, cells: np.ndarray) -> np.ndarray:
        if len(self) == len(cells):
            return cells[self._order].astype(float, copy=False)
        return np.add.reduceat(cells[self._order], self._starts, dtype=float)

    def means(self, cells: np.ndarray) -> np.ndarray:
        """Missing values are left out; a group with no others has NaN."""
        known = np.isfinite(cells)
        with np.errstate(invalid="ignore"):
            return self.sums(np.where(known, cells, 0)) / self.sums(known)


def centred(cells: np.ndarray) -> np.ndarray:
    """Less the mean of each column, and 0 where a value is missing."""
    known = np.isfinite(cells)
    cells = np.where(known, cells, 0)
    return (cells - cells.sum(axis=0) / np.maximum(known.sum(axis=0), 1)) * known


def unit_columns(cells: np.ndarray) -> np.ndarray:
    """Centred columns of length 1, whose products are correlations. A constant column is 0."""
    scale = np.fmax.reduce(abs(cells), axis=0, initial=0)
    cells = centred(cells / np.where(scale > 0, scale, 1))
    lengths = np.sqrt((cells**2).sum(axis=0))
    # Tables hold single precision, so anything smaller is rounding.
    return cells / np.where(lengths > 1e-6, lengths, np.inf)
