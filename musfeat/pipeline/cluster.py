"""`extract --slurm`: shards as a job array, and a job after them that writes the table."""

import logging
import signal
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from musfeat.batch import slurm, slurm_jobs
from musfeat.batch.limits import Limits
from musfeat.errors import MusfeatError, UsageError
from musfeat.extraction.failure_limit import allowed_failures
from musfeat.extraction.options import Options, lists_options
from musfeat.extraction.plan import Plan
from musfeat.extraction.request import Request, checkpoint_folder
from musfeat.files import StrPath, as_strings
from musfeat.outputs import writes
from musfeat.pipeline.extract import extract
from musfeat.progress import LoggedProgress, Progress, counted, log, silent


@writes("output")
@lists_options
def submit(
    sources: StrPath | Sequence[StrPath],
    output: StrPath,
    shards: int,
    *,
    partition: str | None = None,
    account: str | None = None,
    time: str | int = 60,
    sbatch: str | Sequence[str] = (),
    progress: Progress = silent,
    **options: Unpack[Options],
) -> tuple[str, str]:
    """Submit the work of `extract`, whose options it takes, and give the ids of the two jobs.

    Each of the `shards` tasks gets `jobs` cores, one by default, for `time`. `sbatch` has further
    options for Slurm, such as "qos=long". Mistakes in the options
    are found before anything is submitted.
    """
    if shards < 1:
        raise UsageError("--slurm needs at least one shard")
    request = Request.of(sources, output, **options)
    request = request.with_options(jobs=1) if request.jobs is None else request
    limits = Limits.of(request.jobs, request.timeout, request.memory)
    further = as_strings(sbatch)
    allocation = slurm.Allocation(
        limits.jobs, limits.memory, str(time), partition, account, further
    )
    logs = checkpoint_folder(output, request.checkpoint) / "slurm"
    slurm.check_available(allocation, logs)
    plan = Plan(request, progress)
    plan.check_rules()
    allowed_failures(request.max_failures, len(plan.items))
    request.save()
    task = partial(_task, sources=request.sources, output=request.output, **request.options)
    tasks = [partial(task, shard=f"{n}/{shards}") for n in range(shards)]
    last = partial(task, retry_failed=False)
    shard_ids, last_id = slurm.submit(tasks, last, allocation, logs)
    names = {job: f"shard {n}/{shards}" for n, job in enumerate(shard_ids)}
    slurm_jobs.remember(logs, Path(output).name, names | {last_id: "the table"})
    log.info(
        "submitted %s and a job that writes %s; logs are in %s",
        counted(shards, "shard"),
        output,
        logs,
    )
    return shard_ids[0].partition("_")[0], last_id


def _task(**arguments: Any) -> None:
    """What runs on a node."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    # submitit ignores SIGTERM, which would leave a cancelled task running until it is killed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        extract(**arguments, progress=LoggedProgress())
    except MusfeatError as error:
        sys.exit(f"musfeat: {error}")
