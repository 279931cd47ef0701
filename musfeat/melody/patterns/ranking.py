"""The few patterns that explain most: each in turn saves the most bits on what is left."""

import heapq
from collections.abc import Iterator
from math import log2

import numpy as np

from musfeat.melody.patterns.groups import Group, group_of
from musfeat.melody.patterns.repertoire import Repertoire
from musfeat.melody.patterns.salience import boundaries, information
from musfeat.melody.patterns.search import Search
from musfeat.melody.patterns.windows import exact_repeats

EDIT = 8.0
POINTER = 8.0
EDGE = 1.0
HOPE = 2.0


class Ranking:
    def __init__(self, repertoire: Repertoire, search: Search, pieces: int) -> None:
        self._repertoire, self._search, self._pieces = repertoire, search, pieces
        self._symbols = repertoire.symbols
        self._bits = information(self._symbols)
        self._all = self._left = np.append(0, self._bits.cumsum())
        self._starting, self._stopping = boundaries(repertoire)
        self._groups: dict[tuple[int, int], Group] = {}

    def best(self) -> Iterator[tuple[Group, float]]:
        seeds = exact_repeats(self._symbols, self._search.lengths, 2)
        hopes = (seeds.support - 1) * (self._all[seeds.stop] - self._all[seeds.start])
        queue = [
            (-HOPE * hopes[n], int(seeds.start[n]), int(seeds.stop[n]))
            for n in (-hopes).argsort(kind="stable")[:300]
        ]
        while queue:
            _, start, stop = heapq.heappop(queue)
            worth = self._worth(start, stop)
            if worth <= 0:
                continue
            if queue and worth < -queue[0][0]:
                heapq.heappush(queue, (-worth, start, stop))
                continue
            group = self._group(start, stop)
            for member in group.members[1:]:
                self._bits[member.start : member.stop] = 0
            self._left = np.append(0, self._bits.cumsum())
            yield group, worth

    def _group(self, start: int, stop: int) -> Group:
        if (start, stop) not in self._groups:
            distance = self._search.max_distance
            if distance is None:
                spare = self._all[stop] - self._all[start] - 2 * log2(len(self._symbols))
                distance = max(0, min(int(spare / EDIT), (stop - start) // 4))
            self._groups[start, stop] = group_of(
                self._symbols, start, stop, distance, self._search.lengths
            )
        return self._groups[start, stop]

    def _worth(self, start: int, stop: int) -> float:
        members = self._group(start, stop).members
        if len(members) < self._search.min_support:
            return 0
        if self._repertoire.pieces_with(members) < self._pieces:
            return 0
        starts, stops, edits = np.array(members).T
        saved = (self._left[stops] - self._left[starts] - EDIT * edits - POINTER).clip(0)
        edges = 1 + EDGE * (self._starting[starts].mean() + self._stopping[stops].mean())
        return float((saved.sum() - saved.max()) * edges)
