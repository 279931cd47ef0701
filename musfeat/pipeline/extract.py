"""`extract`: from sources to a table of features, through a checkpoint."""

import os
from collections.abc import Sequence

from musfeat.batch.limits import DEFAULT_TIMEOUT, Limits
from musfeat.corpus.items import Shard
from musfeat.corpus.sources import as_arguments
from musfeat.extraction.computing import Computation
from musfeat.extraction.plan import Plan
from musfeat.extraction.request import DEFAULT_MAX_COUNTS, Request
from musfeat.extraction.summary import Summary, summarise
from musfeat.extraction.tabulate import Tabulation
from musfeat.features.selection import split_names
from musfeat.files import StrPath, as_strings
from musfeat.piece import Kind
from musfeat.progress import Progress, counted, log, silent

_LINES_SHOWN = 5


def extract(
    sources: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    features: str | Sequence[str] | None = None,
    label: str | None = None,
    group: str | None = None,
    fold: str | None = None,
    kind: Kind | None = None,
    rows: str | None = None,
    max_counts: int = DEFAULT_MAX_COUNTS,
    sentinel: str | float | None = None,
    like: StrPath | None = None,
    plugins: StrPath | Sequence[StrPath] = (),
    corpora: StrPath | None = None,
    reader: str | None = None,
    trim_silence: bool = False,
    denoise: bool = False,
    checkpoint: StrPath | None = None,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    memory: str | None = None,
    retry_failed: bool = False,
    max_failures: int | str | None = None,
    shard: str | None = None,
    progress: Progress = silent,
) -> Summary:
    """Write a table with a row for each piece, computing only what the checkpoint lacks.

    The keywords are the options of `musfeat extract`. With `shard`, such as "0/8", that share
    of the pieces goes into the checkpoint and no table is written.
    """
    request = make_request(
        sources,
        output,
        features=features,
        label=label,
        group=group,
        fold=fold,
        kind=kind,
        rows=rows,
        max_counts=max_counts,
        sentinel=sentinel,
        like=like,
        plugins=plugins,
        corpora=corpora,
        reader=reader,
        trim_silence=trim_silence,
        denoise=denoise,
        checkpoint=checkpoint,
    )
    limits = Limits.of(jobs, timeout, memory)
    share = Shard.parse(shard) if shard else None
    plan = Plan(request, progress, share)
    if not share:
        plan.check_rules()
    request.save()
    computation = Computation(
        plan.checkpointed(), plan.work, limits, progress, retry_failed, max_failures
    )
    checkpointed = computation.checkpointed

    def share_summary() -> Summary:
        return summarise(
            plan,
            checkpointed,
            checkpointed.about(),
            checkpointed.failures(),
            range(len(plan.items)),
        )

    def write() -> Summary:
        tabulation = Tabulation(plan, checkpointed)
        tabulation.write(progress, limits.jobs)
        return tabulation.summary

    summary = computation.complete_and(share_summary if share else write, tidy=not share)
    pieces = summary.done + summary.failed
    summary.computed = min(computation.computed, pieces)
    for line in summary.details(_LINES_SHOWN):
        log.info("%s", line)
    log.info(
        "%s: %s (%s computed, %s from the checkpoint, %s failed)",
        f"shard {shard}" if share else request.output,
        counted(pieces, "piece"),
        *(f"{count:,}" for count in (summary.computed, pieces - summary.computed, summary.failed)),
    )
    return summary


def make_request(
    sources: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    features: str | Sequence[str] | None = None,
    plugins: StrPath | Sequence[StrPath] = (),
    sentinel: str | float | None = None,
    **others: object,
) -> Request:
    """A request from arguments as `extract` takes them."""
    return Request(
        as_arguments(sources),
        os.fspath(output),
        split_names(features),
        plugins=tuple(dict.fromkeys(as_strings(plugins))),
        sentinel=None if sentinel is None else str(sentinel),
        **{k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in others.items()},  # type: ignore[arg-type]
    )
