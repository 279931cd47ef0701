"""From the lines of some pieces to their patterns: the best few, or all."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from musfeat.melody.grid import NOTE_VALUES
from musfeat.melody.note_names import note_name
from musfeat.melody.patterns.exhaustive import all_groups
from musfeat.melody.patterns.groups import Group
from musfeat.melody.patterns.ranking import best_groups
from musfeat.melody.patterns.repertoire import Repertoire, Voices
from musfeat.melody.patterns.search import Search
from musfeat.melody.patterns.sequence import Match
from musfeat.theory.lines import Line


@dataclass(frozen=True, eq=False)
class Occurrence:
    piece: str
    """The piece's id."""
    notes: Line
    """With their `onset`, `pitch`, `beat` and `score`."""
    distance: int
    """From the pattern's model."""

    @property
    def part(self) -> int:
        """From 1."""
        return int(self.notes.score.notes.part[self.notes.notes[0]]) + 1

    @property
    def voice(self) -> int:
        """From 1, through the whole score."""
        return int(self.notes.score.notes.voice[self.notes.notes[0]]) + 1

    @property
    def bar(self) -> int:
        return int(self.notes.score.bars.number[self.notes.bar_index[0]])

    @property
    def last_bar(self) -> int:
        return int(self.notes.score.bars.number[self.notes.bar_index[-1]])

    @property
    def beat(self) -> float:
        """Counted in felt beats from 1."""
        return round(float(self.notes.beat[0]), 3)

    @property
    def names(self) -> list[str]:
        """As "F#4". Where the file spells no notes, they get their usual names."""
        fifths = self.notes.score.notes.fifths[self.notes.notes]
        return list(map(note_name, self.notes.pitch.tolist(), fifths.tolist()))

    @property
    def written(self) -> str:
        """The notes, each with its length in quarter notes wherever that changes: "C4:1/2 D4"."""
        lengths = self.notes.score.notes.duration[self.notes.notes]
        values = [NOTE_VALUES.labels[n] for n in NOTE_VALUES.nearest(lengths).tolist()]
        return " ".join(
            name if value == before else f"{name}:{value}"
            for name, value, before in zip(self.names, values, ["", *values], strict=False)
        )


@dataclass(frozen=True, eq=False)
class Pattern:
    model: Occurrence
    """The occurrence that stands for the pattern."""
    symbols: np.ndarray
    """The model under the viewpoint."""
    occurrences: list[Occurrence]
    """In order of piece and onset."""
    distance: int
    """The largest edit distance between two occurrences."""

    @property
    def radius(self) -> int:
        """The largest edit distance from the model."""
        return max(occurrence.distance for occurrence in self.occurrences)

    @property
    def pieces(self) -> int:
        return len({occurrence.piece for occurrence in self.occurrences})

    def summary(self) -> dict[str, int | str]:
        """What both the JSON and a DataFrame say of it."""
        return {
            "support": len(self.occurrences),
            "pieces": self.pieces,
            "length": len(self.model.notes),
            "distance": self.distance,
            "notes": self.model.written,
        }


def mine(
    ids: Sequence[str],
    pieces: Sequence[Voices],
    search: Search,
    top: int | None = None,
    exhaustive: bool = False,
) -> list[Pattern]:
    """The patterns of one piece, or those that several share, best first."""
    if not any(pieces):
        return []
    repertoire = Repertoire(pieces, search.view.relative)
    groups = (
        all_groups(repertoire, search)[:top] if exhaustive else best_groups(repertoire, search, top)
    )
    return [_pattern(group, repertoire, ids) for group in groups]


def _pattern(group: Group, repertoire: Repertoire, ids: Sequence[str]) -> Pattern:
    def order(match: Match) -> tuple[int, float]:
        return repertoire.piece[match.start], found[match].notes.onset[0]

    found = {
        match: Occurrence(
            ids[repertoire.piece[match.start]], repertoire.notes(match), match.distance
        )
        for match in group.members
    }
    symbols = repertoire.symbols
    return Pattern(
        found[group.model],
        symbols.alphabet[symbols.codes[group.model.start : group.model.stop] - 1],
        [found[match] for match in sorted(found, key=order)],
        group.distance,
    )
