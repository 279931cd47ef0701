"""The repeat signs, endings and jumps of one ABC voice."""

from musfeat.readers.abc.tokens import BarLine
from musfeat.readers.jumps import acts_at_end_of_bar
from musfeat.repeat_signs import Ending, Jump, Marker, RepeatEnd, Repeats


class RepeatSigns:
    def __init__(self) -> None:
        self.repeats = Repeats()
        self.waiting: list[Jump | Marker] = []
        """The signs that take effect at the next bar line."""
        self._section_start = 0.0
        self._ending: tuple[float, tuple[int, ...]] | None = None

    def read_bar_line(self, line: BarLine, time: float) -> None:
        if line.repeat_times and time:
            self._end_repeat(line.repeat_times, time)
        if line.ends_section:
            self.close_ending(time)
            self._section_start = time
        if line.starts_repeat:
            self.repeats.starts.append(time)
        if line.passes:
            self.open_ending(line.passes, time)

    def _end_repeat(self, times: int, time: float) -> None:
        """Without a start sign, the first repeat goes to the beginning, others to a double bar."""
        starts, ends = self.repeats.starts, self.repeats.ends
        unopened = ends and (not starts or starts[-1] < ends[-1].onset)
        if unopened and ends[-1].onset < self._section_start < time:
            starts.append(self._section_start)
        ends.append(RepeatEnd(time, times))

    def open_ending(self, passes: tuple[int, ...], time: float) -> None:
        self.close_ending(time)
        self._ending = time, passes
        if self._section_start == time:
            self._section_start = 0.0

    def close_ending(self, time: float) -> None:
        if self._ending and self._ending[0] < time:
            self.repeats.endings.append(Ending(self._ending[0], time, self._ending[1]))
            self._ending = None

    def add(self, sign: Jump | Marker, time: float) -> None:
        if acts_at_end_of_bar(sign):
            self.waiting.append(sign)
        else:
            self.repeats.add(sign, time)

    def end_bar(self, time: float) -> None:
        for sign in self.waiting:
            self.repeats.add(sign, time)
        self.waiting.clear()
