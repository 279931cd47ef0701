"""Signs that span a stretch of a staff: octave lines, endings, hairpins and trills."""

import re
from collections.abc import Iterator

from musfeat.readers.markup import Element
from musfeat.readers.musescore.timeline import Timeline
from musfeat.readers.musescore.values import integer, quarters, values_of

LINE_KINDS = ("Ottava", "Volta", "HairPin", "Trill", "TextLine")

_Place = tuple[int, float]
"""A bar, and the quarter notes since its start."""

_OCTAVE_LINES = {"8va": 12, "8vb": -12, "15ma": 24, "15mb": -24, "22ma": 36, "22mb": -36}
# Early files of version 2 number them.
_OCTAVE_LINES |= {str(number): shift for number, shift in enumerate(_OCTAVE_LINES.values())}


class Lines:
    """Collects the lines whose end matters. It may lie in a bar that is not read yet."""

    def __init__(self) -> None:
        self._found: list[tuple[str, tuple[int, ...], _Place, _Place | str]] = []
        """Each with its kind, its numbers, its start, and its end or the id of its end."""
        self._ends: dict[str, _Place] = {}

    def read(self, element: Element, bar: int, offset: float) -> Element | None:
        """Take note of an element, and return the line that starts with it, if one does.

        Version 2 has a line with an id, and an <endSpanner> with the same id where it ends. Later
        versions put the line in a <Spanner>, along with the distance to its end.
        """
        line, end = element, element.get("id")
        if element.tag == "endSpanner":
            self._ends[end] = bar, offset
            return None
        if element.tag == "Spanner" and (not len(line) or (line := line[0]).tag not in LINE_KINDS):
            return None
        if line.tag == "Ottava":
            numbers: tuple[int, ...] = (_OCTAVE_LINES[values_of(line).get("subtype", "8va")],)
        elif line.tag == "Volta":
            numbers = tuple(map(int, re.findall("[0-9]{1,3}", values_of(line).get("endings", ""))))
        else:
            return line
        if element.tag == "Spanner":
            distance = values_of(element.find("next/location"))
            bars = integer(distance.get("measures", "0"), 0, 10**6)
            end = bar + bars, offset + quarters(distance.get("fractions", "0"))
        self._found.append((line.tag, numbers, (bar, offset), end))
        return line

    def spans(self, kind: str, bars: Timeline) -> Iterator[tuple[float, float, tuple[int, ...]]]:
        """Each line of a kind: its onset, its end, and its semitones or its ending's numbers."""
        for tag, numbers, start, given_end in self._found:
            end = self._ends.get(given_end) if isinstance(given_end, str) else given_end
            if tag == kind:
                # Version 2 leaves out the end of a line that lasts to the end of the piece.
                stop = bars.bar_lines[-1] if end is None else bars.onset_of(*end)
                yield bars.onset_of(*start), stop, numbers
