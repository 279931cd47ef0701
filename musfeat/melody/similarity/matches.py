"""What a search finds, in a score's terms: pieces, parts, bars and notes."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from musfeat.melody.note_names import note_name
from musfeat.melody.similarity.distances import Distance
from musfeat.melody.similarity.melodies import Melodies
from musfeat.melody.similarity.search import Neighbours, line_pairs, refuse_if_endless
from musfeat.melody.similarity.stretches import MOST_PASSAGES, Stretches, shared_passages
from musfeat.progress import Progress

_CELLS_AT_ONCE = 2e7
_STEPS_A_CELL = 40


class Place(NamedTuple):
    """Some notes in a row. Part, bar and beat are those of the first; parts count from 1."""

    part: int
    bar: int
    beat: float
    last_bar: int
    notes: str


class Passage(NamedTuple):
    """Notes of the query, and the notes of the match that are like them."""

    query: Place
    match: Place
    transposition: int
    """The semitones by which the match lies higher."""


class Match(NamedTuple):
    query: str
    match: str
    rank: int
    distance: float
    title: str
    """The title of the match."""
    passages: tuple[Passage, ...] | None = None
    """In the order of the query; None where none were looked for."""


def _described(melodies: Melodies, found: Stretches) -> list[Passage]:
    """Under a relative viewpoint, a passage begins a note before its symbols."""
    lead = melodies.viewpoint.relative
    passages = []
    for query_start, query_stop, match_start, match_stop in zip(*found[1:], strict=True):
        query, match = slice(query_start - lead, query_stop), slice(match_start - lead, match_stop)
        moved = _transposition(melodies.pitch[query], melodies.pitch[match])
        passages.append(Passage(_place(melodies, query), _place(melodies, match), moved))
    return passages


def places_of_queries(distance: Distance, found: Neighbours) -> list[tuple[Passage]]:
    """For each match, the stretch of its nearest line into which the query fits."""
    pair, query, match = line_pairs(distance.piece, found.query, found.match)
    if len(pair) > len(found.query):
        order = np.lexsort((distance.within(query, match), pair))
        best = order[pair.searchsorted(np.arange(len(found.query)))]
        query, match = query[best], match[best]
    return [(each,) for each in _described(distance.melodies, distance.stretches(query, match))]


def passages_of_pieces(
    melodies: Melodies, transposed: bool, found: Neighbours, shortest: int, progress: Progress
) -> list[tuple[Passage, ...]]:
    """For each match, the best passages that any of its lines shares with any of the query's."""
    pair, query, match = line_pairs(melodies.piece, found.query, found.match)
    cells = (melodies.length[query].astype(float) * melodies.length[match]).cumsum()
    refuse_if_endless(_STEPS_A_CELL * cells[-1], "a smaller --top, no --passages, ")
    scored: list[list[tuple[float, int, Passage]]] = [[] for _ in found.query]
    for block in np.split(np.arange(len(pair)), np.diff(cells // _CELLS_AT_ONCE).nonzero()[0] + 1):
        which, each = shared_passages(melodies, transposed, query[block], match[block], shortest)
        entries = zip(-each.score, each.query_start, _described(melodies, each), strict=True)
        for owner, entry in zip(pair[block][which], entries, strict=True):
            scored[owner].append(entry)
        progress("pairs", int(block[-1]) + 1, len(pair))
    best = (sorted(entries)[:MOST_PASSAGES] for entries in scored)
    return [tuple(entry[2] for entry in sorted(each, key=lambda entry: entry[1])) for each in best]


def _place(melodies: Melodies, notes: slice) -> Place:
    first, bars = notes.start, melodies.bar[notes].tolist()
    names = map(note_name, melodies.pitch[notes].tolist(), melodies.fifths[notes].tolist())
    text = " ".join(
        name if bar == before else f"| {name}"
        for name, bar, before in zip(names, bars, bars[:1] + bars, strict=False)
    )
    beat = round(float(melodies.beat[first]), 2)
    return Place(int(melodies.part[first]) + 1, bars[0], beat, bars[-1], text)


def _transposition(query: np.ndarray, match: np.ndarray) -> int:
    """Measured on the runs that both share, since ornaments put the other notes out of step."""
    from rapidfuzz.distance import Indel

    blocks = Indel.opcodes(np.diff(query).tolist(), np.diff(match).tolist()).as_matching_blocks()
    notes = Counter({int(match[0] - query[0]): 0})
    for in_query, in_match, size in blocks:
        notes[int(match[in_match] - query[in_query])] += size
    return notes.most_common(1)[0][0]
