"""The open ties of one layer of an ABC voice. ABC marks only where a tie starts."""

from typing import Any

from musfeat.readers.abc.tokens import Head
from musfeat.readers.marks import TIE_START, TIE_STOP

# A row is a `WrittenNote` as a list, because a later tie, slur or broken rhythm changes it.
Row = list[Any]
ONSET, DURATION, PITCH, FIFTHS, PART, LAYER, VELOCITY, MARKS = range(8)

_MOST_PASSING = 10


class Ties:
    """Rows are kept by their pitch without accidentals."""

    def __init__(self) -> None:
        self.open: dict[int, Row] = {}
        """The rows that are tied to the next note."""
        self._older: dict[int, Row] = {}
        """Ties that have passed tied notes of other pitches, as in the arpeggio "C-E-G-[CEG]"."""
        self._passed: tuple[Row | None, dict[int, Row]] = None, {}
        """The latest note that ties passed without ending, and those ties."""

    def start(self, heads: tuple[Head, ...], rows: list[Row]) -> None:
        pairs = zip(heads, rows, strict=True)
        self.open = {natural: row for (_, natural, *_), row in pairs if row[MARKS] & TIE_START}
        note, ties = self._passed
        self._older = ties if note is rows[0] and len(ties) < _MOST_PASSING else {}

    def end(self, heads: tuple[Head, ...], rows: list[Row]) -> None:
        """A tie carries its accidental over a bar line, to the tied note alone."""
        passing = self._older | self.open
        # Ties are often typed for slurs, so one that has passed a note can only end in a chord.
        ties = dict(passing) if len(heads) > 1 else self.open
        pitches = {row[PITCH] for row in ties.values()}
        for (_, natural, _, alter, _), row in zip(heads, rows, strict=True):
            passing.pop(natural, None)
            if alter is None and (source := ties.get(natural)):
                row[PITCH], row[FIFTHS] = source[PITCH], source[FIFTHS]
            if row[PITCH] in pitches:
                row[MARKS] |= TIE_STOP
        self.open, self._passed = {}, (rows[0] if rows else None, passing)
