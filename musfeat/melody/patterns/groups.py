"""From a passage to its group: occurrences that are all within a distance of each other."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from musfeat.melody.patterns.search import Search
from musfeat.melody.patterns.sequence import Match, Symbols


class Group(NamedTuple):
    model: Match
    """The passage that the others were compared with."""
    members: list[Match]
    """In order of place, with the model. No two overlap."""
    distance: int
    """The largest edit distance between any two members."""
    considered: int
    """How many matches there were, which is what the search cost."""


def group_of(symbols: Symbols, start: int, stop: int, radius: int, search: Search) -> Group:
    """The nearest matches join first, each if it is close enough to all that have joined."""
    model, figure = Match(start, stop, 0), symbols.text[start:stop]
    most = search.max_distance or 2 * radius
    joined = {figure}
    refused: set[str] = set()
    widest = 0

    def admits(match: Match) -> bool:
        nonlocal widest
        variant = symbols.text[match.start : match.stop]
        if variant not in joined and variant not in refused:
            edits = max(map(partial(Levenshtein.distance, variant, score_cutoff=most), joined))
            (joined if edits <= most else refused).add(variant)
            widest = max(widest, edits if edits <= most else 0)
        return variant in joined

    matches = symbols.matches(figure, radius, search.lengths)
    members = apart([model, *matches], len(symbols), admits)
    return Group(model, members, widest, len(matches))


def group_around(symbols: Symbols, places: list[Match]) -> Group:
    """A group of passages from another search. The one nearest to the others is its model."""
    texts = [symbols.text[start:stop] for start, stop, _ in places]
    table = [[Levenshtein.distance(one, other) for other in texts] for one in texts]
    edits = min(table, key=sum)
    members = [place._replace(distance=own) for place, own in zip(places, edits, strict=True)]
    return Group(members[edits.index(0)], members, max(map(max, table)), len(members))


def apart(
    matches: Iterable[Match], size: int, admits: Callable[[Match], bool] = bool
) -> list[Match]:
    """In order of place, the matches that overlap no earlier one in the list."""
    taken, kept = bytearray(size), []
    for match in matches:
        start, stop, _ = match
        if taken.find(1, start, stop) < 0 and admits(match):
            taken[start:stop] = b"\1" * (stop - start)
            kept.append(match)
    return sorted(kept)
