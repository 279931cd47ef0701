"""Every pattern that meets a search's limits, or a quick refusal if there are too many."""

from collections import defaultdict

import numpy as np

from musfeat.errors import MusfeatError
from musfeat.melody.patterns.groups import Group, group_of
from musfeat.melody.patterns.repertoire import Repertoire
from musfeat.melody.patterns.search import Search
from musfeat.melody.patterns.windows import exact_repeats, near_repeats, sweep_seconds

MOST_OCCURRENCES = 500_000

_MOST_SECONDS = 30
"""The limit on each of the two stages. It is estimated, so that a refusal comes at once."""


def all_groups(repertoire: Repertoire, search: Search) -> list[Group]:
    """All groups, the largest first, except those inside another with as many occurrences."""
    symbols, distance = repertoire.symbols, search.max_distance or 0
    fewest_pieces = search.fewest_pieces(repertoire.piece_count)
    support = max(search.min_support, fewest_pieces)
    if not distance:
        repeats = exact_repeats(symbols, search.lengths, support)
    elif sweep_seconds(symbols, search.lengths, distance) < _MOST_SECONDS:
        repeats = near_repeats(symbols, search.lengths, support, distance)
    else:
        raise MusfeatError(
            f"--all with --max-distance {distance} would take too long on {len(symbols):,} notes; "
            "leave out either, or search fewer pieces at a time, as --each does"
        )
    occurrences = int(repeats.support.sum())
    seconds = symbols.search_seconds(repeats.stop - repeats.start, repeats.support, distance > 0)
    if occurrences > MOST_OCCURRENCES or seconds.sum() > _MOST_SECONDS:
        raise MusfeatError(
            f"--all would go through {len(repeats.start):,} patterns with {occurrences:,} "
            f"occurrences; raise --min-length or --min-support, "
            f"{'lower --max-distance, ' if distance else ''}or leave out --all"
        )
    figures: dict[str, tuple[int, int]] = {}
    for start, stop in zip(repeats.start.tolist(), repeats.stop.tolist(), strict=True):
        figures.setdefault(symbols.text[start:stop], (start, stop))
    groups = (group_of(symbols, *span, distance, search) for span in figures.values())
    supported = [
        group
        for group in groups
        if len(group.members) >= support and repertoire.pieces_with(group.members) >= fewest_pieces
    ]
    return _outermost(sorted(supported, key=lambda g: (-_covered(g), g.model)))


def _covered(group: Group) -> int:
    return sum(member.stop - member.start for member in group.members)


def _outermost(groups: list[Group]) -> list[Group]:
    """Without the groups whose members lie, one by one, in those of an earlier group."""
    kept = []
    by_first_place: dict[tuple[int, int], list[np.ndarray]] = defaultdict(list)
    for group in groups:
        spans, (start, stop, _) = np.array(group.members)[:, :2] * (1, -1), group.members[0]
        if not any((outer <= spans).all() for outer in by_first_place[len(spans), start]):
            kept.append(group)
            for place in range(start, stop):
                by_first_place[len(spans), place].append(spans)
    return kept
