"""`similar`: the pieces that are nearest to a query, or to each other."""

import os
import re
from collections.abc import Sequence
from contextlib import nullcontext
from fractions import Fraction
from typing import Any

import numpy as np

from musfeat.corpus.sources import as_arguments
from musfeat.errors import MusfeatError, UsageError, suggestion
from musfeat.files import StrPath
from musfeat.melody import viewpoints
from musfeat.melody.similarity import distances, resemblance, vectors
from musfeat.melody.similarity.matches import Match, Passage, passages_of_pieces, places_of_queries
from musfeat.melody.similarity.search import Measure, Neighbours, nearest
from musfeat.outputs import writes
from musfeat.pipeline.similar.inputs import Names, as_features, as_melodies
from musfeat.pipeline.similar.query import as_query, is_typed
from musfeat.progress import Progress, silent
from musfeat.tables import distance_matrix
from musfeat.theory.lines import check_line_choice

DISTANCES = ("alignment", "levenshtein", "overlap", "emd", *vectors.METRICS)
MOST_MATCHES = 5_000_000

_OTHER_NAMES = {"edit": "levenshtein", "earth-movers": "emd", "earth-mover": "emd"}
_PLAIN: dict[str, type[distances.Distance]] = {
    "alignment": resemblance.Alignment,
    "overlap": distances.Overlap,
    "emd": distances.EarthMovers,
}
_SHORTEST_PASSAGE = 8
_COST = re.compile(r"\d{0,3}(\.\d{1,3})?")


@writes("matrix")
def similar(
    sources: StrPath | Sequence[StrPath],
    query: StrPath | None = None,
    *,
    top: int = 10,
    distance: str = "alignment",
    viewpoint: str | None = None,
    line: str = "top",
    repeats: str = "written",
    anywhere: bool | None = None,
    costs: str | Sequence[float] | None = None,
    normalise: bool | None = None,
    features: str | Sequence[str] | None = None,
    passages: bool = False,
    min_notes: int | None = None,
    matrix: StrPath | None = None,
    exhaustive: bool = False,
    corpora: StrPath | None = None,
    checkpoint: StrPath | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> list[Match]:
    """The `top` nearest pieces to each query or, without one, to each piece; all with `top` 0.

    `query` is a file or folder, the id of a piece, or a fragment in ABC. The keywords are the
    options of `musfeat similar`.
    """
    arguments, asked = as_arguments(sources), None if query is None else as_query(query)
    distance = _OTHER_NAMES.get(distance.lower(), distance.lower())
    on_vectors = distance in vectors.METRICS
    on_features = on_vectors and viewpoint is None
    passages = passages or min_notes is not None
    check_line_choice(line)
    for wrong, message in (
        (distance not in DISTANCES, f"no distance {distance}; {suggestion(distance, DISTANCES)}"),
        (repeats not in ("written", "played"), f"--repeats is written or played, not {repeats}"),
        (top < 0, "--top cannot be negative; 0 gives all"),
        (min_notes is not None and min_notes < 3, "--min-notes must be at least 3"),
        (costs is not None and distance != "levenshtein", "--costs needs --distance levenshtein"),
        (
            normalise is not None and not on_features and distance != "levenshtein",
            "--normalise is for --distance levenshtein and for features; leave it out",
        ),
        (
            features and not on_features,
            "--features needs --distance euclidean, manhattan or cosine, and no --viewpoint",
        ),
        (anywhere and asked is None, "--anywhere needs a --query to look for"),
        (anywhere and on_vectors, f"{distance} compares whole pieces; leave out --anywhere"),
        (
            on_features and (passages or line != "top"),
            "features have no lines or passages; add --viewpoint, or change --distance",
        ),
        (matrix and asked is not None, "--matrix compares all pieces; leave out --query"),
        (
            matrix and not os.fspath(matrix).lower().endswith(distance_matrix.SUFFIX),
            f"Orange opens a distance matrix as {distance_matrix.SUFFIX}; end --matrix in that",
        ),
    ):
        if wrong:
            raise UsageError(message)
    weights = _costs(costs)
    settings: dict[str, Any] = {"corpora": corpora, "checkpoint": checkpoint, "jobs": jobs}
    played = repeats == "played"
    if on_features:
        settings |= {"repeats": repeats} if played else {}
        names, values = as_features(
            arguments, asked, features, normalise is not False, **settings, progress=progress
        )
        measure: Measure = vectors.Vectors(values, np.arange(len(values)), distance)
    else:
        transposed = viewpoint is None and distance != "levenshtein"
        seen = viewpoints.viewpoint(
            ("pitch-class" if transposed else "interval") if viewpoint is None else viewpoint
        )
        names, melodies = as_melodies(
            arguments, asked, seen, line, played, **settings, progress=progress
        )
        if anywhere is None and asked is not None and is_typed(asked):
            anywhere = True
        if on_vectors:
            measure = vectors.Vectors(vectors.run_shares(melodies), melodies.piece, distance)
        elif distance == "levenshtein":
            measure = distances.Levenshtein(melodies, weights, bool(normalise), bool(anywhere))
        elif distance == "alignment" and asked is not None and anywhere is None:
            measure = resemblance.AlignmentOrQuotation(melodies, transposed)
        else:
            measure = _PLAIN[distance](melodies, transposed, bool(anywhere))
    found = _search(measure, names, top, exhaustive, matrix, progress)

    shared: Sequence[tuple[Passage, ...] | None] = [None] * len(found.query)
    if passages:
        shortest = min_notes or _SHORTEST_PASSAGE
        shared = passages_of_pieces(melodies, transposed, found, shortest, progress)
    elif isinstance(measure, distances.Distance) and measure.anywhere:
        shared = places_of_queries(measure, found)
    return [
        Match(
            names.ids[one], names.ids[other], rank, float(f"{far:.6g}"), names.titles[other], each
        )
        for one, other, rank, far, each in zip(*(c.tolist() for c in found), shared, strict=True)
    ]


def _search(
    measure: Measure,
    names: Names,
    top: int,
    exhaustive: bool,
    matrix: StrPath | None,
    progress: Progress,
) -> Neighbours:
    corpus, query = np.split(
        np.arange(len(measure.piece)), [measure.piece.searchsorted(names.corpus)]
    )
    queries, others = len(names.ids) - names.corpus, names.corpus
    if names.chosen:
        query = corpus[np.isin(measure.piece, names.chosen)]
        queries, others = len(names.chosen), names.corpus - 1
    elif not queries:
        query, queries, others = corpus, names.corpus, names.corpus - 1
    if not others:
        raise MusfeatError(f"{names.ids[0]} is the only piece; name more, or a file as --query")
    top = min(top or others, others)
    if queries * top > MOST_MATCHES:
        raise MusfeatError(
            f"that would list {queries * top:,} matches, and the limit is {MOST_MATCHES:,}; "
            "lower --top, and get all distances with --matrix"
        )
    with (
        distance_matrix.matrix_writer(matrix, names.ids, measure.symmetric)
        if matrix
        else nullcontext()
    ) as write:
        return nearest(
            measure, query, corpus, top, progress, exhaustive=exhaustive, keep_rows=write
        )


def _costs(costs: str | Sequence[float] | None) -> list[Fraction]:
    if costs is None:
        return [Fraction(1)] * 3
    texts = (
        re.split(r"[\s,;:]+", costs.strip()) if isinstance(costs, str) else list(map(str, costs))
    )
    if len(texts) != 3 or not all(text and _COST.fullmatch(text) and float(text) for text in texts):
        raise UsageError(
            f"--costs {costs} is not three numbers from 0.001 to 999; "
            "give those of inserting, deleting and substituting, as in 1,1,1.5"
        )
    return [Fraction(text) for text in texts]
