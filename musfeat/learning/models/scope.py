"""What a folder of models can be asked about, and what to bear in mind with its answers."""

from dataclasses import dataclass, field

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.models.encodings import Encodings


@dataclass(frozen=True)
class Scope:
    encodings: Encodings = field(default_factory=Encodings)
    notation_free_columns: int = 0
    """How many columns the notation-free models use; 0 if there are no such models."""
    classes_differ_in_encoding: bool = False
    """Then no encoding is safe, and the notation-free models answer for every piece."""
    warnings: list[str] = field(default_factory=list)
    passing: dict[str, float] = field(default_factory=dict)
    """For each class, the share of its pieces that passed as typical while it was left out."""
    ids: list[str] = field(default_factory=list)
    fingerprints: list[str] = field(default_factory=list)
    sketches: list[str] = field(default_factory=list)

    def needs_notation_free(self, data: Dataset) -> np.ndarray:
        """Which rows the notation-free models answer."""
        if not self.notation_free_columns or self.classes_differ_in_encoding:
            return np.full(len(data), bool(self.notation_free_columns))
        return np.array([bool(words) for words in self.encodings.differences(data)], bool)

    def relatives(self, data: Dataset) -> list[tuple[str, str] | None]:
        """For each row that has one, "same" or "twin" and the id of that training piece."""
        from musfeat.corpus.twins import twins_between

        new = {name: data.meta(name) for name in ("fingerprint", "sketch")}
        if not (any(self.fingerprints) and any(new["fingerprint"])):
            return [None] * len(data)
        rows = twins_between(new, {"fingerprint": self.fingerprints, "sketch": self.sketches})
        return [
            None
            if row < 0
            else ("same" if own == self.fingerprints[row] else "twin", self.ids[row])
            for row, own in zip(rows, new["fingerprint"], strict=True)
        ]

    def worth_of_a_pass(self) -> str:
        """A sentence on how little it may prove that a piece was not declined."""
        if not self.passing:
            return ""
        share = np.mean(list(self.passing.values()))
        return (
            "a piece may belong to none of the classes and still get an answer: when a class was "
            f"left out of training, {share:.0%} of its pieces got one"
        )
