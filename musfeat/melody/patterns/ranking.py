"""Choosing the best few patterns. Each is the best on the notes that are still unexplained."""

import heapq
from collections.abc import Iterator
from itertools import islice, takewhile
from math import log2
from typing import NamedTuple

import numpy as np

from musfeat.melody.patterns.candidates import Candidates, Span
from musfeat.melody.patterns.groups import Group
from musfeat.melody.patterns.pattern_score import PatternScore
from musfeat.melody.patterns.repertoire import Repertoire
from musfeat.melody.patterns.search import Search
from musfeat.melody.patterns.variants import varied_motifs
from musfeat.melody.patterns.windows import exact_repeats, near_repeats, sweep_seconds

_SHARED_LISTED = 20
_FEWEST_LISTED = 4
"""For a piece of up to 1,500 notes; two more each time that it is twice as long."""

_MOST_LISTED = 10

_FEWEST_ENTRIES = 3
_MOST_GAIN = 2.0
"""The factor by which a passage's score may rise when its ends are moved."""

_SHORTEST_SEED = 4
_MATCHES_FOR_SEEDS = 400_000
_SECONDS_FOR_SEEDS = 3
"""Estimated and not timed, so that results do not depend on the machine."""


class _Chosen(NamedTuple):
    group: Group
    score: float
    entries: int
    share: float
    """Its score as a share of what was unexplained before it."""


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
    """A later pattern must be imitated, explain much of the rest, or be nearly as good."""
    imitated = chosen.entries >= _FEWEST_ENTRIES
    return imitated or chosen.share >= 0.2 or chosen.score >= 0.75 * earlier.score


def _in_turn(repertoire: Repertoire, search: Search, shared: bool, most: int) -> Iterator[_Chosen]:
    scorer = PatternScore(repertoire, shared)
    candidates = Candidates(repertoire, search, scorer)
    effort = max(1, most / _SHARED_LISTED)
    seeds = _seeds(repertoire, search, scorer, shared, effort)
    affordable = takewhile(lambda _: candidates.considered < _MATCHES_FOR_SEEDS * effort, seeds)
    gain = _MOST_GAIN**0.5 if shared else _MOST_GAIN
    queue = [(-gain * candidates.score(span), span, False) for span in affordable]
    adopted = map(candidates.adopt, varied_motifs(repertoire, search))
    queue += [(-candidates.score(span), span, True) for span in adopted]
    heapq.heapify(queue)
    # Scores mostly fall as patterns are chosen, so only the head of the queue is scored again.
    while queue:
        promised, span, settled = heapq.heappop(queue)
        if not (own := candidates.score(span)):
            continue
        if (bound := own if settled else gain * own) < -promised:
            heapq.heappush(queue, (-bound, span, settled))
        elif not settled:
            span = candidates.settle(span)
            heapq.heappush(queue, (-candidates.score(span), span, True))
        else:
            share = own / scorer.unexplained
            group = candidates.choose(span)
            yield _Chosen(group, own, scorer.entries(group), share)


def _seeds(
    repertoire: Repertoire, search: Search, scorer: PatternScore, shared: bool, effort: float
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
    start, stop, supports = repeats[:, (-scorer.estimate(*repeats)).argsort(kind="stable")]
    lacking = np.maximum(lengths.start - (stop - start), 0)
    seconds = symbols.search_seconds(stop - start + lacking, supports, distance != 0).cumsum()
    kept = slice(seconds.searchsorted(_SECONDS_FOR_SEEDS * effort) + 1)
    spans = np.column_stack((start - lacking, stop, start, stop + lacking))[kept].reshape(-1, 2)
    return list(dict.fromkeys(map(tuple, spans.tolist())))
