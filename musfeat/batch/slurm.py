"""Jobs on Slurm: an array of tasks and a final job. Each is requeued if its time runs out."""

import io
import math
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import submitit
from submitit.core.utils import FailedJobError, FailedSubmissionError

from musfeat.batch.slurm_jobs import mark_done
from musfeat.errors import MusfeatError, UsageError

MAX_RESUMPTIONS = 20
_MAIN_PROCESS_BYTES = 1 << 30
_NAME = re.compile(r"[\w.,+-]+")
_TIME = re.compile(r"(?:(\d+)-)?(\d+)(?::(\d+))?(?::(\d+))?")
_OPTION = re.compile(r"(?:--)?([a-z][a-z0-9-]+)(?:=(.+))?")
_OWN_OPTIONS = {
    "array": "--slurm",
    "cpus-per-task": "--jobs",
    "time": "--time",
    "partition": "--partition",
    "account": "--account",
}
_FIXED_OPTIONS = (
    *("ntasks", "ntasks-per-node", "nodes", "output", "error", "open-mode", "signal"),
    *("no-requeue", "wrap", "chdir"),
)
_USERS_SETTINGS = ("SLURM_CONF", "SLURM_CLUSTERS", "SLURM_JWT", "SBATCH_")
"""How the names of the environment variables start that a user or a site sets, and not a job."""
_TOO_MANY_JOBS = ("job array", "MaxSubmitJob")


@dataclass(frozen=True)
class Allocation:
    """What each task asks the scheduler for."""

    cores: int
    worker_memory: int | None
    time: str
    partition: str | None
    account: str | None
    further: tuple[str, ...] = ()
    """Further options for sbatch, as the user typed them."""

    def parameters(self) -> dict[str, Any]:
        for name in filter(None, (self.partition, self.account)):
            if not _NAME.fullmatch(name):
                raise UsageError(
                    f"{name!r} cannot be the name of a partition or account; see sinfo"
                )
        minutes = _minutes(self.time)
        memory = self.worker_memory and self.cores * self.worker_memory + _MAIN_PROCESS_BYTES
        parameters = {
            "job_name": "musfeat",
            "cpus_per_task": self.cores,
            "mem": memory and f"{memory >> 20}M",
            "time": minutes,
            "signal_delay_s": min(90, minutes * 20),
            "partition": self.partition,
            "account": self.account,
            "stderr_to_stdout": True,
        }
        # A site may forbid requeueing unless it is asked for, and may refuse submitit's own wckey.
        further = {"ntasks": 1, "requeue": True} | _sbatch_options(self.further)
        given = {name: value for name, value in parameters.items() if value}
        return given | {"wckey": None, "additional_parameters": further}


def _sbatch_options(texts: Sequence[str]) -> dict[str, object]:
    """By name, the options in texts such as `qos=long` and `--qos long --exclusive`."""
    options: dict[str, object] = {}
    for text in texts:
        problem = f"--sbatch {text!r} is not understood; use long options, as in --sbatch qos=long"
        try:
            words = shlex.split(text)
        except ValueError:
            raise UsageError(problem) from None
        while words:
            word = words.pop(0)
            if not (word.isprintable() and (match := _OPTION.fullmatch(word))):
                raise UsageError(problem)
            name, value = match.groups()
            if not value and word.startswith("--") and words and not words[0].startswith("-"):
                value = words.pop(0)
            if value and not value.isprintable():
                raise UsageError(problem)
            if name in _OWN_OPTIONS:
                raise UsageError(f"give {name} as musfeat's {_OWN_OPTIONS[name]}, not in --sbatch")
            if name in _FIXED_OPTIONS:
                raise UsageError(f"musfeat sets sbatch's --{name} itself; leave it out")
            options[name] = value or True
    return options


@dataclass
class _Resumable:
    """submitit calls `checkpoint` shortly before the limit, and queues what that returns."""

    task: Callable[[], object]
    logs: Path

    def __call__(self) -> None:
        self.task()
        mark_done(self.logs, submitit.JobEnvironment().job_id)

    def checkpoint(self) -> submitit.helpers.DelayedSubmission:
        return submitit.helpers.DelayedSubmission(self)


def check_available(allocation: Allocation, logs: Path) -> None:
    allocation.parameters()
    if not (shutil.which("sbatch") and shutil.which("srun")):
        raise MusfeatError("sbatch is not on the PATH; submit from a login node, or use --shard")
    if re.search(r"[%\\\n\"']", logs.absolute().as_posix()):
        raise MusfeatError(
            f"Slurm cannot log to {logs.absolute()}; give a --checkpoint without % or quotes"
        )


def submit(
    tasks: Sequence[Callable[[], object]],
    last: Callable[[], object],
    allocation: Allocation,
    logs: Path,
) -> tuple[list[str], str]:
    """The ids of the array's tasks, and that of the last job, which runs however they ended."""
    executor = submitit.SlurmExecutor(logs, max_num_timeout=MAX_RESUMPTIONS)
    executor.update_parameters(**(parameters := allocation.parameters()))
    *shards, final = (_Resumable(task, logs.absolute()) for task in (*tasks, last))
    array = ""
    try:
        # submitit echoes what sbatch complains of, which its exception repeats.
        with redirect_stderr(io.StringIO()), _outside_any_job():
            ids = [job.job_id for job in executor.submit_array(shards)]
            array = ids[0].partition("_")[0]
            after = parameters["additional_parameters"] | {"dependency": f"afterany:{array}"}
            executor.update_parameters(additional_parameters=after)
            return ids, executor.submit(final).job_id
    except (FailedJobError, FailedSubmissionError) as error:
        if array:
            subprocess.run(["scancel", array], check=False)
        cause = " ".join(str(error).replace("sbatch: error:", "").split())
        remedy = "check --partition, --time, --memory, --jobs and --sbatch"
        if any(sign in cause for sign in _TOO_MANY_JOBS):
            remedy = f"--slurm {len(tasks)} is more jobs than this cluster allows; ask for fewer"
        raise MusfeatError(f"Slurm refused the job: {cause}; {remedy}") from None


@contextmanager
def _outside_any_job() -> Iterator[None]:
    """Hide the variables of a surrounding job, as in salloc, which new jobs would inherit."""
    kept = {name: value for name, value in os.environ.items() if name.startswith(_USERS_SETTINGS)}
    with submitit.helpers.clean_env():
        os.environ.update(kept)
        yield


def _minutes(time: str) -> int:
    """Slurm's forms: M, M:S, H:M:S, D-H, D-H:M and D-H:M:S."""
    match = _TIME.fullmatch(time.strip())
    days, first, second, third = (int(n or 0) for n in match.groups()) if match else (0, 0, 0, 0)
    if match and (match[1] or match[4]):
        minutes = (days * 24 + first) * 60 + second + math.ceil(third / 60)
    else:
        minutes = first + math.ceil(second / 60)
    if not minutes:
        raise UsageError(f"--time {time} is not a time limit; write minutes or H:MM:SS")
    return minutes
