"""What a search for patterns asks for, checked before any piece is read."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

from musfeat.errors import UsageError, wrong_kind
from musfeat.melody import viewpoints
from musfeat.theory.lines import check_line_choice

DEFAULT_VIEWPOINT = "steps+inter-onset"
"""Under this viewpoint a tonal answer matches its subject, and a last note may have any length."""

MOST_NOTES = 1_000_000
"""The limit on one search. The Essen collection has under half as many notes."""


def check_number(option: str, value: int | None, least: int) -> None:
    if not isinstance(value, Integral | None):
        raise wrong_kind(option, value, "a whole number")
    if value is not None and value < least:
        raise UsageError(f"{option} {value} is too small; give {least} or more")
    if value is not None and value > MOST_NOTES:
        raise UsageError(f"{option} {value} is too large; give {MOST_NOTES:,} or less")


@dataclass(frozen=True)
class Search:
    """Lengths are in notes, distances in edits of the viewpoint's symbols."""

    viewpoint: str = DEFAULT_VIEWPOINT
    line: str = "parts"
    min_support: int = 2
    """The fewest occurrences."""
    min_pieces: int | None = None
    """The fewest pieces with an occurrence; by default two, if there are several."""
    min_length: int = 5
    max_length: int | None = None
    max_distance: int | None = None
    """By default it grows with a pattern's length; in a search for all patterns it is 0."""

    def __post_init__(self) -> None:
        check_line_choice(self.line)
        check_number("--min-support", self.min_support, 2)
        check_number("--min-pieces", self.min_pieces, 1)
        check_number("--min-length", self.min_length, 2)
        check_number("--max-distance", self.max_distance, 0)
        if self.max_length is not None and self.max_length < self.min_length:
            raise UsageError(
                f"--max-length {self.max_length} is below --min-length {self.min_length}; "
                "raise the one or lower the other"
            )
        shortest, distance = self.lengths.start, self.max_distance or 0
        if 2 * distance > shortest:
            raise UsageError(
                f"--max-distance {distance} lets most of a pattern of {self.min_length} notes "
                f"differ, so that anything would match; lower it to {shortest // 2}, or raise "
                f"--min-length to {2 * distance + self.view.relative}"
            )

    def fewest_pieces(self, searched: int) -> int:
        return self.min_pieces or min(2, searched)

    @cached_property
    def view(self) -> viewpoints.Viewpoint:
        return viewpoints.viewpoint(self.viewpoint)

    @cached_property
    def lengths(self) -> range:
        """The allowed numbers of symbols: five notes have four intervals."""
        longest = min(self.max_length or 2 * MOST_NOTES, 2 * MOST_NOTES)
        return range(self.min_length - self.view.relative, longest - self.view.relative + 1)
