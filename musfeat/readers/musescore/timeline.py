"""The bars that all staves share, with their numbers, metres, repeat signs and jumps."""

from bisect import bisect_left, bisect_right

from musfeat.readers.bars import check_length
from musfeat.readers.builder import ScoreBuilder
from musfeat.readers.jumps import acts_at_end_of_bar, jump_or_marker
from musfeat.readers.markup import Element
from musfeat.readers.musescore.values import integer, quarters, values_of
from musfeat.repeat_signs import Jump, Marker, RepeatEnd
from musfeat.score import Metre

_JUMP_LABELS = ("jumpTo", "playUntil", "continueAt")
_MOST_PASSES = 10**12
# A plain "D.C." is stored as lasting to the "end", but players stop at a "Fine".
_LABELS = {"coda": "to coda", "codab": "coda", "end": ""}


def _label(name: str) -> str:
    return _LABELS.get(name, name)


class Timeline:
    """The top staff defines the bars. The other staves fill them."""

    def __init__(self, builder: ScoreBuilder) -> None:
        self.bar_lines = [0.0]
        """The onset of each bar read so far, and the end of the last."""
        self._builder = builder
        self._metre_length = 4.0
        self._number = 0
        self._markers: list[tuple[int, str]] = []
        self._typed: list[tuple[int, Jump | Marker]] = []
        self._section_breaks: list[float] = []
        self._start_bar()

    def _start_bar(self) -> None:
        self._stated_length: float | None = None
        self._counted, self._number_offset = True, 0
        self._passes = 0
        self._jumps: list[dict[str, str]] = []
        self._ends_section = self._ends_movement = self._restarts_numbers = False

    def read_length(self, measure: Element) -> None:
        """Note the length of a bar that differs from its metre, as a pickup does."""
        if (length := quarters(measure.get("len"))) <= 0:
            raise ValueError(length)
        self._stated_length = length

    def set_metre(self, numerator: int, denominator: int, stretch: float) -> None:
        self._metre_length = 4 * numerator / denominator / stretch
        self._builder.metres.append(Metre(self.bar_lines[-1], numerator, denominator))

    def read_sign(self, element: Element) -> None:
        """Take note of an element of the present bar, if it concerns the bar as a whole."""
        tag, onset = element.tag, self.bar_lines[-1]
        if tag == "irregular":
            self._counted = element.text == "0"
        elif tag == "noOffset":
            self._number_offset = integer(element.text, -99_999, 99_999)
        elif tag == "startRepeat":
            self._builder.repeats.starts.append(onset)
            self._builder.section_starts.append(onset)
        elif tag == "endRepeat":
            self._passes = integer(element.text or "2", 1, _MOST_PASSES)
        elif tag == "Marker":
            self._markers.append((len(self.bar_lines) - 1, _label(values_of(element)["label"])))
        elif tag == "Jump":
            self._jumps.append(values_of(element))
        elif tag == "BarLine":
            kind = values_of(element).get("subtype", "")
            self._ends_section |= kind in ("double", "end", "end-repeat", "end-start-repeat")
        elif tag == "LayoutBreak" and (values := values_of(element)).get("subtype") == "section":
            self._ends_movement = True
            self._restarts_numbers = values.get("startWithMeasureOne") != "0"

    def read_words(self, words: str, bar: int) -> None:
        """Take note of a "D.C." or "Fine" that was typed as text, which MuseScore does not play."""
        if sign := jump_or_marker(words):
            self._typed.append((bar + acts_at_end_of_bar(sign), sign))

    def end_bar(self) -> None:
        builder, onset = self._builder, self.bar_lines[-1]
        end = onset + (self._stated_length or self._metre_length)
        self.bar_lines.append(end)
        check_length(end, len(self.bar_lines))
        self._number += self._counted + self._number_offset
        builder.bar_starts[onset] = self._number
        if self._passes:
            builder.repeats.ends.append(RepeatEnd(end, self._passes))
        for jump in self._jumps:
            to, until, resume = (_label(jump.get(name, "")) for name in _JUMP_LABELS)
            builder.repeats.jumps.append(
                Jump(end, to, until, resume, jump.get("playRepeats") == "1")
            )
        if self._passes or self._ends_section or self._ends_movement:
            builder.section_starts.append(end)
        if self._ends_movement:
            self._section_breaks.append(end)
        if self._restarts_numbers:
            self._number = 0
        self._start_bar()

    def onset_of(self, bar: int, offset: float) -> float:
        """The time of a place in a bar, kept within the piece."""
        start = self.bar_lines[min(max(bar, 0), len(self.bar_lines) - 1)]
        return min(max(start + offset, 0.0), self.bar_lines[-1])

    def end_of_ending(self, onset: float, end: float) -> float:
        """An ending is made of whole bars, even where an old file ends it within its last."""
        bar = max(bisect_left(self.bar_lines, end - 1e-6), bisect_right(self.bar_lines, onset))
        return self.onset_of(bar, 0.0)

    def finish(self) -> None:
        """Place the markers. The bar with a "Fine" or a "To Coda" is still played."""
        repeats = self._builder.repeats
        self._builder.length = self.bar_lines[-1]
        at_bar_end = {"fine", "to coda"} - {jump.resume for jump in repeats.jumps}
        at_bar_end |= {jump.until for jump in repeats.jumps}
        for bar, sign in () if repeats.jumps else self._typed:
            placed = sign._replace(onset=self.bar_lines[bar])
            if isinstance(placed, Jump):
                repeats.jumps.append(placed)
            else:
                repeats.markers.append(placed)
        for bar, label in self._markers:
            repeats.markers.append(Marker(self.bar_lines[bar + (label in at_bar_end)], label))
        # A section is a movement of its own, unless it follows a "Fine", as a trio does.
        fines = {marker.onset for marker in repeats.markers if marker.label == "fine"}
        for onset in self._section_breaks:
            if onset in fines:
                repeats.starts.append(onset)
            elif onset < self.bar_lines[-1]:
                repeats.markers.append(Marker(onset, "start"))
