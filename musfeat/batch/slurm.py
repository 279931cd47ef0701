"""Jobs on Slurm: an array of tasks and a final job. Each is requeued if its time runs out."""

import io
import math
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass
from pathlib import Path

import submitit
from submitit.core.utils import FailedJobError, FailedSubmissionError

from musfeat.errors import MusfeatError, UsageError

MAX_RESUMPTIONS = 20
_MAIN_PROCESS_BYTES = 1 << 30
_NAME = re.compile(r"[\w.,+-]+")
_TIME = re.compile(r"(?:(\d+)-)?(\d+)(?::(\d+))?(?::(\d+))?")


@dataclass(frozen=True)
class Allocation:
    """What each task asks the scheduler for."""

    cores: int
    worker_memory: int | None
    time: str
    partition: str | None
    account: str | None

    def parameters(self) -> dict[str, object]:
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
        return {name: value for name, value in parameters.items() if value}


@dataclass
class _Resumable:
    """submitit calls `checkpoint` shortly before the limit, and queues what that returns."""

    task: Callable[[], object]

    def __call__(self) -> None:
        self.task()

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
) -> tuple[str, str]:
    """The ids of the array and of the last job, which runs however the tasks ended."""
    executor = submitit.SlurmExecutor(logs, max_num_timeout=MAX_RESUMPTIONS)
    executor.update_parameters(**allocation.parameters())
    array = ""
    try:
        # submitit echoes what sbatch complains of, which its exception repeats.
        with redirect_stderr(io.StringIO()):
            array = executor.submit_array(list(map(_Resumable, tasks)))[0].job_id.split("_")[0]
            executor.update_parameters(dependency=f"afterany:{array}")
            return array, executor.submit(_Resumable(last)).job_id
    except (FailedJobError, FailedSubmissionError) as error:
        if array:
            subprocess.run(["scancel", array], check=False)
        cause = " ".join(str(error).replace("sbatch: error:", "").split())
        raise MusfeatError(
            f"Slurm refused the job: {cause}; check --partition, --time, --memory and --jobs"
        ) from None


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
