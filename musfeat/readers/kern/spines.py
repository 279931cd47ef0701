"""The spines of a Humdrum file as they split, join and end, and the parts that they make."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from musfeat.errors import ReadError
from musfeat.readers.instruments import program_of
from musfeat.readers.marks import CUE
from musfeat.score import Part

MAX_SPINES = 1000
MANIPULATORS = frozenset(("*^", "*v", "*x", "*+", "*-"))

_ON_TWO_STAVES = frozenset(("piano", "forte", "cemba", "hpsi", "clavi", "organ", "porta", "arpa"))


@dataclass(eq=False, slots=True)
class Track:
    """One of the file's original spines, together with the spines that it splits into."""

    kind: str
    """Its exclusive interpretation, such as "**kern"; empty until a new spine has one."""
    staff: int = 0
    """The index of this **kern track, or of the nearest one to the left."""
    verse: int = 0
    name: str = ""
    instrument: str = ""
    part: str = ""
    drum: int = 0
    """`DRUM` under a percussion clef, where letters are only places on the staff."""


@dataclass(slots=True)
class Spine:
    track: Track
    end: float = 0.0
    """When its latest note or rest ends."""
    cue: int = 0
    """`CUE` while it holds an alternative to the reading in another spine."""
    tied_chord: range = range(0)
    """The rows of its latest chord whose tie may be meant for all of its notes."""


class Spines:
    """The spines that are open, from left to right."""

    def __init__(self, count: int) -> None:
        _check_count(count)
        self.open = [Spine(Track("")) for _ in range(count)]
        self.staves: list[Track] = []
        self._verses: Counter[tuple[int, str]] = Counter()

    def name(self, tokens: list[str]) -> None:
        """Take the exclusive interpretations of new spines."""
        staff = 0
        for spine, token in zip(self.open, tokens, strict=True):
            track = spine.track
            if token.startswith("**") and not track.kind:
                track.kind, track.staff = token.lower().partition("-")[0], staff
                if track.kind == "**kern":
                    track.staff = len(self.staves)
                    self.staves.append(track)
                    _check_count(len(self.staves))
                track.verse = self._verses[staff, track.kind]
                self._verses[staff, track.kind] += 1
            staff = track.staff

    def rearrange(self, tokens: list[str]) -> None:
        exchanged = [column for column, token in enumerate(tokens) if token == "*x"]
        for left, right in zip(exchanged[::2], exchanged[1::2], strict=False):
            self.open[left], self.open[right] = self.open[right], self.open[left]
        after: list[Spine] = []
        for spine, (before, token) in zip(self.open, pairwise(["", *tokens]), strict=True):
            if token == before == "*v":
                after[-1].end = max(after[-1].end, spine.end)
                after[-1].cue &= spine.cue
            elif token != "*-":
                after.append(spine)
            if token in ("*^", "*+"):
                after.append(replace(spine) if token == "*^" else Spine(Track("")))
        _check_count(len(after))
        self.open = after

    def choose_strophes(self, tokens: list[str]) -> None:
        """Of a track's alternative readings, "sic" sounds, or else the first that is no ossia."""
        readings: dict[Track, list[tuple[str, Spine]]] = {}
        for spine, token in zip(self.open, tokens, strict=True):
            if token in ("*Xstrophe", "*S/fin", "*S-"):
                spine.cue = 0
            elif token.startswith("*S/"):
                readings.setdefault(spine.track, []).append((token[3:], spine))
        for named in readings.values():
            chosen = min((name for name, _ in named), key=lambda n: (n != "sic", n == "ossia"))
            for name, spine in named:
                spine.cue = CUE if name != chosen or name == "ossia" else 0

    def columns(self, *kinds: str) -> list[tuple[int, Spine, int]]:
        """For each open spine of these kinds: its column, the spine, and its index in its track."""
        seen: dict[Track, int] = {}
        found = []
        for column, spine in enumerate(self.open):
            if spine.track.kind in kinds:
                layer = seen[spine.track] = seen.get(spine.track, -1) + 1
                found.append((column, spine, layer))
        return found

    def parts(self) -> tuple[list[Part], list[int]]:
        """The parts from the top down, which is from right to left, and each staff's part."""
        parts: list[Part] = []
        part_of: list[int] = []
        above = None
        for staff in reversed(self.staves):
            instrument = staff.instrument
            player = staff.part or (instrument if instrument in _ON_TWO_STAVES else None)
            if player is None or player != above:
                parts.append(Part())
            if not parts[-1].name and (name := staff.name or instrument):
                parts[-1] = Part(name, program_of(instrument or name))
            part_of.append(len(parts) - 1)
            above = player
        return parts, part_of[::-1]


def _check_count(spines: int) -> None:
    if spines > MAX_SPINES:
        raise ReadError(f"more than {MAX_SPINES:,} spines; join or remove some")
