"""The order in which a score's passages are played, from its repeat signs, endings and jumps."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from musfeat.errors import ReadError
from musfeat.repeat_signs import Ending, Jump, Marker, Repeats

MAX_STEPS = 50_000
"""How many signs a performance may pass. Nested repeats multiply without any other limit."""

Span = tuple[float, float]


def played_spans(repeats: Repeats, length: float) -> list[Span]:
    """The start and end of each passage that is played without a break, in playing order."""
    player = _Player(repeats, length)
    passages = _ordered_sections(repeats, length)
    if not passages:
        steps = player.play(0.0, length)
    elif repeats.order_includes_repeats:
        steps = iter(passages)
    else:
        steps = (step for passage in passages for step in player.play(*passage))
    spans: list[Span] = []
    for count, (start, end) in enumerate(steps):
        if count > MAX_STEPS:
            raise ReadError("its repeats are too many to play out; use --repeats written")
        if spans and spans[-1][1] == start:
            spans[-1] = spans[-1][0], end
        elif start < end:
            spans.append((start, end))
    return spans


def _ordered_sections(repeats: Repeats, length: float) -> list[Span]:
    """The sections in the order that the file gives, after any music that precedes them all."""
    edges = [*(section.onset for section in repeats.sections), length]
    names = [section.name for section in repeats.sections]
    if not names or names == repeats.order:
        # Labels that are used twice may head different music.
        return list(pairwise([0.0, *edges])) if names else []
    named: dict[str, Span] = {}
    for section, span in zip(repeats.sections, pairwise(edges), strict=True):
        named.setdefault(section.name, span)
    if named.keys().isdisjoint(repeats.order):
        return []
    opening = [(0.0, edges[0])]
    if repeats.order[0] not in named:
        # The first section often lacks its label.
        named[repeats.order[0]] = opening.pop()
    return opening + [named[name] for name in repeats.order if name in named]


@dataclass(eq=False)
class _Choice:
    """A set of endings, of which one is played each time."""

    endings: list[Ending]
    repeated: bool = False
    """Whether a repeat sign leads back from one of them, and not only a jump."""

    @property
    def last_pass(self) -> int:
        # The second ending is often not marked.
        return max(max(each.passes) for each in self.endings) + (len(self.endings) == 1)


class _Player:
    def __init__(self, repeats: Repeats, length: float) -> None:
        self._ends = {end.onset: end.times for end in repeats.ends}
        self._jumps = {jump.onset: jump for jump in repeats.jumps}
        self._places: dict[str, list[float]] = defaultdict(list)
        """The onsets of the markers, by their whole label and by their kind."""
        self._labels: dict[float, list[str]] = defaultdict(list)
        for onset, label in [Marker(0.0, "start"), *_with_to_coda(repeats)]:
            self._labels[onset].append(label)
            for name in {label, _kind(label)}:
                self._places[name].append(onset)
        self._choices = {each.endings[0].onset: each for each in _choices(repeats)}
        self._choice_of_end = {
            ending.end: choice for choice in self._choices.values() for ending in choice.endings
        }
        self._back_to = self._match_repeat_signs(repeats.starts)
        signs = {*self._ends, *self._jumps, *self._labels, *self._choices}
        self._stops = sorted(signs | {length})

    def _match_repeat_signs(self, starts: list[float]) -> dict[float, float]:
        """Where each repeat leads back to: its start sign, or else the end of the last repeat."""
        back_to: dict[float, float] = {}
        shared: dict[_Choice, float] = {}
        open_starts: list[float] = []
        default = 0.0
        signs = [(time, 0) for time in self._ends] + [(time, 1) for time in self._places["start"]]
        for time, sign in sorted(signs + [(time, 2) for time in starts]):
            if sign == 2:
                open_starts.append(time)
            elif sign == 1:
                open_starts, default = [], time
            elif (choice := self._choice_of_end.get(time)) in shared:
                back_to[time] = shared[choice]
            else:
                back_to[time] = open_starts.pop() if open_starts else default
                default = time
                if choice:
                    shared[choice], choice.repeated = back_to[time], True
                    default = choice.endings[-1].end
        return back_to

    def play(self, time: float, last: float) -> Iterator[Span]:
        """The steps from one sign to the next, between two times."""
        first = time
        passes: Counter[float] = Counter()
        """How often each repeat sign, or each set of endings, has been reached."""
        visits: Counter[float] = Counter()
        taken: set[float] = set()
        jump: Jump | None = None
        while time < last:
            if choice := self._choices.get(time):
                visits[time] += 1
                final = choice.repeated and jump and not jump.with_repeats
                turn = choice.last_pass if final else visits[time]
                chosen = (each.onset for each in choice.endings if turn in each.passes)
                time = next(chosen, choice.endings[-1].end)
                if time >= last:
                    return
            stop = min(self._stops[bisect_right(self._stops, time)], last)
            yield time, stop
            time = stop
            if time in self._ends and (not jump or jump.with_repeats):
                choice = self._choice_of_end.get(time)
                passes[time] += 1
                turn = max(visits[choice.endings[0].onset] if choice else 0, passes[time])
                if turn < (choice.last_pass if choice else self._ends[time]):
                    start = max(self._back_to[time], first)
                    self._forget(passes, visits, start, time, choice)
                    time = start
                    continue
            if jump and (onward := self._after_jump(jump, time)) is not None:
                time, jump = onward, None
            elif time in self._jumps and time not in taken:
                taken.add(time)
                if (target := self._target(self._jumps[time])) is not None:
                    jump, start = self._jumps[time], max(target, first)
                    self._forget(passes, visits, start, time, None)
                    passes.pop(time, None)
                    time = start
            elif jump and time >= jump.onset:
                jump = None

    def _forget(
        self,
        passes: Counter[float],
        visits: Counter[float],
        start: float,
        end: float,
        own: _Choice | None,
    ) -> None:
        """Start counting afresh for the repeats that lie within a passage that is played again."""
        for time in self._stops[bisect_left(self._stops, start) : bisect_left(self._stops, end)]:
            passes.pop(time, None)
            if (choice := self._choices.get(time)) and choice.repeated and choice is not own:
                visits.pop(time, None)

    def _after_jump(self, jump: Jump, time: float) -> float | None:
        """Where to go on, if the passage that a jump repeats ends here."""
        wanted = jump.until if jump.until in self._places or jump.until == "end" else ""
        for label in self._labels.get(time, ()):
            kind = _kind(label)
            if wanted in (label, kind) or (not wanted and kind in ("fine", "to coda")):
                coda = jump.resume or (label.removeprefix("to ") if kind == "to coda" else "")
                onsets = self._onsets(coda)
                # Music that is written after the jump, such as the next movement, is still played.
                return next((onset for onset in onsets if onset >= jump.onset), jump.onset)
        return None

    def _target(self, jump: Jump) -> float | None:
        # A trio may be set as a movement of its own, yet its "D.C. al Fine" means the minuet.
        fine = self._before("fine", jump.onset) if (jump.to, jump.until) == ("start", "fine") else 0
        return self._before(jump.to, fine or jump.onset)

    def _before(self, label: str, time: float) -> float | None:
        onsets = self._onsets(label)
        return onsets[count - 1] if (count := bisect_left(onsets, time)) else None

    def _onsets(self, label: str) -> list[float]:
        # Exporters do not always give a jump and its marker the same name.
        return self._places.get(label) or self._places.get(_kind(label), [])


def _kind(label: str) -> str:
    return label.partition(":")[0]


def _with_to_coda(repeats: Repeats) -> list[Marker]:
    """The markers. Of two coda signs with a jump between them, the first means "to coda"."""
    markers = repeats.markers
    codas = [marker for marker in markers if _kind(marker.label) == "coda"]
    if any(_kind(marker.label) == "to coda" for marker in markers):
        return markers
    jumps = [jump.onset for jump in repeats.jumps]
    leaving = [
        Marker(first.onset, "to coda")
        for first, second in pairwise(codas)
        if bisect_right(jumps, first.onset) < bisect_right(jumps, second.onset)
    ]
    return sorted(markers + leaving)


def _choices(repeats: Repeats) -> list[_Choice]:
    """The endings in sets, each lengthened to the sign that leads away from it.

    Brackets are often drawn over the first bar of an ending only, and ABC does not end them.
    """
    exits = sorted({*(end.onset for end in repeats.ends), *(jump.onset for jump in repeats.jumps)})
    endings = [ending for ending in repeats.endings if ending.passes]

    def within(times: list[float], start: float, end: float) -> list[float]:
        return times[bisect_right(times, start) : bisect_right(times, end)]

    choices: list[_Choice] = []
    continues = False
    for ending, following in zip(endings, [*endings[1:], None], strict=False):
        if not continues:
            choices.append(_Choice([]))
        is_first = not continues
        limit = following.onset if following else float("inf")
        next_start = next(iter(within(repeats.starts, ending.onset, limit)), limit)
        leaves = within(exits, ending.onset, next_start)
        continues = bool(following and leaves and min(following.passes) > min(ending.passes))
        if continues:
            ending = ending._replace(end=leaves[-1])
        elif is_first and leaves and 1 in ending.passes:
            ending = ending._replace(end=leaves[0])
        choices[-1].endings.append(ending)
        # An ending that no repeat or jump belongs to is played like any other bar.
        if is_first and not continues and not (leaves and 1 in ending.passes):
            choices.pop()
    return choices
