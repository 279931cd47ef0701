"""The repeat signs, endings and jumps of one ABC voice."""

from musfeat.readers.abc.tokens import BarLine
from musfeat.readers.jumps import acts_at_end_of_bar
from musfeat.repeat_signs import Ending, Jump, Marker, RepeatEnd, Repeats


class RepeatSigns:
    def __init__(self) -> None:
        self.repeats = Repeats()
        self.waiting: list[Jump | Marker] = []
        """The signs that take effect at the next bar line."""
        self._ending: tuple[float, tuple[int, ...]] | None = None

    def read_bar_line(self, line: BarLine, time: float) -> None:
        if line.ends_section:
            self.close_ending(time)
        if line.repeat_times and time:
            self.repeats.ends.append(RepeatEnd(time, line.repeat_times))
        if line.starts_repeat:
            self.repeats.starts.append(time)
        if line.passes:
            self.open_ending(line.passes, time)

    def open_ending(self, passes: tuple[int, ...], time: float) -> None:
        self.close_ending(time)
        self._ending = time, passes

    def close_ending(self, time: float) -> None:
        if self._ending and self._ending[0] < time:
            self.repeats.endings.append(Ending(self._ending[0], time, self._ending[1]))
            self._ending = None

    def add(self, sign: Jump | Marker, time: float) -> None:
        if acts_at_end_of_bar(sign):
            self.waiting.append(sign)
        else:
            self._place(sign, time)

    def end_bar(self, time: float) -> None:
        for sign in self.waiting:
            self._place(sign, time)
        self.waiting.clear()

    def _place(self, sign: Jump | Marker, time: float) -> None:
        if isinstance(sign, Jump):
            self.repeats.jumps.append(sign._replace(onset=time))
        else:
            self.repeats.markers.append(Marker(time, sign.label))
