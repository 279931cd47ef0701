"""Choosing the n-grams and words that become columns: those that occur in the most rows."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from musfeat.arrow import from_numbers, to_numbers
from musfeat.batch.checkpoint import Checkpoint
from musfeat.batch.threads import in_threads
from musfeat.features.family import Family
from musfeat.runs import changes, run_lengths

_MERGE_FROM_TERMS = 1 << 20
_TALLIED_AT_ONCE = 1 << 21


def commonest_terms(
    checkpoint: Checkpoint, pieces: np.ndarray, families: Sequence[Family], cap: int, cores: int
) -> dict[Family, list[str]]:
    """At most `cap` terms in all. Each feature gets an equal share, or as many as it has."""

    def ranking(family: Family) -> list:
        found = checkpoint.gather([family.stored_as], pieces)
        return _ranked((each.flat("terms") for each in found), cap)

    ranked = dict(zip(families, in_threads(ranking, families, cores), strict=True))
    chosen = {}
    for place, family in enumerate(sorted(ranked, key=lambda family: len(ranked[family]))):
        terms = ranked[family][: cap // (len(ranked) - place)]
        cap -= len(terms)
        vocabulary = family.features[0].vocabulary
        chosen[family] = [vocabulary.spell(code) for code in terms] if vocabulary else terms
    return chosen


def _ranked(occurrences: Iterable[pa.Array], limit: int) -> list:
    """The commonest terms, ties in their own order. A row lists each of its terms once."""
    tallies: list[tuple[pa.Array, np.ndarray]] = []
    for terms in _in_large_arrays(occurrences):
        tallies.append(_tally(terms))
        if sum(len(each) for each, _ in tallies[1:]) > max(len(tallies[0][0]), _MERGE_FROM_TERMS):
            tallies = [_merged(tallies)]
    if not tallies or not limit:
        return []
    terms, rows = _merged(tallies)
    enough = np.partition(rows, -limit)[-limit] if len(rows) > limit else 0
    contenders = (rows >= enough).nonzero()[0]
    in_order = contenders[to_numbers(pc.sort_indices(terms.take(from_numbers(contenders))))]
    best = in_order[np.argsort(-rows[in_order], kind="stable")[:limit]]
    return terms.take(from_numbers(best)).to_pylist()


def _in_large_arrays(arrays: Iterable[pa.Array]) -> Iterator[pa.Array]:
    waiting: list[pa.Array] = []
    for array in arrays:
        waiting.append(array)
        if sum(map(len, waiting)) > _TALLIED_AT_ONCE:
            yield pa.concat_arrays(waiting)
            waiting = []
    if waiting:
        yield pa.concat_arrays(waiting)


def _tally(terms: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The distinct terms, and how often each occurs. Codes are quicker sorted than hashed."""
    if pa.types.is_string(terms.type):
        tally = pc.value_counts(terms)
        return tally.field(0), to_numbers(tally.field(1))
    codes = np.sort(to_numbers(terms))
    starts = changes(codes).nonzero()[0]
    return from_numbers(codes[starts]), run_lengths(starts, len(codes))


def _merged(tallies: list[tuple[pa.Array, np.ndarray]]) -> tuple[pa.Array, np.ndarray]:
    if len(tallies) == 1:
        return tallies[0]
    coded = pc.dictionary_encode(pa.concat_arrays([terms for terms, _ in tallies]))
    weights = np.concatenate([rows for _, rows in tallies])
    return coded.dictionary, np.bincount(to_numbers(coded.indices), weights)
