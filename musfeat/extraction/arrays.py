"""An array for each score of some sources, computed in workers and checkpointed."""

import atexit
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from platformdirs import user_cache_path

from musfeat.batch.limits import Limits
from musfeat.corpus.kinds import choose_kind
from musfeat.corpus.labelling import Labelling, members, members_of
from musfeat.corpus.sources import Source, as_arguments, find_sources
from musfeat.errors import MusfeatError
from musfeat.extraction.checkpointed import CheckpointedPieces
from musfeat.extraction.computing import Computation
from musfeat.extraction.work import ArrayWork
from musfeat.features.versions import with_view_versions
from musfeat.files import StrPath
from musfeat.progress import Progress, counted, log, silent
from musfeat.score import Score


class StoredArray(NamedTuple):
    id: str
    title: str
    label: str
    fingerprint: str
    array: np.ndarray
    """Empty where the function raised `Undefined`."""


def stored_arrays(
    sources: StrPath | Sequence[StrPath],
    function: Callable[[Score], np.ndarray],
    version: object,
    *,
    checkpoint: StrPath | None = None,
    corpora: StrPath | None = None,
    label: str | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> list[StoredArray]:
    """The flat float32 array that `function` gives for each readable score, in order.

    Workers must be able to import the function; it may be a `functools.partial`. `version` must
    differ whenever its results may; the versions of the views that it uses are added to it.
    The default checkpoint is in the user's cache folder.
    """
    _, found = choose_kind(find_sources(as_arguments(sources), corpora), ["score"])
    labelling, items = Labelling("label", label, found), members_of(found, progress)
    name = getattr(function, "func", function).__name__
    if (views := with_view_versions(1, function, Score)) != 1:
        version = (version, views)
    work = ArrayWork(function=function, column=f"{name}@{_digest(repr(version))}")
    folder = Path(checkpoint or cache_folder(found))
    checkpointed = CheckpointedPieces(folder, items, work, [work.column])

    def collect() -> list[StoredArray]:
        about, failures = checkpointed.about(), checkpointed.failures()
        unread = [(n, failure) for n, failure in failures.items() if not failure.not_music]
        first = [f"{items[n].where(failure.line)}: {failure.reason}" for n, failure in unread[:1]]
        belonging = members(items, [piece and piece.fields for piece in about])
        read = {n: piece for n in belonging if n not in failures and (piece := about[n])}
        if not read:
            raise MusfeatError("; ".join(["nothing could be read", *first]))
        if unread:
            log.warning("left out %s, such as %s", counted(len(unread), "unreadable piece"), *first)
        labels = labelling.values([items[n] for n in read], [p.fields for p in read.values()])
        arrays = checkpointed.arrays(work.column, "values", np.array(list(read)))
        return [
            StoredArray(items[n].id, piece.fields.get("title", ""), name, piece.fingerprint, array)
            for (n, piece), name, array in zip(read.items(), labels, arrays, strict=True)
        ]

    return Computation(checkpointed, work, Limits.of(jobs), progress).complete_and(collect)


def cache_folder(sources: Sequence[Source]) -> Path:
    """A checkpoint folder in the user's cache, for a command that writes no table."""
    places = [os.path.abspath(s.files[0].path) for s in sources if s.files]  # noqa: PTH100
    cache = user_cache_path("musfeat")
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
    if not os.access(cache, os.W_OK):
        log.warning("%s cannot be written, so nothing is kept; name a --checkpoint", cache)
        cache = Path(tempfile.mkdtemp(prefix="musfeat-"))
        atexit.register(shutil.rmtree, cache, ignore_errors=True)
    return cache / f"{_digest(json.dumps(places))}.checkpoint"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
