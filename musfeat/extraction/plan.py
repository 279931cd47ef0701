"""From a request to the pieces and the features, with every check that needs no reading."""

import os
from dataclasses import replace
from pathlib import Path

from musfeat.batch.limits import Limits
from musfeat.corpus.digests import Digests
from musfeat.corpus.items import Shard
from musfeat.corpus.kinds import choose_kind
from musfeat.corpus.labelling import members_of
from musfeat.corpus.sources import Source, find_sources
from musfeat.errors import UsageError
from musfeat.extraction.checkpointed import CheckpointedPieces
from musfeat.extraction.naming import Naming
from musfeat.extraction.reading import Reading
from musfeat.extraction.recipe import Like, Recipe
from musfeat.extraction.request import Request
from musfeat.extraction.work import FeatureWork
from musfeat.features.rows import Rows
from musfeat.features.selection import Selection, families_of, fetch_models
from musfeat.progress import Progress, silent
from musfeat.readers.formats import ReadOptions
from musfeat.tables.write import check_output_name, check_sentinel

_FEWEST_FOR_THREADS = 20


class Plan:
    def __init__(
        self,
        request: Request,
        progress: Progress = silent,
        shard: Shard | None = None,
        *,
        like: Like | None = None,
        rows: Rows | None = None,
    ) -> None:
        """`like` and `rows` stand in for the options of those names, where text cannot."""
        self.request, self.progress, self.shard = request, progress, shard
        self.limits = Limits.of(request.jobs, request.timeout, request.memory)
        _check(request)
        fetch_models(request.features)
        self.like = like or (Like(request.like) if request.like else None)
        recipe = (self.like.recipe if self.like else Recipe()).adapted_to(request)
        selection = (
            self.like.selection(request)
            if self.like
            else Selection(request.features, request.plugins)
        )
        rows = rows or Rows.parse(recipe.rows)
        kinds = [kind for kind in selection.kinds() if request.kind in (None, kind)]
        if not kinds:
            raise UsageError(f"these features are not for --kind {request.kind}; leave one out")

        found = [
            _without(request.output, s) for s in find_sources(request.sources, request.corpora)
        ]
        kind, self.sources = choose_kind(found, kinds)
        rows.check(kind)
        if kind != "score" and recipe.repeats == "played":
            raise UsageError("--repeats played is for scores; leave it out")
        if kind == "audio":
            from musfeat.readers.audio import require_extra

            require_extra()
        elif recipe.trim_silence or recipe.denoise:
            raise UsageError("--trim-silence and --denoise are for recordings; leave them out")

        self.features = selection.features(kind)
        if self.like:
            self.features = self.like.used(self.features)
            self.like.check_versions(self.features)
        if any(feature.takes == "Stream" for feature in self.features):
            if rows != Rows() or recipe.repeats == "played":
                raise UsageError(
                    "features on music21 streams take whole pieces as written; leave out --rows "
                    "and --repeats"
                )
            self.sources = list(map(_with_streams, self.sources))
        self.families = families_of(self.features)
        self.recipe = recipe.with_versions(self.families)
        self.work = FeatureWork(
            Reading.of(
                ReadOptions(recipe.reader, recipe.trim_silence, recipe.denoise), recipe.repeats
            ),
            rows,
            selection=selection,
            kind=kind,
            only=frozenset(self.recipe.versions.values()),
        )
        self.naming = Naming(request, self.sources, self.like)
        taken = (
            {name for feature in self.features for name in feature.columns} if request.meta else ()
        )
        for name in (name for name in request.meta if name in taken):
            raise UsageError(f"--meta {name}: a feature has that name; choose another")
        self.digests = Digests(request.saved_file(".digests") if request.output else None)
        self.items = members_of(self.sources, progress, shard, self.digests)

    @property
    def threads(self) -> int:
        """How many threads may build the table. For a few pieces, starting them takes longer."""
        return self.limits.jobs if len(self.items) >= _FEWEST_FOR_THREADS else 1

    def check_rules(self) -> None:
        """Find a mistake in a rule or a sheet now, rather than after a night's work."""
        self.naming.check(self.items)

    def checkpointed(self) -> CheckpointedPieces:
        columns = [family.stored_as for family in self.families]
        return CheckpointedPieces(self.request.folder, self.items, self.work, columns)


def _check(request: Request) -> None:
    if request.sentinel is not None:
        check_sentinel(request.sentinel)
    if request.max_counts < 0:
        raise UsageError("--max-counts cannot be negative")
    if request.output is not None:
        check_output_name(request.output)


def _with_streams(source: Source) -> Source:
    """The source with its music21 streams kept for the features that need them."""
    files = [
        file if file.in_memory is None else file._replace(in_memory=file.in_memory.with_stream())
        for file in source.files
    ]
    return replace(source, files=files)


def _without(output: str | None, source: Source) -> Source:
    """The source without the output: an earlier CSV table may lie among its own sources."""
    if not output or not output.lower().endswith((".csv", ".tsv")):
        return source
    from musfeat.tables.read import is_from_extract

    if not (Path(output).is_file() and is_from_extract(output)):
        return source
    table = os.path.abspath(output)  # noqa: PTH100
    return replace(source, files=[f for f in source.files if os.path.abspath(f.path) != table])  # noqa: PTH100
