"""The few patterns that explain most: each in turn is the one worth most on what is left."""

import heapq
from collections.abc import Iterator
from itertools import islice, takewhile
from math import log2
from typing import NamedTuple

import numpy as np

from musfeat.melody.patterns.candidates import Candidates, Span
from musfeat.melody.patterns.groups import Group
from musfeat.melody.patterns.pattern_score import Worth
from musfeat.melody.patterns.repertoire import Repertoire
from musfeat.melody.patterns.search import Search
from musfeat.melody.patterns.variants import varied_motifs
from musfeat.melody.patterns.windows import exact_repeats, near_repeats, sweep_seconds

_SHARED_LISTED = 20
_FEWEST_LISTED = 4
"""For a piece of up to 1,500 notes; two more each time that it is twice as long."""

_MOST_LISTED = 10

_FEWEST_ENTRIES = 3
_HOPE = 2.0
"""How many times its worth a passage may gain when its ends are moved."""

_SHORTEST_SEED = 4
_MATCHES_FOR_SEEDS = 400_000
_SECONDS_FOR_SEEDS = 3
"""By an estimate, so that results do not depend on the machine."""


class _Chosen(NamedTuple):
    group: Group
    worth: float
    entries: int
    share: float
    """Its worth against what was unexplained before it."""


def best_groups(repertoire: Repertoire, search: Search, top: int | None) -> list[Group]:
    """Without `top`, a piece's list ends where the patterns no longer stand out."""
    shared = search.fewest_pieces(repertoire.piece_count) > 1
    most = top or (_SHARED_LISTED if shared else _MOST_LISTED)
    fewest = _FEWEST_LISTED + round(2 * log2(max(len(repertoire.symbols) / 1500, 1)))
    listed: list[_Chosen] = []
    for chosen in islice(_in_turn(repertoire, search, shared, most), most):
        if not (top or shared or len(listed) < fewest or _stands_out(chosen, listed[fewest - 1])):
            break
        listed.append(chosen)
    return [chosen.group for chosen in listed]


def _stands_out(chosen: _Chosen, earlier: _Chosen) -> bool:
    """Past the first few, it must be imitated, explain much of the rest, or be about as good."""
    imitated = chosen.entries >= _FEWEST_ENTRIES
    return imitated or chosen.share >= 0.2 or chosen.worth >= 0.75 * earlier.worth


def _in_turn(repertoire: Repertoire, search: Search, shared: bool, most: int) -> Iterator[_Chosen]:
    worth = Worth(repertoire, shared)
    candidates = Candidates(repertoire, search, worth)
    effort = max(1, most / _SHARED_LISTED)
    seeds = _seeds(repertoire, search, worth, shared, effort)
    affordable = takewhile(lambda _: candidates.considered < _MATCHES_FOR_SEEDS * effort, seeds)
    room = _HOPE**0.5 if shared else _HOPE
    queue = [(-room * candidates.worth(span), span, False) for span in affordable]
    adopted = map(candidates.adopt, varied_motifs(repertoire, search))
    queue += [(-candidates.worth(span), span, True) for span in adopted]
    heapq.heapify(queue)
    # Worth mostly falls as patterns are chosen, so only the head of the queue needs another look.
    while queue:
        promised, span, settled = heapq.heappop(queue)
        if not (own := candidates.worth(span)):
            continue
        if (hope := own if settled else room * own) < -promised:
            heapq.heappush(queue, (-hope, span, settled))
        elif not settled:
            span = candidates.settle(span)
            heapq.heappush(queue, (-candidates.worth(span), span, True))
        else:
            share = own / worth.unexplained
            group = candidates.choose(span)
            yield _Chosen(group, own, worth.entries(group), share)


def _seeds(
    repertoire: Repertoire, search: Search, worth: Worth, shared: bool, effort: float
) -> list[Span]:
    """The most promising exact repeats, and near ones where those are quickly found."""
    symbols, lengths, distance = repertoire.symbols, search.lengths, search.max_distance
    # With edits, the occurrences may have only a short stretch in common.
    shortest = lengths.start if distance == 0 else min(lengths.start, _SHORTEST_SEED)
    support = search.min_support if distance == 0 and not shared else 2
    pieces = repertoire.piece if shared else None
    found = [exact_repeats(symbols, range(shortest, lengths.stop), support, pieces)]
    if distance and sweep_seconds(symbols, lengths, distance) < _SECONDS_FOR_SEEDS:
        found.append(near_repeats(symbols, lengths, search.min_support, distance))
    repeats = np.concatenate(found, axis=1)
    start, stop, supports = repeats[:, (-worth.estimate(*repeats)).argsort(kind="stable")]
    lacking = np.maximum(lengths.start - (stop - start), 0)
    seconds = symbols.search_seconds(stop - start + lacking, supports, distance != 0).cumsum()
    kept = slice(seconds.searchsorted(_SECONDS_FOR_SEEDS * effort) + 1)
    spans = np.column_stack((start - lacking, stop, start, stop + lacking))[kept].reshape(-1, 2)
    return list(dict.fromkeys(map(tuple, spans.tolist())))
