"""The lines of some pieces under one viewpoint, and the notes that each symbol stands for."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from musfeat.melody.patterns.sequence import BREAK, Match, Symbols
from musfeat.melody.viewpoints import Viewpoint
from musfeat.score import Score
from musfeat.theory.lines import Line, chosen_lines

Voices = list[tuple[Line, np.ndarray]]
"""The lines of one piece, each with its symbols."""


def voices_of(score: Score, viewpoint: Viewpoint, line: str) -> Voices:
    """It raises `Undefined` if the piece lacks what the viewpoint needs."""
    selected = (viewpoint.select(each) for each in chosen_lines(score, line))
    return [
        (each, viewpoint.symbols(each)[viewpoint.relative :]) for each in selected if len(each) > 1
    ]


class Repertoire:
    """The lines of one piece or of many. At least one piece must have a line."""

    def __init__(self, pieces: Sequence[Voices], relative: bool) -> None:
        self.relative = relative
        self.piece_count = len(pieces)
        self.lines = [line for voices in pieces for line, _ in voices]
        self.symbols = Symbols([symbols for voices in pieces for _, symbols in voices])
        self._piece_of_line = np.repeat(np.arange(len(pieces)), [len(each) for each in pieces])

    @cached_property
    def piece(self) -> np.ndarray:
        """For each place but the last, which is a break, the number of its piece."""
        return self._piece_of_line[self.symbols.line[:-1]]

    @cached_property
    def onset(self) -> np.ndarray:
        return self.by_place(lambda line: line.onset)

    def by_place(self, of_notes: Callable[[Line], np.ndarray]) -> np.ndarray:
        """Values of notes, at the places of their symbols."""
        values = np.zeros(len(self.symbols))
        values[self.symbols.codes != BREAK] = np.concatenate(
            [of_notes(line)[self.relative :] for line in self.lines]
        )
        return values

    def pieces_with(self, members: list[Match]) -> int:
        return len(set(self.piece[[match.start for match in members]].tolist()))

    def span(self, match: Match) -> tuple[int, slice]:
        """The number of its line, and its notes there."""
        number = int(self.symbols.line[match.start])
        first = int(self.symbols.line_starts[number])
        return number, slice(match.start - first, match.stop - first + self.relative)

    def notes(self, match: Match) -> Line:
        number, notes = self.span(match)
        return self.lines[number][notes]
