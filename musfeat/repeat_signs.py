"""A score's repeat signs, endings and jumps, as written. Times are in quarter notes."""

from dataclasses import dataclass, field
from typing import NamedTuple

FINAL_BAR_LINE = "final bar line"
"""The label of a marker where a movement may end."""


class RepeatEnd(NamedTuple):
    onset: float
    times: int = 2
    """How often the passage is played in all."""


class Ending(NamedTuple):
    """A first-time bar, a second-time bar, and so on."""

    onset: float
    end: float
    passes: tuple[int, ...]
    """The times through the repeat, counted from 1, on which it is played."""


class Marker(NamedTuple):
    """A place that a jump refers to."""

    onset: float
    label: str
    """ "segno", "coda", "to coda", "fine", or "start" where a movement begins. A name after a
    colon, as in "segno:2", tells several of a kind apart. Other labels are a file's own."""


class Jump(NamedTuple):
    """A da capo or dal segno. `to`, `until` and `resume` are labels of markers."""

    onset: float
    to: str = "start"
    until: str = ""
    """Where the repeated passage stops. If empty, at the first "fine" or "to coda"."""
    resume: str = ""
    """Where to go from there. If empty, a "to coda" leads to its coda."""
    with_repeats: bool = False
    """Whether repeats are played again after the jump."""


class Section(NamedTuple):
    """A named passage, which lasts until the next one."""

    onset: float
    name: str


class OpenTie(NamedTuple):
    """A tie that leads to no note as written. It may lead to one after a repeat sign or jump."""

    end: float
    part: int
    pitch: int


@dataclass(slots=True)
class Repeats:
    """Each list but `order` is sorted by time."""

    starts: list[float] = field(default_factory=list)
    ends: list[RepeatEnd] = field(default_factory=list)
    endings: list[Ending] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)
    jumps: list[Jump] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    order: list[str] = field(default_factory=list)
    """The names of the sections in playing order: ABC's P: field, or an expansion list."""
    order_includes_repeats: bool = False
    """True for an expansion list, which names a repeated section twice."""
    open_ties: list[OpenTie] = field(default_factory=list)

    def add(self, sign: Jump | Marker, onset: float) -> None:
        if isinstance(sign, Jump):
            self.jumps.append(sign._replace(onset=onset))
        else:
            self.markers.append(Marker(onset, sign.label))

    def __bool__(self) -> bool:
        """Whether anything may be played in another order than it is written in."""
        return bool(self.ends or self.jumps or self.order)
