"""`status`: how far the last `extract` for a table has come, without computing anything."""

import shlex
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from musfeat.batch.slurm_jobs import SlurmJob, jobs_of
from musfeat.corpus.labelling import members
from musfeat.errors import UsageError
from musfeat.extraction.plan import Plan
from musfeat.extraction.request import Request, checkpoint_folder
from musfeat.extraction.summary import Summary, summarise
from musfeat.extraction.table_file import TableFile
from musfeat.extraction.tabulate import Tabulation
from musfeat.files import StrPath
from musfeat.progress import Progress, silent
from musfeat.tabular import Tabular


@dataclass
class Status(Tabular):
    summary: Summary
    finished: bool
    """Whether the table is there and has all that its sources now hold."""
    command: str
    """The command line that finishes the job."""
    twins: list[list[str]]
    """The ids in each set of copies or near copies. It is empty until all pieces are done."""
    jobs: list[SlurmJob]
    """Those of the table's latest submission to Slurm, if there was one."""

    def records(self) -> list[dict[str, Any]]:
        return self.summary.records()

    def caption(self) -> list[str]:
        ending = "The table is up to date." if self.finished else f"To finish: {self.command}"
        return [*self.summary.caption(), ending]


def status(
    table: StrPath, *, checkpoint: StrPath | None = None, progress: Progress = silent
) -> Status:
    """Compare the sources of a table, as they are now, with its checkpoint.

    `table` may be the folder that `run` wrote to.
    """
    if Path(table).is_dir():
        inside = Path(table, "features.tab")
        if not checkpoint_folder(inside, checkpoint).is_dir():
            raise UsageError(f"{table} is a folder; name the table, as it was given to extract -o")
        table = inside
    request, directory = Request.load(table, checkpoint)
    move = "" if directory == Path.cwd().resolve() else f"cd {shlex.quote(str(directory))} && "
    folder = checkpoint_folder(table, checkpoint).resolve()
    jobs = jobs_of(folder / "slurm", Path(table).name)
    with chdir(directory):
        plan = Plan(request.with_options(checkpoint=str(folder)), progress)
        checkpointed = plan.checkpointed()
        about = checkpointed.about()
        chosen = members(checkpointed.items, [piece and piece.fields for piece in about])
        summary = summarise(plan, checkpointed, about, checkpointed.failures(), chosen)
        finished, twins = False, []
        if summary.done and not summary.to_do:
            tabulation = Tabulation(plan, checkpointed)
            finished, twins = TableFile(tabulation).is_up_to_date(), tabulation.twins()
    return Status(
        summary,
        finished,
        move * (not request.needs_python) + request.command(),
        twins=twins,
        jobs=jobs,
    )
