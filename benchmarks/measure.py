"""What the benchmarks share: finding data, timing, and printing a table."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

MUSFEAT = [sys.executable, "-m", "musfeat"]
BUNDLED = Path(find_spec("music21").origin).parent / "corpus"
DATA = Path(os.environ["MUSFEAT_DATA"]).resolve() if os.environ.get("MUSFEAT_DATA") else None
"""The folder of real corpora. Without it, benchmarks leave out the rows that need it."""


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    """The peak resident size of the largest process."""


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least CPU time that this process took over a call."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def run(command: Sequence[object], cwd: Path | None = None) -> Usage:
    """Run a command quietly and measure it with its workers."""
    start = time.perf_counter()
    with subprocess.Popen(
        [str(word) for word in command], cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        messages = process.stderr.read().decode(errors="replace")
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed:\n{messages}")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Usage(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, a row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(_cell(cell) for cell in row)} |", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
