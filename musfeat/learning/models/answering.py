"""Which stored model answers for each new row, and whether the answer can be trusted."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.models.encodings import in_words
from musfeat.learning.models.store import StoredModels
from musfeat.learning.models.typicality import Typicality
from musfeat.progress import counted, examples


@dataclass(frozen=True, eq=False)
class Familiarity:
    """How new rows compare with the training pieces. Every field has an entry for each row."""

    notation_free: np.ndarray
    """Whether the notation-free models answer."""
    differences: list[list[str]]
    """In its encoding."""
    typicality: np.ndarray
    """NaN if the folder cannot tell."""
    doubts: list[str]
    """Why it should be declined; empty if it should not."""

    @classmethod
    def of(cls, stored: StoredModels, data: Dataset) -> "Familiarity":
        scope = stored.scope
        notation_free = scope.needs_notation_free(data)
        shares = np.full(len(data), np.nan)
        doubts = scope.encodings.too_narrow(data, bool(scope.notation_free_columns))
        for free, rows in by_basis(notation_free):
            if typicality := stored.typicality(free):
                shares[rows], reasons = _judged(typicality, data[rows])
                for row, reason in zip(rows.tolist(), reasons, strict=True):
                    doubts[row] = doubts[row] or reason
        return cls(notation_free, scope.encodings.differences(data), shares, doubts)

    def encoding_message(self, stored: StoredModels) -> str:
        """What was done about the rows that are encoded unlike the training pieces, if any."""
        scope, unlike = stored.scope, sum(map(bool, self.differences))
        basis = f"the {scope.notation_free_columns:,} columns that hold across encodings"
        if scope.classes_differ_in_encoding and scope.notation_free_columns:
            return (
                f"The training classes differ in their encoding, so the answers come from {basis}."
            )
        if not unlike:
            return ""
        if scope.notation_free_columns:
            done = f"Their answers come from {basis}."
        elif stored.has_only_notation_free_columns():
            done = "All the columns hold across encodings."
        else:
            done = (
                "The models have no columns that hold across encodings; add the set notation-free."
            )
        return (
            f"Encoded unlike the training pieces: {unlike:,} of "
            f"{counted(len(self.differences), 'piece')} ({in_words(self.differences)}). {done}"
        )


def by_basis(notation_free: np.ndarray) -> Iterator[tuple[bool, np.ndarray]]:
    """The rows for the full models and those for the notation-free ones, where there are any."""
    for free in np.unique(notation_free).tolist():
        yield free, np.flatnonzero(notation_free == free)


def _judged(typicality: Typicality, data: Dataset) -> tuple[np.ndarray, list[str]]:
    shares, reasons = [], []
    for block in data.blocks():
        values = block.values()
        found, declined = typicality.judge(values)
        shares.append(found)
        for row, strange in zip(values, declined, strict=True):
            reasons.append(_reason(typicality.unusual_columns(row), data) if strange else "")
    return np.concatenate(shares), reasons


def _reason(places: list[int], data: Dataset) -> str:
    names = list(dict.fromkeys(data.columns[place].name.partition(".")[0] for place in places))
    return "unlike the training pieces" + f": outside their range in {examples(names)}" * bool(
        names
    )
