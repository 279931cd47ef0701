"""The matches of `similar` as tab-separated lines."""

from collections.abc import Iterator, Sequence

from musfeat.melody.similarity.matches import Match, Passage, Place
from musfeat.tables.printed import text_cell

_COLUMNS = ["query", "match", "rank", "distance", "title"]
_PLACE_COLUMNS = Place._fields[:-1]
_PASSAGE_COLUMNS = [
    *(f"{side}_{name}" for side in ("query", "match") for name in _PLACE_COLUMNS),
    *("transposition", "query_notes", "match_notes"),
]


def match_lines(matches: Sequence[Match]) -> Iterator[str]:
    """A header, and a line for each match or, where it has passages, for each of them."""
    placed = _PASSAGE_COLUMNS if matches[0].passages is not None else []
    yield "\t".join(_COLUMNS + placed) + "\n"
    for query, match, rank, distance, title, passages in matches:
        start = f"{text_cell(query)}\t{text_cell(match)}\t{rank}\t{distance:g}\t{text_cell(title)}"
        for cells in map(_cells, passages) if passages else [[""] * len(placed)]:
            yield "\t".join((start, *cells)) + "\n"


def _cells(passage: Passage) -> list[str]:
    query, match, transposition = passage
    numbers = (*query[:-1], *match[:-1], transposition)
    return [*(f"{number:g}" for number in numbers), query.notes, match.notes]
