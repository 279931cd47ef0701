"""Passages as candidates for patterns: their groups, their scores and their best ends."""

from collections.abc import Iterator

import numpy as np

from musfeat.errors import MusfeatError
from musfeat.melody.patterns.groups import Group, group_around, group_of
from musfeat.melody.patterns.pattern_score import PatternScore
from musfeat.melody.patterns.repertoire import Repertoire
from musfeat.melody.patterns.search import Search
from musfeat.melody.patterns.sequence import Match

Span = tuple[int, int]
"""A passage's start and stop. No passage starts at 0, so (0, n) names the nth adopted group."""

_MOST_MOVES = 12
_SHORTEST_REACH = 16
_MOST_MATCHES = 10_000
"""The most matches that one passage may have under --max-distance."""

_MOST_MATCHES_FOR_LEAPS = 300
_MOST_CELLS = 60_000
"""The largest table in which the moves of one group are scored."""


class Candidates:
    """Finds and scores groups. Scores are remembered until the next pattern is chosen."""

    def __init__(self, repertoire: Repertoire, search: Search, scorer: PatternScore) -> None:
        self._repertoire, self._search, self._scorer = repertoire, search, scorer
        self._symbols = repertoire.symbols
        self._fewest_pieces = search.fewest_pieces(repertoire.piece_count)
        self._groups: dict[Span, Group] = {}
        self._members: dict[Span, np.ndarray | None] = {}
        self._scores: dict[Span, float] = {}
        self._moves: dict[Span, Span] = {}
        self.considered = 0
        """How many matches all searches so far have found."""

    def score(self, span: Span) -> float:
        """The score of a passage, which is zero if it does not meet the limits of the search."""
        if span not in self._scores:
            if span not in self._members:
                self._members[span] = self._look_for(*span)
            self._scores[span] = 0
            if (members := self._members[span]) is not None:
                starts, stops, edits = members
                score = self._scorer(starts[:, 0], starts, stops, edits, aligned=not span[0])
                self._scores[span] = float(score[0])
        return self._scores[span]

    def adopt(self, places: list[Match]) -> Span:
        """Add a group that another search found. Its ends are never moved."""
        places = [place for place in places if place.stop - place.start in self._search.lengths]
        span = (0, len(self._members))
        self._members[span] = None
        if self._supported(places):
            self._groups[span] = group_around(self._symbols, places)
            self._members[span] = np.array(places).T[:, :, None]
        return span

    def settle(self, span: Span) -> Span:
        """Move the ends of a passage for as long as that raises its score."""
        for _ in range(_MOST_MOVES):
            if span not in self._moves:
                moves = (span, *self._moves_in_step(span), *self._leaps(span))
                self._moves[span] = max(moves, key=self.score)
            span = self._moves[span]
        return span

    def choose(self, span: Span) -> Group:
        self._scorer.explain(self._groups[span])
        self._scores.clear()
        self._moves.clear()
        return self._groups[span]

    def _look_for(self, start: int, stop: int) -> np.ndarray | None:
        """The starts, stops and edits of its group's members, each as a column."""
        search = self._search
        if stop - start not in search.lengths or not self._symbols.in_one_line(start, stop):
            return None
        radius = int(self._tolerance(start, stop))
        group = group_of(self._symbols, start, stop, radius, search)
        self.considered += group.considered
        if search.max_distance and group.considered > _MOST_MATCHES:
            raise MusfeatError(
                f"with --max-distance {radius}, one figure matches in {group.considered:,} "
                "places; lower it, raise --min-length, or link more aspects in --viewpoint"
            )
        if not self._supported(group.members):
            return None
        self._groups[start, stop] = group
        return np.array(group.members).T[:, :, None]

    def _supported(self, members: list[Match]) -> bool:
        return len(members) >= self._search.min_support and (
            self._fewest_pieces == 1 or self._repertoire.pieces_with(members) >= self._fewest_pieces
        )

    def _tolerance(self, start: np.ndarray | int, stop: np.ndarray | int) -> np.ndarray | int:
        distance = self._search.max_distance
        return self._scorer.tolerance(start, stop) if distance is None else distance

    def _moves_in_step(self, span: Span) -> Iterator[Span]:
        """The best move of its start, of its end, and of both.

        The occurrences are taken to go on note for note, so all moves are scored without a search.
        """
        group, symbols, lengths = self._groups[span], self._symbols, self._search.lengths
        starts, stops, edits = np.array(group.members).T[:, :, None]
        own, size = group.members.index(group.model), span[1] - span[0]
        reach = min(max(size, _SHORTEST_REACH), max(_MOST_CELLS // (6 * len(starts)), 2))
        shifts = np.arange(-reach, reach + 1)

        def mismatches(ends: np.ndarray) -> np.ndarray:
            """The mismatches between each end and each shifted end; negative for a shift back."""
            near = symbols.codes.take(ends + shifts - 1, mode="clip")
            counts = (near != near[own]).cumsum(axis=1)
            return counts - counts[:, reach, None]

        at_start, at_stop, still = mismatches(starts), mismatches(stops), np.zeros_like(shifts)
        edits = np.maximum(edits + np.hstack((-at_start, at_stop, at_stop - at_start)), 0.0)
        places, line = starts[:, 0], symbols.line[starts]
        starts = starts + np.concatenate((shifts, still, shifts))
        stops = stops + np.concatenate((still, shifts, shifts))
        fits = (starts >= symbols.line_starts[line]) & (stops <= symbols.line_stops[line])
        starts, stops = starts % len(symbols), stops % len(symbols)
        fits &= edits <= self._tolerance(starts[own], stops[own])
        fits[1:] &= starts[1:] >= stops[:-1]
        edits[~fits] = np.inf
        sizes = stops[own] - starts[own]
        allowed = fits[own] & (sizes >= lengths.start) & (sizes < lengths.stop)
        allowed &= fits.sum(axis=0) >= self._search.min_support
        scores = self._scorer(places, starts, stops, edits) * allowed
        for move in scores.reshape(3, -1).argmax(axis=1) + len(shifts) * np.arange(3):
            if scores[move] > self.score(span):
                yield int(starts[own, move]), int(stops[own, move])

    def _leaps(self, span: Span) -> Iterator[Span]:
        """Moves that need a search: past an added or missing note, or to another model."""
        (start, stop), group = span, self._groups[span]
        if self._search.max_distance == 0 or group.considered > _MOST_MATCHES_FOR_LEAPS:
            return
        leap = max(4, (stop - start) // 4)
        yield from ((start - leap, stop), (start, stop + leap))
        for following in group.members[group.members.index(group.model) + 1 :][:1]:
            if following.start - stop < stop - start:
                yield start, following.start - self._repertoire.relative
        yield from [(member.start, member.stop) for member in group.members if member.distance][:2]
