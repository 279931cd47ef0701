"""The result of a search: patterns by class or by piece, and how much they cover."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from musfeat.melody.patterns.dictionary import FORMAT, VERSION, Dictionary, Entry, coverage_profile
from musfeat.melody.patterns.mining import Pattern
from musfeat.melody.patterns.repertoire import Voices
from musfeat.melody.patterns.search import Search
from musfeat.tabular import Tabular


@dataclass(eq=False)
class PatternSet:
    """The patterns of one piece, or of the pieces of one class."""

    label: str
    ids: list[str]
    voices: list[Voices]
    patterns: list[Pattern]
    """Best first."""

    @property
    def name(self) -> str:
        return self.ids[0] if len(self.ids) == 1 else self.label or "all pieces"

    @cached_property
    def profiles(self) -> np.ndarray:
        """For each piece, the share of notes in a pattern, in each tenth of its time, or NaN."""
        covered = {
            id: np.zeros(len(voices[0][0].score.notes), bool)
            for id, voices in zip(self.ids, self.voices, strict=True)
        }
        for pattern in self.patterns:
            for occurrence in pattern.occurrences:
                covered[occurrence.piece][occurrence.notes.notes] = True
        return np.array(
            [
                coverage_profile(voices, np.concatenate([flags[line.notes] for line, _ in voices]))
                for flags, voices in zip(covered.values(), self.voices, strict=True)
            ]
        )


@dataclass(eq=False)
class Findings(Tabular):
    search: Search
    sets: list[PatternSet]

    @property
    def patterns(self) -> list[Pattern]:
        return [pattern for each in self.sets for pattern in each.patterns]

    def records(self) -> list[dict[str, Any]]:
        """A row for each pattern."""
        return [
            {
                "class": each.label,
                "rank": rank,
                **pattern.summary(),
            }
            for each in self.sets
            for rank, pattern in enumerate(each.patterns, 1)
        ]

    def coverage(self) -> dict[str, list[float]]:
        """For each class, the mean of its pieces' `profiles`; NaN where none has a note."""
        rows: dict[str, list[np.ndarray]] = {}
        for each in self.sets:
            rows.setdefault(each.label, []).extend(each.profiles)
        with np.errstate(invalid="ignore"):
            return {
                label: (np.nansum(own, axis=0) / np.isfinite(own).sum(axis=0)).tolist()
                for label, own in sorted(rows.items())
            }

    def labels(self, pattern: Pattern) -> list[str]:
        """A pattern as the viewpoint sees it."""
        return [self.search.view.label(symbol) for symbol in pattern.symbols.tolist()]

    def dictionary(self, learned_from: list[str]) -> Dictionary:
        entries = [
            Entry(
                each.label,
                p.model.written,
                self.labels(p),
                min(p.radius, len(p.symbols) // 2),
                p.pieces,
            )
            for each in self.sets
            for p in each.patterns
        ]
        viewpoint = self.search.view.name
        return Dictionary(FORMAT, VERSION, viewpoint, self.search.line, entries, learned_from)
