"""`musfeat status`."""

import json
from collections import Counter

import click

from musfeat.cli import extract_options, options
from musfeat.cli.progress import ShowProgress
from musfeat.progress import counted


@click.command()
@click.argument("table", type=click.Path())
@extract_options.checkpoint
@options.as_json
def status(table: str, checkpoint: str | None, as_json: bool) -> None:
    """Show what is done, failed, missing and still to do for a table.

    \b
    Example:
      musfeat status features.tab
    """
    from musfeat.pipeline.status import status

    found = status(table, checkpoint=checkpoint, progress=ShowProgress())
    summary = found.summary
    if as_json:
        counts = {"done": summary.done, "failed": summary.failed, "to_do": summary.to_do}
        details = {
            name: getattr(summary, name)
            for name in ("failures", "missing", "notices", "left_out", "much_left_out")
        }
        ending: dict[str, object] = {"finished": found.finished, "command": found.command}
        ending["twins"] = found.twins
        ending["jobs"] = [job._asdict() for job in found.jobs]
        click.echo(json.dumps(counts | details | ending, indent=2))
        return
    click.echo(f"{summary.done:,} done, {summary.failed:,} failed, {summary.to_do:,} to do")
    for line in summary.details():
        click.echo(line)
    if found.twins:
        click.echo(f"{counted(len(found.twins), 'group')} of twins:")
        for ids in found.twins:
            click.echo(f"  {', '.join(ids)}")
    if found.jobs and not found.finished:
        states = Counter(job.state for job in found.jobs)
        click.echo("Slurm jobs: " + ", ".join(f"{n:,} {state}" for state, n in states.items()))
        for job in (job for job in found.jobs if job.state == "died"):
            click.echo(f"  job {job.id} ({job.task}) died: {job.cause}; see {job.log}")
    click.echo(f"{table} is up to date" if found.finished else f"to finish: {found.command}")
    if found.finished and summary.failed:
        click.echo(f"to try the failures again: {found.command} --retry-failed")
