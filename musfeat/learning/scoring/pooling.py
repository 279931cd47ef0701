"""One answer for several rows: for the windows of a piece, or the movements of a work."""

import re
from dataclasses import dataclass

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.progress import counted, log
from musfeat.tables.folds import numbered

_EXCERPT = re.compile(r"@(part\d+|bars\d+-\d+|[\d.e+]+-[\d.e+]+s)$")
"""What `extract --rows` adds to the id of a piece."""


@dataclass(frozen=True, eq=False)
class Units:
    """The things that each get one answer: rows, pieces, or the values of a meta column."""

    column: str
    """The meta column, or "piece". It is empty if every row stands alone."""
    names: list[str]
    first_rows: np.ndarray
    of_row: np.ndarray
    """For each row, an index into `names`."""

    @classmethod
    def of(cls, data: Dataset, per: str | None = None) -> "Units":
        """A unit for each value of the meta column `per`; by default, for each piece.

        Windows and parts belong to their piece. So does a row that has no value in `per`.
        """
        ids = data.ids()
        pieces = [_EXCERPT.sub("", id_) for id_ in ids]
        if not per and pieces == ids:
            return cls.rows(data)
        if not per or (per.casefold() == "piece" and not any(data.meta("piece"))):
            column, cells = "piece", [""] * len(data)
        elif (column := data.meta_name(per)) == "id":
            return cls.rows(data)
        else:
            cells = data.meta(column)
            _warn_of_gaps(data, column, cells)
        of_row = numbered([cell or (piece,) for cell, piece in zip(cells, pieces, strict=True)])
        first_rows = np.unique(of_row, return_index=True)[1]
        return cls(column, [cells[row] or pieces[row] for row in first_rows], first_rows, of_row)

    @classmethod
    def rows(cls, data: Dataset) -> "Units":
        return cls("", data.ids(), np.arange(len(data)), np.arange(len(data)))

    def __len__(self) -> int:
        return len(self.names)

    def pooled(self, outputs: np.ndarray) -> np.ndarray:
        """For each unit, the mean of its rows' probabilities or numbers."""
        sums = np.zeros((len(self), *outputs.shape[1:]))
        np.add.at(sums, self.of_row, outputs)
        return (sums.T / np.bincount(self.of_row, minlength=len(self))).T

    def titles(self, data: Dataset) -> list[str]:
        """The title that all rows of a unit share, if they share one."""
        of_rows = data.titles()
        titles = [of_rows[row] for row in self.first_rows]
        for unit, title in zip(self.of_row.tolist(), of_rows, strict=True):
            if title != titles[unit]:
                titles[unit] = ""
        return titles


def _warn_of_gaps(data: Dataset, name: str, cells: list[str]) -> None:
    if not (lacking := cells.count("")):
        return
    [column] = [column for column in data.metas() if column.name == name]
    remedy = (
        f". This {name} comes from the files' headers; use --per group for the values of --group, "
        f"or give your own with --meta {name}=RULE"
    )
    log.warning(
        "no %s for %s of %s, so those pieces are judged alone%s",
        name,
        f"{lacking:,}",
        counted(len(cells), "row"),
        remedy if "field" in column.attributes else "",
    )
