"""The pieces that `similar` compares, and its queries after them: as melodies or as features."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from musfeat.corpus.kinds import is_table
from musfeat.corpus.sources import find_sources
from musfeat.errors import MusfeatError, Undefined, UsageError
from musfeat.extraction.arrays import cache_folder, stored_arrays
from musfeat.melody.similarity.melodies import VERSION, Melodies, encode, encode_played
from musfeat.melody.viewpoints import Viewpoint
from musfeat.pipeline.similar.query import is_typed, query_pieces
from musfeat.progress import Progress, counted, examples, log
from musfeat.readers import repeats

if TYPE_CHECKING:
    from musfeat.learning.dataset import Dataset
    from musfeat.tables.table import Table

_REMEDY = "see what `musfeat notes` reads, or change --viewpoint"


class Names(NamedTuple):
    ids: list[str]
    titles: list[str]
    corpus: int
    """How many are of the corpus; the rest are queries."""
    chosen: list[int]
    """Those of the corpus that are the query, because it is their id."""


def as_melodies(
    sources: Sequence[str],
    query: str | None,
    seen: Viewpoint,
    line: str,
    played: bool,
    **settings: Any,
) -> tuple[Names, Melodies]:
    """`settings` are those of `stored_arrays`."""
    if tables := [source for source in sources if is_table(source)]:
        raise UsageError(
            f"{tables[0]} is a table and has no melodies; name the scores, or use "
            "--distance euclidean, manhattan or cosine"
        )
    encoded = partial(
        encode_played if played else encode, viewpoint_name=seen.name, line_choice=line
    )
    # A mistyped fragment is reported before the corpus is read. Anything else may be an id.
    pieces = query_pieces(query) if query is not None and is_typed(query) else []
    version = (VERSION, seen.name, line, *[repeats.VERSION] * played)
    stored = stored_arrays(sources, encoded, version, **settings)
    corpus = [(each.id, each.title, each.array) for each in stored if len(each.array)]
    if empty := [each.id for each in stored if not len(each.array)]:
        lack = f"too few notes, or no bars, for this viewpoint: {examples(empty)}"
        if not corpus:
            raise MusfeatError(f"every piece has {lack}; {_REMEDY}")
        log.warning("left out %s with %s", counted(len(empty), "piece"), lack)
    chosen = [n for n, (id, *_) in enumerate(corpus) if id == query and not Path(query).exists()]
    queries = []
    if query is not None and not chosen:
        unusable = []
        for id, piece in pieces or query_pieces(query):
            try:
                queries.append((id, piece.title, encoded(piece)))  # type: ignore[arg-type]
            except Undefined as reason:
                unusable.append(f"{id} has {reason}")
        if not queries:
            raise MusfeatError(f"{unusable[0]}; {_REMEDY}")
        for message in unusable:
            log.warning("%s; left out", message)
    ids, titles, arrays = map(list, zip(*corpus, *queries, strict=True))
    return Names(ids, titles, len(corpus), chosen), Melodies.decode(arrays, seen)


def as_features(
    sources: Sequence[str],
    query: str | None,
    features: str | Sequence[str] | None,
    normalise: bool,
    progress: Progress,
    **settings: Any,
) -> tuple[Names, np.ndarray]:
    """From one table, or from music through `extract`, which is given the `settings`."""
    from musfeat.extraction.plan import Plan
    from musfeat.extraction.recipe import Like
    from musfeat.extraction.request import Request
    from musfeat.extraction.table import table_of
    from musfeat.learning.learners.encoding import scaled, unscaled
    from musfeat.learning.models.conforming import conformed
    from musfeat.tables.read import read_table

    if not any(map(is_table, sources)):
        if not settings["checkpoint"]:
            # Apart from the melodies, since a run opens all that its checkpoint holds.
            cache = cache_folder(find_sources(sources, settings["corpora"]))
            settings["checkpoint"] = cache.with_suffix(".features.checkpoint")
        request = Request.of(sources, features=features, **settings)
        table = table_of(Plan(request, progress), quiet=True)
    elif len(sources) > 1 or features or "repeats" in settings:
        raise UsageError(
            "a table is compared as it is; leave out other sources, --features and --repeats"
        )
    else:
        table = read_table(sources[0])
    corpus = _rows(table, sources[0])
    chosen, queries = [n for n, id in enumerate(corpus.ids()) if id == query], corpus[:0]
    if query is not None and not chosen:
        if is_typed(query):
            raise UsageError(
                f"--query {query[:40]!r} is no file and no piece's id; "
                "for a typed fragment use --distance alignment or levenshtein"
            )
        like = Like(sources[0], table.columns)
        if is_table(query):
            table = read_table(query)
        else:
            request = Request.of(query, corpora=settings["corpora"], jobs=settings["jobs"])
            table = table_of(Plan(request, progress, like=like), quiet=True)
        like.check_table(table.columns, query)
        queries = conformed(_rows(table, query), corpus.columns, sources[0])
    values = corpus.values()
    if not (np.fmax.reduce(values) > np.fmin.reduce(values)).any():
        raise MusfeatError(f"no feature varies in {sources[0]}; give more pieces or --features")
    encoding = (scaled if normalise else unscaled)(corpus.columns, values)
    vectors = encoding(np.concatenate((values, queries.values())))
    # Only unscaled values can still be missing.
    vectors = np.where(np.isnan(vectors), np.nanmean(vectors[: len(corpus)], axis=0), vectors)
    ids, titles = corpus.ids() + queries.ids(), corpus.titles() + queries.titles()
    return Names(ids, titles, len(corpus), chosen), vectors


def _rows(table: "Table", name: str) -> "Dataset":
    from musfeat.learning.dataset import Dataset

    data = Dataset.of(table, name)
    if (failed := data.failed()).all():
        raise MusfeatError(f"{name} has no piece with features; check that it can be read")
    if failed.any():
        log.warning("left out %s of %s", counted(int(failed.sum()), "unreadable piece"), name)
    return data[~failed]
