"""`extract --slurm`: shards as a job array, and a job after them that writes the table."""

import logging
import signal
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

from musfeat.batch import slurm
from musfeat.batch.limits import DEFAULT_TIMEOUT, Limits
from musfeat.errors import MusfeatError, UsageError
from musfeat.extraction.failure_limit import allowed_failures
from musfeat.extraction.plan import Plan
from musfeat.files import StrPath
from musfeat.pipeline.extract import extract, make_request
from musfeat.progress import LoggedProgress, Progress, counted, log, silent


def submit(
    sources: StrPath | Sequence[StrPath],
    output: StrPath,
    shards: int,
    *,
    partition: str | None = None,
    account: str | None = None,
    time: str | int = 60,
    jobs: int = 1,
    timeout: float = DEFAULT_TIMEOUT,
    memory: str | None = None,
    retry_failed: bool = False,
    max_failures: int | str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> tuple[str, str]:
    """Submit the work of `extract`, whose options it takes, and give the ids of the two jobs.

    Each of the `shards` tasks gets `jobs` cores for `time`. Mistakes in the options are found
    before anything is submitted.
    """
    if shards < 1:
        raise UsageError("--slurm needs at least one shard")
    request = make_request(sources, output, **options)
    limits = Limits.of(jobs, timeout, memory)
    allocation = slurm.Allocation(limits.jobs, limits.memory, str(time), partition, account)
    logs = request.folder / "slurm"
    slurm.check_available(allocation, logs)
    plan = Plan(request, progress)
    plan.check_rules()
    allowed_failures(max_failures, len(plan.items))
    request.save()
    running = {"jobs": jobs, "timeout": timeout, "memory": memory, "max_failures": max_failures}
    last = partial(_task, **vars(request), **running)
    tasks = [partial(last, shard=f"{n}/{shards}", retry_failed=retry_failed) for n in range(shards)]
    ids = slurm.submit(tasks, last, allocation, logs)
    log.info(
        "submitted %s and a job that writes %s; logs are in %s",
        counted(shards, "shard"),
        output,
        logs,
    )
    return ids


def _task(**arguments: Any) -> None:
    """What runs on a node."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    # submitit ignores SIGTERM, which would leave a cancelled task running until it is killed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        extract(**arguments, progress=LoggedProgress())
    except MusfeatError as error:
        sys.exit(f"musfeat: {error}")
