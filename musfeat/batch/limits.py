"""How much of the machine the workers may use."""

import os
import re
import sys
from dataclasses import dataclass

from musfeat.errors import UsageError

DEFAULT_TIMEOUT = 600.0

_ALLOCATIONS = ("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NSLOTS", "NCPUS", "LSB_DJOB_NUMPROC")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_SIZE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*([KMGT]?)(?:i?B)?\s*", re.IGNORECASE)

THREAD_SETTINGS = (
    *(f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")),
    "VECLIB_MAXIMUM_THREADS",
)

is_single_threaded = False
"""Whether this process has `use_one_thread` in force."""


def use_one_thread() -> None:
    """Keep libraries from starting threads, which lets this process fork its workers.

    It does nothing once NumPy is loaded, since NumPy reads these settings only then.
    """
    global is_single_threaded
    if "numpy" not in sys.modules:
        os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))
        is_single_threaded = True


def keep_freed_memory() -> None:
    """Have glibc reuse the memory of NumPy's temporary arrays.

    By default it returns large blocks to the system at once, and each new array then pays for
    fresh pages, which can take longer than computing it.
    """
    if sys.platform == "linux":
        import ctypes

        # Arrow then uses that memory too, unless it has been loaded already.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(_M_MMAP_THRESHOLD, 32 << 20)
            mallopt(_M_TRIM_THRESHOLD, 64 << 20)


@dataclass(frozen=True)
class Limits:
    jobs: int
    timeout: float
    """Seconds for one job."""
    memory: int | None
    """Bytes for one worker."""

    @classmethod
    def of(
        cls, jobs: int | None, timeout: float = DEFAULT_TIMEOUT, memory: str | None = None
    ) -> "Limits":
        """Limits from what a user gave, or `UsageError`."""
        if (jobs is not None and jobs < 1) or not timeout > 0:
            raise UsageError("--jobs and --timeout must be above 0")
        return cls(jobs or usable_cores(), timeout, None if memory is None else _bytes(memory))


def usable_cores() -> int:
    """The cores that this process may run on, or fewer if a scheduler allotted fewer."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    allotted = (os.environ.get(name, "") for name in _ALLOCATIONS)
    return max(1, min(cores, next((int(n) for n in allotted if n.isdecimal()), cores)))


def _bytes(size: str) -> int:
    """A plain number is megabytes, as it is to Slurm."""
    match = _SIZE.fullmatch(size)
    if not match or not float(match[1]):
        raise UsageError(f"--memory {size} is not a size; write it as 500M or 4G")
    return int(float(match[1]) * 1024 ** (1 + "KMGT".index(match[2].upper() or "M")))
