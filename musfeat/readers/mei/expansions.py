"""MEI's <expansion>, which lists the sections of a movement in playing order."""

from bisect import bisect_left

from musfeat.readers.builder import check_note_count
from musfeat.readers.markup import Element
from musfeat.readers.mei.tree import target
from musfeat.repeat_signs import Repeats, Section


class Expansions:
    def __init__(self) -> None:
        self._spans: dict[str, tuple[float, float]] = {}
        self._orders: list[tuple[float, float, list[tuple[float, float]]]] = []
        """The start and end of each division that has an expansion, and the spans that it lists."""

    def add_division(self, division: Element, start: float, end: float) -> None:
        """Call this for a section or ending after all that it holds has been read."""
        if name := division.get("id"):
            self._spans[name] = start, end
        lists = [each for each in division.iterchildren("expansion") if each.get("type") != "norep"]
        names = map(target, lists[0].get("plist", "").split() if lists else ())
        if spans := [self._spans[name] for name in names if name in self._spans]:
            while self._orders and self._orders[-1][0] >= start:
                self._orders.pop()
            self._orders.append((start, end, spans))

    def store(self, repeats: Repeats, length: float) -> None:
        """Cut the piece into sections at every edge of a span, and list them in playing order."""
        if not self._orders:
            return
        played, reached = [], 0.0
        for start, end, spans in self._orders:
            played += [(reached, start), *spans]
            reached = end
        played.append((reached, length))
        edges = sorted({edge for span in played for edge in span})
        repeats.sections = [Section(edge, str(number)) for number, edge in enumerate(edges[:-1])]
        for start, end in played:
            repeats.order += map(str, range(bisect_left(edges, start), bisect_left(edges, end)))
            check_note_count(len(repeats.order))
        repeats.order_includes_repeats = True
