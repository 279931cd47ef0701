"""What became of the Slurm jobs that were submitted for a table."""

import json
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from musfeat.files import atomic_write
from musfeat.outputs import claim

_QUEUED = ("PENDING", "CONFIGURING", "REQUEUED", "REQUEUE_HOLD", "REQUEUE_FED", "RESV_DEL_HOLD")
_RUNNING = ("RUNNING", "COMPLETING", "SUSPENDED", "STOPPED", "SIGNALING", "STAGE_OUT", "RESIZING")
_SQUEUE_SECONDS = 20
_LOG_TAIL_BYTES = 2000


class SlurmJob(NamedTuple):
    id: str
    task: str
    """Such as "shard 3/16"."""
    state: Literal["queued", "running", "done", "died", "unknown"]
    """It is unknown if the job has not finished and Slurm cannot be asked from this machine."""
    cause: str = ""
    """For a job that died: what Slurm says of it, and the last line of its log."""
    log: str = ""


def remember(logs: Path, table: str, tasks: dict[str, str]) -> None:
    """Store the task of each job id, in place of those of an earlier submission."""
    claim(record := logs / f"{table}.jobs.json", lambda _: True)  # only musfeat uses such a name
    with atomic_write(record) as file:
        file.write(json.dumps(tasks).encode())


def mark_done(logs: Path, job: str) -> None:
    """Called by the job itself, since Slurm forgets a job a few minutes after its end."""
    (logs / f"{job}.done").touch()


def jobs_of(logs: Path, table: str) -> list[SlurmJob]:
    """The jobs of the table's latest submission; none if it was never submitted."""
    try:
        tasks = json.loads((logs / f"{table}.jobs.json").read_bytes())
    except (FileNotFoundError, ValueError):
        return []
    unfinished = {job for job in tasks if not (logs / f"{job}.done").exists()}
    states = _states(unfinished) if unfinished else {}
    return [_job(job, task, states, logs) for job, task in tasks.items()]


def _job(job: str, task: str, states: dict[str, str] | None, logs: Path) -> SlurmJob:
    # Looked for again, since the job may have finished while Slurm was being asked.
    if (logs / f"{job}.done").exists():
        return SlurmJob(job, task, "done")
    if states is None:
        return SlurmJob(job, task, "unknown")
    if (state := states.get(job, "")) in _QUEUED + _RUNNING:
        return SlurmJob(job, task, "queued" if state in _QUEUED else "running")
    log = logs / f"{job}_0_log.out"
    causes = [state.lower().replace("_", " "), _last_line(log) or "it wrote no log"]
    return SlurmJob(job, task, "died", "; ".join(filter(None, causes)), str(log))


def _states(jobs: set[str]) -> dict[str, str] | None:
    """The state of each job that Slurm still knows; None if Slurm cannot be asked."""
    arrays = ",".join(sorted({job.partition("_")[0] for job in jobs}))
    command = [
        "squeue",
        "--noheader",
        "--array",
        "--states=all",
        "--format=%i %T",
        "--jobs",
        arrays,
    ]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=_SQUEUE_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return None
    if answer.returncode and "Invalid job id" not in answer.stderr:
        return None
    return {words[0]: words[-1] for words in map(str.split, answer.stdout.splitlines()) if words}


def _last_line(log: Path) -> str:
    """The last message of musfeat's in the log's end, or else the very last line."""
    with suppress(OSError, IndexError), log.open("rb") as file:
        file.seek(max(log.stat().st_size - _LOG_TAIL_BYTES, 0))
        lines = file.read().decode(errors="replace").strip().splitlines()
        line = ([line for line in lines if line.startswith("musfeat: ")] or lines)[-1]
        return "".join(filter(str.isprintable, line))
    return ""
