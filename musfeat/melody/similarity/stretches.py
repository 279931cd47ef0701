"""Where in two lines their best alignment lies, and the passages that two pieces share."""

from typing import NamedTuple

import numpy as np

from musfeat.melody.similarity.alignment import Aligned, Free, Scoring, align
from musfeat.melody.similarity.melodies import Melodies
from musfeat.melody.similarity.scorings import NOTE, PassageScoring

MOST_PASSAGES = 20
"""The limit for one pair of pieces. Long pieces share any number of scales and cadences."""


class Stretches(NamedTuple):
    """Parallel arrays, one entry a pair. Starts and stops are indices of notes."""

    score: np.ndarray
    query_start: np.ndarray
    query_stop: np.ndarray
    match_start: np.ndarray
    match_stop: np.ndarray


def in_best_key(
    melodies: Melodies, scoring: Scoring, query: np.ndarray, match: np.ndarray, free: Free
) -> tuple[Aligned, np.ndarray]:
    """Alignments and their shifts. An excerpt says little of its key, so all twelve are tried."""
    keys = 12 if scoring.transposed else 1
    shift = np.tile(np.arange(keys, dtype=np.int8), len(query))
    pairs = query.repeat(keys), match.repeat(keys)
    aligned = align(melodies, scoring, *pairs, shift, before=free, after=free)
    best = aligned.score.reshape(-1, keys).argmax(axis=1) + keys * np.arange(len(query))
    return Aligned(*(column[best] for column in aligned)), shift[best]


def best_stretches(
    melodies: Melodies, scoring: Scoring, query: np.ndarray, match: np.ndarray, free: Free
) -> Stretches:
    """An alignment tells only its end, so its start is found by aligning back from there."""
    forth, shift = in_best_key(melodies, scoring, query, match, free)
    lines = np.concatenate((query, match))
    start = melodies.start[lines]
    stop = start + np.concatenate(forth[1:]).clip(1)
    halves = np.split(np.arange(len(lines)), 2)
    leading = melodies.excerpts(lines, start, stop)
    back = align(leading, scoring, halves[0], halves[1], shift, after=free, backwards=True)
    start = stop - np.concatenate(back[1:]).clip(1)
    return Stretches(forth.score, *(ends[half] for half in halves for ends in (start, stop)))


def shared_passages(
    melodies: Melodies, transposed: bool, query: np.ndarray, match: np.ndarray, shortest: int
) -> tuple[np.ndarray, Stretches]:
    """Indices of pairs of lines, with passages that score as much as `shortest` equal notes.

    The best passage is taken, then the best in the query before it and after it, and so on. So
    no two overlap in the query, and each has the place in the match that fits it best.
    """
    scoring = PassageScoring(melodies, transposed)
    symbols = shortest - melodies.viewpoint.relative
    # A note less, since a passage's first and last notes are scored against what lies around it.
    least = np.full(len(query), (symbols - 1.0) * NOTE)
    pair, start, stop = np.arange(len(query)), melodies.start[query], melodies.stop[query]
    found = [(pair[:0],) * (1 + len(Stretches._fields))]
    for _ in range(MOST_PASSAGES):
        pair, start, stop = (column[stop - start >= symbols] for column in (pair, start, stop))
        if not len(pair):
            break
        left = melodies.excerpts(
            np.concatenate((query[pair], match[pair])),
            np.concatenate((start, melodies.start[match[pair]])),
            np.concatenate((stop, melodies.stop[match[pair]])),
        )
        each = np.arange(len(pair))
        best = best_stretches(left, scoring, each, each + len(each), Free.BOTH)
        good = best.score > least[pair]
        found.append((pair[good], *(column[good] for column in best)))
        # What lies beside a passage is no better than it, so it may be too late for the list.
        pairs, scores = (np.concatenate([each[n] for each in found]) for n in (0, 1))
        for full in (np.bincount(pairs) >= MOST_PASSAGES).nonzero()[0]:
            least[full] = np.sort(scores[pairs == full])[-MOST_PASSAGES]
        good = best.score > least[pair]
        pair = np.tile(pair[good], 2)
        start = np.concatenate((start[good], best.query_stop[good]))
        stop = np.concatenate((best.query_start[good], stop[good]))
    pair, *columns = map(np.concatenate, zip(*found, strict=True))
    return pair, Stretches(*columns)
